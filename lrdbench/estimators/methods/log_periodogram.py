"""Regression of the log periodogram: one method, under the three names that manifests use."""

from typing import Any, Literal

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Count, Fraction
from lrdbench.estimators.bandwidth import bandwidth, check_bandwidth
from lrdbench.estimators.registry import Fit, Scaling, estimator
from lrdbench.numerics.regression import log_log_slope
from lrdbench.numerics.spectra import difference_gain, fourier_frequencies, periodogram

Taper = Literal["none", "cosine"]

_TRAITS: dict[str, Any] = {
    "family": "spectral",
    "estimand": Estimand.D,
    "min_length": 64,
    "has_stderr": True,
    "check": check_bandwidth,
    "cost": lambda n: 6e-10 * n * np.log2(n),
}


@estimator("GPH", tag="gph", **_TRAITS)
def gph(
    x: Batch, *, m: Count | None = None, m_power: Fraction | None = None, taper: Taper = "none"
) -> Fit:
    """Log-periodogram regression.

    d is minus the slope of ln I(λ) on ln 4 sin²(λ/2) over the lowest m Fourier frequencies.
    """
    n = x.shape[1]
    m = bandwidth(n, m, m_power, default=0.5, least=2)
    if taper == "cosine":
        x = (x - x.mean(axis=1, keepdims=True)) * np.hanning(n)
    gain = difference_gain(fourier_frequencies(n, m))
    power = periodogram(x, m)
    return Fit(
        -log_log_slope(gain**2, power, least=2),
        stderr=np.pi / np.sqrt(6 * m * np.log(gain**2).var()),
        diagnostics={"m": m},
        scaling=lambda: Scaling(gain, power, "frequency, 2 sin(λ/2)", "periodogram"),
    )
