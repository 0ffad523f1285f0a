from pathlib import Path

import click

from kpc_tools.cli.editing import Build, category_option, edit_command
from kpc_tools.cli.options import INPUT_FILE, encoding_option


@edit_command
@category_option("--to", help="Where the rows go.")
@category_option("--from", "sources", multiple=True, help="Its own rows. May be repeated.")
@click.option(
    "--keyword",
    "keywords",
    multiple=True,
    metavar="WORDS",
    help="Rows with one of these whole words, as in 'brie,camemb*'. May be repeated.",
)
@click.option(
    "--pattern",
    "patterns",
    multiple=True,
    metavar="REGEX",
    help="Rows that match a regular expression. May be repeated.",
)
@click.option("--id", "ids", multiple=True, metavar="ID", help="Rows with it. May be repeated.")
@click.option("--file", type=INPUT_FILE, help="A table of decisions: the columns id and category.")
@encoding_option
def command(
    to: str | None,
    sources: tuple[str, ...],
    keywords: tuple[str, ...],
    patterns: tuple[str, ...],
    ids: tuple[str, ...],
    file: Path | None,
    encoding: str | None,
) -> Build:
    """Move rows to another category.

    Choose them by category, by text (in any letter case) or by id; together these narrow each
    other. Or give a file of decisions. All spellings of an id move together.
    """
    from kpc_tools.edit.relabel import read_decisions, relabel, relabel_from_decisions

    has_filter = bool(sources or keywords or patterns or ids)
    if file:
        if has_filter or to is not None:
            raise click.UsageError("--file names both the rows and their categories; use it alone")
        decisions = read_decisions(file, encoding)
        return lambda plan: relabel_from_decisions(plan, decisions)
    if to is None or not has_filter:
        raise click.UsageError("give --to with --from, --keyword, --pattern or --id; or --file")
    return lambda plan: relabel(
        plan, to, sources=sources, keywords=keywords, patterns=patterns, ids=ids
    )
