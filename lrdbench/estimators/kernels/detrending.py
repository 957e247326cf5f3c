"""What is left of a series' profile when a polynomial is fitted to each block of it."""

import numpy as np

from lrdbench.core.arrays import Batch, Lengths, read_only
from lrdbench.estimators.kernels.windows import window_variances
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.lanes import WIDTH, gather, load, scatter, store, zero
from lrdbench.numerics.rows import partial_sums

# Running sums start afresh after this many samples, so that they never grow large.
_CELL = 128
# A difference of sums that is a smaller share of them than this has lost too many digits.
_LEAST_SHARE = 1e-7
_SCALES_AT_ONCE = 32

_W = WIDTH
# Running sums of j and j^2 along a cell.
_J, _JJ = np.cumsum(np.arange(_CELL + 1.0)), np.cumsum(np.arange(_CELL + 1.0) ** 2)
# Where each quantity lies among the sums of one step, and in the state of one tiling. The last
# name is the length of the whole.
_U, _UJ, _UU, _SUMS = range(0, 4 * _W, _W)
_A, _LEVEL, _TILT, _SQUARES, _RESIDUAL, _GROSS, _STATE = range(0, 7 * _W, _W)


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


def _from_running_sums(x: Batch, scales: Lengths, both_ends: bool) -> Batch:
    """Linear detrending without a pass over the samples for each scale; NaN where it is inexact."""
    n = x.shape[1]
    # A tiling is the blocks of one length, laid from the start of the series or back from its end.
    lengths = np.tile(scales, 1 + both_ends)
    starts = n % lengths * (np.arange(lengths.size) >= scales.size)
    sums = np.empty((2, len(x), lengths.size))
    _sum_residuals(read_only(x), lengths, starts, sums[0], sums[1])
    residual, gross = sums.reshape(2, len(x), 1 + both_ends, scales.size).sum(axis=2)
    variance = residual / (n // scales * scales * (1 + both_ends))
    return np.where(residual > _LEAST_SHARE * gross, variance, np.nan)


@compiled
def _sum_residuals(
    x: Batch, lengths: Lengths, starts: Lengths, residuals: Batch, grosses: Batch
) -> None:
    """For each tiling, the squared residuals, and the sums of squares that they are left from.

    At step j of a cell the profile is u(j) + a + b j, where u is the cell's own profile and b its
    mean. So the sums that a block's line needs follow from running sums of u, u j and u^2. Any
    line may be taken from a block first: taking one close to its own keeps a and b small.

    Each number here is four series' at once. The cells are visited in turn, so a block that spans
    several keeps its sums in ``state`` meanwhile.
    """
    n, tilings = x.shape[1], lengths.size
    cells = (n + _CELL - 1) // _CELL
    sums, state = np.empty((_CELL + 1) * _SUMS), np.empty(tilings * _STATE)
    means, summed_means = np.empty(cells * _W), np.empty((cells + 1) * _W)
    next_start = starts.copy()
    for row in range(0, len(x), _W):
        store(summed_means, 0, zero())
        for cell in range(cells):
            for lane in range(_W):
                values, added = (
                    x[min(row + lane, len(x) - 1), cell * _CELL : (cell + 1) * _CELL],
                    0.0,
                )
                for k in range(values.size):
                    added += values[k]
                means[cell * _W + lane] = added / values.size
            so_far = load(summed_means, cell * _W) + load(means, cell * _W)
            store(summed_means, (cell + 1) * _W, so_far)
        for tiling in range(tilings):
            next_start[tiling] = starts[tiling]
            store(state, tiling * _STATE + _RESIDUAL, zero())
            store(state, tiling * _STATE + _GROSS, zero())
        local_squares = zero()
        for cell in range(cells):
            origin, mean = cell * _CELL, load(means, cell * _W)
            size = min(_CELL, n - origin)
            u = sum_u = sum_uj = sum_uu = zero()
            for k in range(size + 1):
                if k:
                    u = u + (gather(x, row, origin + k - 1) - mean)
                    sum_u, sum_uj, sum_uu = sum_u + u, sum_uj + u * k, sum_uu + u * u
                store(sums, k * _SUMS + _U, sum_u)
                store(sums, k * _SUMS + _UJ, sum_uj)
                store(sums, k * _SUMS + _UU, sum_uu)
            local_squares += sum_uu
            for tiling in range(tilings):
                s, start, kept = lengths[tiling], next_start[tiling], tiling * _STATE
                residual = load(state, kept + _RESIDUAL)
                while start + s <= n and start < origin + size:
                    low, high = max(start - origin, 0), min(start + s - origin, size)
                    shift = origin - start - (s + 1) / 2
                    sum_u, sum_uj = load(sums, low * _SUMS + _U), load(sums, low * _SUMS + _UJ)
                    sum_uu = load(sums, low * _SUMS + _UU)
                    level = tilt = squares = a = zero()
                    if high - low == s:
                        # Within one cell a + b j is itself a line, so u alone matters.
                        while low + s <= size:
                            low += s
                            end_u, end_uj = (
                                load(sums, low * _SUMS + _U),
                                load(sums, low * _SUMS + _UJ),
                            )
                            own_level = end_u - sum_u
                            own_tilt = end_uj - sum_uj + shift * own_level
                            level, tilt = level + own_level * own_level, tilt + own_tilt * own_tilt
                            sum_u, sum_uj, shift = end_u, end_uj, shift - s
                        squares, start = load(sums, low * _SUMS + _UU) - sum_uu, origin + low
                    else:
                        if start < origin:
                            a, squares = load(state, kept + _A), load(state, kept + _SQUARES)
                            level, tilt = load(state, kept + _LEVEL), load(state, kept + _TILT)
                        first, last = start // _CELL, (start + s - 1) // _CELL + 1
                        spanned = load(summed_means, last * _W) - load(summed_means, first * _W)
                        b = mean - spanned * (1 / (last - first))
                        sum_u = load(sums, high * _SUMS + _U) - sum_u
                        sum_uj = load(sums, high * _SUMS + _UJ) - sum_uj
                        sum_uu = load(sums, high * _SUMS + _UU) - sum_uu
                        sum_j, sum_jj = _J[high] - _J[low], _JJ[high] - _JJ[low]
                        sum_y = sum_u + a * (high - low) + b * sum_j
                        sum_yj = sum_uj + a * sum_j + b * sum_jj
                        level += sum_y
                        tilt += sum_yj + shift * sum_y
                        squares += sum_uu + a * (sum_u + sum_y) + b * (sum_uj + sum_yj)
                        if start + s > origin + size:
                            store(state, kept + _A, a + u + b * _CELL)
                            store(state, kept + _LEVEL, level)
                            store(state, kept + _TILT, tilt)
                            store(state, kept + _SQUARES, squares)
                            break
                        store(state, kept + _GROSS, load(state, kept + _GROSS) + squares)
                        level, tilt, start = level * level, tilt * tilt, start + s
                    residual += squares - level * (1 / s) - tilt * (12 / (s * (s * s - 1.0)))
                next_start[tiling] = start
                store(state, kept + _RESIDUAL, residual)
        for tiling in range(tilings):
            scatter(residuals, row, tiling, load(state, tiling * _STATE + _RESIDUAL))
            scatter(grosses, row, tiling, load(state, tiling * _STATE + _GROSS) + local_squares)
