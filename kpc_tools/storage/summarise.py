"""Boiling the golden set down to counts and faults."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from kpc_tools.domain import limits
from kpc_tools.domain.row_summary import CategoryRows, RowFault, RowFaultKind, RowSummary
from kpc_tools.domain.wording import shorten
from kpc_tools.storage.golden import GoldenFile, join_rows
from kpc_tools.storage.table_types import BadRow

PLACES_KEPT = 5

CELL_FAULTS = {
    RowFaultKind.EMPTY_ID: pl.col("id") == "",
    RowFaultKind.EMPTY_TEXT: pl.col("text") == "",
    RowFaultKind.EMPTY_CATEGORY: pl.col("category") == "",
    RowFaultKind.MANGLED_ID: pl.col("id").str.contains(r"^[0-9](?:[.,][0-9]+)?[eEеЕ]\+[0-9]+$"),
    RowFaultKind.LONG_TEXT: pl.col("text").str.len_chars() > limits.TEXT_CHARACTERS,
}
"""What makes a single row invalid."""

_CONTENT_HASH = (
    pl.col("id").hash(1) ^ pl.col("text").hash(2) ^ pl.col("by_model").cast(pl.UInt64)
).hash(3)


def summarise(files: Sequence[GoldenFile]) -> RowSummary:
    rows = join_rows(files)
    faults = [fault for file in files for fault in _unreadable(file)]
    invalid = rows.lazy().filter(pl.any_horizontal(CELL_FAULTS.values())).collect()
    for kind, is_faulty in CELL_FAULTS.items():
        faults += _faults(kind, invalid.filter(is_faulty), "id", by="path")
    return RowSummary(categories=_categories(rows), faults=faults + _repeats(rows))


def row_groups(rows: pl.DataFrame, by: str, *more: pl.Expr) -> pl.DataFrame:
    """Each group's `rows`, and the `path` and `line` of its first few."""
    # Picking row numbers streams, where taking the head of each group would copy every row.
    groups = (
        rows.lazy()
        .with_row_index("first")
        .group_by(pl.col(by).alias("group"))
        .agg(pl.len().alias("rows"), pl.col("first").bottom_k(PLACES_KEPT), *more)
        .collect()
        .with_columns(pl.col("first").list.sort())
        .sort(pl.col("first").list.first())
    )
    firsts = groups.select("group", "first").explode("first")
    places = (
        rows.select("path", "line")[firsts["first"]]
        .group_by(firsts["group"], maintain_order=True)
        .all()
    )
    return groups.select(
        "group", "rows", places["path"], places["line"], pl.exclude("group", "rows", "first")
    )


def _categories(rows: pl.DataFrame) -> dict[str, CategoryRows]:
    groups = row_groups(
        rows, "category", pl.col("by_model").sum(), _CONTENT_HASH.sum().alias("digest")
    )
    return {
        category: CategoryRows(
            rows=count,
            places=list(zip(paths, lines, strict=True)),
            model_rows=model_rows,
            digest=digest,
        )
        for category, count, paths, lines, model_rows, digest in groups.iter_rows()
        if category
    }


def _unreadable(file: GoldenFile) -> Iterator[RowFault]:
    by_cause: dict[str, list[BadRow]] = defaultdict(list)
    for bad in file.bad_rows:
        by_cause[bad.cause].append(bad)
    for cause, group in by_cause.items():
        yield RowFault(
            kind=RowFaultKind.UNREADABLE,
            rows=len(group),
            places=[(file.path, bad.line) for bad in group[:PLACES_KEPT]],
            detail=cause,
            hint=group[0].hint,
        )


def _faults(kind: RowFaultKind, rows: pl.DataFrame, shown: str, *, by: str) -> list[RowFault]:
    groups = row_groups(rows, by, pl.col(shown).first().alias("detail"))
    return [
        RowFault(
            kind=kind,
            rows=count,
            places=list(zip(paths, lines, strict=True)),
            categories=[] if by == "path" else group if isinstance(group, list) else [group],
            detail=shorten(detail),
        )
        for group, count, paths, lines, detail in groups.iter_rows()
    ]


def _sharing(rows: pl.DataFrame, key: pl.Expr) -> pl.DataFrame:
    """Rows whose key may equal another's. Sorting hashes beats grouping millions of texts."""
    hashes = rows.lazy().select(key.hash()).collect().to_series()
    ordered = hashes.sort()
    repeated = ordered.filter(ordered == ordered.shift())
    sharing = rows.filter(hashes.is_in(repeated.implode())) if len(repeated) else rows.clear()
    return sharing.with_columns(key=key).filter(pl.col("key") != "", pl.col("category") != "")


def _contested(sharing: pl.DataFrame) -> pl.DataFrame:
    """Rows whose key stands under several categories, those of one key together."""
    rivals = sharing.group_by("key").agg(rivals=pl.col("category").unique().sort())
    contested = rivals.filter(pl.col("rivals").list.len() > 1)
    return sharing.join(contested, on="key").sort("key", "path", "line")


def _repeats(rows: pl.DataFrame) -> list[RowFault]:
    same_id = _sharing(rows, pl.col("id"))
    same_text = _sharing(rows, pl.col("text").str.to_lowercase())
    repeated = same_id.filter(pl.struct("id", "text", "category").is_duplicated()).sort(
        "id", "text", "path", "line"
    )
    return [
        *_faults(RowFaultKind.REPEATED_ROW, repeated, "id", by="category"),
        *_faults(RowFaultKind.ID_IN_TWO_CATEGORIES, _contested(same_id), "id", by="rivals"),
        *_faults(RowFaultKind.TEXT_IN_TWO_CATEGORIES, _contested(same_text), "text", by="rivals"),
    ]
