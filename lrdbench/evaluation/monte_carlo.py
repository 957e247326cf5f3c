"""Monte Carlo errors: by the delta method for smooth functions of means, else by resampling."""

from collections.abc import Callable

import numpy as np

from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.resampling import GlobalDraws, Resampler
from lrdbench.evaluation.summaries import Means, Sample, finite, sum_by
from lrdbench.evaluation.terms import Grid

# An error from this many resamples is itself uncertain by about 3.5%.
ERROR_RESAMPLES = 400
# With fewer replicates, errors and ranks are too rough to call one estimator better.
FEWEST_REPLICATES = 20
_STEP = 1e-100


def monte_carlo_errors(sample: Sample, means: Means, fits: Fits) -> tuple[Grid, Grid]:
    """Standard errors of the stratum values and of the global ones.

    The global error is unknown if a stratum that it includes has only one term.
    """
    rule, counts = sample.rule, means.counts
    if counts.max(initial=0) < 2:
        return np.full(counts.shape, np.nan), np.full(counts.shape[1], np.nan)
    is_smooth = not sample.statistics and rule.worst_of is None
    within, across = (_delta_method if is_smooth else _resampled)(sample, means, fits)
    return (
        np.where(np.isnan(means.by_stratum(rule)), np.nan, finite(within)),
        np.where(np.isnan(means.overall(rule)), np.nan, finite(across)),
    )


def _delta_method(sample: Sample, means: Means, fits: Fits) -> tuple[Grid, Grid]:
    """Errors of smooth functions of means, from each record's influence on the result.

    Copies of one series are correlated, so the global error adds their influences before squaring.
    """
    rule, counts, stratum = sample.rule, means.counts, fits.stratum
    residuals = sample.parts - means.parts[:, stratum]

    def influence(function: Callable[[Grid], Grid], counted: Grid) -> Grid:
        slopes = _gradient(lambda parts: function(rule.transform(parts)), means.parts)
        slopes /= np.sqrt(counts * (counts - 1))
        return np.where(counted, (slopes[:, stratum] * residuals).sum(axis=0), 0)

    within = np.sqrt(sum_by(stratum, influence(rule.combine, sample.counted) ** 2))
    weights = means.weighted(rule)[1]
    outer = _gradient(rule.combine, means.averaged(rule))[:, None] * weights / weights.sum(0)
    shared = influence(lambda x: (outer * x).sum(axis=0), sample.counted & (weights > 0)[stratum])
    return within, np.sqrt((sum_by(fits.unit, shared) ** 2).sum(axis=0))


def _gradient(function: Callable[[Grid], Grid], parts: Grid) -> Grid:
    """Differentiate by the complex-step method, which is exact to rounding and needs no formula."""
    steps = 1j * _STEP * np.eye(len(parts)).reshape(len(parts), -1, *[1] * (parts.ndim - 1))
    return np.array([function(parts + step).imag / _STEP for step in steps])


def _resampled(sample: Sample, means: Means, fits: Fits) -> tuple[Grid, Grid]:
    rule, counts = sample.rule, means.counts
    within, overall = np.full(counts.shape, np.nan), GlobalDraws(rule)
    for strata, (resampled,) in Resampler(fits).means([sample], sample.draws(ERROR_RESAMPLES)):
        within[strata] = _spread(resampled.by_stratum(rule).swapaxes(0, 1))
        # A stratum that has no value must not join the global row in some resamples.
        absent = np.isnan(means.by_stratum(rule))[strata, None]
        overall.add(strata, Means(np.where(absent, np.nan, resampled.parts), resampled.counts))
    alone = (counts == 1) & (means.weighted(rule)[1] > 0)
    return (
        np.where(counts < 2, np.nan, within),
        np.where(alone.any(axis=0), np.nan, _spread(overall.values())),
    )


def _spread(draws: Grid) -> Grid:
    """The standard deviation over the first axis, of the draws that have a value."""
    return np.ma.masked_invalid(draws).std(axis=0, ddof=1).filled(np.nan)
