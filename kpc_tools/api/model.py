"""A trained model, for use from Python."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import polars as pl

from kpc_tools.domain.tree import Tree
from kpc_tools.evaluation import model_files
from kpc_tools.evaluation.model import Model
from kpc_tools.exchange.predict import predict_texts


class TrainedModel:
    """What `kpc train` makes: a classifier with its tree and thresholds."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @property
    def labels(self) -> list[str]:
        """The ids that it can predict."""
        return self._model.label_map.labels

    @property
    def tree(self) -> Tree:
        """The categories as they were at training."""
        return self._model.tree

    @property
    def threshold(self) -> float | None:
        """The confidence from which a prediction is accepted; None if none met the target."""
        return self._model.threshold

    @property
    def commit(self) -> str | None:
        """The repository's commit at training."""
        return self._model.commit

    def predict(self, texts: Iterable[str | None] | pl.Series, *, top: int = 1) -> pl.DataFrame:
        """The columns that `kpc predict` adds, with a row for each text."""
        if isinstance(texts, str) or hasattr(texts, "columns"):
            raise TypeError("expected a list or one column of texts")
        if hasattr(texts, "to_pylist"):  # An Arrow array's items are not strings.
            texts = texts.to_pylist()
        if not isinstance(texts, pl.Series):
            texts = pl.Series(list(map(_text, texts)), dtype=pl.String)
        return predict_texts(self._model, texts.cast(pl.String), top)

    def save(self, folder: str | PathLike[str]) -> None:
        """Writes the folder that `load_model` and `kpc predict` read."""
        model_files.save_model(self._model, Path(folder))


def _text(value: object) -> str | None:
    """pandas marks a missing text with NaN or NA, neither of which is a string."""
    if value is None or isinstance(value, str):
        return value
    if str(value) in ("nan", "<NA>", "NaT"):
        return None
    raise TypeError(f"expected one string a row, but found {value!r:.60}")


def load_model(folder: str | PathLike[str]) -> TrainedModel:
    """The model that `kpc train --output` or `TrainedModel.save` wrote there."""
    return TrainedModel(model_files.load_model(Path(folder)))
