import re
from dataclasses import asdict
from pathlib import Path

import click

from kpc_tools.cli.options import FOLDER, format_option
from kpc_tools.cli.output import print_json, tell
from kpc_tools.domain.errors import KpcError
from kpc_tools.render.report import printable


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option(
    "--key",
    default="taxonomy",
    metavar="WORD",
    help="Keeps this comment apart from that of another taxonomy in the same repository.",
)
@format_option()
def command(folder: Path, key: str, output_format: str) -> None:
    """Post or update the pull request's comment, from what `kpc check --output DIR` wrote.

    Runs in GitHub Actions, with GITHUB_TOKEN, or in GitLab CI, with KPC_GITLAB_TOKEN. A GitHub job
    that may not post gets a job summary instead. If DIR holds no report, the comment says that the
    check did not finish, and the exit status is 2.
    """
    from kpc_tools.hosts.posting import current_job, publish
    from kpc_tools.hosts.saved_report import read_report

    if not re.fullmatch(r"[\w.-]{1,60}", key):
        raise KpcError(f"'{key}' cannot be a key", hint="use up to 60 letters, digits, . _ and -")
    job = current_job()
    try:
        report = read_report(folder)
    except KpcError:
        tell(publish(job, None, key, tell).message)
        raise
    outcome = publish(job, report, key, tell)
    if output_format == "json":
        print_json(asdict(outcome))
    else:
        click.echo("\n".join(map(printable, outcome.message.split("\n"))))
