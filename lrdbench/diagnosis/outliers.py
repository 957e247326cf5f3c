"""Isolated spikes, which add white noise to a spectrum and so pull H towards 1/2.

A large value is an outlier only if it stands apart from the rest. Floods and crashes are the end
of a long tail, with many lesser ones below them, and they may carry the memory.
"""

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from lrdbench.core.arrays import Vector

_WINDOW = 5
# A value's kink is |x(t) - the mean of its two neighbours|. This quantile of the kinks, over its
# value for unit Gaussian white noise, measures the roughness, even if most values are ties.
_QUANTILE, _GAUSSIAN_QUANTILE = 0.8, 1.5696
# The shoulder is the sizes from this share of the limit up to the limit. A heavy tail has many.
_SHOULDER = 0.6
# Sizes past the limit are outliers if they outnumber the shoulder by this factor, or lie beyond a
# gap in the sizes. A narrow gap is enough if the shoulder holds no more than Gaussian noise's.
_OUTNUMBER, _GAUSSIAN_SHOULDER = 2, 4
_NARROW_GAP, _WIDE_GAP = 1.6, 4.0
_CLOSE_GAP, _BURST_LEVEL = 0.2, 0.001


def find_spikes(x: Vector) -> np.ndarray:
    """The positions of the outliers."""
    kink = np.pad(abs(x[1:-1] - (x[:-2] + x[2:]) / 2), 1, mode="edge")
    roughness = np.quantile(kink, _QUANTILE) / _GAUSSIAN_QUANTILE
    if roughness <= 1e-12 * np.quantile(abs(x), _QUANTILE):
        return np.empty(0, dtype=int)
    # Just past the largest kink that Gaussian noise of this length has.
    limit = roughness * (np.sqrt(2 * np.log(x.size)) + 1.5)
    # The peak of a smooth series is far from the median too, but has no kink.
    suspects = np.flatnonzero(kink > _SHOULDER * limit)
    sizes = np.minimum(abs(x[suspects] - running_median(x, suspects)), kink[suspects]) / limit
    far = sizes > _end_of_tail(sizes, _in_bursts(suspects[sizes > 1], x.size))
    return suspects[far]


def running_median(x: Vector, positions: np.ndarray) -> Vector:
    windows = sliding_window_view(np.pad(x, _WINDOW // 2, mode="reflect"), _WINDOW)
    return np.median(windows[positions], axis=1)


def _end_of_tail(sizes: Vector, in_bursts: bool) -> float:
    tail = np.append(_SHOULDER, np.sort(sizes[sizes > _SHOULDER]))
    beyond = int(np.count_nonzero(tail > 1))
    shoulder = tail.size - 1 - beyond
    if not in_bursts and beyond >= _OUTNUMBER * max(shoulder, 2):
        return 1.0
    gap = _NARROW_GAP if shoulder <= _GAUSSIAN_SHOULDER and not in_bursts else _WIDE_GAP
    ends = tail[:-1][(tail[1:] > gap * tail[:-1]) & (tail[1:] > 1)]
    return float(ends[0]) if ends.size else np.inf


def _in_bursts(positions: np.ndarray, n: int) -> bool:
    """Whether the spikes cluster in time more than by chance. Adjacent ones count as one."""
    gaps = np.diff(positions)
    gaps = gaps[gaps > 1]
    if not gaps.size:
        return False
    reach = max(1, int(_CLOSE_GAP * n / gaps.size))
    chance = 1 - (1 - gaps.size / n) ** reach
    close = np.count_nonzero(gaps <= 1 + reach)
    return bool(scipy.special.bdtrc(close - 1, gaps.size, chance) < _BURST_LEVEL)
