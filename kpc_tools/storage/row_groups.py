"""Grouping rows in memory that grows with the groups, however many rows each has."""

from collections.abc import Iterator
from itertools import islice

import polars as pl

from kpc_tools.domain import limits
from kpc_tools.domain.row_summary import RowFault, RowFaultKind
from kpc_tools.domain.wording import shorten

PLACES_KEPT = 5


def numbered(rows: pl.DataFrame, start: int = 0) -> pl.LazyFrame:
    return rows.lazy().with_row_index("number", start)


def grouped(rows: pl.LazyFrame, *by: str, **more: pl.Expr) -> pl.DataFrame:
    """Each group of numbered rows, with its count `rows` and its first few numbers, `firsts`."""
    groups = rows.group_by(by).agg(
        rows=pl.len(), firsts=pl.col("number").bottom_k(PLACES_KEPT), **more
    )
    in_order = groups.collect().with_columns(pl.col("firsts").list.sort())
    return in_order.sort(pl.col("firsts").list.first())


def joined(groups: pl.DataFrame, by: str, *summed: str) -> pl.DataFrame:
    """Makes one of the groups that agree in a column, with the first rows of the earliest."""
    firsts = pl.col("firsts").list.explode().head(PLACES_KEPT)
    return groups.group_by(by, maintain_order=True).agg(pl.col("rows", *summed).sum(), firsts)


def _picked(rows: pl.DataFrame, numbers: pl.Series) -> pl.DataFrame:
    """Indexing would first copy each whole column into one piece."""
    if numbers.is_empty():
        return rows.clear()
    found = numbered(rows).filter(pl.col("number").is_in(numbers.implode())).collect()
    return found[found["number"].search_sorted(numbers)]


def places(rows: pl.DataFrame, groups: pl.DataFrame) -> Iterator[list[tuple[str, int]]]:
    """The file and line of each group's first rows."""
    found = _picked(rows.select("path", "line"), groups["firsts"].explode().drop_nulls())
    pairs = zip(found["path"], found["line"], strict=True)
    return (list(islice(pairs, length)) for length in groups["firsts"].list.len())


def as_faults(
    kind: RowFaultKind, rows: pl.DataFrame, groups: pl.DataFrame, shown: str = "id"
) -> list[RowFault]:
    """One for each group, with its `categories` if it has any, and a cell of its first row."""
    cells = _picked(rows.select(shown), groups["firsts"].list.first())[shown]
    return [
        RowFault(
            kind=kind,
            rows=group["rows"],
            places=firsts,
            categories=group.get("categories", []),
            detail=shorten(cell, limits.NAME_CHARACTERS),
        )
        for group, firsts, cell in zip(groups.to_dicts(), places(rows, groups), cells, strict=True)
    ]
