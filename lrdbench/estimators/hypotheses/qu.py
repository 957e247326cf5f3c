"""Qu's (2011) test of true long memory against level shifts and smooth trends."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Vector, as_series
from lrdbench.core.errors import InputError
from lrdbench.core.identity import derive_seed
from lrdbench.core.parameters import Count, Fraction
from lrdbench.core.registry import Component
from lrdbench.estimators.api import estimate
from lrdbench.estimators.bandwidth import power_of
from lrdbench.numerics.rows import chunks
from lrdbench.numerics.spectra import periodogram

_LEAST_M = 8
_DRAWS, _STEPS = 50_000, 200
# The peak of a Brownian path passes that of its samples by this many steps' standard deviations
# (Siegmund's correction, -ζ(1/2) / √(2π)).
_OVERSHOOT = 0.5826
# The peak is that over so many equal steps of r. This gives Qu's critical values; in continuous
# time they would be 0.015 higher, and further from those of any real bandwidth.
_SAMPLES = 5000


@dataclass(frozen=True)
class QuTest:
    """A small ``pvalue`` speaks against true long memory. ``d`` is the local Whittle estimate."""

    statistic: float
    pvalue: float
    d: float
    m: int
    epsilon: float


def qu_test(
    x: Any,
    *,
    m: Annotated[Count, Field(ge=_LEAST_M)] | None = None,
    epsilon: Annotated[Fraction, Field(le=0.5)] = 0.02,
) -> QuTest:
    """Test whether the low frequencies of a stationary series follow a single power law.

    The null hypothesis includes short memory (d = 0). The statistic is the largest partial sum
    of the local Whittle score over the lowest ``m`` frequencies (⌊n^0.7⌋ by default), from the
    share ``epsilon`` of them on; use 0.05 below 500 points. There is no prewhitening, so strong
    short-range dependence also causes rejections. The p-value comes from 50,000 seeded draws of
    the limiting process, and is never below 1/50,001. Raises `InputError` if x cannot be tested.
    """
    given = _PARAMETERS.resolve({"m": m, "epsilon": epsilon})
    series, epsilon = as_series(x), given["epsilon"]
    m = max(_LEAST_M, given["m"] or power_of(series.size, 0.7))
    fit = estimate(series, "LocalWhittle", m=m, n_bootstrap=0, estimand="d")
    if fit.point is None:
        raise InputError(f"qu_test: {str(fit.failure_reason).partition(': ')[2]}")
    if fit.diagnostics["m"] < m:
        raise InputError(
            f"qu_test: m is {m}, but this series allows at most {fit.diagnostics['m']}"
        )
    log_j = np.log(np.arange(1, m + 1))
    centred = log_j - log_j.mean()
    whitened = periodogram(series[None], m)[0] * np.exp(2 * fit.point * centred)
    sums = np.cumsum(centred * (whitened / whitened.mean() - 1)) / np.linalg.norm(centred)
    statistic = float(abs(sums[max(math.floor(m * epsilon), 1) - 1 :]).max())
    exceeding = int((_limit_draws(epsilon) >= statistic).sum())
    return QuTest(statistic, (exceeding + 1) / (_DRAWS + 1), fit.point, m, epsilon)


_PARAMETERS = Component(name="qu_test", function=qu_test)


@lru_cache(maxsize=16)
def _limit_draws(epsilon: float) -> Vector:
    """The greatest |Z(r) - W(1) r ln r - F(r) Z(1)| for r from epsilon to 1.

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
    return peaks
