"""Times every command but `comment`, which waits for a server, and the Python API.

python benchmarks/commands.py REPOSITORY... [--only WORD...]

The commands run in order on a fresh clone, so each finds what the earlier ones cached.
"""

import argparse
import json
import os
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import KPC, print_table, run, scratch_clone

_INPUTS = """
import pathlib, polars as pl
rows = pl.scan_csv("goldenset/**/*.csv", infer_schema=False).gather_every(10).head(100_000)
rows = rows.with_columns(id=pl.col("id") + "-new", text="new " + pl.col("text")).collect()
rows.write_csv("../pool.csv")
rows.with_columns(id=pl.col("id") + "er", text="a " + pl.col("text")).write_csv("../more.csv")
largest = max(pathlib.Path("goldenset").rglob("*.csv"), key=lambda path: path.stat().st_size)
rows = pl.read_csv(largest, infer_schema=False)
for name, side in {"base": rows, "ours": rows[100:], "theirs": rows[:-100]}.items():
    side.write_csv(f"../{name}.csv")
"""
_ANSWERS = """
import polars as pl
queue = pl.read_csv("../queue.csv", infer_schema=False)
queue.with_columns(category="suggestion_1").write_csv("../queue.csv")
"""
_API = {
    "lint and resolve": "here = kpc_tools.load_repository('.'); here.lint(); here.resolve()",
    "evaluate": "kpc_tools.load_repository('.').evaluate()",
    "load a model and predict": "kpc_tools.load_model('../model').predict(['milk'])",
}


def commands(first: str, second: str, third: str) -> Iterator[tuple[str, str]]:
    """The name and the arguments of each step, given three labels."""
    yield "lint, no cache", "lint"
    yield "lint", "lint"
    yield "rule", "rule cycle"
    yield "tree", "tree"
    yield "resolve", "resolve"
    yield "rename", f"rename {first} Renamed"
    yield "set", f"set {first} --alias=word"
    yield "relabel", f"relabel --from={first} --pattern=5 --to={second}"
    yield "diff", "diff"
    yield "check, both sides trained", "check --output=../report"
    yield "check, both cached", "check"
    yield "evaluate, cached", "evaluate --output=../report"
    yield "train", "train --output=../model"
    yield "evaluate FILE", "evaluate ../pool.csv --model=../model"
    yield "predict", "predict ../pool.csv --model=../model --output=../predicted.csv"
    yield from ((f"Python: {name}", code) for name, code in _API.items())
    yield "suggest", "suggest ../pool.csv --output=../queue.csv"
    yield "audit", "audit"
    yield "simulate", "simulate --plot=../curves.svg"
    yield "export rows", "export rows --output=../rows.parquet"
    yield "export ids", "export ids"
    yield "export taxonomy", "export taxonomy --output=../tree.csv"
    yield "label --apply", "label ../queue.csv --apply"
    yield "autolabel", "autolabel ../pool.csv --model=../model"
    yield "import rows", "import rows ../more.csv"
    yield "add", "add benchmark-1 --name=Added --status=active"
    yield "move", f"move {first} --to=benchmark-1"
    yield "split", f"split {second} --child benchmark-2 Fives --pattern benchmark-2 5"
    yield "activate", "activate benchmark-2 --rest=other"
    yield "archive --into", f"archive {third} --into={first}"
    yield "delete", f"delete {third} --against=HEAD"
    yield "merge-driver", "merge-driver ../base.csv ../ours.csv ../theirs.csv goldenset/rows.csv"
    yield "init", "init ../empty"
    yield "import taxonomy", "-C ../empty import taxonomy ../tree.csv"


def steps(clone: Path) -> Iterator[tuple[str, list[object]]]:
    """Each step's command, once what it needs has been prepared off the clock."""
    resolved = json.loads(run([KPC, "resolve", "--format=json"], clone).stdout)
    # Some rows of a tiny category might not match, which would leave `check` nothing to compare.
    labels = [key for key in resolved["labels"] if resolved["categories"][key]["rows"] >= 30]
    shutil.rmtree(clone / ".kpc")
    run([sys.executable, "-c", _INPUTS], clone)
    for name, arguments in commands(*labels[:3]):
        if name == "label --apply" and (clone.parent / "queue.csv").exists():
            run([sys.executable, "-c", _ANSWERS], clone)
        if name == "delete":  # Only what the base has archived may be deleted.
            run(["git", "add", "taxonomy"], clone)
            author = ["-c", "user.name=kpc", "-c", "user.email=kpc@example.com"]
            run(["git", *author, "commit", "--allow-empty", "-qm", "Archive"], clone)
        if name.startswith("Python"):
            yield name, [sys.executable, "-Pc", f"import kpc_tools; {arguments}"]
        else:
            yield name, [KPC, *arguments.split()]


def time_steps(only: list[str], repository: Path) -> dict[str, str]:
    cells = {}
    with scratch_clone(repository) as clone:
        for name, command in steps(clone):
            if not only or any(word in name for word in only):
                os.sync()  # Or the step would wait for the disk to take what came before.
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
