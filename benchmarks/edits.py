"""How long each edit takes on a large repository, against only reading its golden set.

Usage: python benchmarks/edits.py REPOSITORY
"""

import argparse
import json
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from harness import Run, bare_read, kpc, median, print_table, run, scratch_clone

RELABELLED_ROWS = 20_000
RELABEL_TARGET = 10
ADDED_ROWS = 3_000_000
REPEATS = 3
_ADD_ROWS = """
import pathlib, sys
import polars as pl
from kpc_tools.edit.apply import apply
from kpc_tools.storage.repository import Repository
rows = pl.read_parquet(sys.argv[1])
outcome = apply(Repository(pathlib.Path()), lambda plan: plan.add_rows(rows))
print('{"rows_affected": %d}' % outcome.row_counts.total())
"""

Timed = Iterator[tuple[str, Run]]


def edit(clone: Path, *arguments: object) -> Run:
    return kpc(*arguments, "--format", "json", cwd=clone)


def restore(clone: Path, *, cached: bool) -> None:
    run(["git", "checkout", "-q", "."], clone)
    run(["git", "clean", "-fdq"], clone)
    shutil.rmtree(clone / ".kpc", ignore_errors=True)
    if cached:
        kpc("lint", cwd=clone, ok=(0, 1))


def prepare(clone: Path) -> None:
    """Writes the inputs, in its own process: a child's peak memory starts at its parent's."""
    rows = pl.scan_csv(clone / "goldenset/**/*.csv", infer_schema=False).collect()
    sizes = Counter(dict(rows["category"].value_counts().iter_rows()))
    source = min(sizes, key=lambda key: abs(sizes[key] - RELABELLED_ROWS))
    target = next(key for key, _ in sizes.most_common() if key != source)
    single = rows.filter(pl.col("id").is_unique(), pl.col("category") != target)
    decisions = single.sample(min(RELABELLED_ROWS, len(single)), seed=0)
    decisions.select("id", category=pl.lit(target)).write_csv(clone.parent / "decisions.csv")
    many = rows.sample(ADDED_ROWS, with_replacement=True, seed=0)
    ids = pl.int_range(ADDED_ROWS).cast(pl.String).str.zfill(13)
    many.with_columns(id=ids).write_parquet(clone.parent / "rows.parquet")
    print(json.dumps([source, target]))


def relabellings(clone: Path, source: str, target: str) -> Timed:
    ways = {
        "relabel --from": ("--from", source, "--to", target),
        "relabel --file": ("--file", clone.parent / "decisions.csv"),
    }
    for name, cached in (
        ("relabel --from", True),
        ("relabel --file", True),
        ("relabel --file", False),
    ):
        runs = []
        for _ in range(REPEATS):
            restore(clone, cached=cached)
            runs.append(edit(clone, "relabel", *ways[name]))
        yield f"{name}, {'after a lint' if cached else 'no cache'}", median(runs)


def other_edits(clone: Path, source: str, target: str) -> Timed:
    restore(clone, cached=True)
    yield "add", edit(clone, "add", "fresh", "--name", "Fresh", "--parent", source)
    yield "rename", edit(clone, "rename", "fresh", "Fresher")
    yield "set", edit(clone, "set", "fresh", "--alias", "new")
    yield "move", edit(clone, "move", "fresh", "--to", target)
    yield "delete", edit(clone, "delete", "fresh")
    yield "split", edit(clone, "split", source, "--child", "a", "A", "--pattern", "a", r"\d")
    yield "activate --rest other", edit(clone, "activate", "a", "--rest", "other")
    merge = ("archive", source, "--recursive", "--into", target)
    yield "archive --into --dry-run", edit(clone, *merge, "--dry-run")
    yield "archive --into", edit(clone, *merge)
    restore(clone, cached=False)
    run(["git", "rm", "-rq", "goldenset"], clone)
    adding = [sys.executable, "-c", _ADD_ROWS, clone.parent / "rows.parquet"]
    yield "adding rows to an empty golden set", run(adding, clone)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--prepare", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.prepare:
        prepare(arguments.repository)
        return
    with scratch_clone(arguments.repository) as clone:
        source, target = json.loads(run([sys.executable, __file__, clone, "--prepare"]).stdout)
        bare = bare_read(clone).seconds
        print(
            f"A bare read takes {bare:.2f} s; relabelling may take {RELABEL_TARGET} times that.\n"
        )
        rows = (
            (name, f"{affected(done):,}", done.seconds, done.seconds / bare, done.gigabytes)
            for edits in (relabellings, other_edits)
            for name, done in edits(clone, source, target)
        )
        print_table(["Edit", "Rows changed", "Seconds", "Times a bare read", "Peak GB"], rows)


def affected(done: Run) -> int:
    return int(json.loads(done.stdout)["rows_affected"])


if __name__ == "__main__":
    main()
