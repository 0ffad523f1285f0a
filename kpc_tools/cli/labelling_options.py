"""Options that the labelling commands share."""

from pathlib import Path

import click

from kpc_tools.cli import options
from kpc_tools.labelling.strategy_names import StrategyName

STRATEGIES = click.Choice([name.value for name in StrategyName], case_sensitive=False)

pool_argument = click.argument("pool", type=options.INPUT_FILE, required=False)
model_option = click.option(
    "--model",
    "model_folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Use a model that kpc train saved. Default: one of the golden set, cached.",
)
id_option = click.option(
    "--id", "id_column", metavar="COLUMN", help="The pool's id column, if not id or barcode."
)
text_option = click.option(
    "--text",
    "text_column",
    metavar="COLUMN",
    help="The pool's text column, if not text, name or title.",
)
split_option = click.option(
    "--split",
    "people",
    type=click.IntRange(1, 1_000),
    default=1,
    metavar="N",
    help="Deal the rows out to N files: queue-1.csv, queue-2.csv and so on.",
)
