"""One model's figures."""

from collections.abc import Sequence

from kpc_tools.domain.tree import Tree
from kpc_tools.domain.wording import count
from kpc_tools.evaluation.measure import Evaluation, Overall
from kpc_tools.metrics.figures import CategoryFigures
from kpc_tools.metrics.verdicts import FEWEST_ROWS
from kpc_tools.render.changes import category_spans
from kpc_tools.render.report import (
    Folded,
    Heading,
    Inline,
    Line,
    Literal,
    Part,
    Span,
    Table,
    percent,
    score,
)

SHOWN_ROWS = 10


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
        *evaluation_details(evaluation, tree),
    ]


def overall_table(sides: dict[str, Overall]) -> Table:
    columns = [
        (
            percent(side.accuracy),
            score(side.macro_f1),
            score(side.hierarchical_f1),
            percent(side.coverage),
            "none" if side.threshold is None else f"{side.threshold:.4f}",
            percent(side.accepted_accuracy),
            percent(side.dumped_accepted),
            f"{side.rows_scored:,}",
        )
        for side in sides.values()
    ]
    figures = (
        "Accuracy",
        "Macro-F1",
        "Hierarchical F1",
        "Coverage",
        "Threshold",
        "Accuracy of accepted rows",
        "Dumped rows accepted",
        "Rows scored",
    )
    rows = list(zip(figures, *columns, strict=True))
    return Table(["Figure", *(f">{name}" for name in sides)], rows)


def overall_notes(evaluation: Evaluation) -> list[Part]:
    overall = evaluation.overall
    target = f"the target accuracy of {overall.target_accuracy * 100:g}%"
    note = f"Coverage is the share of rows accepted at the threshold chosen for {target}."
    if overall.threshold is None:
        note = f"No threshold meets {target} with confidence, so no label is accepted."
    if evaluation.folds:
        note += f" Scored on {len(evaluation.folds)} of 10 folds."
    return [Line(note)]


def evaluation_details(evaluation: Evaluation, tree: Tree) -> list[Part]:
    labels = [
        (key, own) for key, own in evaluation.categories.items() if own.rows and not own.branch
    ]
    weakest = sorted(labels, key=lambda pair: (pair[1].rows < FEWEST_ROWS, pair[1].f1))
    parts: list[Part] = [Heading("Weakest labels"), _categories_table(weakest[:SHOWN_ROWS], tree)]
    if evaluation.confusions:
        parts += [Heading("Confused pairs"), _confusions_table(evaluation, tree)]
    step = max(1, len(evaluation.curve) // 10)
    curve = [
        (f"{point.threshold:.4f}", percent(point.coverage), percent(point.accuracy))
        for point in evaluation.curve[::-step][::-1]
    ]
    return [
        *parts,
        Folded("Accuracy by coverage", [Table([">Threshold", ">Coverage", ">Accuracy"], curve)]),
        Folded("Every category", [_categories_table(list(evaluation.categories.items()), tree)]),
    ]


def example_spans(texts: Sequence[str]) -> tuple[Span, ...]:
    return tuple(span for text in texts for span in (" · ", Literal(text)))[1:]


def _categories_table(categories: Sequence[tuple[str, CategoryFigures]], tree: Tree) -> Table:
    columns = ["Category", ">Rows", ">Precision", ">Recall", ">F1"]
    if any(own.branch for _, own in categories):
        columns.append(">Branch F1")
    rows: list[Sequence[Inline]] = [
        [
            category_spans(key, tree),
            f"{own.rows:,}",
            *(score(value if own.rows else None) for value in (own.precision, own.recall, own.f1)),
            score(own.branch.f1) if own.branch and own.rows else "",
        ]
        for key, own in categories
    ]
    return Table(columns, [row[: len(columns)] for row in rows])


def _confusions_table(evaluation: Evaluation, tree: Tree) -> Table:
    rows = [
        (
            Literal(tree.name(pair.label_1)),
            Literal(tree.name(pair.label_2) or "no answer"),
            f"{pair.errors:,.0f}",
            f"{pair.label_1_confuse:.0%}",
            f"{pair.fraction_of_error_to_label_1:.1%}",
            f"{pair.fraction_of_error_to_label_2:.1%}",
            f"{pair.fraction_of_all_errors_cumulative:.1%}",
            example_spans(pair.examples[:1]),
        )
        for pair in evaluation.confusions
    ]
    columns = [
        "Label 1",
        "Label 2",
        ">Errors",
        ">1 as 2",
        ">Of 1",
        ">Of 2",
        ">Cumulative",
        "Example",
    ]
    return Table(columns, rows, shown=SHOWN_ROWS)
