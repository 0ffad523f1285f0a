"""Where the rows of a regression went."""

from dataclasses import dataclass

import polars as pl

from kpc_tools.domain.tree import Tree
from kpc_tools.metrics.confusions import EXAMPLES, example_texts

# Thousands of pairs are looked at, so chance alone moves some by two standard deviations.
_STANDARD_DEVIATIONS = 3


@dataclass(frozen=True)
class Leak:
    """Rows that head newly mixes up with one other category."""

    category: str
    rows: int
    examples: list[str]


@dataclass(frozen=True)
class NewConfusion:
    label_1: str
    label_2: str
    base_errors: int
    head_errors: int
    examples: list[str]


def find_leaks(disputed: pl.DataFrame, node: str, tree: Tree) -> tuple[Leak | None, Leak | None]:
    """The category that a branch now loses most rows to, and the one it takes most from."""
    members = tree.branch(node)
    true, by_base, by_head = (
        pl.col(column).is_in(members).fill_null(False) for column in ("truth", "base", "head")
    )
    return (
        _largest(disputed.filter(true, by_base, ~by_head), "head"),
        _largest(disputed.filter(~true, ~by_base, by_head), "truth"),
    )


def _largest(rows: pl.DataFrame, by: str) -> Leak | None:
    groups = rows.group_by(by).agg(pl.len(), pl.col("text").head(EXAMPLES))
    for category, count, texts in groups.sort("len", by, descending=[True, False]).iter_rows():
        return Leak(category, count, example_texts(texts))
    return None


def find_new_confusions(counted: pl.DataFrame) -> list[NewConfusion]:
    """Pairs that head mixes up at least twice as often as the base, and beyond chance."""
    pairs = _errors_by_pair(counted, "head").join(
        _errors_by_pair(counted, "base").drop("text"), on=["label_1", "label_2"], how="left"
    )
    before, now = pl.col("base_errors").fill_null(0), pl.col("head_errors")
    grown = pairs.filter(
        now >= 2 * before, now - before >= _STANDARD_DEVIATIONS * (now + before).sqrt()
    )
    ordered = grown.sort(before - now, "label_1", "label_2")
    return [
        NewConfusion(first, second, base_errors or 0, head_errors, example_texts(texts))
        for first, second, head_errors, texts, base_errors in ordered.iter_rows()
    ]


def _errors_by_pair(counted: pl.DataFrame, side: str) -> pl.DataFrame:
    return (
        counted.filter(pl.col(side) != pl.col("truth"))
        .group_by(
            label_1=pl.min_horizontal("truth", side), label_2=pl.max_horizontal("truth", side)
        )
        .agg(pl.len().cast(pl.Int64).alias(f"{side}_errors"), pl.col("text").head(EXAMPLES))
    )
