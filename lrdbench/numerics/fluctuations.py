"""Fluctuation functions: a row a series, a column a scale, in the series' own units."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.rounding import root_mean_square, zero_if_rounding
from lrdbench.numerics.rows import partial_sums

Scales = NDArray[np.int64]


def detrended_variance(x: Batch, scales: Scales, order: int, both_ends: bool = False) -> Batch:
    """Mean squared residual of the profile about a polynomial in each block."""
    profile = partial_sums(x, centre=True)
    if order == 1:
        variance = _linear_residuals(profile, scales, both_ends)
    else:
        variance = np.stack([_residuals(profile, s, order, both_ends) for s in scales], axis=1)
    return zero_if_rounding(variance, root_mean_square(profile), power=2)


def _residuals(profile: Batch, s: int, order: int, both_ends: bool) -> Vector:
    rows, n = len(profile), profile.shape[1] - 1
    basis = np.linalg.qr(np.polynomial.legendre.legvander(np.linspace(-1, 1, s), order))[0]
    used = n // s * s
    starts = (1, 1 + n - used) if both_ends else (1,)
    total = np.zeros(rows)
    for start in starts:
        blocks = profile[:, start : start + used].reshape(rows, -1, s)
        residual = (blocks - blocks @ basis @ basis.T).reshape(rows, used)
        total += np.vecdot(residual, residual)
    return total / (used * len(starts))


@compiled
def _linear_residuals(profile: Batch, scales: Scales, both_ends: bool) -> Batch:
    n = profile.shape[1] - 1
    out = np.empty((len(profile), scales.size))
    for row in range(len(profile)):
        for column, s in enumerate(scales):
            total = 0.0
            middle, spread = (s - 1) / 2, s * (s * s - 1.0) / 12
            for side in range(1 + both_ends):
                for start in range(1 + side * (n % s), n - s + 2, s):
                    y = profile[row, start : start + s]
                    # Taking out the chord first leaves nothing large to cancel.
                    first, chord = y[0], (y[s - 1] - y[0]) / (s - 1)
                    level = tilt = squares = 0.0
                    for t in range(s):
                        e = y[t] - first - chord * t
                        level += e
                        tilt += e * t
                        squares += e * e
                    total += squares - level**2 / s - (tilt - middle * level) ** 2 / spread
            out[row, column] = total / (n // s * s * (1 + both_ends))
    return out


def moving_average_variance(x: Batch, scales: Scales) -> Batch:
    """Mean squared distance of the profile from its backward moving average."""
    profile = partial_sums(x, centre=True)
    variance = _moving_average_residuals(profile, scales)
    return zero_if_rounding(variance, root_mean_square(profile), power=2)


@compiled
def _moving_average_residuals(profile: Batch, scales: Scales) -> Batch:
    n = profile.shape[1] - 1
    out = np.empty((len(profile), scales.size))
    for row in range(len(profile)):
        y = profile[row]
        for column, s in enumerate(scales):
            gap = 0.0
            for t in range(1, s + 1):
                gap += y[s] - y[t]
            total = gap * gap
            for t in range(s + 1, n + 1):
                gap += s * (y[t] - y[t - 1]) - (y[t] - y[t - s])
                total += gap * gap
            out[row, column] = total / (n - s + 1) / s / s
    return out


def rescaled_range(x: Batch, scales: Scales) -> Batch:
    """Mean R/S over the blocks that are not constant; NaN if all are."""
    return _rescaled_range(x, partial_sums(x, centre=True), scales)


@compiled
def _rescaled_range(x: Batch, profile: Batch, scales: Scales) -> Batch:
    out = np.empty((len(x), scales.size))
    for row in range(len(x)):
        for column, s in enumerate(scales):
            total = count = 0.0
            for start in range(0, x.shape[1] - s + 1, s):
                block, y = x[row, start : start + s], profile[row, start : start + s + 1]
                chord = (y[s] - y[0]) / s
                high = low = level = squares = 0.0
                for t in range(s):
                    e = y[t] - y[0] - chord * t
                    high, low = max(high, e), min(low, e)
                    level += block[t] - block[0]
                    squares += (block[t] - block[0]) ** 2
                if squares > 0:
                    total += (high - low) / np.sqrt(squares / s - (level / s) ** 2)
                    count += 1
            out[row, column] = total / count
    return out


def block_mean_spread(x: Batch, scales: Scales, *, power: Literal[1, 2]) -> Batch:
    """Mean absolute or squared deviation of the block means about their own mean."""
    profile = partial_sums(x, centre=True)
    of_sums = _block_sum_spread(profile, scales, power == 2)
    return zero_if_rounding(of_sums, root_mean_square(profile), power=power) / scales**power


@compiled
def _block_sum_spread(profile: Batch, scales: Scales, squared: bool) -> Batch:
    out = np.empty((len(profile), scales.size))
    for row in range(len(profile)):
        for column, s in enumerate(scales):
            ends = profile[row, ::s]
            blocks = ends.size - 1
            mean, total = ends[blocks] / blocks, 0.0
            for block in range(blocks):
                deviation = ends[block + 1] - ends[block] - mean
                total += deviation * deviation if squared else abs(deviation)
            out[row, column] = total / blocks
    return out
