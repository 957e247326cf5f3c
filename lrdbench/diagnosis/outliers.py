"""Isolated spikes, which add white noise to a spectrum and so pull H towards 1/2."""

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from lrdbench.core.arrays import Vector

_WINDOW = 5
# Of |x(t) - the mean of its neighbours| in unit Gaussian white noise. A quantile this high still
# gives a scale to a series that is mostly zeros or ties.
_QUANTILE, _GAUSSIAN_QUANTILE = 0.8, 1.5696
# Spikes that come in bursts are part of the process, and may carry its memory: only those this
# many times past the limit are then taken for errors.
_GROSS = 4.0
_CLOSE_GAP, _BURST_LEVEL = 0.2, 0.001


def find_spikes(x: Vector) -> tuple[np.ndarray, Vector]:
    """Where x is far from its running median, and that median, which follows a step."""
    kink = np.pad(abs(x[1:-1] - (x[:-2] + x[2:]) / 2), 1, mode="edge")
    roughness = np.quantile(kink, _QUANTILE) / _GAUSSIAN_QUANTILE
    if roughness <= 1e-12 * np.quantile(abs(x), _QUANTILE):
        return np.empty(0, dtype=int), np.empty(0)
    # Just past the largest kink that Gaussian noise of this length has.
    limit = roughness * (np.sqrt(2 * np.log(x.size)) + 1.5)
    # The crest of a smooth series is far from the median too, but has no kink.
    suspects = np.flatnonzero(kink > limit)
    windows = sliding_window_view(np.pad(x, _WINDOW // 2, mode="reflect"), _WINDOW)[suspects]
    medians = np.median(windows, axis=1)
    excess = abs(x[suspects] - medians)
    if _in_bursts(suspects[excess > limit], x.size):
        limit *= _GROSS
    far = excess > limit
    return suspects[far], medians[far]


def _in_bursts(positions: np.ndarray, n: int) -> bool:
    """Whether more gaps are short than at random, not counting spikes two samples wide."""
    gaps = np.diff(positions)
    gaps = gaps[gaps > 1]
    if not gaps.size:
        return False
    reach = max(1, int(_CLOSE_GAP * n / gaps.size))
    chance = 1 - (1 - gaps.size / n) ** reach
    close = np.count_nonzero(gaps <= 1 + reach)
    return bool(scipy.special.bdtrc(close - 1, gaps.size, chance) < _BURST_LEVEL)
