"""Shell completion of category ids."""

import click
from click.shell_completion import CompletionItem

from kpc_tools.cli.options import open_repository
from kpc_tools.domain.errors import KpcError
from kpc_tools.render.report import printable


def complete_category(
    context: click.Context, parameter: click.Parameter, typed: str
) -> list[CompletionItem]:
    """The undeleted ids that start with what was typed, for `shell_complete=`."""
    try:
        tree = open_repository(context).head().tree
    except (KpcError, OSError):
        return []  # A message would land in the middle of the user's command line.
    return [
        CompletionItem(category.id, help=printable(category.name))
        for category in tree
        if category.id.startswith(typed) and category.id.isprintable() and not category.is_deleted
    ]
