"""Choosing a batch whose rows between them cover the most of what is still unknown."""

import heapq
from typing import TYPE_CHECKING

import numpy as np

from kpc_tools.labelling.scores import Rows, Values

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


def cover(rows: "csr_matrix", worth: Values, appeal: Values, count: int, decay: float) -> Rows:
    """Greedily takes the row with the highest `appeal` times the `worth` of its features.

    Taking a row multiplies the worth of its features by `decay`. Gains only ever fall, so a row
    is scored again only when it reaches the top of the heap.
    """
    worth = worth.copy()
    heap = list(zip((-appeal * (rows @ worth)).tolist(), range(rows.shape[0]), strict=True))
    heapq.heapify(heap)
    chosen: list[int] = []
    while heap and len(chosen) < count:
        _, row = heapq.heappop(heap)
        cells = slice(rows.indptr[row], rows.indptr[row + 1])
        columns = rows.indices[cells]
        gain = float(appeal[row] * (rows.data[cells] @ worth[columns]))
        if heap and gain < -heap[0][0]:
            heapq.heappush(heap, (-gain, row))
        else:
            chosen.append(row)
            worth[columns] *= decay
    return np.array(chosen, np.intp)


def column_sums(rows: "csr_matrix", weights: Values | None = None) -> Values:
    """For each feature, the number of rows that have it, or the sum of their weights."""
    each = None if weights is None else np.repeat(weights, np.diff(rows.indptr))
    return np.bincount(rows.indices, each, minlength=rows.shape[1]).astype(np.float64)
