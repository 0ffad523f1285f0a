"""A table of text cells, and how its columns are recognised."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from kpc_tools.domain import limits
from kpc_tools.domain.errors import KpcError
from kpc_tools.domain.wording import quoted, shorten

ID_NAMES = ("id", "barcode")
TEXT_NAMES = ("text", "name", "title")


def column_key(name: str) -> str:
    """Headers match whatever their letter case, accents' form and white space."""
    return " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").split()).casefold()


@dataclass(frozen=True)
class Wanted:
    """The columns a reader looks for: its own word for each, and the headers that may mean it."""

    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]] = field(default_factory=dict)
    hint: str = "add or correct the header line"
    """What to do when a required column is missing or ambiguous."""
    encoding_hint: str = "name its encoding with --encoding, such as cp1251, cp1252 or utf-16"

    def found_in(self, cells: Sequence[str]) -> dict[str, list[int]]:
        """Positions by role. A role's first header wins over its synonyms, which rank alike."""
        keys = [column_key(cell) for cell in cells]
        found = {}
        for role, names in {**self.required, **self.optional}.items():
            for group in (names[:1], names[1:]):
                accepted = {column_key(name) for name in group}
                if positions := [index for index, key in enumerate(keys) if key in accepted]:
                    found[role] = positions
                    break
        return found


@dataclass(frozen=True)
class Header:
    line: int
    cells: Sequence[str]
    """As typed."""
    positions: Mapping[str, int]
    """Where each wanted column stands."""
    separator: str = ","

    @property
    def names(self) -> list[str]:
        """A distinct name for each column, blank and repeated headers included."""
        names: dict[str, None] = {}
        for number, cell in enumerate(self.cells, start=1):
            name = cell.strip() or f"column_{number}"
            while name in names:
                name += f"_{number}"
            names[name] = None
        return list(names)


def choose_header(
    candidates: Iterable[tuple[int, Sequence[str], str]], wanted: Wanted, path: str
) -> Header:
    """Of (line, cells, separator), the first with the most wanted columns: titles are passed."""
    scored = [(wanted.found_in(row[1]), row) for row in candidates if "".join(row[1]).strip()]
    if not scored:
        raise KpcError("the file is empty: it has no header", hint=wanted.hint, path=path)
    found, (line, cells, separator) = max(
        scored,
        key=lambda pair: (
            len(pair[0].keys() & wanted.required.keys()),
            len(pair[0]),
            -pair[1][0],
            len(pair[1][1]),
        ),
    )
    if missing := [names[0] for role, names in wanted.required.items() if role not in found]:
        seen = quoted((shorten(cell.strip(), 30) for cell in cells), 12)
        message = f"no header names the column {quoted(missing)}; this line has {seen}"
        raise KpcError(message, hint=wanted.hint, path=path, line=line)
    if len(cells) > limits.COLUMNS:
        message = f"the table has more than the limit of {limits.COLUMNS:,} columns"
        raise KpcError(message, hint="remove columns that kpc does not need", path=path, line=line)
    for role, positions in found.items():
        if len(positions) > 1:
            rivals = quoted(cells[position].strip() for position in positions)
            message = f"each of the columns {rivals} could be the {role}"
            raise KpcError(message, hint=wanted.hint, path=path, line=line)
    return Header(line, cells, {role: at[0] for role, at in found.items()}, separator)


@dataclass(frozen=True)
class BadRow:
    line: int
    cause: str
    hint: str
    content: str = ""


@dataclass(frozen=True)
class Table:
    """A file's rows, or a batch of them. Cells are text as typed, and "" where empty."""

    path: str
    header: Header
    cells: pl.DataFrame
    lines: pl.Series
    """The line on which each row starts, from 1."""
    bad_rows: Sequence[BadRow] = ()

    def has(self, role: str) -> bool:
        return role in self.header.positions

    def raw(self, role: str) -> pl.Series:
        return self.cells.to_series(self.header.positions[role]).alias(role)

    def column(self, role: str) -> pl.Series:
        """A wanted column without outer white space, and with its accents composed."""
        return tidy_cells(self.raw(role))

    def require_readable(self) -> "Table":
        if self.bad_rows:
            bad = self.bad_rows[0]
            raise KpcError(bad.cause, hint=bad.hint, path=self.path, line=bad.line)
        return self


def tidy_cells(cells: pl.Series) -> pl.Series:
    # Finding the few untidy cells is several times faster than rewriting them all.
    untidy = cells.str.contains(r"^\s|\s$|[\p{M}\u1160-\u11ff]").arg_true()
    if untidy.is_empty():
        return cells
    return cells.clone().scatter(
        untidy, cells.gather(untidy).str.strip_chars().str.normalize("NFC")
    )
