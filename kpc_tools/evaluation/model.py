"""A trained model with all that it needs to predict away from its repository."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from kpc_tools.classifier.base import Classifier, Ranking
from kpc_tools.domain.label_map import LabelMap
from kpc_tools.domain.tree import Tree
from kpc_tools.metrics.branches import NO_NODE, Branches
from kpc_tools.metrics.calibration import Calibration

RANKED_LABELS = 8
"""How many of a row's best labels are kept, and add up to its ancestors' probability."""


@dataclass(frozen=True)
class Model:
    classifier: Classifier
    tree: Tree
    label_map: LabelMap
    calibration: Calibration
    target_accuracy: float
    threshold: float | None
    """The confidence from which a label is accepted; None if none met the target."""
    branch_threshold: float | None
    """The probability from which an ancestor is accepted in the label's place."""
    commit: str | None = None
    has_uncommitted_changes: bool = False

    def predict(self, texts: pl.Series, top: int = 1) -> pl.DataFrame:
        """`predicted`, `confidence` and `accepted` (null if nothing is) for each text, in order.

        With `top` above 1, also `predicted_2`, `confidence_2` and so on.
        """
        ranking = self.classifier.rank(texts.fill_null(""), max(top, RANKED_LABELS))
        confidences = self.calibration.ranked_confidences(
            ranking.probabilities[:, :top], ranking.known
        )
        columns = {}
        for place, confidence in enumerate(confidences.T):
            suffix = f"_{place + 1}" if place else ""
            columns[f"predicted{suffix}"] = self._names.gather(ranking.labels[:, place])
            columns[f"confidence{suffix}"] = pl.Series(confidence)
            if not place:
                columns["accepted"] = self._accepted(ranking, confidence)
        return pl.DataFrame(columns)

    @cached_property
    def _branches(self) -> Branches:
        return Branches(self.tree, self.classifier.labels)

    @cached_property
    def _names(self) -> pl.Series:
        """Labels, then their ancestors, then a null for "nothing"."""
        return pl.Series([*self.classifier.labels, *self._branches.nodes, None], dtype=pl.String)

    def _accepted(self, ranking: Ranking, confidence: np.ndarray) -> pl.Series:
        nothing = len(self._names) - 1
        is_sure = confidence >= (np.inf if self.threshold is None else self.threshold)
        chosen = np.where(is_sure, ranking.labels[:, 0], nothing)
        if self.branch_threshold is not None:
            unsure = ~is_sure & ranking.known
            nodes = self._branches.deepest(
                ranking.labels[unsure, :RANKED_LABELS],
                ranking.probabilities[unsure, :RANKED_LABELS],
                self.branch_threshold,
            )
            chosen[unsure] = np.where(
                nodes == NO_NODE, nothing, nodes + len(self.classifier.labels)
            )
        return self._names.gather(chosen)
