"""Scores between 0 and 1 for long against short memory. None is a calibrated probability."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch, Lengths, Vector
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Fraction, Positive
from lrdbench.estimators.kernels.autoregression import whitening_filters, whittle_deviance
from lrdbench.estimators.kernels.detrending import detrended_variance
from lrdbench.estimators.methods.band_whittle import modified_local_whittle, stationary_whittle
from lrdbench.estimators.methods.detrended import DFA_SCALES, dfa
from lrdbench.estimators.methods.log_periodogram import gph
from lrdbench.estimators.methods.rescaled_range import rs
from lrdbench.estimators.registry import Fit, Scaling, estimator
from lrdbench.estimators.scales import power_law_fit
from lrdbench.numerics.spectra import difference_gain, fourier_frequencies, periodogram

_TRAITS: dict[str, Any] = {"family": "discrimination", "estimand": Estimand.CLASS}
_Orders = Annotated[
    tuple[Annotated[int, Field(ge=0, le=32)], ...], Field(min_length=1, max_length=33)
]


def _score(fit: Fit, u: Vector, **evidence: Vector) -> Fit:
    """The logistic function of u, with the warnings and the plot of the fit behind it."""
    return replace(
        fit, point=1 / (1 + np.exp(-u)), stderr=None, diagnostics={**fit.diagnostics, **evidence}
    )


@estimator(
    "ThresholdHurstDiscriminator",
    cites="peng1994 hurst1951 geweke1983",
    tag="hurst_discriminator",
    min_length=64,
    **_TRAITS,
)
def threshold_hurst(
    x: Batch,
    *,
    base: Literal["dfa", "rs", "gph"] = "dfa",
    h0: float = 0.55,
    width: Positive = 0.05,
) -> Fit:
    """A soft threshold on a Hurst estimate.

    The score is the logistic function of (H - `h0`)/`width`, with H from `base` (`DFA`, `RS` or
    `GPH`) at its defaults.

    Whatever inflates H raises the score: short-range correlation, level shifts and trends.
    """
    fit = gph(x) if base == "gph" else dfa(x) if base == "dfa" else rs(x)
    hurst = fit.point + (0.5 if base == "gph" else 0)
    return _score(fit, (hurst - h0) / width, hurst=hurst)


@estimator(
    "LowFreqSpectralDiscriminator",
    cites="robinson1995",
    tag="lowfreq_spectral",
    min_length=256,
    **_TRAITS,
)
def low_frequency_spectral(
    x: Batch, *, m_power: Fraction = 0.45, d0: float = 0.075, width: Positive = 0.05
) -> Fit:
    """A soft threshold on d at the lowest frequencies.

    The score is the logistic function of (d - `d0`)/`width`, with d from `ModifiedLocalWhittle`
    at m = ⌊n^m_power⌋, which must be at least 8.

    The narrow band resists short-range correlation but makes d noisy, and level shifts and
    trends put their power exactly there.
    """
    fit = modified_local_whittle(x, m_power=m_power)
    return _score(fit, (fit.point - d0) / width, d=fit.point)


@estimator(
    "ScaleCrossoverDiscriminator", cites="peng1994", tag="scale_crossover", min_length=64, **_TRAITS
)
def scale_crossover(x: Batch, *, h0: float = 0.55, width: Positive = 0.06) -> Fit:
    """A soft threshold on the DFA slope at large scales.

    The score is the logistic function of (b - `h0`)/`width`, where b is the slope of linear
    `DFA` over the larger half of its scales from 8 to n/4.

    Short memory has died out at those scales only if its timescale is well below √n, and they
    hold few blocks, so b is noisy.
    """
    scales = DFA_SCALES.scales(x.shape[1], None, 8, None, least=4)
    large = np.arange(scales.size) >= scales.size // 2
    label = "fluctuation F(s)"

    def fluctuation(s: Lengths) -> Batch:
        return np.sqrt(detrended_variance(x, s, 1))

    fit = replace(
        power_law_fit(scales[large], fluctuation(scales[large]), label, least=2),
        scaling=lambda: Scaling(scales.astype(float), fluctuation(scales), "scale s", label, large),
    )
    return _score(fit, (fit.point - h0) / width, large_scale_slope=fit.point)


@estimator(
    "ICModelSelectDiscriminator",
    cites="beran1994",
    tag="ic_model_select",
    min_length=128,
    cost=lambda n: 6e-9 * n * np.log2(n),
    **_TRAITS,
)
def ic_model_select(x: Batch, *, ar_orders: _Orders = (1, 2), scale: Positive = 4.0) -> Fit:
    """ARFIMA(0,d,0) against autoregressions, by the Whittle BIC.

    BIC = 2Σ(ln f + I/f) + k ln m over the m = n/2 - 1 Fourier frequencies, for a model with k
    parameters and spectrum f on the scale of the periodogram I. d comes from `WhittleMLE` on
    those frequencies, and each autoregression from the Yule-Walker equations. With Δ the least
    autoregressive BIC minus that of ARFIMA, the score is the logistic function of Δ/`scale`.
    Only d > 0 is long memory: otherwise -|Δ| takes the place of Δ.

    - `ar_orders`: the orders of the rival models; 0 is white noise.

    After Beran (1994). It only ranks the models that it is given: short memory of another form
    can lose to ARFIMA, and white noise scores near 1/2 unless order 0 is among them.
    """
    n = x.shape[1]
    m = n // 2 - 1
    power = periodogram(x, m)
    gain = difference_gain(fourier_frequencies(n, m))
    fit = stationary_whittle(power, gain)
    tilt = np.einsum("i,j", 2 * fit.point, np.log(gain))
    level = np.vecdot(power, np.exp(tilt, out=tilt)) / m
    arfima = 2 * (m * np.log(level) - 2 * fit.point * np.log(gain).sum() + m) + 2 * np.log(m)
    rivals = [
        whittle_deviance(power, taps, n) + taps.shape[1] * np.log(m)
        for taps in whitening_filters(x, max(ar_orders))
        if taps.shape[1] - 1 in ar_orders
    ]
    lead = np.min(rivals, axis=0) - arfima
    u = np.where(fit.point > 0, lead, -abs(lead)) / scale
    return _score(fit, u, d=fit.point, bic_difference=lead)
