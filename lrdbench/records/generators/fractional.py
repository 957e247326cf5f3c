"""Fractional Gaussian noise, and the processes that it drives."""

import math
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.limits import MAX_SERIES_LENGTH
from lrdbench.core.parameters import Fraction, Length, Params, Positive
from lrdbench.numerics.gaussian import fgn_autocovariance, stationary_gaussian
from lrdbench.records.generators.filtering import LEAST_DECAY, filtered_gaussian, settling_steps
from lrdbench.records.registry import Process, Streams, generator
from lrdbench.records.spec import memory_truths

CIRCULANT = {"simulation_method": "circulant_embedding"}


def monofractal(H: float | None, estimand: Estimand) -> float | None:
    """c2 and h(q) of a process whose moments all scale alike; None for H if some do not exist."""
    if estimand is Estimand.C2:
        return 0.0
    return None if estimand.order is None else H


def _describe_fgn(params: Params) -> Process:
    H = params["H"]
    truths = memory_truths(Estimand.H, H) | {Estimand.TAU: None, Estimand.CLASS: float(H > 0.5)}
    return Process(truths, keys=CIRCULANT, exact_model="fgn", truth_of=partial(monofractal, H))


@generator("fGn", cites="mandelbrot1968 davies1987", describe=_describe_fgn)
def fgn(rngs: Streams, *, n: Length, H: Fraction, sigma: Positive = 1.0) -> Batch:
    """Fractional Gaussian noise with standard deviation `sigma`.

    The autocovariance at lag k is `sigma^2 (|k+1|^2H - 2|k|^2H + |k-1|^2H) / 2`. Draws are exact,
    by circulant embedding (Davies and Harte 1987). Truths: H, d, beta, the class H > 1/2,
    h(q) = H and c2 = 0.
    """
    return sigma * stationary_gaussian(rngs, partial(fgn_autocovariance, H), n)


def _describe_by_hurst(params: Params) -> Process:
    return Process(memory_truths(Estimand.H, params["H"]), keys=CIRCULANT)


def _describe_fbm(params: Params) -> Process:
    truth_of = partial(monofractal, params["H"])
    return replace(_describe_by_hurst(params), exact_model="fgn", truth_of=truth_of)


@generator("fBm", cites="mandelbrot1968 davies1987", describe=_describe_fbm, kind=Kind.PATH)
def fbm(rngs: Streams, *, n: Length, H: Fraction, sigma: Positive = 1.0) -> Batch:
    """Fractional Brownian motion: 0, then the partial sums of n - 1 values of `fGn`.

    The record is a path, so estimators of noise are given its increments. Truths: H, and the d
    and beta of the increments.
    """
    path = np.zeros((len(rngs), n))
    np.cumsum(fgn(rngs, n=n - 1, H=H, sigma=sigma), axis=1, out=path[:, 1:])
    return path


_ANDI_LENGTH, _ANDI_NOISE = 1000, (0.1, 0.5, 1.0)


@generator("AnDi_fBm", cites="munozgil2021", describe=_describe_by_hurst, kind=Kind.PATH)
def andi_fbm(
    rngs: Streams,
    *,
    n: Annotated[int, Field(ge=2, le=_ANDI_LENGTH)],
    H: Fraction,
    sigma: Positive = 1.0,
) -> Batch:
    """A noisy path of fBm, as in task 1 of the AnDi challenge (Muñoz-Gil et al. 2021).

    A path of 1,000 points is scaled so that its steps have a sample standard deviation of 1. Noise
    of 0.1, 0.5 or 1, chosen at random, is added to the positions. The path is then multiplied by a
    normal number with standard deviation `sigma`, moved to start at 0, and cut to n points. The
    challenge's alpha is 2H.
    """
    paths = fbm(rngs, n=_ANDI_LENGTH, H=H)
    paths = paths[:, :n] / np.diff(paths).std(axis=1, keepdims=True)
    for rng, path in zip(rngs, paths, strict=True):
        path += rng.choice(_ANDI_NOISE) * rng.standard_normal(n)
        path *= sigma * rng.standard_normal()
    return paths - paths[:, :1]


def _mrw_truth(H: float, lambda2: float, estimand: Estimand) -> float | None:
    if lambda2 == 0:
        return monofractal(H, estimand)
    if estimand is Estimand.C2:
        return -lambda2 if H >= 0.5 else None
    q = estimand.order
    if q is None or lambda2 * q**2 >= 2:
        return None
    if H == 0.5:
        return H + lambda2 * (2 - q) / 2
    return H + lambda2 * (1 - q) / 2 if 2 * H - lambda2 > 1 else None


def _describe_mrw(params: Params) -> Process:
    truth_of = partial(_mrw_truth, params["H"], params["lambda2"])
    return replace(_describe_by_hurst(params), truth_of=truth_of)


@generator("MRW", cites="bacry2001", describe=_describe_mrw)
def mrw(
    rngs: Streams,
    *,
    n: Length,
    H: Fraction,
    sigma: Positive = 1.0,
    lambda2: Annotated[float, Field(ge=0, le=1)] = 0.02,
    integral_scale: Length | None = None,
) -> Batch:
    """Increments of the multifractal random walk (Bacry, Delour and Muzy 2001).

    `x = sigma g exp(w)`, where g is unit `fGn` and w is an independent Gaussian series with
    autocovariance `lambda2 ln(L / (k + 1))` at lags k < L and 0 beyond. The mean of w is minus its
    variance, so x has variance `sigma^2`. L is `integral_scale`: `max(8, n // 4)` by default, and
    never more than n. Truths: the H, d and beta of g.

    The volatility multiplies the autocovariance of g at lag k by `min(k + 1, L)^-lambda2`. So
    above H = 1/2, second moments scale with `H - lambda2 / 2` at scales below L. Below H = 1/2
    the correlations no longer cancel, and the longest scales look like white noise.

    At scales below L and from H = 1/2 up, c2 is `-lambda2`. The truth h(q) is
    `1/2 + lambda2 (2 - q) / 2` at H = 1/2, and `H + lambda2 (1 - q) / 2` for H above
    `(1 + lambda2) / 2`. There is none for other H, or for `|q|` of `sqrt(2 / lambda2)` and more,
    where one series is too short to hold the values that decide the moment.
    """
    scale = min(integral_scale or max(8, n // 4), n)

    def log_volatility(lags: int) -> Vector:
        return np.log(np.maximum(scale / np.arange(1, lags + 1), 1))

    carrier = fgn(rngs, n=n, H=H, sigma=sigma)
    omega = math.sqrt(lambda2) * stationary_gaussian(rngs, log_volatility, n)
    return carrier * np.exp(omega - lambda2 * math.log(scale))


def _describe_fou(params: Params) -> Process:
    H = params["H"]
    tau = 1 / (params["theta"] * params["dt"]) if H == 0.5 else None
    return Process(memory_truths(Estimand.H, H) | {Estimand.TAU: tau}, keys=CIRCULANT)


def _check_fou(params: Params) -> None:
    decay = params["theta"] * params["dt"]
    if decay == 0 or (params["burnin"] is None and decay < LEAST_DECAY):
        raise ValueError(
            f"theta * dt is {decay:g}; below {LEAST_DECAY:g} the process takes too long to become "
            "stationary. Raise it, or give burnin"
        )


@generator("fOU", cites="cheridito2003", describe=_describe_fou, check=_check_fou)
def fou(
    rngs: Streams,
    *,
    n: Length,
    H: Fraction,
    theta: Positive,
    sigma: Positive = 1.0,
    dt: Positive = 1.0,
    burnin: Annotated[int, Field(ge=0, le=MAX_SERIES_LENGTH)] | None = None,
) -> Batch:
    """A discretised fractional Ornstein-Uhlenbeck process, with its sample mean removed.

    `x(t) = exp(-theta dt) x(t-1) + sigma dt^H g(t)`, where g is unit `fGn`. The recursion starts
    at 0 and its first `burnin` values are dropped: by default, enough to make the series
    stationary to rounding error. Truths: H, d and beta, which show only at scales well above
    `1 / (theta dt)`; and that timescale, at H = 1/2 alone. At any other H the correlations decay as
    a power (Cheridito, Kawaguchi and Maejima 2003) and there is no timescale to recover.

    This is not an exact sample of the continuous process, since the noise does not decay within a
    step. For H from 0.1 to 0.9 it is off by at most the amounts below. At H = 1/2 the correlations
    are exact, and only the variance is off.

    | `theta dt` | Excess variance | Error in a correlation, H from 0.3 | At H = 0.1 |
    | --- | --- | --- | --- |
    | 0.02 | 2.1% | 0.0002 | 0.003 |
    | 0.1 | 11% | 0.002 | 0.015 |
    | 1 | 150% | 0.06 | 0.2 |
    """
    decay = theta * dt
    burnin = settling_steps(decay) if burnin is None else burnin
    x = filtered_gaussian(
        rngs, partial(fgn_autocovariance, H), n, burnin=burnin, phi=[math.exp(-decay)]
    )
    return sigma * dt**H * (x - x.mean(axis=1, keepdims=True))
