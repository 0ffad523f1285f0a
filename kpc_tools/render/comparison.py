"""What a change did to each category."""

from dataclasses import replace

from kpc_tools.domain.tree import Tree
from kpc_tools.domain.wording import count
from kpc_tools.metrics.verdicts import Verdict
from kpc_tools.render.changes import category_spans
from kpc_tools.render.evaluation import example_spans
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
    score,
)
from kpc_tools.review.changes import RowTraffic
from kpc_tools.review.comparison import CategoryDelta, Comparison
from kpc_tools.review.regressions import Leak

SHOWN_UNCHANGED = 20
_TONES: dict[Verdict, Tone] = {Verdict.WORSE: "bad", Verdict.BETTER: "good"}
_QUIET = (Verdict.SAME, Verdict.TOO_FEW_ROWS)


def comparison_summary(comparison: Comparison, traffic: RowTraffic) -> list[Part]:
    lines: list[Part] = []
    for word, rows, scored in (
        ("Relabelled", traffic.relabelled, comparison.relabelled),
        ("Added", traffic.added, comparison.added),
    ):
        accuracy = (
            f" Against head's labels, on the {scored.rows:,} that are scored: "
            f"base {percent(scored.base)}, head {percent(scored.head)}."
        )
        if rows:
            lines.append(Line(f"{word}: {count(rows, 'row')}.{accuracy if scored.rows else ''}"))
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
        parts += [Heading("Categories, like for like"), _deltas_table(notable, head, base)]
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
    rows = []
    for key, delta in deltas:
        verdict: tuple[Span, ...] = (Toned(delta.verdict.value, _TONES.get(delta.verdict, "")),)
        if delta.judged_at:
            verdict += (", judged at ", Literal(head.name(delta.judged_at)))
        change = "–" if delta.change is None else f"{delta.change:+.3f}"
        f1s = (score(delta.base_f1), score(delta.head_f1))
        rows.append((category_spans(key, head, base), f"{delta.rows:,}", *f1s, change, verdict))
    return Table(["Category", ">Rows", ">Base F1", ">Head F1", ">Change", "Verdict"], rows)


def _regression(key: str, delta: CategoryDelta, tree: Tree) -> Inline:
    def clause(leak: Leak, verb: str, preposition: str) -> tuple[Span, ...]:
        other = category_spans(leak.category, tree)
        start = f" {verb} {count(leak.rows, 'row')} {preposition} "
        return (start, *other, ", such as ", *example_spans(leak.examples), ".")

    clauses = []
    if delta.loses_to:
        clauses.append((delta.loses_to.rows, clause(delta.loses_to, "now loses", "to")))
    if delta.takes_from:
        clauses.append((delta.takes_from.rows, clause(delta.takes_from, "now takes", "from")))
    if not clauses:
        return ()
    main, *lesser = (spans for _, spans in sorted(clauses, key=lambda pair: -pair[0]))
    return (Literal(tree.name(key)), *main, *(span for spans in lesser for span in (" It", *spans)))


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
