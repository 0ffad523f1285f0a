"""Something wrong in a repository's files, and the finding that the linter makes of it."""

from dataclasses import dataclass
from enum import StrEnum

from kpc_tools.domain.category import Location
from kpc_tools.domain.errors import KpcError


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    OFF = "off"


@dataclass(frozen=True, slots=True)
class Problem:
    message: str
    at: Location
    hint: str
    category: str | None = None
    subject: str = ""
    """Tells apart one rule's problems with one category, without relying on line numbers."""
    rows: int = 0

    @classmethod
    def from_error(cls, error: KpcError) -> "Problem":
        at = Location(error.path or "", error.line or 1)
        return cls(error.message, at=at, hint=error.hint, subject=at.path)

    def as_error(self) -> KpcError:
        return KpcError(self.message, hint=self.hint, path=self.at.path, line=self.at.line)


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    problem: Problem

    @property
    def identity(self) -> tuple[str, str | None, str]:
        """Equal for the same finding in two revisions, wherever its lines have moved."""
        return self.rule, self.problem.category, self.problem.subject

    def as_json(self) -> dict[str, object]:
        return {
            "rule": self.rule,
            "severity": self.severity,
            "path": self.problem.at.path,
            "line": self.problem.at.line,
            "category": self.problem.category,
            "message": self.problem.message,
            "hint": self.problem.hint,
            "rows": self.problem.rows,
        }
