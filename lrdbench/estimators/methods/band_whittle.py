"""Whittle likelihoods of a power law over a band of low frequencies."""

from functools import partial
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Count, Fraction
from lrdbench.estimators.bandwidth import bandwidth, check_bandwidth
from lrdbench.estimators.registry import AT_BOUND, Fit, estimator
from lrdbench.numerics.local_whittle import local_whittle, local_whittle_stderr
from lrdbench.numerics.spectra import difference_gain, fourier_frequencies, periodogram

LEAST_FREQUENCIES = 8
_LARGEST_D = 0.49
_NEAR_BOUND = 1e-4

_TRAITS: dict[str, Any] = {
    "family": "spectral",
    "estimand": Estimand.D,
    "has_stderr": True,
    "check": partial(check_bandwidth, least=LEAST_FREQUENCIES),
    "cost": lambda n: 2e-9 * n * np.log2(n),
}


@estimator("WhittleMLE", cites="fox1986", tag="whittle", min_length=128, **_TRAITS)
def whittle_mle(x: Batch, *, m: Count | None = None, m_power: Fraction | None = None) -> Fit:
    """Whittle estimate of ARFIMA(0,d,0) on a band of low frequencies.

    d minimises ln mean(I g^(2d)) - 2d mean(ln g) on [-0.49, 0.49], where I is the periodogram
    and g = 2 sin(λ/2), over j = 1 to m. The standard error is 1/(2√S), with S the centred sum
    of squares of ln g.

    - `m` (n/8; at least 8), or `m_power` for m = ⌊n^m_power⌋; cut to n/2 - 1.

    Despite the name it is band-limited and always ARFIMA-shaped, where Fox and Taqqu (1986) use
    every frequency. An estimate at a bound carries a warning.
    """
    n = x.shape[1]
    m = bandwidth(n, m, m_power, default=lambda n: n // 8, least=LEAST_FREQUENCIES)
    return stationary_whittle(periodogram(x, m), difference_gain(fourier_frequencies(n, m)))


@estimator("ModifiedLocalWhittle", cites="robinson1995", tag="mlw", min_length=256, **_TRAITS)
def modified_local_whittle(
    x: Batch, *, m: Count | None = None, m_power: Fraction | None = None
) -> Fit:
    """Local Whittle estimate, confined to the stationary range.

    d minimises ln mean(I λ^(2d)) - 2d mean(ln λ) on [-0.49, 0.49], where I is the periodogram,
    over the lowest m Fourier frequencies. The standard error is 1/(2√S), with S the centred sum
    of squares of ln λ.

    - `m` (at least 8), or `m_power` (0.55) for m = ⌊n^m_power⌋; cut to n/3.

    Despite the name this is the ordinary estimator of Robinson (1995): it lacks the term of Hou
    and Perron (2014), so level shifts and trends inflate it. An estimate at a bound carries a
    warning.
    """
    n = x.shape[1]
    m = bandwidth(n, m, m_power, default=0.55, least=LEAST_FREQUENCIES, most=lambda n: n // 3)
    return stationary_whittle(periodogram(x, m), fourier_frequencies(n, m))


def stationary_whittle(power: Batch, regressor: Vector) -> Fit:
    """The d of a spectrum proportional to ``regressor ** (-2 d)``."""
    log_regressor = np.log(regressor)
    d = local_whittle(power, log_regressor, -_LARGEST_D, _LARGEST_D)
    return Fit(
        d,
        stderr=local_whittle_stderr(log_regressor),
        warnings={AT_BOUND: abs(d) >= _LARGEST_D - _NEAR_BOUND},
        diagnostics={"m": regressor.size},
    )
