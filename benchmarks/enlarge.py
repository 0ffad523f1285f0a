"""Writes a committed copy of a repository with several times its rows, for timing only.

python benchmarks/enlarge.py REPOSITORY NEW_FOLDER [--times 10]

Each copy of a row has an id of its own and one invented word, so the vocabulary grows too.
"""

import argparse
import shutil
from pathlib import Path

import polars as pl
from harness import run

INVENTED_WORDS = 500_000


def varied(rows: pl.DataFrame, copy: int) -> pl.DataFrame:
    number = (pl.col("text").hash(copy) % INVENTED_WORDS).cast(pl.String)
    word = number.str.replace_many(list("0123456789"), list("aeiokmnrst"))
    return rows.with_columns(id=f"{copy}-" + pl.col("id"), text=pl.col("text") + " " + word)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--times", type=int, default=10)
    arguments = parser.parse_args()
    folder = arguments.folder
    for name in ("taxonomy", "goldenset"):
        shutil.copytree(arguments.repository / name, folder / name)
    for file in sorted((folder / "goldenset").rglob("*.csv")):
        rows = pl.read_csv(file, infer_schema=False)
        for copy in range(1, arguments.times):
            varied(rows, copy).write_csv(file.with_name(f"copy-{copy}-{file.name}"))
    settings = ("user.name=kpc", "user.email=kpc@example.com", "core.compression=1")
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    for step in (["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "Add the rows"]):
        run([*git, *step], folder)


if __name__ == "__main__":
    main()
