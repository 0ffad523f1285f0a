"""Finding the labels that the rest of the golden set contradicts."""

import io
from dataclasses import dataclass

import numpy as np
import polars as pl

from kpc_tools.classifier.keys import FOLD_COUNT
from kpc_tools.domain.progress import Progress, silent
from kpc_tools.evaluation.cross_validation import CrossValidation
from kpc_tools.evaluation.measure import calibrate
from kpc_tools.evaluation.training_set import require_trainable
from kpc_tools.labelling.advisers import offerable
from kpc_tools.labelling.choices import Choices
from kpc_tools.labelling.queue import Suggestions, queue_table
from kpc_tools.labelling.reviews import unreviewed
from kpc_tools.labelling.texts import asked_once
from kpc_tools.metrics.calibration import Calibration
from kpc_tools.storage.cache import cache_key, code_version
from kpc_tools.storage.snapshot import Snapshot

_CELLS_AT_ONCE = 20_000_000
_SUGGESTIONS = 3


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
    calibration, rows = judged_rows(validation)
    if branch:
        inside = [branch, *(category.id for category in snapshot.tree.descendants(branch))]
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


def judged_rows(validation: CrossValidation) -> tuple[Calibration, pl.DataFrame]:
    """Each scored row's prediction, with a `suspicion` where that contradicts its label."""
    folds = [_with_own_probability(validation, fold) for fold in range(FOLD_COUNT)]
    calibration, rows = calibrate(pl.concat(folds))
    suspicion = pl.col("probability").log() - pl.col("own").clip(lower_bound=1e-30).log()
    return calibration, rows.with_columns(suspicion=suspicion.cast(pl.Float64).round(4))


def _with_own_probability(validation: CrossValidation, fold: int) -> pl.DataFrame:
    """Adds `own`, the probability of a contradicted row's label, however far down it ranks."""
    rows = validation.predictions([fold]).filter(pl.col("truth").is_not_null())
    cache = validation.snapshot.cache
    key = cache_key("audit", code_version("labelling"), validation.fingerprint, fold)
    if stored := cache.get(key):
        return rows.with_columns(own=pl.Series(np.load(io.BytesIO(stored))).fill_nan(None))
    own = np.full(len(rows), np.nan, np.float32)
    missed = ((rows["truth"] != rows["predicted"]) & rows["known"]).arg_true().to_numpy()
    if len(missed):
        classifier = validation.model(fold)
        # A label whose rows all stand in this fold is unknown to its model, which says nothing.
        truths = rows["truth"].cast(pl.Enum(classifier.labels), strict=False).to_physical()
        missed = missed[truths.gather(missed).is_not_null().to_numpy()]
        for part in np.array_split(
            missed, len(missed) * len(classifier.labels) // _CELLS_AT_ONCE + 1
        ):
            probabilities = classifier.probabilities(rows["text"].gather(part))
            own[part] = probabilities[np.arange(len(part)), truths.gather(part).to_numpy()]
    buffer = io.BytesIO()
    np.save(buffer, own)
    cache.put(key, buffer.getvalue())
    return rows.with_columns(own=pl.Series(own).fill_nan(None))


def _suggestions(
    suspects: pl.DataFrame, labels: list[str], calibration: Calibration
) -> Suggestions:
    ranked, probabilities = (
        suspects[name].to_numpy()[:, : len(labels)] for name in ("ranked", "probabilities")
    )
    confidences = calibration.ranked_confidences(probabilities, suspects["known"].to_numpy())
    return Suggestions.of(labels, ranked, confidences, is_calibrated=True)
