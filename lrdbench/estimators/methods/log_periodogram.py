"""Regression of the log periodogram: one method, under the three names that manifests use."""

from typing import Any, Literal

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Count, Fraction
from lrdbench.estimators.bandwidth import bandwidth, check_bandwidth
from lrdbench.estimators.kernels.regression import log_log_slope
from lrdbench.estimators.registry import Fit, Scaling, estimator
from lrdbench.numerics.rows import centred
from lrdbench.numerics.spectra import difference_gain, fourier_frequencies, periodogram

Taper = Literal["none", "cosine"]

_TRAITS: dict[str, Any] = {
    "family": "spectral",
    "estimand": Estimand.D,
    "min_length": 64,
    "has_stderr": True,
    "stderr_suffices": True,
    "check": check_bandwidth,
    "cost": lambda n: 1.5e-9 * n * np.log2(n),
}
# The cosine taper correlates Fourier coefficients one and two apart, by these amounts.
_TAPER_CORRELATIONS = (2 / 3, 1 / 6)
_UNUSED_POINTS_SHOWN = 1000


@estimator("GPH", cites="geweke1983", tag="gph", **_TRAITS)
def gph(
    x: Batch, *, m: Count | None = None, m_power: Fraction | None = None, taper: Taper = "none"
) -> Fit:
    """Log-periodogram regression.

    d is minus the slope of ln I(λ) on ln 4 sin²(λ/2), over the lowest m Fourier frequencies.
    The standard error is π/√(6S), with S the centred sum of squares of the regressor; with a
    taper it allows for the correlation between neighbouring ordinates.

    - `m`, or `m_power` (0.5) for m = ⌊n^m_power⌋; cut to n/2 - 1. More frequencies trade
      variance for bias.
    - `taper`: `cosine` applies a Hann window, which curbs leakage from trends and from d > 1/2
      and widens the standard error by about 1.3.

    Geweke and Porter-Hudak (1983). It is noisy at the default bandwidth, and the standard error
    ignores the bias that short-range dependence causes.
    """
    n = x.shape[1]
    m = bandwidth(n, m, m_power, default=0.5, least=2)
    if taper == "cosine":
        x = centred(x) * np.hanning(n)
    regressor = difference_gain(fourier_frequencies(n, m)) ** 2
    power = periodogram(x, m)
    gappy = power.min(axis=1) == 0
    return Fit(
        -log_log_slope(regressor, power, least=2),
        stderr=np.where(gappy, np.nan, _stderr(np.log(regressor), taper)),
        warnings={"frequencies_without_power_dropped": gappy},
        diagnostics={"m": m},
        scaling=lambda: _scaling(x, m),
    )


@estimator("Periodogram", cites="geweke1983", tag="periodogram", **_TRAITS)
def periodogram_regression(
    x: Batch, *, m: Count | None = None, m_power: Fraction | None = None, taper: Taper = "none"
) -> Fit:
    """Another name for `GPH`, with the same parameters and the same estimates.

    It is not the periodogram method of Taqqu, Teverovsky and Willinger (1995), which regresses
    on ln λ over the lowest tenth of the frequencies.
    """
    return gph(x, m=m, m_power=m_power, taper=taper)


@estimator("PeriodogramBeta", cites="geweke1983", tag="periodogram", **_TRAITS)
def periodogram_beta(
    x: Batch, *, m: Count | None = None, m_power: Fraction | None = None, taper: Taper = "none"
) -> Fit:
    """Another name for `GPH`, for studies of the spectral exponent β = 2d.

    The name does not choose the scale: declare `target_estimand: spectral_exponent_beta`, or
    pass `estimand="beta"`.
    """
    return gph(x, m=m, m_power=m_power, taper=taper)


def _stderr(log_regressor: Vector, taper: Taper) -> float:
    centred = log_regressor - log_regressor.mean()
    weights = centred / (centred @ centred)
    variance = np.pi**2 / 6 * (weights @ weights)
    if taper == "cosine":
        k = np.arange(1, 50)
        for lag, correlation in enumerate(_TAPER_CORRELATIONS, start=1):
            # Two log ordinates have the dilogarithm of the squared correlation as covariance.
            variance += 2 * (correlation ** (2 * k) / k**2).sum() * (weights[lag:] @ weights[:-lag])
    return float(np.sqrt(variance))


def _scaling(x: Batch, m: int) -> Scaling:
    n = x.shape[1]
    shown = min(m + _UNUSED_POINTS_SHOWN, n // 2 - 1)
    return Scaling(
        difference_gain(fourier_frequencies(n, shown)),
        periodogram(x, shown),
        "frequency 2 sin(λ/2)",
        "periodogram I(λ)",
        used=np.arange(shown) < m,
    )
