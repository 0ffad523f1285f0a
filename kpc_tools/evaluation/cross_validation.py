"""Out-of-fold predictions, cached by what they depend on and nothing else."""

import json
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from importlib.metadata import version
from itertools import accumulate
from typing import TypeVar

import numpy as np
import polars as pl

from kpc_tools.classifier.base import Classifier
from kpc_tools.domain.errors import KpcError
from kpc_tools.domain.folds import FOLD_COUNT
from kpc_tools.domain.progress import Advance, Progress, silent
from kpc_tools.evaluation.model import RANKED_LABELS
from kpc_tools.evaluation.training_set import resolved_rows
from kpc_tools.storage.cache import cache_key, code_version
from kpc_tools.storage.layout import GOLDEN_FOLDER
from kpc_tools.storage.snapshot import Snapshot

SCORED_ROWS_WANTED = 100_000

T = TypeVar("T")
_IS_SCORED = pl.col("label").is_not_null() & ~pl.col("by_model")


@cache
def _software() -> list[str]:
    libraries = ("numba", "numpy", "polars", "scikit-learn", "scipy")
    code = code_version("classifier", "domain", "evaluation", "storage")
    return [code, unicodedata.unidata_version, *map(version, libraries)]


class CrossValidation:
    """Nothing is read or trained until the cache misses."""

    def __init__(self, snapshot: Snapshot, progress: Progress = silent, name: str = "") -> None:
        self.snapshot = snapshot
        self.labels = snapshot.label_map.labels
        self._progress = progress
        self._title = f"Training {name}".strip()
        self._cache = snapshot.cache
        self.fingerprint = (
            _software(),
            snapshot.settings.model,
            snapshot.summary.digests,
            snapshot.label_map.label_of,
        )

    @cached_property
    def rows(self) -> pl.DataFrame:
        return resolved_rows(self.snapshot)

    def release_rows(self) -> None:
        self.__dict__.pop("rows", None)

    def choose_folds(self, wanted: int | None = None) -> list[int]:
        """The first `wanted` folds, or as many as reach enough scored rows."""
        if wanted:
            return list(range(wanted))
        sizes = self._fold_sizes()
        short = sum(total < SCORED_ROWS_WANTED for total in accumulate(sizes))
        return list(range(min(short + 1, len(sizes))))

    def _fold_sizes(self) -> list[int]:
        key = cache_key("fold-sizes", self.fingerprint)
        sizes: list[int] = json.loads(self._cache.get(key) or "[]")
        if not sizes:
            folds = self.rows.select(pl.col("fold").filter(_IS_SCORED)).to_series().to_numpy()
            sizes = np.bincount(folds, minlength=FOLD_COUNT).tolist()
            self._cache.put(key, json.dumps(sizes).encode())
        return sizes

    def predictions(self, folds: Sequence[int]) -> pl.DataFrame:
        """A prediction for each row of those folds that a person labelled, set aside or not.

        Columns: id, text, category, truth (its label or null), key, fold, predicted, probability,
        known, and the arrays `ranked` (indexes into `labels`) and `probabilities`.
        """
        keys = {fold: cache_key("predictions", self.fingerprint, fold) for fold in folds}
        stored = {fold: self._cache.get(key) for fold, key in keys.items()}
        parts = {fold: content for fold, content in stored.items() if content}

        def predict(fold: int, advance: Advance) -> None:
            parts[fold] = self._predict(fold, advance).write_ipc(None, compression="lz4").getvalue()
            self._cache.put(keys[fold], parts[fold])

        if missing := [fold for fold in folds if fold not in parts]:
            with self._progress(self._title) as advance:
                self._fold_sizes()  # While the rows are at hand: today's base may be a later head.
                self.for_each_fold(predict, missing, advance)
        # Fresh ones are read back too: their texts would keep the whole golden set in memory.
        return pl.concat(pl.read_ipc(parts[fold]) for fold in folds)

    def for_each_fold(
        self, work: Callable[[int, Advance], T], folds: Sequence[int], advance: Advance
    ) -> list[T]:
        """Does work that trains a fold's model, for several folds at once if they are small."""
        from kpc_tools.classifier.side_by_side import side_by_side

        return side_by_side(work, folds, advance, self.snapshot.settings.model, self.rows["text"])

    def model(self, fold: int, advance: Advance | None = None) -> Classifier:
        """The model that has seen no row of that fold, nor another spelling of a scored one."""
        in_fold = pl.col("fold") == fold
        scored_ids = self.rows.select(pl.col("id").filter(in_fold & _IS_SCORED)).to_series()
        training = (
            self.rows.lazy()
            .filter(
                pl.col("label").is_not_null(), ~in_fold, ~pl.col("id").is_in(scored_ids.implode())
            )
            .select("text", "label", "by_model")
            .collect()
        )
        by_people = training.filter(~pl.col("by_model"))
        if by_people.is_empty():
            raise KpcError(
                "the rows are too alike to measure a model: holding out one fold leaves none",
                hint="add products whose names differ by more than digits and punctuation",
                path=f"{GOLDEN_FOLDER}/",
            )
        classifier = self._trained(by_people, advance)
        if len(by_people) == len(training):
            return classifier
        # The model that labelled these rows had seen this fold, so its labels would leak the
        # answers. They are given afresh by a model that has not.
        texts = training.filter("by_model")["text"]
        labels = pl.Series(classifier.labels).gather(classifier.rank(texts).labels[:, 0])
        relabelled = pl.DataFrame({"text": texts, "label": labels})
        return self._trained(pl.concat([by_people.drop("by_model"), relabelled]), advance)

    def full_model(self, training: pl.DataFrame) -> Classifier:
        """The model of all `training_rows`. The caller may free everything else meanwhile."""
        with self._progress("Training on all rows") as advance:
            return self._trained(training, advance)

    def _trained(self, training: pl.DataFrame, advance: Advance | None) -> Classifier:
        from kpc_tools.classifier.kinds import load_classifier, train_classifier

        kind = self.snapshot.settings.model
        digest = training.select((pl.col("text").hash(1) ^ pl.col("label").hash(2)).hash(3).sum())
        key = cache_key("model", _software(), kind, len(training), digest.item())
        classifier = self._cache.get_folder(key, load_classifier)
        if classifier is None:
            classifier = train_classifier(kind, training["text"], training["label"], advance)
            self._cache.put_folder(key, classifier.save)
        return classifier

    def _predict(self, fold: int, advance: Advance) -> pl.DataFrame:
        rows = self.rows.filter(pl.col("fold") == fold, ~pl.col("by_model")).sort("id", "text")
        ranked = np.zeros((len(rows), RANKED_LABELS), np.int32)
        probabilities = np.zeros(ranked.shape, np.float32)
        known = np.zeros(len(rows), np.bool_)
        if len(rows):
            classifier = self.model(fold, advance)
            ranking = classifier.rank(rows["text"], RANKED_LABELS)
            # A fold's model lacks any label whose rows all stand in that fold.
            number = {label: index for index, label in enumerate(self.labels)}
            renumbered = np.array([number[label] for label in classifier.labels], np.int32)
            width = ranking.labels.shape[1]
            ranked[:, :width] = renumbered[ranking.labels]
            probabilities[:, :width] = ranking.probabilities
            known = ranking.known
        return rows.select("id", "text", "category", "key", "fold", truth="label").with_columns(
            predicted=pl.Series(self.labels, dtype=pl.String).gather(ranked[:, 0]),
            probability=pl.Series(probabilities[:, 0]),
            known=pl.Series(known),
            ranked=pl.Series(ranked, dtype=pl.Array(pl.Int32, RANKED_LABELS)),
            probabilities=pl.Series(probabilities, dtype=pl.Array(pl.Float32, RANKED_LABELS)),
        )
