"""Finding the labels that the rest of the golden set contradicts."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kpc_tools.classifier.base import Classifier
from kpc_tools.classifier.keys import FOLD_COUNT
from kpc_tools.domain.progress import Progress, silent
from kpc_tools.evaluation.cross_validation import CrossValidation
from kpc_tools.evaluation.measure import calibrate
from kpc_tools.evaluation.training_set import require_trainable
from kpc_tools.labelling.advisers import offerable
from kpc_tools.labelling.choices import Choices
from kpc_tools.labelling.queue import Suggestions, queue_table
from kpc_tools.labelling.reviews import unreviewed
from kpc_tools.labelling.scores import Values
from kpc_tools.labelling.texts import asked_once
from kpc_tools.metrics.calibration import Calibration
from kpc_tools.storage.cache import cache_key, code_version
from kpc_tools.storage.snapshot import Snapshot

_CELLS_AT_ONCE = 20_000_000
_SUGGESTIONS = 3
# Both were tuned on labels swapped on purpose.
_CONTEXT_WEIGHT = 3.0
_PLACE_WEIGHT = 0.75


@dataclass(frozen=True)
class Audit:
    suspects: pl.DataFrame
    """id, text, category, predicted, confidence and suspicion, the most suspect first."""
    queue: pl.DataFrame
    rows_checked: int
    rows_contradicted: int


def audit(
    snapshot: Snapshot,
    reviews: pl.DataFrame,
    count: int,
    branch: str | None = None,
    progress: Progress = silent,
) -> Audit:
    require_trainable(snapshot)
    choices = Choices(snapshot.tree, snapshot.label_map)
    validation = CrossValidation(snapshot, progress, "on each fold")
    calibration, rows = _judged_rows(validation)
    if branch:
        inside = snapshot.tree.branch(branch)
        rows = rows.filter(pl.col("category").is_in(inside))
    contradicted = rows.filter(pl.col("suspicion").is_not_null())
    ranked = contradicted.sort("suspicion", "id", "text", descending=[True, False, False])
    suspects = asked_once(unreviewed(ranked, reviews, choices)).head(count)
    suggestions = _suggestions(suspects, validation.labels, calibration)
    return Audit(
        suspects.select("id", "text", "category", "predicted", "confidence", "suspicion"),
        queue_table(suspects, offerable(suggestions, choices, _SUGGESTIONS), snapshot.tree),
        len(rows),
        len(contradicted),
    )


def _judged_rows(validation: CrossValidation) -> tuple[Calibration, pl.DataFrame]:
    """Each scored row's prediction, with a `suspicion` where that contradicts its label."""
    folds = [_with_surprise(validation, fold) for fold in range(FOLD_COUNT)]
    calibration, rows = calibrate(pl.concat(folds))
    is_right = pl.col("truth") == pl.col("predicted")
    # The model is believed less where it is often wrong, or several near-duplicates say otherwise;
    # and more where a near-duplicate has the label that it predicts.
    precision = ((is_right.sum() + 1) / (pl.len() + 2)).over("predicted")
    context = precision.log() - pl.len().over("key", "truth").log() + is_right.any().over("key")
    suspicion = pl.col("surprise") + _CONTEXT_WEIGHT * context
    return calibration, rows.with_columns(suspicion=suspicion.cast(pl.Float64).round(4))


def _with_surprise(validation: CrossValidation, fold: int) -> pl.DataFrame:
    rows = validation.predictions([fold]).filter(pl.col("truth").is_not_null())
    cache = validation.snapshot.cache
    key = cache_key("audit", code_version("labelling"), validation.fingerprint, fold)
    stored = cache.get(key)
    if stored is None:
        surprise = np.full(len(rows), np.nan, np.float32)
        missed = ((rows["truth"] != rows["predicted"]) & rows["known"]).arg_true().to_numpy()
        if len(missed):
            surprise[missed] = _surprise(validation.model(fold), rows[missed])
        cache.put(key, stored := surprise.tobytes())
    return rows.with_columns(surprise=pl.Series(np.frombuffer(stored, np.float32)).fill_nan(None))


def _surprise(classifier: Classifier, rows: pl.DataFrame) -> Values:
    """How improbable each row's label is, and how far down it ranks.

    A label whose rows all stand in this fold is unknown to the model, which then says nothing.
    """
    parts = []
    for part in rows.iter_slices(max(1, _CELLS_AT_ONCE // len(classifier.labels))):
        truths = part["truth"].cast(pl.Enum(classifier.labels), strict=False).to_physical()
        probabilities = classifier.probabilities(part["text"])
        own = probabilities[np.arange(len(part)), truths.fill_null(0).to_numpy()]
        place = 1 + (probabilities > own[:, None]).sum(axis=1)
        surprise = _PLACE_WEIGHT * np.log(place) - np.log(own.clip(min=1e-30))
        parts.append(np.where(truths.is_null().to_numpy(), np.nan, surprise))
    return np.concatenate(parts)


def _suggestions(
    suspects: pl.DataFrame, labels: list[str], calibration: Calibration
) -> Suggestions:
    ranked, probabilities = (
        suspects[name].to_numpy()[:, : len(labels)] for name in ("ranked", "probabilities")
    )
    confidences = calibration.ranked_confidences(probabilities, suspects["known"].to_numpy())
    return Suggestions.of(labels, ranked, confidences, is_calibrated=True)
