import click

from kpc_tools.cli.editing import Build, category_argument, category_option, edit_command


@edit_command
@category_argument
@category_option(
    "--into",
    multiple=True,
    help="Merge it: its rows move there. Repeated, it only records the choices for its rows.",
)
@category_option("--children-to", help="The new parent of its children.")
@click.option("--recursive", is_flag=True, help="Archive the categories under it too.")
def command(
    category: str, into: tuple[str, ...], children_to: str | None, recursive: bool
) -> Build:
    """Start to retire a category, or merge it into another.

    Without --into, this lists the rows and children that still need a decision. Once the change
    is merged and none are left, kpc delete finishes the job.
    """
    from kpc_tools.edit.retire import archive

    if recursive and children_to is not None:
        raise click.UsageError("give either --children-to or --recursive")
    return lambda plan: archive(
        plan, category, into=into, children_to=children_to, recursive=recursive
    )
