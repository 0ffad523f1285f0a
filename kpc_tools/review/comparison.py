"""Verdicts on two revisions, from like-for-like evidence alone."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache

import polars as pl

from kpc_tools.domain.tree import Tree
from kpc_tools.evaluation.measure import Measured
from kpc_tools.metrics.figures import CategoryFigures
from kpc_tools.metrics.verdicts import (
    Discord,
    PairedTally,
    Verdict,
    category_verdicts,
    overall_verdict,
)
from kpc_tools.review.levels import Levels, common_levels
from kpc_tools.review.paired_rows import pair_rows
from kpc_tools.review.regressions import Leak, NewConfusion, find_leaks, find_new_confusions


@dataclass(frozen=True)
class PairedAccuracy:
    """Both models on the same rows. The figures are None where there are none."""

    rows: int
    base: float | None
    head: float | None


@dataclass(frozen=True)
class CategoryDelta:
    """For a parent, the figures are its branch's. A `new` or `gone` one has its own side's."""

    rows: int
    base_f1: float | None
    head_f1: float | None
    verdict: Verdict
    touched: bool = False
    judged_at: str | None = None
    """The category that stands for it in the comparison, if that is another one."""
    loses_to: Leak | None = None
    takes_from: Leak | None = None

    @property
    def change(self) -> float | None:
        is_paired = self.base_f1 is not None and self.head_f1 is not None
        return (self.head_f1 or 0) - (self.base_f1 or 0) if is_paired else None


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    like_for_like: PairedAccuracy
    relabelled: PairedAccuracy
    added: PairedAccuracy
    categories: dict[str, CategoryDelta]
    new_confusions: list[NewConfusion]


def compare(base: Measured, head: Measured, touched: Collection[str]) -> Comparison:
    tree = head.snapshot.tree
    levels = common_levels(base.snapshot.label_map, head.snapshot.label_map, tree)
    rows = pair_rows(base, head, levels)
    counted = rows.filter("is_agreed").unique("key", keep="first", maintain_order=True)
    base_is_right, head_is_right = (
        counted[side].eq_missing(counted["truth"]) for side in ("base", "head")
    )
    errors = Discord(
        int((head_is_right & ~base_is_right).sum()), int((base_is_right & ~head_is_right).sum())
    )
    return Comparison(
        overall_verdict(errors, len(counted)),
        _paired_accuracy(counted),
        _paired_accuracy(rows.filter("is_relabelled")),
        _paired_accuracy(rows.filter("is_added")),
        _deltas(base, head, levels, counted, touched),
        find_new_confusions(counted),
    )


def new_delta(figures: CategoryFigures) -> CategoryDelta:
    return CategoryDelta(
        figures.rows, None, figures.branch_f1 if figures.rows else None, Verdict.NEW
    )


def _paired_accuracy(rows: pl.DataFrame) -> PairedAccuracy:
    shares = rows.select(pl.col("base", "head").eq_missing(pl.col("truth")).mean())
    return PairedAccuracy(len(rows), *shares.row(0))


def _tallies(counted: pl.DataFrame, levels: Levels, tree: Tree) -> dict[str, PairedTally]:
    """For each category of head's tree that the base can speak of."""
    lineage = cache(lambda node: frozenset(tree.lineage(node)))
    tallies: dict[str, PairedTally] = defaultdict(PairedTally)
    for truth, base, head, rows in counted.group_by("truth", "base", "head").len().iter_rows():
        true, by_base, by_head = lineage(truth), lineage(base), lineage(head)
        for node in true | by_base | by_head:
            tallies[node].add(
                rows, is_true=node in true, base_says=node in by_base, head_says=node in by_head
            )
    return {node: tallies[node] for level in levels.of_base.values() for node in lineage(level)}


def _deltas(
    base: Measured, head: Measured, levels: Levels, counted: pl.DataFrame, touched: Collection[str]
) -> dict[str, CategoryDelta]:
    tree = head.snapshot.tree
    tallies = _tallies(counted, levels, tree)
    at_levels = [levels.of_head.get(key) or levels.of_base.get(key) or key for key in touched]
    family = {node for key in (*touched, *at_levels) for node in tree.lineage(key)}
    verdicts = category_verdicts(tallies, family, head.snapshot.settings.min_delta)
    disputed = counted.filter(pl.col("base").ne_missing(pl.col("head")))

    judged = {}
    for node, tally in tallies.items():
        base_f1, head_f1 = (tally.base.f1, tally.head.f1) if tally.rows else (None, None)
        judged[node] = CategoryDelta(tally.rows, base_f1, head_f1, verdicts[node])
        if verdicts[node] is Verdict.WORSE:
            loses_to, takes_from = find_leaks(disputed, node, tree)
            judged[node] = replace(judged[node], loses_to=loses_to, takes_from=takes_from)

    deltas = {}
    for node, figures in head.evaluation.categories.items():
        level = levels.of_head.get(node, node)
        if node in judged:
            deltas[node] = judged[node]
        elif node in levels.of_base and level in judged:
            deltas[node] = replace(judged[level], judged_at=level)
        else:
            deltas[node] = replace(new_delta(figures), judged_at=None if level == node else level)
    for node, figures in base.evaluation.categories.items():
        if node not in deltas:
            f1 = figures.branch_f1 if figures.rows else None
            level_now = levels.of_base.get(node)
            deltas[node] = CategoryDelta(figures.rows, f1, None, Verdict.GONE, judged_at=level_now)
    return {
        node: replace(delta, touched=node in family or node in touched)
        for node, delta in deltas.items()
    }
