"""Moments and log-cumulants of a series' local fluctuations, and how they change with scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lrdbench.core.arrays import Batch, Lengths, Mask, Vector
from lrdbench.estimators.kernels.leaders import wavelet_leaders
from lrdbench.estimators.kernels.regression import slope
from lrdbench.estimators.kernels.windows import window_variances
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.rows import partial_sums

# A smaller |q| counts as 0: the q-th root would magnify rounding error.
_LEAST_Q = 1e-6
# A window whose fluctuation is below this share of the typical one is nearly flat.
_NEARLY_FLAT = 0.01


@dataclass(frozen=True)
class Moments:
    """Statistics of the sizes of windows' fluctuations. Windows without any are left out.

    The first axis is the series, and the last the scale.
    """

    scales: Lengths
    # The number of windows at each scale.
    counts: Lengths
    # For each q: ln F_q, where F_q is the q-th root of the mean q-th power. Its slope is h(q).
    log_moments: np.ndarray
    # For each q: the mean log size under weights size^q. Its slope is alpha(q).
    weighted_logs: np.ndarray
    # The variance of the log sizes. Its slope is c2.
    log_variances: Batch
    has_flat: Mask
    has_nearly_flat: Mask

    def slope(self, values: np.ndarray, *, weighted: bool = False) -> np.ndarray:
        """On ln s; if ``weighted``, each scale counts as much as it has windows."""
        u, weights = np.log(self.scales), self.counts.astype(float) if weighted else None
        if weights is None and u.size >= 3 and not self.has_flat.any():  # no scale is missing
            u -= u.sum() / u.size
            return np.vecdot(values, u) / (u @ u)
        return slope(u, values.reshape(-1, u.size), weights=weights, least=3).reshape(
            values.shape[:-1]
        )


def detrended_moments(
    x: Batch, q: Sequence[float], scales: Lengths, order: int, both_ends: bool
) -> Moments:
    """Of the root mean square residuals of DFA's windows."""
    profile = partial_sums(x, centre=True)
    variances, counts = window_variances(profile, scales, order, "forward", both_ends)
    return _moments(np.sqrt(variances, out=variances), q, scales, counts)


def leader_moments(x: Batch, q: Sequence[float], wavelet: str, first: int, last: int) -> Moments:
    """Of the profile's wavelet leaders at octaves ``first`` to ``last``."""
    leaders, counts = wavelet_leaders(partial_sums(x, centre=True), wavelet, first, last)
    return _moments(leaders, q, 2 ** np.arange(first, last + 1), counts)


def _moments(sizes: Batch, q: Sequence[float], scales: Lengths, counts: Lengths) -> Moments:
    with np.errstate(divide="ignore"):
        logs = np.log(sizes, out=sizes)
    return Moments(scales, counts, *_statistics(logs, counts, np.array(q, dtype=float)))


@compiled
def _statistics(
    logs: Batch, counts: Lengths, q: Vector
) -> tuple[np.ndarray, np.ndarray, Batch, Mask, Mask]:
    rows = len(logs)
    moments = np.full((rows, q.size, counts.size), np.nan)
    weighted, variances = moments.copy(), np.full((rows, counts.size), np.nan)
    flat, nearly_flat = np.zeros(rows, np.bool_), np.zeros(rows, np.bool_)
    deviations, powers, factors = (
        np.empty(counts.max()),
        np.empty(counts.max()),
        np.empty(counts.max()),
    )
    for row in range(rows):
        start = 0
        for scale in range(counts.size):
            used, mean, squares, least = 0, 0.0, 0.0, 0.0
            for value in logs[row, start : start + counts[scale]]:
                if value > -np.inf:
                    deviations[used] = value
                    used, mean = used + 1, mean + value
            start += counts[scale]
            flat[row] |= used < counts[scale]
            if used == 0:
                continue
            mean /= used
            for k in range(used):
                deviations[k] -= mean
                squares, least = squares + deviations[k] ** 2, min(least, deviations[k])
                factors[k] = 1.0
            variances[row, scale] = squares / used
            nearly_flat[row] |= least < np.log(_NEARLY_FLAT)
            step = 0.0
            for at in range(q.size):
                # Along evenly spaced q, each power is the last one times the same factor.
                if at >= 2 and abs(q[at] - 2 * q[at - 1] + q[at - 2]) < 1e-14:
                    if abs(q[at] - q[at - 1] - step) > 1e-14:
                        step = q[at] - q[at - 1]
                        for k in range(used):
                            factors[k] = np.exp(step * deviations[k])
                    for k in range(used):
                        powers[k] *= factors[k]
                else:
                    for k in range(used):
                        powers[k] = np.exp(q[at] * deviations[k])
                total = tilted = 0.0
                for k in range(used):
                    total, tilted = total + powers[k], tilted + powers[k] * deviations[k]
                excess = np.log(total / used) / q[at] if abs(q[at]) > _LEAST_Q else 0.0
                moments[row, at, scale] = mean + excess
                weighted[row, at, scale] = mean + tilted / total
    return moments, weighted, variances, flat, nearly_flat
