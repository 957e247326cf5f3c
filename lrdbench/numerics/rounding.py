"""Telling a quantity that is zero in exact arithmetic from one that is merely small."""

import numpy as np

from lrdbench.core.arrays import Batch, Vector

# What rounding can leave behind, as a share of the numbers that went into a result.
_RESIDUE = 16 * np.finfo(float).eps


def zero_if_rounding(values: Batch, size: Vector, *, power: float = 1) -> Batch:
    """Zero, in place, what rounding explains: its logarithm would pass for a measurement.

    ``size`` is each row's typical input, and ``values`` have its units to the given ``power``.
    """
    values[values <= ((_RESIDUE * size) ** power)[:, None]] = 0
    return values


def root_mean_square(x: Batch) -> Vector:
    return np.sqrt(np.vecdot(x, x) / x.shape[1])
