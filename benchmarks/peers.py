"""Compare kpc's classifier with its peers, side by side in one run.

    python benchmarks/peers.py REPOSITORY [--pecos PYTHON] [--stability 3]
    python benchmarks/peers.py DATA_FOLDER

A taxonomy repository is scored on one fold of its golden set, with `category` as the label. A data
folder holds any of bigbasket.csv, pricerunner.csv and newsgroups.jsonl, each scored on all ten.
Every system gets the same shuffled rows and a process of its own. Times are means over the folds.
kpc and scikit-learn are timed from raw text; cleaning it for the others is timed apart, as "clean".

Peers: `pip install fasttext-numpy2`. PECOS needs an environment of its own:
`pip install "numpy<2" "scipy<1.14" scikit-learn setuptools polars`, then
`pip install --no-deps libpecos`.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.metrics import accuracy_score, f1_score

from kpc_tools.classifier.estimator import TextClassifier
from kpc_tools.classifier.keys import folds_of, text_keys
from kpc_tools.domain.folds import FOLD_COUNT

LARGE_SYSTEMS = ["kpc", "fasttext"]
SKLEARN_SYSTEMS = ["svm-words-characters", "svm-words", "logistic-words", "bayes-words"]
SMALL_SETS = [
    ("newsgroups.jsonl", "text", "label"),
    ("pricerunner.csv", "Product Title", " Category Label"),
    ("bigbasket.csv", "product", "sub_category"),
    ("bigbasket.csv", "product", "type"),
]
HEADER = """
| system | clean | train | predict | accuracy | macro-F1 | peak memory | model |
|---|--:|--:|--:|--:|--:|--:|--:|"""


def read_rows(source: Path | list[Path], text: str, label: str) -> pl.DataFrame:
    if isinstance(source, Path) and source.suffix == ".jsonl":
        table = pl.read_ndjson(source)
    else:
        table = pl.read_csv(source, infer_schema=False)
    # fastText's labels cannot hold spaces.
    rows = table.select(text=text, label=pl.col(label).cast(pl.String).str.replace_all(r"\s", "_"))
    rows = rows.drop_nulls().sample(fraction=1, shuffle=True, seed=0)
    return rows.with_columns(fold=folds_of(text_keys(rows["text"])))


def split(rows: pl.DataFrame, fold: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    return rows.filter(pl.col("fold") != fold), rows.filter(pl.col("fold") == fold)


def run_fold(system: str, python: str, train: pl.DataFrame, test: pl.DataFrame) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        train.write_parquet(folder / "train.parquet")
        test.select("text").write_parquet(folder / "test.parquet")
        worker = Path(__file__).with_name("peer_systems.py")
        subprocess.run([python, worker, system, folder], check=True, stdout=sys.stderr)
        return {
            **json.loads((folder / "result.json").read_text()),
            "truth": test["label"].to_list(),
        }


def measure(system: str, python: str, rows: pl.DataFrame, folds: int) -> str:
    runs = [run_fold(system, python, *split(rows, fold)) for fold in range(folds)]
    truth, predicted = (
        [label for run in runs for label in run[field]] for field in ("truth", "predicted")
    )
    macro_f1 = f1_score(truth, predicted, labels=sorted(set(truth)), average="macro")
    cells = [
        system,
        *(
            f"{np.mean([run[step] for run in runs]):.2f} s"
            for step in ("clean", "train", "predict")
        ),
        f"{accuracy_score(truth, predicted):.2%}",
        f"{macro_f1:.2%}",
        f"{max(run['peak_bytes'] for run in runs) / 1e9:.2f} GB",
        f"{max(run['model_bytes'] for run in runs) / 1e6:.1f} MB",
    ]
    return "| " + " | ".join(cells) + " |"


def measure_stability(rows: pl.DataFrame, trials: int) -> str:
    train, test = split(rows, 0)

    def predict(kept: pl.DataFrame) -> Any:
        return TextClassifier().fit(kept["text"], kept["label"]).predict(test["text"])

    before = predict(train)
    changes = [
        np.mean(predict(train.filter(pl.int_range(pl.len()) != removed)) != before)
        for removed in np.random.default_rng(0).choice(len(train), trials, replace=False)
    ]
    return (
        f"\nRemoving one row changed {np.mean(changes):.3%} of {len(test):,} predictions "
        f"(mean of {trials} trials; at most {max(changes):.3%})."
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="a taxonomy repository or a data folder")
    parser.add_argument("--pecos", metavar="PYTHON", help="also run PECOS, with this interpreter")
    parser.add_argument(
        "--stability",
        type=int,
        default=0,
        metavar="TRIALS",
        help="remove one row and retrain, this many times",
    )
    parser.add_argument(
        "--folds", type=int, choices=range(1, FOLD_COUNT + 1), help="folds to score"
    )
    parser.add_argument("--rows", type=int, help="use a random sample of this many rows")
    parser.add_argument(
        "--systems", nargs="+", choices=[*LARGE_SYSTEMS, "kpc-tfidf-logistic", *SKLEARN_SYSTEMS]
    )
    arguments = parser.parse_args()
    if arguments.pecos and not shutil.which(arguments.pecos):
        parser.error(f"{arguments.pecos} is not an interpreter")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    folder = arguments.folder
    if golden_files := sorted(folder.glob("goldenset/**/*.csv")):
        data_sets = {"golden set": read_rows(golden_files, "text", "category")}
        systems, folds = LARGE_SYSTEMS, 1
    else:
        data_sets = {
            f"{name}, by {label.strip()}": read_rows(folder / name, text, label)
            for name, text, label in SMALL_SETS
            if (folder / name).exists()
        }
        systems, folds = LARGE_SYSTEMS + SKLEARN_SYSTEMS, FOLD_COUNT
    if not data_sets:
        sys.exit(f"{folder} holds neither goldenset/ nor any of the files named in --help")
    folds = arguments.folds or folds
    interpreters = dict.fromkeys(arguments.systems or systems, sys.executable)
    if arguments.pecos:
        interpreters["pecos"] = arguments.pecos
    for name, all_rows in data_sets.items():
        rows = all_rows[: arguments.rows]
        scored = (rows["fold"] < folds).sum()
        print(f"\n{name}: {len(rows):,} rows, {rows['label'].n_unique()} labels, {scored:,} scored")
        print(HEADER, flush=True)
        for system, python in interpreters.items():
            print(measure(system, python, rows, folds), flush=True)
        if arguments.stability:
            print(measure_stability(rows, arguments.stability), flush=True)


if __name__ == "__main__":
    main()
