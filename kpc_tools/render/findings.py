"""Lint findings for a person at a terminal."""

from kpc_tools.domain.problem import Severity
from kpc_tools.domain.wording import count
from kpc_tools.lint.engine import LintResult
from kpc_tools.render.report import Code, Line, Literal, Part, Toned


def lint_summary(result: LintResult) -> str:
    summary = f"{count(len(result.errors), 'error')}, {count(len(result.warnings), 'warning')}"
    if result.known_warnings:
        known = count(len(result.known_warnings), "warning")
        summary += f" (and {known} that the base has too; kpc lint --all lists them)"
    return summary


def lint_report(result: LintResult) -> list[Part]:
    parts: list[Part] = []
    for finding in result.findings:
        problem = finding.problem
        is_error = finding.severity is Severity.ERROR
        label = Toned(f"{finding.severity}[{finding.rule}]", "bad" if is_error else "warn")
        parts.append(Line((Code(str(problem.at)), ": ", label, " ", Literal(problem.message))))
        parts.append(Line(("  hint: ", Literal(problem.hint))))
    for finding, reason in result.waived:
        message = Literal(f"{finding.problem.message}: {reason}")
        parts.append(Line((Toned(f"waived[{finding.rule}] ", "dim"), message)))
    return [*parts, Line(lint_summary(result))]
