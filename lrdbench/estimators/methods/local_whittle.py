"""Local Whittle estimators that reach beyond the stationary range."""

import math
from functools import partial
from typing import Any, Literal

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Count, Fraction
from lrdbench.estimators.bandwidth import bandwidth, check_bandwidth
from lrdbench.estimators.kernels.gapped import arfima_covariance
from lrdbench.estimators.methods.likelihood_whittle import debiased_fit
from lrdbench.estimators.registry import AT_BOUND, Fit, Scaling, estimator
from lrdbench.numerics.lattice import Lattice
from lrdbench.numerics.local_whittle import local_whittle, local_whittle_stderr
from lrdbench.numerics.rounding import root_mean_square, zero_if_rounding
from lrdbench.numerics.rows import standardise
from lrdbench.numerics.spectra import fourier_frequencies, periodogram
from lrdbench.numerics.toeplitz import causal_filter, padded_spectrum

_D_RANGE = (-1.0, 2.2)
_LEAST_M = 4
_LATTICE = Lattice(*_D_RANGE, steps=80)
# The exact contrast can have several minima, so its search starts from the best of these.
_SCAN = np.linspace(-0.8, 2.0, 8)
# Shimotsu's weight moves quickly from 1 to 0 over this range, which takes a finer lattice.
_BLEND = (0.5, 0.75)
_FINE_LATTICE = Lattice(*_D_RANGE, steps=640)
_GAPPED = Lattice(-0.3, 1.8, steps=70)

_TRAITS: dict[str, Any] = {
    "family": "spectral",
    "estimand": Estimand.D,
    "min_length": 32,
    "has_stderr": True,
    "stderr_suffices": True,
    "check": partial(check_bandwidth, least=_LEAST_M),
}
_bandwidth = partial(bandwidth, default=0.65, least=_LEAST_M, most=lambda n: (n - 1) // 2 - 1)


def _with_gaps(x: Batch, *, m: int | None, m_power: float | None, taper: str) -> Fit:
    m = _bandwidth(x.shape[1], m, m_power)
    return debiased_fit(x, arfima_covariance, _GAPPED, m, shift=-0.5)


@estimator(
    "LocalWhittle",
    with_gaps=_with_gaps,
    has_gap_form=lambda params, _: params["taper"] == "none",
    cites="robinson1995 hurvich2000",
    tag="local_whittle",
    cost=lambda n: 8e-10 * n * np.log2(n),
    **_TRAITS,
)
def robinson(
    x: Batch,
    *,
    m: Count | None = None,
    m_power: Fraction | None = None,
    taper: Literal["none", "hc"] = "none",
) -> Fit:
    """The local Whittle estimator, searched over d from -1 to 2.2.

    d minimises ln mean(λ^(2d) I) - 2d mean(ln λ) over the lowest m Fourier frequencies. The
    standard error is the one for finite m, which tends to 1 / (2√m).

    - `m`, `m_power`: the bandwidth, or m = ⌊n^`m_power`⌋; ⌊n^0.65⌋ by default.
    - `taper`: `hc` differences the series, applies the complex taper of Hurvich and Chen, and
      adds 1 to the estimate. That removes a linear trend and holds for d from -1/2 to 3/2, at
      about 1.5 times the variance.

    Sources: Robinson (1995); Hurvich and Chen (2000).

    Without the taper it is normal only for d from -1/2 to 3/4, and tends to 1 for any d above 1.
    Short-range dependence biases it, the more so as m grows; so do level shifts and trends.
    """
    m = _bandwidth(x.shape[1], m, m_power)
    if taper == "hc":
        return _hurvich_chen(x, m)
    frequencies, power = fourier_frequencies(x.shape[1], m), periodogram(x, m)
    return _report(
        local_whittle(power, np.log(frequencies), *_D_RANGE),
        m,
        scaling=lambda: Scaling(frequencies, power, "frequency, λ", "periodogram"),
    )


@estimator(
    "ExactLocalWhittle",
    cites="shimotsu2005",
    tag="elw",
    cost=lambda n: 5e-5 + 2.5e-8 * n * np.log2(n),
    **_TRAITS,
)
def exact_local_whittle(
    x: Batch,
    *,
    m: Count | None = None,
    m_power: Fraction | None = None,
    mean: Literal["sample", "first_value", "none"] = "sample",
) -> Fit:
    """The exact local Whittle estimator, for stationary and nonstationary series alike.

    d minimises ln mean(I_d) - 2d mean(ln λ) on [-1, 2.2], where I_d is the periodogram of
    (1 - B)^d x, taken from a zero start, at the lowest m Fourier frequencies. The standard error
    is that of `LocalWhittle`.

    - `m`, `m_power`: the bandwidth, or m = ⌊n^`m_power`⌋; ⌊n^0.65⌋ by default.
    - `mean`: what is subtracted first. `sample` suits d below 1. `first_value` suits d above 1/2,
      and drops that first point. `none` is for a level known to be zero, and is the only choice
      under which adding a constant changes the estimate.

    Source: Shimotsu and Phillips (2005).

    The wrong `mean` pulls the estimate towards 0 or 1; `TwoStepELW` needs no such choice. The
    contrast can have several minima: the search goes downhill from the best of eight values of d.
    """
    m = _bandwidth(x.shape[1], m, m_power)
    if mean == "sample":
        x = x - x.mean(axis=1, keepdims=True)
    elif mean == "first_value":
        x = x[:, 1:] - x[:, :1]
    spectrum = padded_spectrum(x / root_mean_square(x)[:, None])

    def contrast(d: float, rows: np.ndarray) -> Vector:
        return _exact_contrast(spectrum[rows], d, x.shape[1], m)

    return _report(_LATTICE.descend(contrast, [np.full(len(x), d) for d in _SCAN]), m)


@estimator(
    "TwoStepELW",
    cites="shimotsu2010",
    tag="two_step_elw",
    cost=lambda n: 1e-4 + 1.5e-8 * n * np.log2(n),
    **_TRAITS,
)
def two_step_elw(x: Batch, *, m: Count | None = None, m_power: Fraction | None = None) -> Fit:
    """The exact local Whittle estimator with an unknown mean, for d from -1/2 to 2.

    The first step is `LocalWhittle` with `taper: hc`. The second goes downhill from there on the
    contrast of `ExactLocalWhittle`, in which the mean is w times the sample mean plus 1 - w times
    the first value: w is 1 up to d = 1/2, 0 from d = 3/4, and (1 + cos 4πd) / 2 in between. The
    standard error is that of `LocalWhittle`.

    - `m`, `m_power`: the bandwidth, or m = ⌊n^`m_power`⌋; ⌊n^0.65⌋ by default.

    Source: Shimotsu (2010). The paper takes a fixed number of Newton steps, where this goes on to
    the minimum; the two agree asymptotically.

    No trend is removed: detrend first if there may be one.
    """
    n = x.shape[1]
    m = _bandwidth(n, m, m_power)
    x = standardise(x)
    spectrum, constant = padded_spectrum(x), padded_spectrum(np.ones(n))

    def contrast(d: float, rows: np.ndarray) -> Vector:
        shifted = spectrum[rows]
        if d > _BLEND[0]:
            shifted -= (1 - np.cos(4 * np.pi * min(d, _BLEND[1]))) / 2 * x[rows, :1] * constant
        return _exact_contrast(shifted, d, n, m)

    first_step = _hurvich_chen(x, m).point
    d = _LATTICE.descend(contrast, [first_step])
    near = np.flatnonzero((d > _BLEND[0] - 0.12) & (d < _BLEND[1] + 0.12))
    d[near] = _FINE_LATTICE.descend(lambda node, rows: contrast(node, near[rows]), [d[near]])
    return _report(d, m, first_step_d=first_step)


def _exact_contrast(spectrum: np.ndarray, d: float, n: int, m: int) -> Vector:
    lags = np.arange(1, n)
    weights = np.concatenate([[1.0], np.cumprod((lags - 1 - d) / lags)])
    differenced = causal_filter(spectrum, padded_spectrum(weights), n)
    transform = scipy.fft.rfft(differenced)[:, 1 : m + 1]
    power = zero_if_rounding(
        np.vecdot(transform, transform).real[:, None] / (m * n),
        root_mean_square(differenced),
        power=2,
    )
    mean_log_frequency = math.log(2 * math.pi / n) + math.lgamma(m + 1) / m
    return np.log(power[:, 0]) - 2 * d * mean_log_frequency


def _hurvich_chen(x: Batch, m: int) -> Fit:
    steps = np.diff(x, axis=1)
    steps -= steps.mean(axis=1, keepdims=True)
    n = steps.shape[1]
    # The taper (1 - exp(2πi (t - 1/2) / n)) / 2 mixes each Fourier coefficient with the next.
    transform = scipy.fft.rfft(steps)[:, 1 : m + 2]
    tapered = transform[:, :-1] - np.exp(-1j * np.pi / n) * transform[:, 1:]
    power = zero_if_rounding(abs(tapered) ** 2 / (2 * n), root_mean_square(x), power=2)
    frequencies = fourier_frequencies(n, m) + np.pi / n
    power /= frequencies**2  # undoes the differencing, and so adds 1 to d
    z = np.log(frequencies) - np.log(frequencies).mean()
    # Neighbouring tapered ordinates have a correlation of 1/4.
    inflation = np.sqrt(1 + (z[1:] @ z[:-1]) / (2 * z @ z))
    return _report(
        local_whittle(power, z, *_D_RANGE),
        m,
        stderr=inflation * local_whittle_stderr(z),
        scaling=lambda: Scaling(frequencies, power, "frequency, λ", "tapered periodogram"),
    )


def _report(
    d: Vector, m: int, stderr: float | None = None, scaling: Any = None, **diagnostics: Any
) -> Fit:
    return Fit(
        d,
        stderr=stderr or local_whittle_stderr(np.log(np.arange(1, m + 1))),
        warnings={AT_BOUND: np.isin(d, _D_RANGE)},
        diagnostics={"m": m, **diagnostics},
        scaling=scaling,
    )
