"""The one exception that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class KpcError(Exception):
    """kpc could not do what it was asked: where, why, and what to do next."""

    def __init__(
        self, message: str, *, hint: str, path: object = None, line: int | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.path = None if path is None else str(path)
        self.line = line

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.path, self.line) if part)

    def __str__(self) -> str:
        where = f"{self.place}: " if self.place else ""
        return f"{where}{self.message}\n  hint: {self.hint}"

    def __reduce__(self) -> tuple[object, ...]:
        # Worker processes hand errors back pickled, and the default drops keyword arguments.
        return type(self).__new__, (type(self), self.message), self.__dict__


def did_you_mean(typed: str, known: Iterable[str], *, otherwise: str) -> str:
    """A hint that offers the nearest known words, if any are near."""
    nearest = get_close_matches(typed, list(known), n=3, cutoff=0.7)
    if not nearest:
        return otherwise
    return "did you mean " + " or ".join(f"'{word}'" for word in nearest) + "?"
