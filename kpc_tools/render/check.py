"""The report of `kpc check`: the verdict first, then what it rests on."""

from collections import Counter
from dataclasses import replace

from kpc_tools.domain.problem import Finding
from kpc_tools.domain.wording import count
from kpc_tools.lint.engine import LintResult
from kpc_tools.metrics.verdicts import Verdict
from kpc_tools.render.changes import changes_table
from kpc_tools.render.comparison import comparison_details, traffic_lines
from kpc_tools.render.evaluation import full_tables, overall_notes, overall_table, weak_spots
from kpc_tools.render.label_map import label_changes_table, label_map_digest
from kpc_tools.render.report import (
    Bullets,
    Code,
    Folded,
    Heading,
    Inline,
    Line,
    Literal,
    Part,
    Span,
    percent,
)
from kpc_tools.review.check import CheckResult

SHOWN_CHANGES = 30
SHOWN_WARNINGS = 5


def check_report(result: CheckResult) -> list[Part]:
    return [
        Heading(headline(result)),
        Line(_summary(result)),
        *_gates(result),
        *_findings(result),
        *_changes(result),
        *_comparison(result),
        *_label_map(result),
        *_model(result),
        *_warnings(result.lint),
    ]


def headline(result: CheckResult) -> str:
    if result.lint.errors:
        return f"❌ kpc check failed: {count(len(result.lint.errors), 'lint error')}"
    verdicts = [delta.verdict for delta in result.categories.values()]
    worse, better = verdicts.count(Verdict.WORSE), verdicts.count(Verdict.BETTER)
    overall = result.comparison.verdict if result.comparison else None
    news = {
        None: "first run",
        Verdict.SAME: "the same overall",
        Verdict.TOO_FEW_ROWS: "too few rows in common for an overall verdict",
    }.get(overall, f"{overall} overall")
    if overall and not result.has_changed:
        news = "nothing has changed"
    elif worse or better:
        news += f"; {count(worse, 'category', 'categories')} worse, {better:,} better"
    elif overall:
        news += "; no category is better or worse"
    if result.failed_gates:
        gates = ", ".join(dict.fromkeys(failed.gate for failed in result.failed_gates))
        return f"❌ kpc check failed the gate {gates}: {news}"
    return f"{'⚠️' if worse or overall is Verdict.WORSE else '✅'} kpc check: {news}"


def _summary(result: CheckResult) -> Inline:
    if result.head_evaluation is None:
        return "Nothing was trained. Fix the errors to see what the change does to the model."
    overall = result.head_evaluation.overall
    own = f"Accuracy {percent(overall.accuracy)} on {count(overall.rows_scored, 'row')}"
    if result.comparison is None:
        return (f"{own}. Nothing to compare with: ", Literal(result.first_run or ""), ".")
    if not result.has_changed:
        return (f"{own}. The base is ", Literal(result.base.note), ".")
    paired = result.comparison.like_for_like
    changes = count(len(result.changes), "change")
    if not result.changes:
        changes = "only the source or the repeats of some rows have changed"
    return (
        f"Like-for-like accuracy {percent(paired.base)} → {percent(paired.head)} on "
        f"{count(paired.rows, 'row')}; {changes} since ",
        Literal(result.base.note),
        ".",
    )


def _gates(result: CheckResult) -> list[Part]:
    items = [(Code(failed.gate), ": ", Literal(failed.message)) for failed in result.failed_gates]
    return [Heading("Failed gates"), Bullets(items)] if items else []


def _finding(finding: Finding) -> tuple[Span, ...]:
    problem = finding.problem
    return (Code(str(problem.at)), f" {finding.rule}: ", Literal(problem.message))


def _with_hints(findings: list[Finding]) -> Bullets:
    return Bullets([(*_finding(each), " → ", Literal(each.problem.hint)) for each in findings], 20)


def _findings(result: CheckResult) -> list[Part]:
    lint = result.lint
    parts: list[Part] = []
    if lint.errors:
        parts += [Heading("Lint errors"), _with_hints(lint.errors)]
    if lint.waived:
        waived = [(*_finding(each), "; reason: ", Literal(why)) for each, why in lint.waived]
        parts += [Heading("Waived in kpc.yaml"), Bullets(waived)]
    return parts


def _changes(result: CheckResult) -> list[Part]:
    if not result.changes or not result.base.snapshot:
        return []
    table = changes_table(result.changes, result.head.tree, result.base.snapshot.tree)
    return [Heading("Changes"), replace(table, shown=SHOWN_CHANGES)]


def _label_map(result: CheckResult) -> list[Part]:
    if result.head_evaluation is None:
        return []
    tree = result.head.tree
    parts: list[Part] = [Heading("Label map")]
    if result.label_changes and result.base.snapshot:
        parts.append(label_changes_table(result.label_changes, tree, result.base.snapshot.tree))
    if result.traffic and result.traffic.no_longer_trained:
        parts.append(Line(f"Lost to training: {count(result.traffic.no_longer_trained, 'row')}."))
    return parts + label_map_digest(result.head.label_map, tree)


def _comparison(result: CheckResult) -> list[Part]:
    if not (result.comparison and result.base.snapshot and result.has_changed):
        return []
    return comparison_details(result.comparison, result.head.tree, result.base.snapshot.tree)


def _model(result: CheckResult) -> list[Part]:
    head, base, tree = result.head_evaluation, result.base_evaluation, result.head.tree
    if head is None:
        return []
    if not (base and result.comparison and result.traffic and result.has_changed):
        return [
            Heading("Model"),
            overall_table({"Head": head.overall}),
            *overall_notes(head),
            *weak_spots(head, tree),
            *full_tables(head, tree),
        ]
    return [
        Heading("Each model on its own rows and labels"),
        overall_table({"Base": base.overall, "Head": head.overall}),
        *overall_notes(head),
        *traffic_lines(result.comparison, result.traffic),
        Folded("Head's weakest labels and confused pairs", weak_spots(head, tree)),
    ]


def _warnings(lint: LintResult) -> list[Part]:
    parts: list[Part] = []
    if len(lint.warnings) > SHOWN_WARNINGS:
        by_rule = Counter(finding.rule for finding in lint.warnings).most_common()
        counts = ", ".join(f"{number:,} {rule}" for rule, number in by_rule)
        parts.append(Line((f"{counts}: ", Code("kpc lint"), " lists them.")))
        parts.append(Folded("Each warning", [_with_hints(lint.warnings)]))
    elif lint.warnings:
        parts.append(_with_hints(lint.warnings))
    if lint.known_warnings:
        note = f"{count(len(lint.known_warnings), 'warning')} that the base has too: "
        parts.append(Line((note, Code("kpc lint --all"), " lists them.")))
    return [Heading("Warnings"), *parts] if parts else []
