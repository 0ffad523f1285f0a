"""Rows that repeat or contradict one another.

Sorting hashes beats grouping millions of texts, so only rows whose hash repeats are compared.
"""

import io

import polars as pl

from kpc_tools.domain.row_summary import RowFault, RowFaultKind
from kpc_tools.storage.cache import Cache, cache_key, code_version
from kpc_tools.storage.row_groups import PLACES_KEPT, as_faults, grouped, numbered

_LOWER_CASE = pl.col("text").str.to_lowercase()
_ALL_FIRSTS = pl.col("firsts").list.explode()


def find_repeats(rows: pl.DataFrame, cache: Cache) -> list[RowFault]:
    same_id = _distinct(rows, _is_repeated(_hashes(rows, pl.col("id"))), "id", "text")
    same_text = _distinct(rows, _has_twin_text(rows, cache), "text")
    return [
        *as_faults(RowFaultKind.REPEATED_ROW, rows, _copies(same_id)),
        *as_faults(RowFaultKind.ID_IN_TWO_CATEGORIES, rows, _contested(same_id, pl.col("id"))),
        *as_faults(
            RowFaultKind.TEXT_IN_TWO_CATEGORIES, rows, _contested(same_text, _LOWER_CASE), "text"
        ),
    ]


def _hashes(rows: pl.DataFrame, cells: pl.Expr) -> pl.Series:
    return rows.lazy().select(cells.hash()).collect().to_series()


def _is_repeated(hashes: pl.Series) -> pl.Series:
    ordered = hashes.sort()
    return hashes.is_in(ordered.filter(ordered == ordered.shift()).unique().implode())


def _has_twin_text(rows: pl.DataFrame, cache: Cache) -> pl.Series:
    """Lower-casing every text is slow, so the answer is kept for as long as only labels change."""
    exact = _hashes(rows, pl.col("text"))

    def find_twins() -> bytes:
        twins = exact.filter(_is_repeated(_hashes(rows, _LOWER_CASE))).unique()
        return twins.to_frame().write_ipc(None).getvalue()

    key = cache_key("twins", code_version("storage"), pl.__version__, len(exact), exact.sum())
    return exact.is_in(pl.read_ipc(io.BytesIO(cache.keep(key, find_twins))).to_series().implode())


def _distinct(rows: pl.DataFrame, is_wanted: pl.Series, key: str, *more: str) -> pl.DataFrame:
    """The wanted rows, grouped by those columns and their category."""
    wanted = numbered(rows.with_columns(is_wanted=is_wanted)).filter(
        "is_wanted", pl.col(key) != "", pl.col("category") != ""
    )
    return grouped(wanted, key, *more, "category")


def _copies(distinct: pl.DataFrame) -> pl.DataFrame:
    copies = distinct.filter(pl.col("rows") > 1).sort("id", "text", maintain_order=True)
    return _by_categories(copies.with_columns(categories=pl.concat_list("category")))


def _contested(distinct: pl.DataFrame, key: pl.Expr) -> pl.DataFrame:
    keyed = distinct.with_columns(key=key)
    keys = (
        keyed.filter(pl.col("category").n_unique().over("key") > 1)
        .group_by("key")
        .agg(
            pl.col("rows").sum(), _ALL_FIRSTS.sort(), categories=pl.col("category").unique().sort()
        )
    )
    return _by_categories(keys.sort("key"))


def _by_categories(groups: pl.DataFrame) -> pl.DataFrame:
    """Joins the groups that concern the same categories. Rows of one key stay together."""
    return groups.group_by("categories", maintain_order=True).agg(
        pl.col("rows").sum(), _ALL_FIRSTS.head(PLACES_KEPT)
    )
