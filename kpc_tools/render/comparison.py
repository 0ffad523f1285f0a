"""What a change did to each category."""

from dataclasses import replace

from kpc_tools.domain.tree import Tree
from kpc_tools.domain.wording import count
from kpc_tools.metrics.verdicts import Verdict
from kpc_tools.render.changes import category_spans
from kpc_tools.render.figures import DELTA_COLUMNS, delta_cells
from kpc_tools.render.report import (
    Bullets,
    Folded,
    Heading,
    Inline,
    Line,
    Literal,
    Part,
    Span,
    Table,
    Tone,
    Toned,
    percent,
)
from kpc_tools.review.changes import RowTraffic
from kpc_tools.review.comparison import CategoryDelta, Comparison
from kpc_tools.review.regressions import Leak

SHOWN_UNCHANGED = 20
_TONES: dict[Verdict, Tone] = {Verdict.WORSE: "bad", Verdict.BETTER: "good"}
_QUIET = (Verdict.SAME, Verdict.TOO_FEW_ROWS)
_DELTAS_KEY = Toned(
    "Rows: those scored that both sides label alike, near-duplicates once. A parent's F1 is its "
    "branch's. A new or gone category shows its own side's figures.",
    "dim",
)
# A lesser leak under this share of the main one is mostly the noise of retraining.
_LEAST_SHARE_OF_MAIN_LEAK = 0.2


def traffic_lines(comparison: Comparison, traffic: RowTraffic) -> list[Part]:
    """The rows that no verdict rests on."""
    # Rows that the base set aside, or had from a model, are new to scoring without being added.
    groups = (
        ("Relabelled", traffic.relabelled, comparison.relabelled, "scored"),
        ("Added", traffic.added, comparison.added, "that only head scores"),
    )
    lines: list[Part] = []
    for word, rows, scored, which in groups:
        sentences = [f"{word}: {count(rows, 'row')}."] if rows else []
        if scored.rows:
            sentences.append(
                f"On {count(scored.rows, 'row')} {which}, predictions that match head's labels: "
                f"base {percent(scored.base)}, head {percent(scored.head)}."
            )
        if sentences:
            lines.append(Line(" ".join(sentences)))
    return lines


def comparison_details(comparison: Comparison, head: Tree, base: Tree) -> list[Part]:
    order = list(Verdict)
    deltas = sorted(
        comparison.categories.items(),
        key=lambda pair: (order.index(pair[1].verdict), -abs(pair[1].change or 0)),
    )
    notable = [pair for pair in deltas if pair[1].touched or pair[1].verdict not in _QUIET]
    others = [pair for pair in deltas if not pair[1].touched and pair[1].verdict in _QUIET]
    parts: list[Part] = []
    if notable:
        parts += [
            Heading("Categories, like for like"),
            _deltas_table(notable, head, base),
            Line(_DELTAS_KEY),
        ]
    if leaks := [line for key, delta in notable if (line := _regression(key, delta, head))]:
        parts += [Heading("Where the regressions go"), Bullets(leaks, 20)]
    if comparison.new_confusions:
        parts += [Heading("New confused pairs"), _new_confusions_table(comparison, head)]
    if others:
        summary = count(len(others), "other category", "other categories")
        table = replace(_deltas_table(others, head, base), shown=SHOWN_UNCHANGED)
        parts.append(Folded(f"{summary} with no verdict of change", [table]))
    return parts


def _deltas_table(deltas: list[tuple[str, CategoryDelta]], head: Tree, base: Tree) -> Table:
    rows: list[tuple[Inline, ...]] = []
    for key, delta in deltas:
        verdict: tuple[Span, ...] = (Toned(delta.verdict.value, _TONES.get(delta.verdict, "")),)
        if delta.judged_at:
            verdict += (", judged at ", Literal(head.name(delta.judged_at)))
        rows.append((category_spans(key, head, base), *delta_cells(delta), verdict))
    return Table(["Category", *(f">{title}" for title in DELTA_COLUMNS), "Verdict"], rows)


def _regression(key: str, delta: CategoryDelta, tree: Tree) -> Inline:
    worded = [(delta.loses_to, "loses", "to"), (delta.takes_from, "takes", "from")]
    leaks = [(leak, verb, preposition) for leak, verb, preposition in worded if leak]
    leaks.sort(key=lambda entry: -entry[0].rows)
    spans: list[Span] = []
    for leak, verb, preposition in leaks:
        if leak.rows >= _LEAST_SHARE_OF_MAIN_LEAK * leaks[0][0].rows:
            spans += [
                " It" if spans else Literal(tree.name(key)),
                f" now {verb} {count(leak.rows, 'row')} {preposition} ",
                *category_spans(leak.category, tree),
                ", such as ",
                *_examples(leak),
                ".",
            ]
    return tuple(spans)


def _examples(leak: Leak) -> tuple[Span, ...]:
    return tuple(span for text in leak.examples for span in (", ", "“", Literal(text), "”"))[1:]


def _new_confusions_table(comparison: Comparison, tree: Tree) -> Table:
    rows = [
        (
            category_spans(pair.label_1, tree),
            category_spans(pair.label_2, tree),
            f"{pair.base_errors:,}",
            f"{pair.head_errors:,}",
        )
        for pair in comparison.new_confusions
    ]
    return Table(["Label 1", "Label 2", ">Base errors", ">Head errors"], rows, shown=10)
