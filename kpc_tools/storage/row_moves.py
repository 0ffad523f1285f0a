"""Which rows differ between two states of the golden set."""

from typing import TYPE_CHECKING

from kpc_tools.domain.diff import RowMoves
from kpc_tools.storage.cache import cache_key
from kpc_tools.storage.snapshot import Snapshot

if TYPE_CHECKING:
    import polars as pl


def find_row_moves(base: Snapshot, head: Snapshot) -> RowMoves:
    """A row is its id and text, so one that only moved to another file has not changed."""
    if base.golden_ids == head.golden_ids:
        return {}
    key = cache_key("moves", base.golden_ids, head.golden_ids)
    return head.cache.remember(key, lambda: _count_moves(base, head))


def _count_moves(base: Snapshot, head: Snapshot) -> RowMoves:
    old, new = _rows_apart(base, head), _rows_apart(head, base)
    pairs = old.join(new, on=["id", "text"], how="full", suffix="_head")
    moves = pairs.filter(pairs["category"].ne_missing(pairs["category_head"]))
    counts = moves.group_by("category", "category_head").len()
    return {(before, after): rows for before, after, rows in counts.iter_rows()}


def _rows_apart(side: Snapshot, other: Snapshot) -> "pl.DataFrame":
    """The rows of `side`, less the files and the categories that `other` has unchanged."""
    from kpc_tools.storage.golden import join_rows

    theirs = other.summary.digests
    changed = [key for key, digest in side.summary.digests.items() if theirs.get(key) != digest]
    rows = join_rows(side.golden_files(side.paths_apart_from(other)))
    return rows.filter(rows["category"].is_in(changed)).select("id", "text", "category")
