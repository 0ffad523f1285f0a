"""Times a day's commands, and the Python API, on each of several repositories.

python benchmarks/commands.py REPOSITORY... [--only WORD...]

The commands run in order on a fresh clone, so each finds what the earlier ones cached.
"""

import argparse
import json
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import KPC, print_table, run, scratch_clone

_POOL = """
import polars as pl
rows = pl.scan_csv("goldenset/**/*.csv", infer_schema=False).gather_every(10).head(100_000)
rows.with_columns(id="new" + pl.col("id"), text="new " + pl.col("text")).sink_csv("../pool.csv")
"""
_API = """
import kpc_tools
repository = kpc_tools.load_repository(".")
repository.lint(), repository.resolve()
kpc_tools.load_model("../model").predict(["milk"])
"""


def steps(clone: Path) -> Iterator[tuple[str, list[object]]]:
    resolved = json.loads(run([KPC, "resolve", "--format=json"], clone).stdout)
    # Some rows of a tiny category might not match, which would leave `check` nothing to compare.
    labels = [key for key in resolved["labels"] if resolved["categories"][key]["rows"] >= 30]
    shutil.rmtree(clone / ".kpc")
    run([sys.executable, "-c", _POOL], clone)
    yield "lint, cold", [KPC, "lint"]
    for name, arguments in {
        "lint": [],
        "tree": [],
        "resolve": [],
        "rename": [labels[0], "A new name"],
        "relabel": ["--from", labels[0], "--pattern=5", "--to", labels[1]],
        "diff": [],
        "check": [],
        "evaluate": ["--output=../report"],
        "train": ["--output=../model"],
        "predict": ["../pool.csv", "--model=../model", "--output=../predicted.csv"],
        "suggest": ["../pool.csv", "--output=../queue.csv"],
        "autolabel": ["../pool.csv", "--dry-run"],
        "audit": [],
        "export rows": ["--output=../rows.parquet"],
        "import rows": ["../pool.csv"],
    }.items():
        yield name, [KPC, *name.split(), *arguments]
    yield "Python: lint, resolve, load, predict", [sys.executable, "-Pc", _API]


def time_steps(only: list[str], repository: Path) -> dict[str, str]:
    cells = {}
    with scratch_clone(repository) as clone:
        for name, command in steps(clone):
            if not only or any(word in name for word in only):
                done = run(command, clone, ok=(0, 1) if name == "import rows" else (0,))
                cells[name] = f"{done.seconds:.1f} s, {done.gigabytes:.1f} GB"
                print(repository.name, name, cells[name], file=sys.stderr)
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", default=[], help="run the steps with these words")
    arguments = parser.parse_args()
    paths = [path.resolve() for path in arguments.repositories]
    columns = list(map(partial(time_steps, arguments.only), paths))
    print_table(
        ["Command", *(path.name for path in paths)],
        ((name, *(column[name] for column in columns)) for name in columns[0]),
    )


if __name__ == "__main__":
    main()
