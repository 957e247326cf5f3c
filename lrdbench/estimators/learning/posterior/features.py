"""What the network sees: the spectrum of four versions of a series, and what was taken out.

The versions are the series itself; its normal scores; the series without spikes and cycles; and
that without shifts, a cubic trend and seasonal autocorrelation too. Each repair costs precision
when it was not needed, so the network is shown all four and learns which to trust.
"""

from functools import lru_cache

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.estimators.learning.posterior.bands import FLOOR, Bands, bands, cosine_transform
from lrdbench.estimators.learning.posterior.cycles import find_cycles, without_season
from lrdbench.estimators.learning.posterior.evidence import ALL_MODELS, PLAIN_MODELS, model_features
from lrdbench.estimators.learning.posterior.shape import (
    normal_scores,
    shock_features,
    wavelet_features,
)
from lrdbench.estimators.learning.posterior.shifts import find_shifts
from lrdbench.estimators.learning.posterior.spikes import without_spikes
from lrdbench.numerics.rows import centred_with_spread, row_products
from lrdbench.numerics.spectra import difference_gain

SHORTEST, LONGEST = 128, 2**14
# Stored with a model. Increase it when a feature changes, so that older models are refused.
FEATURES_VERSION = 1
# Removing a cubic trend all but erases the first three cosine coefficients, so start after them.
_FIRST_DETRENDED = 4
# Trends and shifts affect the lowest coefficients whatever n is, so these are grouped by index.
_LOWEST_GROUPS = np.array([1, 2, 3, 4, 6, 9, 13, 19, 28])
# A dozen arrays of this size are alive at once, and should fit the processor's cache.
_CHUNK_SAMPLES = 2**16


def features(x: Batch) -> Batch:
    """A row for each series, which is `SHORTEST` to `LONGEST` points long."""
    step = max(1, _CHUNK_SAMPLES // x.shape[1])
    return np.concatenate([_features(x[start : start + step]) for start in range(0, len(x), step)])


def _features(x: Batch) -> Batch:
    rows, n = x.shape
    raw = _standardised(x)
    scores, distribution = normal_scores(raw)
    despiked, shocks = without_spikes(raw)
    cycles, cycle_features = find_cycles(_detrended(despiked))
    smooth = despiked - cycles
    coefficients = cosine_transform(smooth)
    level, shift_features = find_shifts(smooth, coefficients)
    bare = _detrended(smooth - level)
    bare_squares, season_features = without_season(cosine_transform(bare) ** 2)

    band, squares = bands(n), coefficients**2
    of_raw, of_scores = (band.power(cosine_transform(each) ** 2) for each in (raw, scores))
    of_smooth, of_bare = band.power(squares), band.power(bare_squares)
    above_trend = bands(n, _FIRST_DETRENDED)
    of_bare_above = above_trend.power(bare_squares)
    spikes = raw - despiked
    taken = [np.count_nonzero(spikes, axis=1) / n, *(_power(v) for v in (spikes, cycles, level))]
    columns = [
        np.tile([np.log2(n), n**-0.5], (rows, 1)),
        _about_power_law(of_smooth, band, squares),
        _about_power_law(of_bare_above, above_trend, bare_squares),
        _change(of_raw, of_smooth, band),
        _change(of_scores, of_raw, band),
        _change(of_bare, of_smooth, band),
        model_features(of_raw, n, 1, PLAIN_MODELS),
        model_features(of_scores, n, 1, PLAIN_MODELS),
        model_features(of_smooth, n, 1, ALL_MODELS),
        model_features(of_bare_above, n, _FIRST_DETRENDED, ALL_MODELS),
        np.log(np.column_stack([*taken, _power(bare)]) + 1e-3),
        distribution,
        cycle_features,
        shift_features,
        season_features,
        shock_features(_standardised(shocks)),
        wavelet_features(smooth),
    ]
    return np.column_stack(columns)


def _standardised(x: Batch) -> Batch:
    centred, spread = centred_with_spread(x)
    centred /= np.where(spread > 0, spread, 1)[:, None]
    return centred


def _power(x: Batch) -> np.ndarray:
    return np.vecdot(x, x) / x.shape[1] - x.mean(axis=1) ** 2


def _detrended(x: Batch) -> Batch:
    basis = _cubics(x.shape[1])
    return x - row_products(x, basis.T, basis)


@lru_cache(maxsize=4)
def _cubics(n: int) -> Batch:
    return np.linalg.qr(np.vander(np.linspace(-1, 1, n), 4))[0].T.copy()


def _about_power_law(power: Batch, band: Bands, squares: Batch) -> Batch:
    """The slope of a fitted power law, and how far the bands and lowest coefficients are off it."""
    log_gain = np.log(difference_gain(band.frequencies))
    centre = np.average(log_gain, weights=band.counts)
    logs, log_gain = np.log(power), log_gain - centre
    height = np.vecdot(logs, band.counts / band.counts.sum())[:, None]
    slope = np.vecdot(logs, band.counts * log_gain / (band.counts @ log_gain**2))[:, None]
    departures = (logs - height - slope * log_gain) * band.counts / (band.counts + 4)

    starts, stops = _LOWEST_GROUPS[:-1], _LOWEST_GROUPS[1:]
    lowest = np.add.reduceat(squares[:, : stops[-1]], starts, axis=1) / (stops - starts)
    frequencies = np.pi / squares.shape[1] * (starts + stops - 1) / 2
    expected = np.exp(height + slope * (np.log(difference_gain(frequencies)) - centre))
    return np.column_stack([slope, np.arcsinh(2 * departures), np.log(lowest / expected + 0.05)])


def _change(power: Batch, before: Batch, band: Bands) -> Batch:
    """The log ratio of two spectra, in pairs of bands."""
    pairs = np.arange(0, band.counts.size, 2)
    after, before, counts = (
        np.add.reduceat(each * band.counts, pairs, axis=-1) for each in (power, before, 1.0)
    )
    return np.arcsinh(4 * np.log((after + FLOOR) / (before + FLOOR))) * counts / (counts + 4)
