"""Least-squares lines through each row of a batch."""

import numpy as np

from lrdbench.core.arrays import Batch, Vector


def slope(x: Vector, y: Batch, *, weights: Vector | None = None, least: int = 2) -> Vector:
    """The slope of each row of y on x, leaving out points that are not finite.

    A row with fewer than ``least`` points left gives NaN.
    """
    present = np.isfinite(y)
    weights = np.ones(x.size) if weights is None else weights
    slopes = _weighted_slope(x, y, weights) if x.size >= least else np.full(len(y), np.nan)
    gappy = np.flatnonzero(~present.all(axis=1))
    if gappy.size:
        present = present[gappy]
        found = _weighted_slope(x, np.where(present, y[gappy], 0), weights * present)
        slopes[gappy] = np.where(present.sum(axis=1) >= least, found, np.nan)
    return slopes


def _weighted_slope(x: Vector, y: Batch, weights: Batch) -> Vector:
    with np.errstate(invalid="ignore", divide="ignore"):
        centred = x - (np.vecdot(weights, x) / weights.sum(axis=-1))[..., None]
        return np.vecdot(weights * centred, y) / np.vecdot(weights * centred, centred)


def log_log_slope(x: Vector, y: Batch, *, least: int) -> Vector:
    """The slope of ln y on ln x, over the points where y is positive."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return slope(np.log(x), np.log(y), least=least)
