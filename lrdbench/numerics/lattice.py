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

REACH = 3
_STENCIL = np.arange(-REACH, REACH + 1)
_TO_COEFFICIENTS = np.linalg.inv(np.vander(_STENCIL))


@dataclass(frozen=True)
class Lattice:
    """Equal steps from ``low`` to ``high``. The function must exist three steps beyond each."""

    low: float
    high: float
    steps: int

    @property
    def nodes(self) -> Vector:
        return self._at(np.arange(-REACH, self.steps + REACH + 1))

    def minimum(self, values: Batch) -> Vector:
        """From a column for each of `nodes`; those far from the lowest may be NaN.

        A minimum at a bound is exactly that bound. A row that is not finite there gives NaN.
        """
        stencils = _stencils(values)
        around = np.take_along_axis(values, stencils, axis=1)
        coefficients = np.vecdot((around - around[:, REACH, None])[:, None], _TO_COEFFICIENTS)
        return self._at(np.clip(stencils[:, 0] + _nearest_minimum(coefficients), 0, self.steps))

    def descend(self, objective: Objective, starts: Iterable[Vector]) -> Vector:
        """The `minimum` that lies downhill from each row's best start, from few evaluations."""
        columns = np.stack([self._column(start) for start in starts], axis=1)
        values = np.full((len(columns), self.steps + _STENCIL.size), np.nan)
        self._fill(objective, values, columns)
        for part in (slice(REACH - 1, REACH + 2), slice(None)):
            while self._fill(objective, values, _stencils(values)[:, part]):
                pass
        return self.minimum(values)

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
        return np.rint(share.clip(0, 1) * self.steps).astype(int) + REACH

    def _at(self, index: np.ndarray) -> Vector:
        share = index / self.steps
        return (1 - share) * self.low + share * self.high


def _stencils(values: Batch) -> np.ndarray:
    """The seven columns around each row's lowest value within the bounds."""
    lowest = np.fmin(values[:, REACH:-REACH], np.inf).argmin(axis=1) + REACH
    return lowest[:, None] + _STENCIL


@compiled
def _nearest_minimum(coefficients: Batch) -> Vector:
    """Of each polynomial (highest power first), going downhill from 0 for at most one unit."""
    found = np.empty(coefficients.shape[0])
    degree = coefficients.shape[1] - 1
    for row in range(found.size):
        is_finite = True
        for k in range(degree + 1):
            is_finite &= np.isfinite(coefficients[row, k])
        left, right = (-1.0, 0.0) if coefficients[row, degree - 1] > 0 else (0.0, 1.0)
        for _ in range(52):
            middle, slope = (left + right) / 2, 0.0
            for k in range(degree):
                slope = slope * middle + (degree - k) * coefficients[row, k]
            left, right = (left, middle) if slope > 0 else (middle, right)
        found[row] = (left + right) / 2 if is_finite else np.nan
    return found
