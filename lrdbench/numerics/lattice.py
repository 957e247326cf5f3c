"""Minimise a smooth function of one parameter for every row, from its values on fixed nodes.

All rows share the nodes, so what a node costs (a spectrum, a filter, a factorisation) is paid
once. The minimum is that of the polynomial through the seven nodes around the lowest.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.compiled import compiled

# (a node, the indices of some rows) -> their values there
Objective = Callable[[float, np.ndarray], Vector]

_REACH = 3
_STENCIL = np.arange(-_REACH, _REACH + 1)
_TO_COEFFICIENTS = np.linalg.inv(np.vander(_STENCIL))


@dataclass(frozen=True)
class Lattice:
    """Equal steps from ``low`` to ``high``. The function must exist three steps beyond each."""

    low: float
    high: float
    steps: int

    @property
    def nodes(self) -> Vector:
        return self._at(np.arange(-_REACH, self.steps + _REACH + 1))

    def stencils(self, values: Batch) -> np.ndarray:
        """The indices of the seven `nodes` around each row's lowest value within the bounds."""
        lowest = np.fmin(values[:, _REACH:-_REACH], np.inf).argmin(axis=1) + _REACH
        return lowest[:, None] + _STENCIL

    def minimum(self, stencils: np.ndarray, values: Batch) -> Vector:
        """From the values at `stencils`; exactly the bound if it is there, NaN if any is not finite."""
        rise = values - values[:, _REACH, None]
        coefficients = np.vecdot(rise[:, None, :], _TO_COEFFICIENTS)
        return self._at(np.clip(stencils[:, 0] + _nearest_minimum(coefficients), 0, self.steps))

    def descend(self, objective: Objective, starts: Iterable[Vector]) -> Vector:
        """The `minimum` that lies downhill from each row's best start, without visiting every node."""
        columns = np.stack([self._column(start) for start in starts], axis=1)
        values = np.full((len(columns), self.steps + _STENCIL.size), np.nan)
        self._fill(objective, values, columns)
        for part in (slice(_REACH - 1, _REACH + 2), slice(None)):
            while self._fill(objective, values, self.stencils(values)[:, part]):
                pass
        stencils = self.stencils(values)
        return self.minimum(stencils, np.take_along_axis(values, stencils, axis=1))

    def _fill(self, objective: Objective, values: Batch, columns: np.ndarray) -> bool:
        """Evaluate what is missing in these columns of each row; say whether anything was."""
        wanted = np.zeros(values.shape, dtype=bool)
        np.put_along_axis(wanted, columns, True, axis=1)
        wanted &= np.isnan(values)
        nodes = self.nodes
        for column in np.flatnonzero(wanted.any(axis=0)):
            rows = np.flatnonzero(wanted[:, column])
            found = objective(float(nodes[column]), rows)
            values[rows, column] = np.where(np.isfinite(found), found, np.inf)
        return bool(wanted.any())

    def _column(self, position: Vector) -> np.ndarray:
        share = np.nan_to_num((position - self.low) / (self.high - self.low), nan=0.5)
        return np.rint(share.clip(0, 1) * self.steps).astype(int) + _REACH

    def _at(self, index: np.ndarray) -> Vector:
        share = index / self.steps
        return (1 - share) * self.low + share * self.high


@compiled
def _nearest_minimum(coefficients: Batch) -> Vector:
    """Of each polynomial (highest power first), going downhill from 0 for at most one unit."""
    found = np.full(coefficients.shape[0], np.nan)
    degree = coefficients.shape[1] - 1
    for row in range(found.size):
        if not np.isfinite(coefficients[row]).all():
            continue
        left, right = (-1.0, 0.0) if coefficients[row, degree - 1] > 0 else (0.0, 1.0)
        for _ in range(52):
            middle, slope = (left + right) / 2, 0.0
            for k in range(degree):
                slope = slope * middle + (degree - k) * coefficients[row, k]
            left, right = (left, middle) if slope > 0 else (middle, right)
        found[row] = (left + right) / 2
    return found
