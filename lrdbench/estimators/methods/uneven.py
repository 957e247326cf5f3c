"""The two estimators that palaeoclimate studies use at uneven times."""

from functools import partial

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Count, Fraction
from lrdbench.estimators.bandwidth import bandwidth, check_bandwidth
from lrdbench.estimators.kernels.gapped import haar_fluctuation, lomb_scargle
from lrdbench.estimators.registry import AT_BOUND, Fit, Scaling, estimator
from lrdbench.estimators.scales import Scale, ScaleList, ScaleRule, power_law_fit
from lrdbench.numerics.local_whittle import local_whittle, local_whittle_stderr
from lrdbench.numerics.rounding import zero_if_rounding
from lrdbench.numerics.spectra import fourier_frequencies

_SCALES = ScaleRule(4, lambda n, first: max(first + 4, n // 8), ratio=1.5, floor=2, shortest=2)
_D_RANGE = (-1.0, 2.2)
_LEAST_M = 4


@estimator(
    "Haar",
    cites="hebert2021",
    family="wavelet",
    tag="haar",
    min_length=64,
    check=_SCALES.check,
    has_gap_form=lambda params, _: True,
    cost=lambda n: 2e-8 * n,
)
def haar(
    x: Batch,
    *,
    min_scale: Scale | None = None,
    max_scale: Scale | None = None,
    scales: ScaleList | None = None,
) -> Fit:
    """Haar fluctuations, which need no interpolation at uneven times.

    F(s) is the mean absolute difference between the means of the two halves of a window of
    length s, and H is 1 plus the slope of ln F on ln s. Windows overlap by half. With gaps, each
    counts as much as its emptier half has values.

    - `min_scale` (4 mean spacings), `max_scale` (n/8, at most n/2): scales grow by a factor of 1.5
      between them. An odd scale is rounded down.
    - `scales`: an explicit increasing list instead; none may exceed n/2.

    Hébert, Rehfeld and Laepple (2021), whose exponent is this H less 1. It holds for H from 0 to 2.
    """
    first = min_scale or round(_SCALES.first / np.mean(~np.isnan(x[0])))
    s = np.unique(_SCALES.scales(x.shape[1], scales, first, max_scale) // 2 * 2)
    fluctuation = zero_if_rounding(haar_fluctuation(x, s), np.nanstd(x, axis=1), power=1)
    return power_law_fit(s, fluctuation, "Haar fluctuation F(s)", offset=1)


@estimator(
    "LombScargle",
    cites="hebert2021",
    family="spectral",
    estimand=Estimand.D,
    tag="lomb_scargle",
    min_length=64,
    has_stderr=True,
    check=partial(check_bandwidth, least=_LEAST_M),
    has_gap_form=lambda params, _: True,
    cost=lambda n: 2e-9 * n * np.log2(n),
)
def lomb_scargle_slope(x: Batch, *, m: Count | None = None, m_power: Fraction | None = None) -> Fit:
    """The slope of the Lomb-Scargle periodogram, which needs no interpolation at uneven times.

    A power law is fitted by Whittle's likelihood to the lowest m Fourier frequencies of the whole
    span. On a complete series it equals `LocalWhittle` with the same m, as does its standard error.

    - `m`, `m_power`: the bandwidth, or m = ⌊n^`m_power`⌋; ⌊n^0.6⌋ by default.

    Hébert, Rehfeld and Laepple (2021). Uneven times spread power to every frequency, which flattens
    a steep spectrum; they prefer `Haar` for a series that may not be stationary.
    """
    n = x.shape[1]
    m = bandwidth(n, m, m_power, default=0.6, least=_LEAST_M)
    frequencies = fourier_frequencies(n, m)
    power = zero_if_rounding(lomb_scargle(x, m), np.nanstd(x, axis=1), power=2)
    d = local_whittle(power, np.log(frequencies), *_D_RANGE)
    return Fit(
        d,
        stderr=local_whittle_stderr(np.log(frequencies)),
        warnings={AT_BOUND: np.isin(d, _D_RANGE)},
        diagnostics={"m": m},
        scaling=lambda: Scaling(frequencies, power, "frequency, λ", "Lomb-Scargle periodogram"),
    )
