"""Prints the command reference, from the commands' own help."""

import inspect
from collections.abc import Iterator

import click

from kpc_tools.cli.main import kpc

INTRO = """\
# Commands

Results go to standard output, progress and messages to standard error. `kpc -C DIR COMMAND` uses
the repository at `DIR`. The exit status is 0 if all is fine, 1 for findings or a failed gate, and 2
if the command could not run.
"""


def sections(parent: click.Context) -> Iterator[str]:
    for name in parent.command.list_commands(parent):
        command = parent.command.get_command(parent, name)
        context = click.Context(command, parent, info_name=name)
        if isinstance(command, click.Group):
            yield from sections(context)
        else:
            yield section(context)


def section(context: click.Context) -> str:
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    lines = [f"## {context.command_path}", "", f"`{usage}`", ""]
    for paragraph in inspect.cleandoc(command.help).split("\n\n"):
        is_verbatim = paragraph.startswith("\b")
        lines += [f"```text{paragraph[1:]}\n```" if is_verbatim else paragraph, ""]
    options = (param for param in command.params if isinstance(param, click.Option))
    records = filter(None, (option.get_help_record(context) for option in options))
    return "\n".join(lines + [f"- `{flags}` {text}" for flags, text in records]).rstrip() + "\n"


print("\n".join([INTRO, *sections(click.Context(kpc, info_name="kpc"))]), end="")
