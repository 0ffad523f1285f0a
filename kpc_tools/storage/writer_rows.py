"""Editing one file of the golden set in place: every other line keeps its bytes."""

import io
import re
from collections.abc import Iterable
from itertools import pairwise

import polars as pl

from kpc_tools.domain.limits import MEGABYTE
from kpc_tools.storage.delimited import read_delimited, read_record
from kpc_tools.storage.golden import GOLDEN_COLUMNS, MODEL_SOURCE
from kpc_tools.storage.table_types import Header

HALVING_BYTES = 25 * MEGABYTE
_ENDINGS = b"\r\n"
_MODEL_MARK = MODEL_SOURCE.encode()


class RowFile:
    """Lines are numbered from 1 as they were read, whatever has been changed since."""

    def __init__(self, content: bytes, header: Header) -> None:
        self._header = header
        self._separator = header.separator.encode()
        self._lines = content.splitlines(keepends=True)
        first = self._lines[0]
        self._newline = first[len(first.rstrip(_ENDINGS)) :] or b"\n"
        self._lacks_ending = not content.endswith((b"\n", b"\r"))
        if self._lacks_ending:
            self._lines[-1] += self._newline
        self._lines.append(b"")
        self._inserted: dict[int, bytes] = {}
        mark = re.escape(self._separator)
        self._cell = re.compile(rb'%b( *"(?:[^"]|"")*"(?=%b| *\Z)|[^%b]*)' % ((mark,) * 3))

    def content(self) -> bytes:
        lines = self._lines.copy()
        for line, block in self._inserted.items():
            lines[line - 1] = block + lines[line - 1]
        whole = b"".join(lines)
        return whole.removesuffix(self._newline) if self._lacks_ending else whole

    def excerpt(self, lines: Iterable[int]) -> bytes:
        """A file of just the header and those rows, which `relabel` has been over."""
        return b"".join(self._lines[line - 1] for line in (self._header.line, *lines))

    def relabel(self, decisions: Iterable[tuple[int, str]], *, by_person: bool = True) -> None:
        """Sets the category of the row at each line. A person's decision clears the model mark."""
        category_at = self._header.positions["category"]
        source_at = self._header.positions.get("source") if by_person else None
        for line, category in decisions:
            record = self._gather(line)
            body = record.rstrip(_ENDINGS)
            cells = self._cells(body)
            cells[category_at] = self._refilled(cells[category_at], category.encode())
            if source_at is not None and cells[source_at].strip(b'" \t').lower() == _MODEL_MARK:
                cells[source_at] = self._refilled(cells[source_at], b"")
            self._lines[line - 1] = self._separator.join(cells) + record[len(body) :]

    def remove(self, lines: Iterable[int]) -> None:
        for line in lines:
            self._gather(line)
            self._lines[line - 1] = b""

    def insert(self, cells: pl.DataFrame, before: pl.Series) -> None:
        """Adds rows that have the header's columns, each before a line, or at the end for null."""
        names = self._cells(self._lines[self._header.line - 1].rstrip(_ENDINGS))
        always = all(name.endswith(b'"') for name in names)
        quoted = (self._quoted(pl.col(name), always) for name in cells.columns)
        record = pl.concat_str(quoted, separator=self._header.separator) + self._newline.decode()
        end = len(self._lines)
        while self._lines[end - 2].isspace():
            end -= 1
        records = (
            cells.lazy().select(record=record).collect().with_columns(line=before.fill_null(end))
        )
        if before.null_count() == len(before):
            # Grouping millions of rows only to append them all takes twice as long.
            joined = io.BytesIO()
            records.select("record").write_csv(
                joined, include_header=False, quote_style="never", line_terminator=""
            )
            blocks = [(end, joined.getvalue())]
        else:
            blocks = (
                records.group_by("line").agg(pl.col("record").str.join("").cast(pl.Binary)).rows()
            )
        for line, block in blocks:
            self._inserted[line] = self._inserted.get(line, b"") + block

    def _quoted(self, cell: pl.Expr, always: bool) -> pl.Expr:
        needs_quotes = cell.str.contains_any([self._header.separator, '"', "\n", "\r"])
        in_quotes = '"' + cell.str.replace_all('"', '""', literal=True) + '"'
        return in_quotes if always else pl.when(needs_quotes).then(in_quotes).otherwise(cell)

    def _gather(self, line: int) -> bytes:
        """The whole row that starts on this line, with any further lines of it moved there."""
        lines, start = self._lines, line - 1
        if b'"' in lines[start]:
            texts = (lines[index].rstrip(_ENDINGS).decode() for index in range(start, len(lines)))
            length = read_record(next(texts), texts, self._header.separator).line_count
            whole = b"".join(lines[start : start + length])
            lines[start : start + length] = [whole] + [b""] * (length - 1)
        return lines[start]

    def _cells(self, body: bytes) -> list[bytes]:
        """The cells as typed, with their quotes and padding."""
        if b'"' not in body:
            return body.split(self._separator)
        return self._cell.findall(self._separator + body)

    def _refilled(self, cell: bytes, value: bytes) -> bytes:
        old = cell.strip()
        if old.startswith(b'"') or b'"' in value or self._separator in value:
            value = b'"' + value.replace(b'"', b'""') + b'"'
            return cell.replace(old, value) if old.startswith(b'"') else value
        return cell.replace(old, value) if old else value


def halved(content: bytes, path: str) -> list[bytes]:
    """The file, halved between rows until each part is small enough. All start with the header."""
    if len(content) <= HALVING_BYTES:
        return [content]
    batches = read_delimited(io.BytesIO(content), path, GOLDEN_COLUMNS)
    header_lines, row_lines = zip(
        *((part.header.line, part.lines) for part in batches), strict=True
    )
    offsets = _line_starts(content)
    starts = offsets.gather(pl.concat(row_lines) - 1)
    header = content[: offsets[header_lines[0]]]

    def cuts(start: int, end: int) -> list[int]:
        middle = starts[min(starts.search_sorted((start + end) // 2, "left"), len(starts) - 1)]
        if len(header) + end - start <= HALVING_BYTES or not start < middle < end:
            return []
        return [*cuts(start, middle), middle, *cuts(middle, end)]

    bounds = [len(header), *cuts(len(header), len(content)), len(content)]
    return [header + content[start:end] for start, end in pairwise(bounds)]


def _line_starts(content: bytes) -> pl.Series:
    import numpy as np

    codes = np.frombuffer(content, np.uint8)
    is_end = codes == ord("\n")
    if b"\r" in content:
        is_end[:-1] |= (codes[:-1] == ord("\r")) & ~is_end[1:]
    return pl.Series(np.concatenate([[0], np.flatnonzero(is_end) + 1]))
