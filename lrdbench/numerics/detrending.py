"""What is left of a series' profile when a polynomial is fitted to each block of it."""

import numpy as np

from lrdbench.core.arrays import Batch, Lengths
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.rows import partial_sums
from lrdbench.numerics.windows import window_variances

# Running sums start afresh after this many samples, so that they never grow large.
_CELL = 128
# A difference of sums that is a smaller share of them than this has lost too many digits.
_LEAST_SHARE = 1e-7
_SCALES_AT_ONCE = 32


def detrended_variance(x: Batch, scales: Lengths, order: int, both_ends: bool = False) -> Batch:
    """The mean squared residual, a row a series and a column a block length."""
    if order == 1:
        variance = _from_running_sums(x, scales, both_ends)
    else:
        variance = np.full((len(x), scales.size), np.nan)
    rows = np.flatnonzero(np.isnan(variance).any(axis=1))
    if rows.size:
        inexact = x if rows.size == len(x) else x[rows]
        direct = _window_means(inexact, scales, order, "forward", both_ends, power=1)
        variance[rows] = np.where(np.isnan(variance[rows]), direct, variance[rows])
    return variance


def detrended_fluctuation(
    x: Batch, scales: Lengths, order: int, both_ends: bool, windows: str, average: str
) -> Batch:
    """DFA's F(s), under any of its conventions."""
    if average == "mean_of_rms":
        return _window_means(x, scales, order, windows, both_ends, power=0.5)
    if windows == "forward":
        return np.sqrt(detrended_variance(x, scales, order, both_ends))
    return np.sqrt(_window_means(x, scales, order, windows, both_ends, power=1))


def _window_means(
    x: Batch, scales: Lengths, order: int, windows: str, both_ends: bool, *, power: float
) -> Batch:
    """The mean of a power of the windows' variances. A few scales at a time bound the memory."""
    profile, means = partial_sums(x, centre=True), []
    for first in range(0, scales.size, _SCALES_AT_ONCE):
        some = scales[first : first + _SCALES_AT_ONCE]
        variances, counts = window_variances(profile, some, order, windows, both_ends)
        means.append(np.add.reduceat(variances**power, counts.cumsum() - counts, axis=1) / counts)
    return np.hstack(means)


@compiled
def _from_running_sums(x: Batch, scales: Lengths, both_ends: bool) -> Batch:
    """Linear detrending without a pass over the samples for each scale; NaN where it is inexact.

    At step j of a cell the profile is u(j) + a + b j, where u is the cell's own profile and b its
    mean. So the sums that a block's line needs follow from running sums of u, u j and u^2. Any
    line may be taken from a block first: taking one close to its own keeps a and b small.
    """
    n = x.shape[1]
    cells = (n + _CELL - 1) // _CELL
    sums, ramp = np.zeros((cells, _CELL + 1, 3)), np.zeros((_CELL + 1, 2))
    means, ends, summed_means = np.zeros(cells), np.zeros(cells), np.zeros(cells + 1)
    for k in range(1, _CELL + 1):
        ramp[k, 0], ramp[k, 1] = ramp[k - 1, 0] + k, ramp[k - 1, 1] + k * k
    out = np.empty((len(x), scales.size))
    for row in range(len(x)):
        local_squares = 0.0
        for cell in range(cells):
            values = x[row, cell * _CELL : (cell + 1) * _CELL]
            mean = u = j = sum_u = sum_uj = sum_uu = 0.0
            for k in range(values.size):
                mean += values[k]
            mean /= values.size
            for k in range(values.size):
                u, j = u + (values[k] - mean), j + 1
                sum_u, sum_uj, sum_uu = sum_u + u, sum_uj + u * j, sum_uu + u * u
                sums[cell, k + 1, 0], sums[cell, k + 1, 1] = sum_u, sum_uj
                sums[cell, k + 1, 2] = sum_uu
            means[cell], ends[cell], summed_means[cell + 1] = mean, u, summed_means[cell] + mean
            local_squares += sum_uu
        for column in range(scales.size):
            s = scales[column]
            per_level, per_tilt = 1 / s, 12 / (s * (s * s - 1.0))
            residual, gross = 0.0, local_squares
            for side in range(1 + both_ends):
                start = side * (n % s)
                while start + s <= n:
                    # Unsigned indices spare the test for counting from the end.
                    first, low = np.uint64(start // _CELL), np.uint64(start % _CELL)
                    shift, width = -(start % _CELL) - (s + 1) / 2, np.uint64(s)
                    limit = np.uint64(min(_CELL, n - start // _CELL * _CELL))
                    if low + width <= limit:
                        # Within one cell a + b j is itself a line, so u alone matters.
                        sum_u, sum_uj = sums[first, low, 0], sums[first, low, 1]
                        squares, levels, tilts = -sums[first, low, 2], 0.0, 0.0
                        while low + width <= limit:
                            low += width
                            level = sums[first, low, 0] - sum_u
                            tilt = sums[first, low, 1] - sum_uj + shift * level
                            sum_u, sum_uj = sums[first, low, 0], sums[first, low, 1]
                            levels, tilts = levels + level * level, tilts + tilt * tilt
                            start, shift = start + s, shift - s
                        squares += sums[first, low, 2]
                        residual += squares - levels * per_level - tilts * per_tilt
                        if low == _CELL or start + s > n:
                            continue
                    last = np.uint64((start + s - 1) // _CELL + 1)
                    trend = (summed_means[last] - summed_means[first]) / (last - first)
                    a = level = tilt = squares = 0.0
                    for c in range(first, last):
                        high = np.uint64(min(_CELL, start + s - np.int64(c) * _CELL))
                        b = means[c] - trend
                        sum_u = sums[c, high, 0] - sums[c, low, 0]
                        sum_uj = sums[c, high, 1] - sums[c, low, 1]
                        sum_uu = sums[c, high, 2] - sums[c, low, 2]
                        sum_j, sum_jj = ramp[high, 0] - ramp[low, 0], ramp[high, 1] - ramp[low, 1]
                        sum_y = sum_u + a * np.int64(high - low) + b * sum_j
                        sum_yj = sum_uj + a * sum_j + b * sum_jj
                        level += sum_y
                        tilt += sum_yj + shift * sum_y
                        squares += sum_uu + a * (sum_u + sum_y) + b * (sum_uj + sum_yj)
                        a, shift, low = a + ends[c] + b * _CELL, shift + _CELL, np.uint64(0)
                    residual += squares - level * level * per_level - tilt * tilt * per_tilt
                    gross, start = gross + squares, start + s
            exact = residual > _LEAST_SHARE * gross
            out[row, column] = residual / (n // s * s * (1 + both_ends)) if exact else np.nan
    return out
