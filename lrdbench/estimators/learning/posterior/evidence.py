"""Features from simple spectral models: each one's posterior for H, and its marginal likelihood."""

from functools import lru_cache

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.estimators.learning.posterior.bands import bands
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.rows import row_products
from lrdbench.numerics.spectra import difference_gain
from lrdbench.numerics.whittle import fgn_spectral_shape

_FINE_H = np.linspace(0.005, 0.995, 100)
_COARSE_H = np.linspace(0.0125, 0.9875, 40)
# A long series counts as at most this many points, or its posterior would be finer than the grids.
_MOST_POINTS = 6000
PLAIN_MODELS, ALL_MODELS = 2, 8


def model_features(power: Batch, n: int, first: int, models: int) -> Batch:
    """From `Bands.power`: each model's mean and log spread of H, and its relative likelihood.

    The first ``models`` of these are used: fGn; ARFIMA(0,d,0); ARFIMA with an AR term, or an MA
    term, of either sign (four models); fGn plus white noise; and fGn plus level shifts.
    """
    counts = bands(n, first).counts
    points = counts.sum() / (1 + counts.sum() / _MOST_POINTS)
    shares = (power * counts)[:, np.count_nonzero(counts == 0) :]
    shares /= shares.sum(axis=1, keepdims=True)
    inverse_spectra, hursts, edges = _grid(n, first)
    contrasts = row_products(shares, inverse_spectra[:, : edges[models]])
    mean, spread, evidence = _posteriors(contrasts, hursts, edges[: models + 1], points / 2)
    relative = evidence - evidence.max(axis=1, keepdims=True)
    weights = np.exp(relative)
    average = np.vecdot(weights, mean) / weights.sum(axis=1)
    return np.column_stack([average, mean, np.log(spread + 0.004), np.log1p(-relative)])


@lru_cache(maxsize=8)
def _grid(n: int, first: int) -> tuple[Batch, Vector, np.ndarray]:
    """1 / spectrum in a column for each grid point, its H, and where each model's points start."""
    band = bands(n, first)
    frequency = band.frequencies[:, None, None]

    def fgn(hursts: np.ndarray) -> np.ndarray:
        shape = fgn_spectral_shape(band.frequencies, hursts)
        return (shape / np.average(shape, axis=0, weights=band.counts))[:, :, None]

    def arfima(hursts: np.ndarray) -> np.ndarray:
        return difference_gain(frequency) ** (1 - 2 * hursts[:, None])

    def gain(low: float, high: float, count: int) -> np.ndarray:
        root = np.linspace(low, high, count)
        return 1 + root**2 - 2 * root * np.cos(frequency)

    spectra = [
        fgn(_FINE_H),
        arfima(_FINE_H),
        arfima(_COARSE_H) / gain(0.1, 0.94, 22),
        arfima(_COARSE_H) / gain(-0.88, -0.08, 11),
        arfima(_COARSE_H) * gain(0.1, 0.85, 16),
        arfima(_COARSE_H) * gain(-0.88, -0.08, 11),
        fgn(_COARSE_H) + np.geomspace(0.03, 3, 12),
        fgn(_COARSE_H) + np.geomspace(0.1, 100, 10) / (n * difference_gain(frequency) ** 2),
    ]
    hursts = [_FINE_H] * PLAIN_MODELS
    hursts += [np.repeat(_COARSE_H, each.shape[2]) for each in spectra[PLAIN_MODELS:]]
    logs = np.log(np.hstack([each.reshape(len(each), -1) for each in spectra]))
    inverse = np.exp(np.average(logs, axis=0, weights=band.counts) - logs)
    return inverse[band.counts > 0], np.concatenate(hursts), np.cumsum([0, *map(len, hursts)])


@compiled
def _posteriors(contrasts: Batch, hursts: Vector, edges: np.ndarray, exponent: float) -> np.ndarray:
    """The mean and spread of H, and the log marginal likelihood, for each row and model.

    A contrast is the mean of periodogram / spectrum at one grid point. With the variance profiled
    out, Whittle's likelihood is contrast ** -exponent.
    """
    found = np.empty((3, len(contrasts), edges.size - 1))
    for row in range(len(contrasts)):
        for model in range(edges.size - 1):
            contrast = contrasts[row, edges[model] : edges[model + 1]]
            hurst = hursts[edges[model] : edges[model + 1]]
            # Positive floats order as their bits do, and a minimum of integers vectorises.
            bits = contrast.view(np.int64)
            lowest = bits[0]
            for point in range(bits.size):
                lowest = min(lowest, bits[point])
            least = np.int64(lowest).view(np.float64)
            total = first = second = 0.0
            for point in range(contrast.size):
                # (1 - u / 32)^32 stands in for exp(-u), at a tenth of the cost.
                root = 1 - exponent / 32 * (contrast[point] / least - 1)
                weight = (root if root > 0.3 else 0.0) ** 32
                total += weight
                first += weight * hurst[point]
                second += weight * hurst[point] ** 2
            found[0, row, model] = first / total
            found[1, row, model] = np.sqrt(second / total - (first / total) ** 2 + 1e-6)
            found[2, row, model] = np.log(total / contrast.size) - exponent * np.log(least)
    return found
