from pathlib import Path
from typing import Any

import click

from kpc_tools.cli import options
from kpc_tools.cli.input_options import column_option, reading_options
from kpc_tools.cli.output import FOUND_PROBLEMS, print_json, print_text, progress_bar
from kpc_tools.storage.input_file import InputFile

_DRY_RUN = click.option("--dry-run", is_flag=True, help="Show what would change; change nothing.")
_SEPARATOR = click.option(
    "--separator",
    default=">",
    callback=lambda context, option, text: text or ">",
    help="What stands between the names of a path. Default: >",
)


@click.group()
def command() -> None:
    """Bring in a taxonomy or labelled rows."""


@command.command("taxonomy")
@click.argument("file", type=options.INPUT_FILE)
@column_option("id", "The ids. Without any, they are made from the names.")
@column_option("name", "The names.")
@column_option("parent", "The parents' ids.")
@column_option("path", "Whole paths, such as 'Dairy > Milk'.")
@column_option("level", "One level of the tree; repeat it from the top down.", multiple=True)
@column_option("description", "Guidance for whoever labels.")
@_SEPARATOR
@click.option(
    "--language", metavar="TAG", help="Which SKOS labels to take. Default: the commonest."
)
@click.option("--prefix", default="", help="Put this before the source's ids, to keep them apart.")
@click.option(
    "--source",
    metavar="NAME",
    help="The source that this is a release of. Default: told by its ids.",
)
@click.option("--adopt", is_flag=True, help="Let the source update categories that it did not add.")
@reading_options
@_DRY_RUN
@options.details_option
@options.format_option()
def taxonomy(file: Path, dry_run: bool, details: bool, output_format: str, **given: Any) -> None:
    """Import a category tree, or update it to a newer release.

    FILE is Google's or Shopify's .txt; SKOS (.ttl, .rdf, .nt); or a table (.csv, .tsv, .xlsx,
    .json, .jsonl, .parquet) with parents, paths, a column per level, or dotted codes. Usual
    headers are recognised. Faults of the source are listed with exit status 1, and the import
    still happens.
    """
    from kpc_tools.exchange.import_tree import import_tree
    from kpc_tools.exchange.source_table import TreeColumns
    from kpc_tools.exchange.source_tree import TreeReading
    from kpc_tools.render.imports import tree_import_json, tree_import_report

    columns = TreeColumns(**_take(given, "id", "name", "parent", "path", "level", "description"))
    reading = TreeReading(columns, **_take(given, "separator", "language", "prefix"))
    source = _input(file, given)
    result, outcome = import_tree(
        options.open_repository(),
        source,
        reading,
        dry_run=dry_run,
        **_take(given, "source", "adopt"),
    )
    if output_format == "json":
        print_json(tree_import_json(result, outcome))
    else:
        print_text(tree_import_report(result, outcome, details=details))
    if result.faults or outcome.new_errors:
        click.get_current_context().exit(FOUND_PROBLEMS)


@command.command("rows")
@click.argument("files", type=options.INPUT_FILE, nargs=-1, required=True, metavar="FILE...")
@column_option("id", "The barcodes or other keys. Without any, ids are made from the texts.")
@column_option("text", "The product names.")
@column_option(
    "category", "Category ids, names or paths; or repeat it for levels, top first.", multiple=True
)
@column_option("keep", "A further column for the golden set. May repeat.", multiple=True)
@_SEPARATOR
@click.option("--create", is_flag=True, help="Add the categories that the tree lacks.")
@click.option("--overwrite", is_flag=True, help="Relabel the golden rows that FILE contradicts.")
@click.option(
    "--rejects",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the rows that cannot be taken. Default: under .kpc/rejected/.",
)
@reading_options
@_DRY_RUN
@options.details_option
@options.format_option()
def rows(files: tuple[Path, ...], details: bool, output_format: str, **given: Any) -> None:
    """Add labelled rows to the golden set.

    A FILE is .csv, .tsv, .xlsx, .jsonl, .json or .parquet. Usual headers are recognised, and
    importing twice changes nothing. Rows that cannot be taken, or that contradict the golden set,
    go to a file with their reasons; the rest are imported, and the exit status is 1.
    """
    from kpc_tools.exchange.import_rows import import_rows
    from kpc_tools.exchange.incoming_rows import RowColumns
    from kpc_tools.render.imports import row_import_json, row_import_report

    repository = options.open_repository()
    columns = RowColumns(**_take(given, "id", "text", "category", "keep"))
    choices = _take(given, "separator", "create", "overwrite", "rejects", "dry_run")
    with progress_bar("Importing"):
        inputs = [_input(file, given) for file in files]
        result, outcome = import_rows(repository, inputs, columns, **choices)
    if output_format == "json":
        print_json(row_import_json(result, outcome))
    else:
        print_text(row_import_report(result, outcome, details=details))
    if result.rejected:
        click.get_current_context().exit(FOUND_PROBLEMS)


def _take(given: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: given[name] for name in names}


def _input(file: Path, given: dict[str, Any]) -> InputFile:
    return InputFile(file, **_take(given, "encoding", "sheet", "header"))
