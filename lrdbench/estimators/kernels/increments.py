"""The size of a path's increments: a row a path, a column a lag, in the path's own units."""

import numpy as np

from lrdbench.core.arrays import Batch, Lengths, Vector
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.rounding import root_mean_square, zero_if_rounding

# A loop of about this length runs at full vector speed.
_RUN = 512


def increment_norms(path: Batch, lags: Lengths, q: float) -> Batch:
    """mean(|X(t + h) - X(t)|^q)^(1/q)."""
    if q in (1, 2):
        norms = _low_moments(path, lags, q == 2) ** (1 / q)
    else:
        norms = np.stack([_norm(path[:, h:] - path[:, :-h], q) for h in lags], axis=1)
    return zero_if_rounding(norms, root_mean_square(path))


def _norm(increments: Batch, q: float) -> Vector:
    sizes = np.abs(increments, out=increments)
    largest = sizes.max(axis=1)
    sizes /= largest[:, None]  # so that no power overflows
    return largest * np.mean(sizes**q, axis=1) ** (1 / q)


@compiled
def _low_moments(path: Batch, lags: Lengths, squared: bool) -> Batch:
    out = np.empty((len(path), lags.size))
    for row in range(len(path)):
        for column, lag in enumerate(lags):
            earlier, later = path[row], path[row, lag:]
            total = 0.0
            for t in range(later.size):
                step = later[t] - earlier[t]
                total += step * step if squared else abs(step)
            out[row, column] = total / later.size
    return out


def curve_lengths(path: Batch, k_max: int) -> Batch:
    """Higuchi's L(k) for k = 1 to ``k_max``."""
    steps = zero_if_rounding(_mean_steps(path, k_max), root_mean_square(path))
    return steps * (path.shape[1] - 1) / np.arange(1, k_max + 1) ** 2


@compiled
def _mean_steps(path: Batch, k_max: int) -> Batch:
    """Over the k subseries of every k-th point, the mean of their mean absolute steps."""
    n = path.shape[1]
    out = np.empty((len(path), k_max))
    weights = np.empty(_RUN + k_max)
    for k in range(1, k_max + 1):
        # A step's weight depends on its subseries alone, so the weights repeat with period k.
        run = (_RUN // k + 1) * k
        for t in range(run):
            weights[t] = 1 / (k * ((n - 1 - t) // k)) if t < k else weights[t - k]
        for row in range(len(path)):
            total = 0.0
            for start in range(0, n - k, run):
                earlier, later = path[row, start:], path[row, start + k : start + k + run]
                for t in range(later.size):
                    total += weights[t] * abs(later[t] - earlier[t])
            out[row, k - 1] = total
    return out
