"""Summaries of densities that are known on a fine grid."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lrdbench.core.arrays import Batch, Vector


def midpoints(edges: Vector) -> Vector:
    return (edges[1:] + edges[:-1]) / 2


@dataclass(frozen=True)
class Densities:
    """One density a row, as the probabilities of the cells between ``edges``."""

    edges: Vector
    probabilities: Batch

    def mean_and_spread(self) -> tuple[Vector, Vector]:
        centres = midpoints(self.edges)
        mean = np.vecdot(self.probabilities, centres)
        return mean, np.sqrt(np.vecdot(self.probabilities, (centres - mean[:, None]) ** 2))

    def central_intervals(self, levels: Sequence[float]) -> tuple[Batch, Batch]:
        """The lower and the upper ends, with a column for each level."""
        tails = (1 - np.array(levels)) / 2
        below = np.pad(self.probabilities.cumsum(axis=1), ((0, 0), (1, 0)))
        ends = np.array([np.interp([tails, 1 - tails], row, self.edges) for row in below])
        return ends[:, 0], ends[:, 1]
