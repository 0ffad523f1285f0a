import sys

import click

from kpc_tools.cli.options import (
    against_option,
    format_option,
    open_repository,
    skip_history_option,
)
from kpc_tools.cli.output import FOUND_PROBLEMS, print_json, print_text
from kpc_tools.lint.engine import lint
from kpc_tools.render.findings import lint_report


@click.command()
@against_option
@skip_history_option
@click.option("--staged", is_flag=True, help="Judge what is staged for commit.")
@click.option("--all", "list_all", is_flag=True, help="List the warnings that the base has too.")
@click.option("--strict", is_flag=True, help="Fail on listed warnings as well.")
@format_option()
def command(
    against: str | None,
    skip_history: bool,
    staged: bool,
    list_all: bool,
    strict: bool,
    output_format: str,
) -> None:
    """Find what is invalid in the tree and the golden set."""
    repository = open_repository()
    head = repository.staged() if staged else repository.head()
    base = repository.base(against).snapshot
    result = lint(head, base, list_all=list_all, skip_history=skip_history)
    if output_format == "json":
        print_json(result.as_json())
    else:
        print_text(lint_report(result))
    if result.errors or (strict and result.warnings):
        sys.exit(FOUND_PROBLEMS)
