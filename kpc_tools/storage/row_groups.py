"""Grouping rows in memory that grows with the groups, however many rows each has."""

from collections.abc import Iterator
from itertools import islice

import polars as pl

from kpc_tools.domain import limits
from kpc_tools.domain.row_summary import RowFault, RowFaultKind
from kpc_tools.domain.wording import shorten

PLACES_KEPT = 5


def numbered(rows: pl.DataFrame) -> pl.LazyFrame:
    return rows.lazy().with_row_index("number")


def grouped(rows: pl.LazyFrame, *by: str, **more: pl.Expr) -> pl.DataFrame:
    """Each group of numbered rows, with its count `rows` and its first few numbers, `firsts`."""
    groups = rows.group_by(by).agg(
        rows=pl.len(), firsts=pl.col("number").bottom_k(PLACES_KEPT), **more
    )
    in_order = groups.collect().with_columns(pl.col("firsts").list.sort())
    return in_order.sort(pl.col("firsts").list.first())


def places(rows: pl.DataFrame, groups: pl.DataFrame) -> Iterator[list[tuple[str, int]]]:
    """The file and line of each group's first rows."""
    found = rows.select("path", "line")[groups["firsts"].explode().drop_nulls()].iter_rows()
    return (list(islice(found, length)) for length in groups["firsts"].list.len())


def as_faults(
    kind: RowFaultKind, rows: pl.DataFrame, groups: pl.DataFrame, shown: str = "id"
) -> list[RowFault]:
    """One for each group, with its `categories` if it has any, and a cell of its first row."""
    if groups.is_empty():
        return []  # Picking even no rows copies whole columns.
    cells = rows[shown].gather(groups["firsts"].list.first())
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
