"""Tests whose null hypothesis is short memory: d = 0, with any short-range dependence."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

import numpy as np
import scipy
from pydantic import Field

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Null
from lrdbench.core.parameters import Count, Fraction
from lrdbench.estimators.bandwidth import bandwidth, check_bandwidth
from lrdbench.estimators.hypotheses.declaration import hypothesis_test, outcome
from lrdbench.estimators.kernels.bridge_laws import range_tails, square_tail, variance_tail
from lrdbench.estimators.kernels.long_run_variance import (
    andrews_lags,
    bartlett_variance,
    hobijn_lags,
)
from lrdbench.estimators.registry import Fit, require_length
from lrdbench.numerics.rounding import root_mean_square, zero_if_rounding
from lrdbench.numerics.rows import centred, partial_sums
from lrdbench.numerics.spectra import periodogram

Lags = Annotated[int, Field(ge=0)] | Literal["andrews", "hobijn"]
Alternative = Literal["two_sided", "long_memory"]

_LEAST_M = 4
_LAG_RULES = {"andrews": andrews_lags, "hobijn": hobijn_lags}

short_memory_test = partial(hypothesis_test, null_hypothesis=Null.SHORT_MEMORY, min_length=16)


@short_memory_test("Lo", tag="lo", cites="lo1991 andrews1991")
def lo(x: Batch, *, lags: Lags = "andrews", alternative: Alternative = "two_sided") -> Fit:
    """Lo's modified rescaled range test of short memory.

    The statistic V is the range of the partial sums of the centred series, over s√n, where s² is
    the Bartlett estimate of the long-run variance. It tends to the range of a Brownian bridge.

    - `lags`: the autocovariances in s², or a rule for their number: `andrews` or `hobijn`.
    - `alternative`: `two_sided` doubles the smaller tail, so it also rejects antipersistence;
      `long_memory` takes the upper tail.

    Too few lags mistake short-range dependence for long memory, and too many lose power.
    """

    def test(bridge: Batch) -> tuple[Vector, Vector]:
        v = np.ptp(bridge, axis=1)
        return v, _p_value(*range_tails(v), alternative)

    return _of_partial_sums(x, lags, test)


@short_memory_test("KPSS", tag="kpss", cites="kwiatkowski1992 hobijn2004")
def kpss(
    x: Batch, *, lags: Lags = "hobijn", trend: Literal["constant", "linear"] = "constant"
) -> Fit:
    """The KPSS test of short memory, against long memory or a unit root.

    The statistic η is the mean square of the partial sums of the centred series, over n s², where
    s² is the Bartlett estimate of the long-run variance. The p-value is the upper tail of its
    limit law, computed and not read from a table, so it is not cut to 0.01 to 0.1.

    - `lags`: as for `Lo`.
    - `trend`: `linear` tests the residuals from a fitted line.

    It has no power against antipersistence.
    """

    def test(bridge: Batch) -> tuple[Vector, Vector]:
        eta = np.mean(bridge**2, axis=1)
        return eta, square_tail(eta, detrended=trend == "linear")

    return _of_partial_sums(_detrended(x) if trend == "linear" else x, lags, test)


@short_memory_test("VS", tag="vs", cites="giraitis2003 andrews1991")
def rescaled_variance(x: Batch, *, lags: Lags = "andrews") -> Fit:
    """The rescaled variance (V/S) test of short memory.

    The statistic M is the variance of the partial sums of the centred series, over n s², where s²
    is the Bartlett estimate of the long-run variance. The p-value is its upper tail.

    - `lags`: as for `Lo`.

    It has no power against antipersistence.
    """

    def test(bridge: Batch) -> tuple[Vector, Vector]:
        m = bridge.var(axis=1)
        return m, variance_tail(m)

    return _of_partial_sums(x, lags, test)


@short_memory_test(
    "LobatoRobinson",
    tag="lobato_robinson",
    cites="lobato1998",
    check=partial(check_bandwidth, least=_LEAST_M),
)
def lobato_robinson(
    x: Batch,
    *,
    m: Count | None = None,
    m_power: Fraction | None = None,
    alternative: Alternative = "two_sided",
    d: Annotated[float, Field(ge=-0.5, le=2.5)] = 0.0,
) -> Fit:
    """Lobato and Robinson's test of short memory, or of any given d: the local Whittle score.

    The statistic is t = -√m Σ vⱼIⱼ / Σ Iⱼ over the lowest m Fourier frequencies, where vⱼ is ln j
    less its mean. It tends to a standard normal, and is positive under long memory; t² is the
    Lagrange multiplier statistic.

    - `m`, `m_power`: the bandwidth, or m = ⌊n^`m_power`⌋; ⌊n^0.65⌋ by default.
    - `alternative`: as for `Lo`; `long_memory` stands for a larger d.
    - `d`: the null's memory parameter; 1 is a unit root. The series is differenced as often as the
      nearest whole number says, and Iⱼ is multiplied by j^(2δ) for the remainder δ.

    Short-range dependence causes rejections, the more so as m grows. With a small m it rejects
    too seldom, since the variance of t is then below 1.
    """
    whole = int(d + 0.5)
    x = np.diff(x, whole, axis=1)
    m = bandwidth(x.shape[1], m, m_power, default=0.65, least=_LEAST_M, most=lambda n: (n - 1) // 2)
    power, log_j = periodogram(x, m), np.log(np.arange(1, m + 1))
    power = power * np.exp(2 * (d - whole) * log_j)
    t = -np.sqrt(m) * (power @ (log_j - log_j.mean())) / power.sum(axis=1)
    return outcome(t, _p_value(scipy.special.ndtr(t), scipy.special.ndtr(-t), alternative), m=m)


def _of_partial_sums(x: Batch, lags: Lags, test: Callable[[Batch], tuple[Vector, Vector]]) -> Fit:
    """``test`` gets the n partial sums, scaled to tend to a bridge, and gives (statistic, p)."""
    n = x.shape[1]
    if isinstance(lags, str):
        chosen = _LAG_RULES[lags](x)
    else:
        require_length(n, lambda length: length > lags)
        chosen = np.full(len(x), lags, np.int64)
    path = partial_sums(x, centre=True)
    bridge = path[:, 1:] / np.sqrt(n * bartlett_variance(path, chosen))[:, None]
    return outcome(*test(bridge), lags=chosen)


def _detrended(x: Batch) -> Batch:
    deviations = centred(x)
    time = np.arange(x.shape[1]) - (x.shape[1] - 1) / 2
    residuals = deviations - np.outer(deviations @ time / (time @ time), time)
    is_left = zero_if_rounding(root_mean_square(residuals)[:, None], root_mean_square(x)) > 0
    return residuals * is_left


def _p_value(lower: Vector, upper: Vector, alternative: Alternative) -> Vector:
    return upper if alternative == "long_memory" else np.minimum(2 * np.minimum(lower, upper), 1)
