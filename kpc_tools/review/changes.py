"""Everything that differs between two snapshots."""

from kpc_tools.domain.diff import Change, find_changes, find_setting_changes
from kpc_tools.storage.row_moves import find_row_moves
from kpc_tools.storage.snapshot import Snapshot


def changes_between(base: Snapshot, head: Snapshot) -> list[Change]:
    moves = find_row_moves(base, head)
    changes = find_changes(base.tree, head.tree, base.summary.counts, head.summary.counts, moves)
    return changes + find_setting_changes(base.settings, head.settings)
