"""Both models' answers on head's scored rows, at the level that both can express."""

import numpy as np
import polars as pl

from kpc_tools.evaluation.measure import Measured
from kpc_tools.review.levels import Levels


def pair_rows(base: Measured, head: Measured, levels: Levels) -> pl.DataFrame:
    """Columns: text, key, truth, base, head, and three marks.

    `is_agreed`: both sides put the row in the same category, at that level.
    `is_relabelled`, `is_added`: its category changed; the base did not train on or have it.
    """
    earlier = base.predictions.select("id", "text", base_category="category", base_truth="truth")
    rows = (
        head.predictions.filter(pl.col("truth").is_not_null())
        .select("id", "text", "key", "fold", "category", "truth", "predicted")
        .join(earlier.unique(["id", "text"], keep="first"), on=["id", "text"], how="left")
        .sort("key", "text", "id")
    )
    is_relabelled = (pl.col("category") != pl.col("base_category")).fill_null(False)
    paired = rows.with_columns(base=_base_answers(base, rows, levels)).select(
        "text",
        "key",
        truth=_at_level("truth", levels.of_head),
        base=_at_level("base", levels.of_base),
        head=_at_level("predicted", levels.of_head),
        base_truth=_at_level("base_truth", levels.of_base),
        is_relabelled=is_relabelled,
        is_added=pl.col("base_truth").is_null() & ~is_relabelled,
    )
    return paired.with_columns(is_agreed=pl.col("truth").eq_missing(pl.col("base_truth")))


def _at_level(column: str, level_of: dict[str, str]) -> pl.Expr:
    return pl.col(column).replace_strict(level_of, default=None, return_dtype=pl.String)


def _base_answers(base: Measured, rows: pl.DataFrame, levels: Levels) -> pl.Series:
    """The base's best label of those that head has kept, from the model that held the row out."""
    usable = base.predictions.filter(pl.col("predicted").is_in(list(levels.of_base)))
    stored = usable.select("text", answer="predicted").unique("text")
    answers = rows.select("text").join(stored, on="text", how="left", maintain_order="left")[
        "answer"
    ]
    open_rows = rows.with_row_index().filter(answers.is_null())
    for (fold,), part in open_rows.group_by("fold") if levels.of_base else ():
        classifier = base.validation.model(fold)
        allowed = np.array([label in levels.of_base for label in classifier.labels])
        if allowed.any():
            best = classifier.rank(part["text"], allowed=allowed).labels[:, 0]
            answers = answers.scatter(part["index"], pl.Series(classifier.labels).gather(best))
    return answers
