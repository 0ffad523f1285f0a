import click

from kpc_tools.cli.editing import Build, category_argument, edit_command


@edit_command
@category_argument
@click.argument("name")
def command(category: str, name: str) -> Build:
    """Give a category a new name. Its id, rows and role stay."""
    from kpc_tools.edit.categories import rename

    return lambda plan: rename(plan, category, name)
