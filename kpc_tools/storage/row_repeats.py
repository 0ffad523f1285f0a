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
    same_id = _keyed(rows, _is_repeated(_hashes(rows, pl.col("id"))), pl.col("id"))
    same_text = _keyed(rows, _has_twin_text(rows, cache), _LOWER_CASE)
    return [
        *as_faults(RowFaultKind.REPEATED_ROW, rows, _copies(same_id)),
        *as_faults(RowFaultKind.ID_IN_TWO_CATEGORIES, rows, _contested(same_id)),
        *as_faults(RowFaultKind.TEXT_IN_TWO_CATEGORIES, rows, _contested(same_text), "text"),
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


def _keyed(rows: pl.DataFrame, is_wanted: pl.Series, key: pl.Expr) -> pl.LazyFrame:
    wanted = numbered(rows).collect().filter(is_wanted).lazy().with_columns(key=key)
    return wanted.filter(pl.col("key") != "", pl.col("category") != "")


def _copies(keyed: pl.LazyFrame) -> pl.DataFrame:
    copies = grouped(keyed, "key", "text", "category").filter(pl.col("rows") > 1)
    named = copies.with_columns(categories=pl.concat_list("category"))
    return _by_categories(named.sort("key", "text"))


def _contested(keyed: pl.LazyFrame) -> pl.DataFrame:
    claims = grouped(keyed, "key", "category").filter(pl.col("key").is_duplicated())
    keys = claims.group_by("key").agg(
        pl.col("rows").sum(),
        _ALL_FIRSTS.sort().head(PLACES_KEPT),
        categories=pl.col("category").sort(),
    )
    return _by_categories(keys.sort("key"))


def _by_categories(groups: pl.DataFrame) -> pl.DataFrame:
    """Joins the groups that concern the same categories. Rows of one key stay together."""
    return groups.group_by("categories", maintain_order=True).agg(
        pl.col("rows").sum(), _ALL_FIRSTS.head(PLACES_KEPT)
    )
