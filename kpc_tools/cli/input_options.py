"""The options that say how to read a table that a user brings."""

from collections.abc import Callable
from typing import Any

import click

from kpc_tools.cli.options import encoding_option

_SHEET = click.option("--sheet", metavar="NAME", help="Which sheet of a workbook to read.")
_HEADER = click.option(
    "--header",
    metavar="NAME,NAME,...",
    callback=lambda context, option, names: names.split(",") if names else (),
    help="Names for the columns of a file that has no header line.",
)


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Passes `encoding`, `sheet` and `header`, which are the fields of an `InputFile`."""
    return encoding_option(_SHEET(_HEADER(command)))


def column_option(name: str, meaning: str, *, multiple: bool = False) -> Callable[[Any], Any]:
    return click.option(f"--{name}", metavar="COLUMN", multiple=multiple, help=meaning)
