"""Which rows differ between two states of the golden set."""

from typing import TYPE_CHECKING

from kpc_tools.domain.diff import RowMoves
from kpc_tools.storage.snapshot import Snapshot

if TYPE_CHECKING:
    import polars as pl


def find_row_moves(base: Snapshot, head: Snapshot) -> RowMoves:
    """A row is its id and text, so one that only moved to another file has not changed."""
    if base.golden_ids == head.golden_ids:
        return {}
    old, new = _rows_apart(base, head), _rows_apart(head, base)
    pairs = old.join(new, on=["id", "text"], how="full", suffix="_head")
    moves = pairs.filter(pairs["category"].ne_missing(pairs["category_head"]))
    counts = moves.group_by("category", "category_head").len()
    return {(before, after): rows for before, after, rows in counts.iter_rows()}


def _rows_apart(side: Snapshot, other: Snapshot) -> "pl.DataFrame":
    """The rows in the files of `side` that `other` does not have byte for byte."""
    from kpc_tools.storage.golden import join_rows

    paths = [path for path, key in side.golden_ids.items() if other.golden_ids.get(path) != key]
    return join_rows(side.golden_files(paths)).select("id", "text", "category")
