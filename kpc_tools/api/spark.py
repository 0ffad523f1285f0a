"""Predicting on Apache Spark."""

import hashlib
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import polars as pl

from kpc_tools.domain.errors import KpcError, did_you_mean
from kpc_tools.domain.wording import quoted
from kpc_tools.evaluation.model import Model
from kpc_tools.evaluation.model_files import MANIFEST, load_model
from kpc_tools.exchange.predict import predict_texts, require_free_names

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_RESULT = "_kpc_predictions"
_MODELS_KEPT = 2
# Spark reuses its Python workers, so a model that is kept here outlives the task that loaded it.
_loaded: dict[str, Model] = {}


def predict_on_spark(
    frame: "DataFrame",
    model: str | PathLike[str],
    *,
    text: str = "text",
    top: int = 1,
    prefix: str = "",
    broadcast: bool = True,
) -> "DataFrame":
    """`frame` with the columns that `kpc predict` adds. Workers need kpc installed.

    `model` is a folder on the driver, and is sent to the workers. With `broadcast=False`, which
    Spark Connect needs, each worker reads that same path itself.
    """
    import pandas as pd
    from pyspark.sql import functions, types
    from pyspark.sql.pandas.functions import pandas_udf

    folder = Path(model).resolve()
    columns = predict_texts(load_model(folder), pl.Series([""]), top, prefix).schema
    if text not in frame.columns:
        hint = did_you_mean(text, frame.columns, otherwise=f"it has {quoted(frame.columns, 12)}")
        raise KpcError(f"the DataFrame has no column '{text}'", hint=hint)
    require_free_names(frame.columns, columns, 'prefix="new_"')
    version = _version(folder)
    if broadcast:
        files = frame.sparkSession.sparkContext.broadcast(_packed(folder))

    def load() -> Model:
        return _unpacked(files.value) if broadcast else _same_version(folder, version)

    # Spark reads these annotations to learn how to call it.
    def predict(texts: pd.Series) -> pd.DataFrame:
        cells = pl.Series(texts).cast(pl.String)
        return predict_texts(_once(version, load), cells, top, prefix).to_pandas()

    fields = [
        types.StructField(name, types.DoubleType() if kind.is_float() else types.StringType())
        for name, kind in columns.items()
    ]
    predictions = pandas_udf(predict, types.StructType(fields))  # type: ignore[call-overload]
    # In backticks, so that a dot in the name is not read as a path into a struct.
    texts = functions.col("`" + text.replace("`", "``") + "`").cast("string")
    predicted = frame.withColumn(_RESULT, predictions(texts))
    return predicted.select("*", f"{_RESULT}.*").drop(_RESULT)


def _once(version: str, load: Callable[[], Model]) -> Model:
    if version not in _loaded:
        if len(_loaded) == _MODELS_KEPT:
            del _loaded[next(iter(_loaded))]
        _loaded[version] = load()
    return _loaded[version]


def _version(folder: Path) -> str:
    """The manifest names the classifier by its content, so it stands for the whole model."""
    return hashlib.sha256((folder / MANIFEST).read_bytes()).hexdigest()


def _same_version(folder: Path, version: str) -> Model:
    model = load_model(folder)
    if _version(folder) != version:
        message = "the worker has another model at this path than the driver had"
        raise KpcError(message, hint="give each model a folder of its own", path=folder)
    return model


def _packed(folder: Path) -> dict[str, bytes]:
    files = [folder / MANIFEST, *folder.glob("classifier-*/*")]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def _unpacked(files: Mapping[str, bytes]) -> Model:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name, content in files.items():
            Path(scratch, name).parent.mkdir(exist_ok=True)
            Path(scratch, name).write_bytes(content)
        return load_model(Path(scratch))
