"""Fluctuation functions: a row a series, a column a scale, in the series' own units.

Indices in the inner loops are unsigned: a test for counting from the end would stop them from
vectorising.
"""

from typing import Literal

import numpy as np

from lrdbench.core.arrays import Batch, Lengths, Vector
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.rounding import root_mean_square, zero_if_rounding
from lrdbench.numerics.rows import partial_sums

# A range that is a smaller share of the profile than this has lost too many digits.
_LEAST_SHARE = 1e-7


def moving_average_variance(x: Batch, scales: Lengths) -> Batch:
    """Mean squared distance of the profile from its backward moving average."""
    profile = partial_sums(x, centre=True)
    tick = np.maximum(profile.max(axis=1), -profile.min(axis=1)) * (scales[-1] / 2**62)
    return _moving_average_variance(profile, tick, scales)


@compiled
def _moving_average_variance(profile: Batch, tick: Vector, scales: Lengths) -> Batch:
    """The profile is counted in whole ticks, so that a window's sum is exact however long the
    series: the running total may wrap round, but no window's sum does."""
    n = profile.shape[1] - 1
    out = np.empty((len(profile), scales.size))
    running = np.zeros(n + 1, dtype=np.uint64)
    for row in range(len(profile)):
        y, per_tick, counted = profile[row], 1 / tick[row], np.uint64(0)
        for t in range(n + 1):
            y[t] = np.rint(y[t] * per_tick)
            counted += np.uint64(np.int64(y[t]))
            running[t] = counted
        for column in range(scales.size):
            s = scales[column]
            total, width = 0.0, np.uint64(s)
            for k in range(np.uint64(n - s + 1)):
                gap = s * y[k + width] - np.int64(running[k + width] - running[k])
                total += gap * gap
            out[row, column] = total / (n - s + 1) * (tick[row] / s) ** 2
    return out


def rescaled_range(x: Batch, scales: Lengths) -> Batch:
    """Mean R/S over the blocks that are not constant; NaN if all are."""
    return _rescaled_range(x, partial_sums(x, centre=True), scales, np.arange(float(scales[-1])))


@compiled
def _rescaled_range(x: Batch, profile: Batch, scales: Lengths, ramp: Vector) -> Batch:
    out = np.empty((len(x), scales.size))
    for row in range(len(x)):
        values, y = x[row], profile[row]
        for column in range(scales.size):
            s = scales[column]
            total = count = 0.0
            for block in range(values.size // s):
                start, width = np.uint64(block * s), np.uint64(s)
                origin, chord, first = y[start], (y[start + width] - y[start]) / s, values[start]
                # Integer maxima vectorise. Read as signed, the highest float has the largest
                # bits; read as unsigned, the lowest has. They start at 0.0 and -0.0.
                high, low = np.int64(0), np.uint64(1 << 63)
                level = squares = 0.0
                for t in range(width):
                    excursion = np.float64(y[start + t] - origin - chord * ramp[t])
                    high = max(high, excursion.view(np.int64))
                    low = max(low, excursion.view(np.uint64))
                    deviation = values[start + t] - first
                    level += deviation
                    squares += deviation * deviation
                if squares == 0:
                    continue
                span = np.int64(high).view(np.float64) - np.uint64(low).view(np.float64)
                if span < _LEAST_SHARE * (abs(origin) + abs(chord) * s):
                    walk = top = bottom = 0.0
                    for t in range(width):
                        walk += values[start + t] - first - level / s
                        top, bottom = max(top, walk), min(bottom, walk)
                    span = np.float64(top - bottom)
                total += span / np.sqrt(squares / s - (level / s) ** 2)
                count += 1
            out[row, column] = total / count
    return out


def block_mean_spread(x: Batch, scales: Lengths, *, power: Literal[1, 2]) -> Batch:
    """Mean absolute or squared deviation of the block means about their own mean."""
    profile = partial_sums(x, centre=True)
    of_sums = _block_sum_spread(profile, scales, power == 2)
    return zero_if_rounding(of_sums, root_mean_square(profile), power=power) / scales**power


@compiled
def _block_sum_spread(profile: Batch, scales: Lengths, squared: bool) -> Batch:
    out = np.empty((len(profile), scales.size))
    for row in range(len(profile)):
        y = profile[row]
        for column in range(scales.size):
            s = scales[column]
            blocks = (y.size - 1) // s
            mean, total = y[blocks * s] / blocks, 0.0
            for block in range(blocks):
                deviation = y[np.uint64(block * s + s)] - y[np.uint64(block * s)] - mean
                total += deviation * deviation if squared else abs(deviation)
            out[row, column] = total / blocks
    return out
