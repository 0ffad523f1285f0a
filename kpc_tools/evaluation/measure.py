"""All the figures of one model on one set of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

import polars as pl

from kpc_tools.domain.errors import KpcError
from kpc_tools.domain.folds import FOLD_COUNT
from kpc_tools.domain.label_map import LabelMap, Reason
from kpc_tools.domain.progress import Progress, silent
from kpc_tools.domain.tree import Tree
from kpc_tools.evaluation.cross_validation import CrossValidation
from kpc_tools.evaluation.training_set import require_trainable
from kpc_tools.metrics.calibration import Calibration
from kpc_tools.metrics.confusions import ConfusedPair, confused_pairs
from kpc_tools.metrics.coverage import CurvePoint, find_coverage
from kpc_tools.metrics.figures import CategoryFigures, Cell, compute_figures, confusion_cells
from kpc_tools.storage.snapshot import Snapshot


@dataclass(frozen=True)
class Overall:
    accuracy: float
    macro_f1: float
    hierarchical_f1: float
    rows_scored: int
    target_accuracy: float
    threshold: float | None
    """None if no threshold meets the target."""
    coverage: float
    accepted_accuracy: float | None
    dumped_rows: int
    dumped_accepted: float | None
    """The share of dumped rows that the threshold would accept."""


@dataclass(frozen=True)
class Evaluation:
    overall: Overall
    categories: dict[str, CategoryFigures]
    confusions: list[ConfusedPair]
    curve: list[CurvePoint]
    cells: list[Cell]
    """The confusion matrix, without its zeros."""
    folds: Sequence[int] = ()
    unscored: Mapping[str, int] = field(default_factory=dict)
    """For rows from outside: how many were left out, by reason."""

    @property
    def is_weighted(self) -> bool:
        return any(cell.weight != cell.rows for cell in self.cells)

    def as_json(self) -> dict[str, object]:
        return {
            "overall": asdict(self.overall),
            "folds": list(self.folds),
            "unscored": dict(self.unscored),
            "curve": [asdict(point) for point in self.curve],
            "categories": {key: asdict(figures) for key, figures in self.categories.items()},
            "confusions": [asdict(pair) for pair in self.confusions],
        }


@dataclass(frozen=True)
class FixedThreshold:
    """A saved model's threshold, to be judged instead of chosen."""

    value: float | None


def measure(
    rows: pl.DataFrame,
    tree: Tree,
    label_map: LabelMap,
    target: float,
    *,
    fixed: FixedThreshold | None = None,
    folds: Sequence[int] = (),
    unscored: Mapping[str, int] | None = None,
) -> Evaluation:
    """`rows` has text, key, category, truth, predicted, confidence and, optionally, weight."""
    if "weight" not in rows.columns:
        rows = rows.with_columns(weight=pl.lit(1, pl.Int64))
    scored = rows.filter(pl.col("truth").is_not_null())
    scored = scored.with_columns(is_right=pl.col("truth") == pl.col("predicted"))
    if not scored["weight"].sum():
        hint = "give rows of categories that are trained on, with weights above 0"
        if folds:
            hint = f"score every fold: --folds {FOLD_COUNT}"
        raise KpcError("no row can be scored", hint=hint)
    cells = confusion_cells(scored)
    figures = compute_figures(cells, label_map.labels, tree)
    coverage = find_coverage(scored, target)
    threshold = fixed.value if fixed else coverage.chosen.threshold if coverage.chosen else None
    is_accepted = pl.lit(False) if threshold is None else pl.col("confidence") >= threshold
    dumped = rows.filter(pl.col("category").is_in(label_map.with_reason(Reason.DUMP)))
    overall = Overall(
        figures.accuracy,
        figures.macro_f1,
        figures.hierarchical_f1,
        rows_scored=len(scored),
        target_accuracy=target,
        threshold=threshold,
        coverage=_share(scored, is_accepted) or 0.0,
        accepted_accuracy=_share(scored.filter(is_accepted), pl.col("is_right")),
        dumped_rows=len(dumped),
        dumped_accepted=_share(dumped, is_accepted),
    )
    pairs = confused_pairs(scored)
    return Evaluation(
        overall, figures.categories, pairs, coverage.curve, cells, folds, unscored or {}
    )


def _share(rows: pl.DataFrame, condition: pl.Expr) -> float | None:
    whole = float(rows["weight"].sum())
    return float(rows.filter(condition)["weight"].sum()) / whole if whole else None


def calibrate(predictions: pl.DataFrame) -> tuple[Calibration, pl.DataFrame]:
    """The calibration that out-of-fold predictions give, and those with their `confidence`."""
    evidence = predictions.filter(pl.col("truth").is_not_null(), "known")
    is_right = (evidence["truth"] == evidence["predicted"]).to_numpy()
    calibration = Calibration.fit(evidence["probability"].to_numpy(), is_right)
    confidence = calibration.confidence(
        predictions["probability"].to_numpy(), predictions["known"].to_numpy()
    )
    return calibration, predictions.with_columns(confidence=pl.Series(confidence))


@dataclass(frozen=True)
class Measured:
    """A revision's cross-validation, with what came of it."""

    validation: CrossValidation
    predictions: pl.DataFrame
    calibration: Calibration
    evaluation: Evaluation

    @property
    def snapshot(self) -> Snapshot:
        return self.validation.snapshot


def measure_folds(validation: CrossValidation, folds: Sequence[int]) -> Measured:
    snapshot = validation.snapshot
    calibration, predictions = calibrate(validation.predictions(folds))
    target = snapshot.settings.target_accuracy
    evaluation = measure(predictions, snapshot.tree, snapshot.label_map, target, folds=folds)
    return Measured(validation, predictions, calibration, evaluation)


def measure_snapshot(
    snapshot: Snapshot, folds: int | None = None, progress: Progress = silent, name: str = ""
) -> Measured:
    require_trainable(snapshot)
    validation = CrossValidation(snapshot, progress, name)
    return measure_folds(validation, validation.choose_folds(folds))
