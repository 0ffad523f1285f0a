"""The golden set as the classifier sees it."""

import polars as pl

from kpc_tools.domain.errors import KpcError
from kpc_tools.domain.label_map import Reason
from kpc_tools.domain.wording import count, quoted
from kpc_tools.storage.layout import GOLDEN_FOLDER
from kpc_tools.storage.snapshot import Snapshot


def with_keys(rows: pl.DataFrame) -> pl.DataFrame:
    """Adds each text's `key` and `fold`."""
    # This loads numba, which a run that is served from the cache does without.
    from kpc_tools.classifier.keys import folds_of, text_keys

    keys = text_keys(rows["text"])
    return rows.with_columns(key=pl.Series(keys), fold=pl.Series(folds_of(keys)))


def resolved_rows(snapshot: Snapshot) -> pl.DataFrame:
    """Columns: id, text, category, by_model, label (null where set aside), key and fold."""
    columns = ("id", "text", "category", "by_model")
    return with_keys(snapshot.rows.lazy().select(*columns, label=_label(snapshot)).collect())


def training_rows(snapshot: Snapshot) -> pl.DataFrame:
    """Only the text and the label of the rows that are trained on."""
    return snapshot.rows.lazy().select("text", label=_label(snapshot)).drop_nulls().collect()


def _label(snapshot: Snapshot) -> pl.Expr:
    label_of = snapshot.label_map.label_of
    return pl.col("category").replace_strict(label_of, default=None, return_dtype=pl.String)


def require_trainable(snapshot: Snapshot) -> None:
    label_map, place = snapshot.label_map, f"{GOLDEN_FOLDER}/"
    if not snapshot.summary.categories:
        raise KpcError(
            "the golden set has no rows, so there is nothing to train on",
            hint="add labelled products: kpc import rows FILE",
            path=place,
        )
    if len(label_map.labels) < 2:
        found = f"only {quoted(label_map.labels)}" if label_map.labels else "none"
        rare = len(label_map.with_reason(Reason.RARE))
        cause = f"; min_rows sets aside {count(rare, 'category', 'categories')}" if rare else ""
        raise KpcError(
            f"a model needs at least two labels, and the label map has {found}{cause}",
            hint=f"label {snapshot.settings.min_rows} rows each in two active categories; "
            "kpc resolve shows why rows are set aside",
            path=place,
        )
