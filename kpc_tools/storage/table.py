"""The one table reader: any supported file in, batches of text cells out."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from kpc_tools.storage.delimited import read_delimited
from kpc_tools.storage.table_types import Table, Wanted

STANDARD_STREAM = Path("-")


def read_batches(path: Path, wanted: Wanted, encoding: str | None = None) -> Iterator[Table]:
    """At least one batch, each of bounded size. The path `-` is standard input."""
    if path == STANDARD_STREAM:
        yield from read_delimited(sys.stdin.buffer, "standard input", wanted, encoding)
        return
    with path.open("rb") as stream:
        yield from read_delimited(stream, str(path), wanted, encoding)


def read_table(path: Path, wanted: Wanted, encoding: str | None = None) -> Table:
    return join_batches(read_batches(path, wanted, encoding))


def join_batches(batches: Iterable[Table]) -> Table:
    parts = list(batches)
    return Table(
        parts[0].path,
        parts[0].header,
        pl.concat(part.cells for part in parts),
        pl.concat(part.lines for part in parts),
        [bad for part in parts for bad in part.bad_rows],
    )
