import click

from kpc_tools.cli.editing import Build, category_argument, edit_command


@edit_command
@category_argument
@click.option("--recursive", is_flag=True, help="Delete the categories under it too.")
def command(category: str, recursive: bool) -> Build:
    """Turn an archived or planned category into a tombstone.

    It must have no rows and no children left, and be archived or planned in the base already.
    Without git, its status in the file counts.
    """
    from kpc_tools.edit.retire import delete

    return lambda plan: delete(plan, category, recursive=recursive)
