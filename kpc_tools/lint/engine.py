"""Running the rules, and applying levels, ignores and waivers to what they find."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from kpc_tools.domain.problem import Finding, Problem, Severity
from kpc_tools.lint import history, lifecycle, naming, rows, structure  # noqa: F401 (they register)
from kpc_tools.lint.registry import RULES, Rule, Subject, rule
from kpc_tools.storage.snapshot import Snapshot


@rule("unused-ignore", Severity.WARNING)
def unused_ignore(subject: Subject) -> Iterator[Problem]:
    """An `ignore` silences nothing."""
    if subject.head.obstacle:
        return  # Some rules could not run, so their silence proves nothing.
    ignoring = [category for category in subject.tree if category.ignore]
    names = {name for category in ignoring for name in category.ignore if name in RULES}
    for name in sorted(names - {"unused-ignore"}):
        fired = {problem.category for problem in RULES[name].check(subject)}
        for category in ignoring:
            if name in category.ignore and category.id not in fired:
                yield Problem(
                    f"'{category.id}' ignores '{name}', which finds nothing there",
                    at=category.location.of("ignore"),
                    category=category.id,
                    hint="remove it from 'ignore'",
                    subject=name,
                )


@dataclass(frozen=True)
class LintResult:
    findings: list[Finding]
    """Errors, and the warnings that are listed."""
    known_warnings: list[Finding] = field(default_factory=list)
    """Warnings that the base has too, unless they were asked for among the findings."""
    waived: list[tuple[Finding, str]] = field(default_factory=list)
    """History findings that `waive` lets pass, each with its reason."""

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.WARNING]

    def as_json(self) -> dict[str, object]:
        return {
            "findings": [finding.as_json() for finding in self.findings],
            "known_warnings": len(self.known_warnings),
            "waived": [{**finding.as_json(), "reason": reason} for finding, reason in self.waived],
        }


def lint(
    head: Snapshot,
    base: Snapshot | None = None,
    *,
    list_all: bool = False,
    skip_history: bool = False,
) -> LintResult:
    subject = Subject(head, None if skip_history else base)
    findings, waived = [], []
    for finding in _run(subject, RULES.values()):
        reason = head.settings.waive.get(finding.problem.category or "")
        if reason and RULES[finding.rule].reads_base:
            waived.append((finding, reason))
        else:
            findings.append(finding)
    if not base or list_all:
        return LintResult(findings, waived=waived)
    warnings = [finding for finding in findings if finding.severity is Severity.WARNING]
    in_base = _run(Subject(base), [RULES[name] for name in {found.rule for found in warnings}])
    new = {id(finding) for finding in not_among(warnings, in_base)}
    known = [finding for finding in warnings if id(finding) not in new]
    listed = [found for found in findings if found.severity is Severity.ERROR or id(found) in new]
    return LintResult(listed, known, waived)


def find_errors(head: Snapshot, base: Snapshot | None = None) -> list[Finding]:
    """Only the errors, which is quicker than a whole lint."""
    subject = Subject(head, base)
    rules = [entry for entry in RULES.values() if _level(entry, head) is Severity.ERROR]
    return [
        finding
        for finding in _run(subject, rules)
        if not (RULES[finding.rule].reads_base and finding.problem.category in head.settings.waive)
    ]


def require_no_errors(head: Snapshot, rules: Collection[str] | None = None) -> None:
    """Refuses to go on while there are errors, or errors of just those rules."""
    for finding in find_errors(head):
        if rules is None or finding.rule in rules:
            error = finding.problem.as_error()
            error.hint += " (kpc lint lists every error)"
            raise error


def not_among(findings: Iterable[Finding], earlier: Iterable[Finding]) -> list[Finding]:
    """The findings that are new, or that cover more rows than they did."""
    rows_before = {finding.identity: finding.problem.rows for finding in earlier}
    return [found for found in findings if found.problem.rows > rows_before.get(found.identity, -1)]


def _level(entry: Rule, snapshot: Snapshot) -> Severity:
    chosen = snapshot.settings.rules.get(entry.name, entry.severity)
    return Severity.ERROR if entry.is_fixed else chosen


def _run(subject: Subject, rules: Iterable[Rule]) -> list[Finding]:
    findings = []
    for entry in rules:
        level = _level(entry, subject.head)
        for problem in () if level is Severity.OFF else entry.check(subject):
            category = subject.tree.get(problem.category)
            if entry.is_fixed or not category or entry.name not in category.ignore:
                findings.append(Finding(entry.name, level, problem))
    return sorted(
        findings,
        key=lambda found: (
            found.severity,
            found.problem.at.path,
            found.problem.at.line,
            found.rule,
        ),
    )
