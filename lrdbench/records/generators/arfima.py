"""Fractionally integrated noise: stationary with an ARMA part, or started from zero."""

import math
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Length, Params, Positive, Probability
from lrdbench.numerics.gaussian import MemoryModel, arfima_autocovariance
from lrdbench.numerics.rows import chunks
from lrdbench.records.generators.filtering import (
    LEAST_DECAY,
    arma_filter,
    convolve,
    filtered_gaussian,
    fractional_weights,
    settling_steps,
    white_noise,
)
from lrdbench.records.generators.fractional import CIRCULANT, monofractal
from lrdbench.records.generators.innovations import (
    LAW_KEYS,
    LAWS,
    check_innovations,
    fractional_noise,
    law_parameters,
)
from lrdbench.records.registry import Process, Streams, generator
from lrdbench.records.spec import memory_truths

_MAX_ORDER = 64
Coefficients = float | Annotated[tuple[float, ...], Field(max_length=_MAX_ORDER)]
Order = Annotated[int, Field(ge=0, le=_MAX_ORDER)]
_ORDERS = {"p": "phi", "q": "theta"}
_LEAST_RUN_IN = 1024


def _listed(coefficients: Coefficients) -> tuple[float, ...]:
    return tuple(np.trim_zeros(np.atleast_1d(coefficients), "b").tolist())


def _decay(phi: tuple[float, ...]) -> float:
    """The rate at which the slowest mode of an autoregression dies out."""
    radius = np.abs(np.roots([1, *np.negative(phi)])).max(initial=0.0)
    return -math.log(radius) if radius else math.inf


def _check(params: Params) -> None:
    for order, name in _ORDERS.items():
        given, least = params[order], len(_listed(params[name]))
        if given not in (None, least):
            raise ValueError(
                f"{order} is {given}, but {name} has {least} coefficients; "
                f"give the coefficients in {name} and leave {order} out"
            )
    if _decay(_listed(params["phi"])) < LEAST_DECAY:
        raise ValueError(
            f"phi = {params['phi']} is not stationary: every root of 1 - phi1 z - phi2 z^2 - ... "
            f"must have a modulus above {1 + LEAST_DECAY}"
        )
    if abs(1 + sum(_listed(params["theta"]))) < 1e-12:
        raise ValueError("theta sums to -1, which differences the series: its memory is not d")
    check_innovations(params)


def _canonical(params: Params) -> dict[str, Any]:
    # Keys that are not in use are left out, so that they claim no column of the strata.
    spelt = {key: value for key, value in params.items() if key not in ("innovations", *LAW_KEYS)}
    if params["innovations"]:
        spelt |= {"innovations": params["innovations"], **law_parameters(params)}
    for order, name in _ORDERS.items():
        listed = _listed(params[name])
        spelt[order] = len(listed)
        spelt[name] = listed if len(listed) > 1 else float(sum(listed))
    return spelt


def _is_gaussian(innovations: str | None) -> bool:
    return innovations in (None, "gaussian")


def _describe(params: Params) -> Process:
    d = params["d"]
    name = "ARFIMA({},d,{})".format(*(len(_listed(params[key])) for key in _ORDERS.values()))
    truths = memory_truths(Estimand.D, d) | {Estimand.CLASS: float(d > 0)}
    keys = (
        CIRCULANT if _is_gaussian(params.get("innovations")) else {"simulation_method": "cholesky"}
    )
    exact = name == "ARFIMA(0,d,0)" and _is_gaussian(params.get("innovations"))
    # Heavy tails, which GARCH has too, leave the higher moments without a finite value.
    heavy = params.get("innovations") in ("student_t", "stable", "garch")
    truth_of = partial(monofractal, None if heavy else truths[Estimand.H])
    model: MemoryModel | None = "arfima" if exact else None
    return Process(truths, name, name, keys, exact_model=model, truth_of=truth_of)


@generator("ARFIMA", cites="hosking1981", describe=_describe, check=_check, canonical=_canonical)
def arfima(
    rngs: Streams,
    *,
    n: Length,
    d: Annotated[float, Field(gt=-0.5, lt=0.5)],
    sigma: Positive = 1.0,
    phi: Coefficients = 0.0,
    theta: Coefficients = 0.0,
    p: Order | None = None,
    q: Order | None = None,
    method: Literal["truncated_ma", "cholesky"] = "truncated_ma",
    innovations: Literal[*LAWS] | None = None,  # type: ignore[valid-type]
    df: Annotated[float, Field(gt=2)] | None = None,
    alpha: Annotated[float, Field(gt=1, le=2)] | None = None,
    skewness: Annotated[float, Field(ge=-20, le=20)] | None = None,
    garch_alpha: Probability | None = None,
    garch_beta: Probability | None = None,
) -> Batch:
    """Stationary ARFIMA(p,d,q), with innovations of standard deviation `sigma`.

    `(1 - phi1 B - ...) (1 - B)^d x = (1 + theta1 B + ...) e` (Hosking 1981). `phi` and `theta` are
    each a number or a list; in a manifest's grid, one model of order 2 is `phi: [[0.5, -0.2]]`.
    `p` and `q` follow from them, and are only checked. Truths: d, H, beta, the class d > 0,
    c2 = 0 and, unless the tails are heavy, h(q) = H.

    `innovations` chooses the law of e. Each ignores the parameters of the others, so that one grid
    can hold several.

    - `gaussian`, the default.
    - `student_t`: with `df` (5) degrees of freedom, scaled to unit variance.
    - `skewed`: a standardised gamma law with that `skewness` (2, the exponential law).
    - `garch`: Gaussian GARCH(1,1) of unit variance, with `garch_alpha` (0.1) on the last squared
      shock and `garch_beta` (0.85) on the last variance.
    - `stable`: symmetric, with index `alpha` (1.7) and scale `sigma`. The variance is infinite,
      and d must be below `1 - 1 / alpha`. The truth H is still d + 1/2, which estimators built on
      squares or on the spectrum aim at. Partial sums grow with the exponent `d + 1 / alpha`, which
      is what `AbsoluteMoment` and `Higuchi` measure.

    Whatever `method` says, Gaussian fractional noise is drawn exactly, by circulant embedding.
    Other shocks pass through the Cholesky factor of the same covariance, and the first n values
    (at least 1,024) are dropped, so the covariance is exact wherever it exists. The ARMA filter
    runs in until its start is lost in rounding error. That takes about `37 / (1 - r)` extra steps
    for an autoregressive root of modulus `1 / r`.
    """
    params = dict(locals())
    ar, ma = _listed(phi), _listed(theta)
    # A root repeated k times dies out as t^(k-1) r^t; twice the time is ample for the power.
    burnin = min(len(ar), 2) * settling_steps(_decay(ar)) + len(ar) + len(ma)
    if _is_gaussian(innovations):
        noise = partial(arfima_autocovariance, d)
        return sigma * filtered_gaussian(rngs, noise, n, burnin=burnin, phi=ar, theta=ma)
    length = max(n, _LEAST_RUN_IN) + burnin + n
    out = np.empty((len(rngs), n))
    for piece in chunks(len(rngs), length):
        shocks = LAWS[params["innovations"]][0](rngs[piece], length, **law_parameters(params))
        out[piece] = arma_filter(fractional_noise(shocks, d), ar, ma)[:, -n:]
    return sigma * out


def _describe_nonstationary(params: Params) -> Process:
    return Process(memory_truths(Estimand.D, params["d"]), keys={"simulation_method": "zero_start"})


@generator("NonstationaryARFIMA", cites="shimotsu2005", describe=_describe_nonstationary)
def nonstationary_arfima(
    rngs: Streams,
    *,
    n: Length,
    d: Annotated[float, Field(ge=-3.5, le=3.5)],
    sigma: Positive = 1.0,
) -> Batch:
    """Gaussian noise integrated d times from a zero start, for d outside the stationary range too.

    `x(t) = sum psi(j) e(t - j)` over j = 0 to t - 1, with `psi(0) = 1` and
    `psi(j) = psi(j-1) (j - 1 + d) / j`: the model of Shimotsu and Phillips (2005). d = 1 is a
    random walk. The record counts as noise, so estimators see it undifferenced. Truths: d, and
    H = d + 1/2 and beta = 2d even where H leaves (0, 1). For |d| < 1/2 the series is only
    asymptotically stationary; `ARFIMA` is exactly so.
    """
    # Whole orders are summed directly: in an FFT their growing weights would swamp early values.
    whole = round(d)
    x = convolve(white_noise(rngs, n), fractional_weights(d - whole, n))
    for _ in range(abs(whole)):
        x = np.cumsum(x, axis=1) if whole > 0 else np.diff(x, axis=1, prepend=0.0)
    return sigma * x
