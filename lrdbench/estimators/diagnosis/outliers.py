"""Isolated spikes, which add white noise to a spectrum and so pull H towards 1/2."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lrdbench.core.arrays import Vector

_WINDOW = 5
# Of |x(t) - the mean of its neighbours| in unit Gaussian white noise. A quantile this high still
# gives a scale to a series that is mostly zeros or ties.
_QUANTILE, _GAUSSIAN_QUANTILE = 0.8, 1.5696


def find_spikes(x: Vector) -> tuple[np.ndarray, Vector]:
    """Where x is far from its running median, and by how much. The median follows a step."""
    kink = np.pad(abs(x[1:-1] - (x[:-2] + x[2:]) / 2), 1, mode="edge")
    roughness = np.quantile(kink, _QUANTILE) / _GAUSSIAN_QUANTILE
    windows = sliding_window_view(np.pad(x, _WINDOW // 2, mode="reflect"), _WINDOW)
    excess = x - np.sort(windows, axis=1)[:, _WINDOW // 2]
    # Just past the largest excess that Gaussian noise of this length gives.
    limit = roughness * (np.sqrt(2 * np.log(x.size)) + 1.5)
    # The crest of a smooth series is far from the median too, but has no kink.
    far = (np.minimum(abs(excess), kink) > limit) & (roughness > 1e-12 * np.ptp(x))
    positions = np.flatnonzero(far)
    return positions, excess[positions]
