"""Accepting an ancestor where the label itself is too uncertain."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kpc_tools.domain.tree import Tree
from kpc_tools.metrics.coverage import running_accuracy

NO_NODE = -1
_CANDIDATE_THRESHOLDS = (1 - np.geomspace(0.5, 0.001, 40)).round(4)


class Branches:
    """The ancestors of each label, as indexes into `nodes`."""

    def __init__(self, tree: Tree, labels: Sequence[str]) -> None:
        lines = [tree.lineage(label)[:0:-1] for label in labels]
        self.nodes = sorted({node for line in lines for node in line})
        number = {node: index for index, node in enumerate(self.nodes)}
        self._by_depth = np.full((max(1, *map(len, lines)), len(labels)), NO_NODE, np.int32)
        for label, line in enumerate(lines):
            self._by_depth[: len(line), label] = [number[node] for node in line]

    def deepest(
        self, ranked: NDArray[np.int32], probabilities: NDArray[Any], threshold: float
    ) -> NDArray[np.int32]:
        """The top label's deepest ancestor whose labels hold that much probability together."""
        found = np.full(len(ranked), NO_NODE, np.int32)
        for ancestors in self._by_depth:
            nodes = ancestors[ranked]
            mass = (probabilities * (nodes == nodes[:, :1])).sum(axis=1)
            found = np.where((nodes[:, 0] != NO_NODE) & (mass >= threshold), nodes[:, 0], found)
        return found

    def choose_threshold(
        self,
        ranked: NDArray[np.int32],
        probabilities: NDArray[Any],
        truth: NDArray[Any],
        keys: NDArray[np.uint64],
        target: float,
    ) -> float | None:
        """The lowest threshold at which the accepted ancestors meet the target on their own."""
        for threshold in _CANDIDATE_THRESHOLDS:
            found = self.deepest(ranked, probabilities, threshold)
            taken = found != NO_NODE
            if not taken.any():
                break
            is_right = (self._by_depth[:, truth[taken]] == found[taken]).any(axis=0)
            if running_accuracy(is_right, np.ones(len(is_right)), keys[taken])[1][-1] >= target:
                return float(threshold)
        return None
