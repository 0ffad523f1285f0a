"""One model's figures."""

from collections.abc import Sequence
from operator import itemgetter

from kpc_tools.domain.folds import FOLD_COUNT
from kpc_tools.domain.tree import Tree
from kpc_tools.domain.wording import count
from kpc_tools.evaluation.measure import Evaluation, Overall
from kpc_tools.metrics.figures import CategoryFigures
from kpc_tools.metrics.verdicts import FEWEST_ROWS
from kpc_tools.render.changes import category_spans
from kpc_tools.render.figures import (
    OWN_COLUMNS,
    overall_cells,
    own_cells,
    pair_cells,
    target_text,
    threshold_text,
)
from kpc_tools.render.report import (
    Folded,
    Heading,
    Inline,
    Line,
    Literal,
    Part,
    Table,
    Toned,
    percent,
    score,
)

SHOWN_ROWS = 10
_PAIR_COLUMNS = ("Errors", "1 as 2", "Of 1", "Of 2", "Cumulative")
_PAIRS_KEY = Toned(
    "1 as 2: the errors in which 1 was taken for 2. Of 1, Of 2: the rows that each lost to the "
    "other.",
    "dim",
)


def evaluation_report(evaluation: Evaluation, tree: Tree) -> list[Part]:
    left_out = [
        Line(f"Not scored: {count(rows, 'row')}, {reason}.")
        for reason, rows in evaluation.unscored.items()
        if rows
    ]
    return [
        overall_table({"Model": evaluation.overall}),
        *overall_notes(evaluation),
        *left_out,
        *weak_spots(evaluation, tree),
        *full_tables(evaluation, tree),
    ]


def overall_table(sides: dict[str, Overall]) -> Table:
    """A figure that no side has is left out."""
    columns = [overall_cells(side) for side in sides.values()]
    rows = [[figure, *(column[figure] for column in columns)] for figure in columns[0]]
    known = [row for row in rows if set(row[1:]) != {percent(None)}]
    return Table(["Figure", *(f">{name}" for name in sides)], known)


def overall_notes(evaluation: Evaluation) -> list[Part]:
    overall = evaluation.overall
    target = f"the target accuracy of {target_text(overall)}"
    note = f"Coverage is the share of rows accepted at the threshold chosen for {target}."
    if overall.threshold is None:
        note = f"No threshold meets {target} with confidence, so no label is accepted."
    if evaluation.folds:
        note += f" Scored on {len(evaluation.folds)} of {FOLD_COUNT} folds."
    if evaluation.is_weighted:
        note += " Every figure but the counts of rows is weighted."
    parts: list[Part] = [Line(note)]
    accuracy = overall.accepted_accuracy
    if accuracy is not None and accuracy < overall.target_accuracy:
        parts.append(Line(Toned("On these rows, the accepted labels miss the target.", "bad")))
    return parts


def weak_spots(evaluation: Evaluation, tree: Tree) -> list[Part]:
    labels = [
        (key, own) for key, own in evaluation.categories.items() if own.rows and not own.branch
    ]
    weakest = sorted(labels, key=lambda pair: (pair[1].rows < FEWEST_ROWS, pair[1].f1))
    parts: list[Part] = [Heading("Weakest labels"), _categories_table(weakest[:SHOWN_ROWS], tree)]
    if evaluation.confusions:
        parts += [Heading("Confused pairs"), _confusions_table(evaluation, tree), Line(_PAIRS_KEY)]
    return parts


def full_tables(evaluation: Evaluation, tree: Tree) -> list[Part]:
    step = max(1, len(evaluation.curve) // SHOWN_ROWS)
    curve = [
        (threshold_text(point.threshold), percent(point.coverage), percent(point.accuracy))
        for point in evaluation.curve[::-step][::-1]
    ]
    return [
        Folded("Accuracy by coverage", [Table([">Threshold", ">Coverage", ">Accuracy"], curve)]),
        Folded("Every category", [_categories_table(list(evaluation.categories.items()), tree)]),
    ]


def _categories_table(categories: Sequence[tuple[str, CategoryFigures]], tree: Tree) -> Table:
    columns = ["Category", *(f">{title}" for title in OWN_COLUMNS)]
    if any(own.branch for _, own in categories):
        columns.append(">Branch F1")
    rows: list[Sequence[Inline]] = [
        (
            category_spans(key, tree),
            *own_cells(own),
            score(own.branch.f1) if own.branch and own.rows else "",
        )
        for key, own in categories
    ]
    return Table(columns, [row[: len(columns)] for row in rows])


def _confusions_table(evaluation: Evaluation, tree: Tree) -> Table:
    rows: list[Sequence[Inline]] = [
        (
            Literal(tree.name(pair.label_1)),
            Literal(tree.name(pair.label_2) or "no answer"),
            *itemgetter(*_PAIR_COLUMNS)(pair_cells(pair)),
            Literal(pair.examples[0]),
        )
        for pair in evaluation.confusions
    ]
    columns = ["Label 1", "Label 2", *(f">{title}" for title in _PAIR_COLUMNS), "Example"]
    return Table(columns, rows, shown=SHOWN_ROWS)
