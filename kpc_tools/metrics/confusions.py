"""Pairs of labels that a model mixes up."""

from dataclasses import dataclass

import polars as pl

from kpc_tools.domain.wording import shorten

EXAMPLES = 3
EXAMPLE_CHARACTERS = 100


@dataclass(frozen=True, slots=True)
class ConfusedPair:
    """`label_1` is the one that loses more rows to the other."""

    label_1: str
    label_2: str
    errors: float
    label_1_confuse: float
    label_2_confuse: float
    fraction_of_error_to_label_1: float
    fraction_of_error_to_label_2: float
    fraction_of_all_errors: float
    fraction_of_all_errors_cumulative: float
    examples: list[str]
    """Texts of `label_1` that were predicted as `label_2`."""


def example_texts(texts: list[str]) -> list[str]:
    return [shorten(text, EXAMPLE_CHARACTERS) for text in texts[:EXAMPLES]]


def confused_pairs(scored: pl.DataFrame) -> list[ConfusedPair]:
    """Worst first. `scored` has text, key, truth, predicted and weight."""
    weight_of = dict(scored.group_by("truth").agg(pl.col("weight").sum()).iter_rows())
    wrong = scored.filter(pl.col("truth") != pl.col("predicted"), pl.col("weight") > 0)
    grouped = (
        wrong.sort("key", "text")
        .group_by("truth", "predicted")
        .agg(pl.col("weight").sum(), pl.col("text").head(EXAMPLES))
    )
    lost = {(truth, predicted): weight for truth, predicted, weight, _ in grouped.iter_rows()}
    texts = {(truth, predicted): texts for truth, predicted, _, texts in grouped.iter_rows()}
    oriented = [
        (weight + lost.get((second, first), 0), first, second)
        for (first, second), weight in lost.items()
        if (weight, second) > (lost.get((second, first), 0), first)
    ]
    all_errors = wrong["weight"].sum()
    pairs, so_far = [], 0
    for errors, first, second in sorted(oriented, key=lambda pair: (-pair[0], pair[1:])):
        forth, back = lost[first, second], lost.get((second, first), 0)
        so_far += errors
        pairs.append(
            ConfusedPair(
                first,
                second,
                errors,
                label_1_confuse=forth / errors,
                label_2_confuse=back / errors,
                fraction_of_error_to_label_1=forth / weight_of[first],
                fraction_of_error_to_label_2=back / weight_of[second] if back else 0.0,
                fraction_of_all_errors=errors / all_errors,
                fraction_of_all_errors_cumulative=so_far / all_errors,
                examples=example_texts(texts[first, second]),
            )
        )
    return pairs
