"""Qu's (2011) test of true long memory against level shifts and smooth trends."""

import math
from functools import lru_cache, partial
from typing import Annotated

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Null
from lrdbench.core.identity import derive_seed
from lrdbench.core.parameters import Count, Fraction
from lrdbench.estimators.bandwidth import bandwidth, check_bandwidth
from lrdbench.estimators.hypotheses.declaration import hypothesis_test, outcome
from lrdbench.estimators.kernels.haslett_raftery import EITHER_SIGN, PERSISTENT, arma_part_by_aic
from lrdbench.estimators.registry import Fit
from lrdbench.numerics.local_whittle import local_whittle
from lrdbench.numerics.rows import chunks, standardise
from lrdbench.numerics.spectra import periodogram

Trimming = Annotated[Fraction, Field(le=0.5)]

_LEAST_M = 8
_LARGEST_COEFFICIENT = 0.99
_DRAWS, _STEPS = 50_000, 200
# The peak of a Brownian path passes that of its samples by this many steps' standard deviations
# (Siegmund's correction, -ζ(1/2) / √(2π)).
_OVERSHOOT = 0.5826
# The peak is that over so many equal steps of r. This gives Qu's critical values; in continuous
# time they would be 0.015 higher, and further from those of any real bandwidth.
_SAMPLES = 5000


@hypothesis_test(
    "Qu",
    tag="qu",
    cites="qu2011 haslett1989",
    null_hypothesis=Null.LONG_MEMORY,
    min_length=32,
    check=partial(check_bandwidth, least=_LEAST_M),
    cost=lambda n: 1e-6 * n,
)
def qu(
    x: Batch,
    *,
    m: Count | None = None,
    m_power: Fraction | None = None,
    epsilon: Trimming | None = None,
    prewhiten: bool = False,
) -> Fit:
    """Qu's test of true long memory, against level shifts and smooth trends.

    The null hypothesis is a single power law at low frequencies, which includes short memory
    (d = 0). The statistic W is the largest partial sum of the local Whittle score, at the
    estimate of d between -1/2 and 1. The p-value comes from 50,000 seeded draws of the limiting
    process, and is never below 1/50,001.

    - `m`, `m_power`: the bandwidth, or m = ⌊n^`m_power`⌋; n^0.7, rounded, by default.
    - `epsilon`: the partial sums start from this share of the frequencies; 0.02 by default, and
      0.05 below 500 points.
    - `prewhiten`: first fit ARFIMA(p,d,q) with p and q at most 1, choose by AIC, and filter out
      its ARMA part, unless a coefficient is 0.99 or more in size. That fit keeps d at 0 or above,
      as Qu's scripts do, unless the lowest frequencies show antipersistence.

    Without prewhitening, strong short-range dependence also causes rejections. With it, power is
    lower.
    """
    m = bandwidth(x.shape[1], m, m_power, default=lambda n: round(n**0.7), least=_LEAST_M)
    epsilon = epsilon or (0.05 if x.shape[1] < 500 else 0.02)
    power = periodogram(_prewhitened(x) if prewhiten else x, m)
    d = local_whittle(power, np.log(np.arange(1, m + 1)), -0.5, 1)
    statistic = _statistic(power, d, first=max(round(m * epsilon), 1))
    return outcome(statistic, _p_value(statistic, epsilon), m=m, d=d, epsilon=epsilon)


def _prewhitened(x: Batch) -> Batch:
    from scipy.signal import lfilter

    x = standardise(x)
    # With d always free to be negative, an autoregression would absorb the level shifts.
    m = math.isqrt(x.shape[1])
    antipersistent = local_whittle(periodogram(x, m), np.log(np.arange(1, m + 1)), -0.5, 1) < 0
    fitted = np.empty((len(x), 2))
    for which, grid in ((antipersistent, EITHER_SIGN), (~antipersistent, PERSISTENT)):
        fitted[which] = arma_part_by_aic(x[which], grid)
    fitted[~(abs(fitted) < _LARGEST_COEFFICIENT).all(axis=1)] = 0
    rows = zip(x, fitted, strict=True)
    return np.array([lfilter([1, -ar], [1, -ma], row) for row, (ar, ma) in rows])


def _statistic(power: Batch, d: Vector, first: int) -> Vector:
    """The largest of the partial sums that reach at least to frequency number ``first``."""
    log_j = np.log(np.arange(1, power.shape[1] + 1))
    centred = log_j - log_j.mean()
    whitened = power * np.exp(2 * d[:, None] * centred)
    scores = centred * (whitened / whitened.mean(axis=1, keepdims=True) - 1)
    return abs(scores.cumsum(axis=1)[:, first - 1 :] / np.linalg.norm(centred)).max(axis=1)


def _p_value(statistic: Vector, epsilon: float) -> Vector:
    exceeding = _DRAWS - np.searchsorted(_limit_draws(epsilon), statistic)
    return np.where(np.isnan(statistic), np.nan, (exceeding + 1) / (_DRAWS + 1))


@lru_cache(maxsize=16)
def _limit_draws(epsilon: float) -> Vector:
    """The greatest |Z(r) - W(1) r ln r - F(r) Z(1)| for r from epsilon to 1, in rising order.

    W is Brownian motion, Z(r) integrates (1 + ln s) dW, and F(r) = r (1 + ln² r) is its variance.
    """
    r = np.linspace(math.sqrt(epsilon), 1, _STEPS) ** 2
    covariance, variance = r * np.log(r), r * (1 + np.log(r) ** 2)
    step_covariance, step_variance = np.diff([covariance, variance], prepend=0)
    # W(1) is its regression on the steps of Z, plus a part that is independent of them.
    loadings = step_covariance / np.sqrt(step_variance)
    loadings = np.append(loadings, math.sqrt(1 - loadings @ loadings))
    overshoot = _OVERSHOOT * (np.sqrt(np.gradient(variance)) - abs(1 + np.log(r)) / _SAMPLES**0.5)
    rng = np.random.default_rng(derive_seed("qu_test"))
    peaks = np.empty(_DRAWS)
    for piece in chunks(_DRAWS, _STEPS):
        normals = rng.standard_normal((piece.stop - piece.start, _STEPS + 1))
        z = np.cumsum(normals[:, :-1] * np.sqrt(step_variance), axis=1)
        z -= np.outer(normals @ loadings, covariance) + np.outer(z[:, -1], variance)
        peaks[piece] = (abs(z) + overshoot).max(axis=1)
    return np.sort(peaks)
