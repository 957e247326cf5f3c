"""Whittle's approximation to the Gaussian likelihood, over all frequencies."""

from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Estimand
from lrdbench.estimators.kernels.gapped import Covariance, arfima_covariance, debiased_whittle
from lrdbench.estimators.kernels.whittle_arma import fit_arfima
from lrdbench.estimators.registry import AT_BOUND, NOT_CONVERGED, Fit, estimator, require_length
from lrdbench.numerics.gaussian import MemoryModel, fgn_autocovariance
from lrdbench.numerics.lattice import Lattice
from lrdbench.numerics.whittle import (
    H_RANGE,
    full_band_power,
    hurst_from_logit,
    whittle_logit,
    whittle_stderr,
)

Order = Annotated[int, Field(ge=0, le=8)]

_TRAITS: dict[str, Any] = {
    "family": "likelihood",
    "min_length": 32,
    "has_stderr": True,
    "stderr_suffices": True,
    "cost": lambda n: 8e-10 * n * np.log2(n),
}
_POINTS_PER_COEFFICIENT = 32
_STATIONARY = Lattice(0.02, 0.98, steps=160)


def fgn_with_gaps(x: Batch) -> Fit:
    return debiased_fit(x, fgn_autocovariance, _STATIONARY, (x.shape[1] - 1) // 2)


def _arfima_with_gaps(x: Batch, **orders: Any) -> Fit:
    return debiased_fit(x, arfima_covariance, _STATIONARY, (x.shape[1] - 1) // 2, shift=-0.5)


def debiased_fit(
    x: Batch, covariance: Covariance, hursts: Lattice, m: int, shift: float = 0
) -> Fit:
    hurst, stderr = debiased_whittle(x, covariance, hursts, m)
    return Fit(
        hurst + shift, stderr, {AT_BOUND: np.isin(hurst, (hursts.low, hursts.high))}, {"m": m}
    )


@estimator(
    "WhittleFGN",
    with_gaps=fgn_with_gaps,
    has_gap_form=lambda params, _: True,
    models_gaps=True,
    cites="fox1986",
    tag="whittle_fgn",
    assumes="fGn",
    **_TRAITS,
)
def whittle_fgn(x: Batch) -> Fit:
    """Whittle's estimator for fractional Gaussian noise, over all frequencies.

    H minimises ln mean(I / f) + mean(ln f) on [0.001, 0.999], where I is the periodogram at
    j = 1 to ⌊(n - 1)/2⌋ and f is the exact spectrum of fGn. The standard error comes from the
    Fisher information in those frequencies. Past j = 4096, neighbouring frequencies are pooled in
    bands of relative width 1/2048.

    Source: Fox and Taqqu (1986). With gaps, f is the exact expectation of the periodogram, and the
    range 0.02 to 0.98 (the debiased likelihood of Guillaumin et al. 2022).

    It is asymptotically efficient on fGn. Most of its weight is on high frequencies, so any
    short-range dependence or added noise biases it, and the standard error does not show that.
    """
    return _one_parameter(full_band_power(x), "fgn", x.shape[1], shift=0.0)


@estimator(
    "WhittleARFIMA",
    cites="fox1986",
    tag="whittle_arfima",
    estimand=Estimand.D,
    with_gaps=_arfima_with_gaps,
    has_gap_form=lambda params, _: not (params["p"] or params["q"]),
    models_gaps=True,
    assumes="ARFIMA({p},d,{q})",
    process=lambda params: None if params["p"] or params["q"] else "arfima",
    **_TRAITS,
)
def whittle_arfima(
    x: Batch,
    *,
    p: Order | Literal["auto"] = 0,
    q: Order | Literal["auto"] = 0,
    max_order: Order = 2,
) -> Fit:
    """Whittle's estimator for ARFIMA(p,d,q), over all frequencies.

    The model is (1 - φ₁B - …)(1 - B)^d x = (1 + θ₁B + …)ε, with spectral shape g. The estimate
    minimises ln mean(I / g) + mean(ln g) at j = 1 to ⌊(n - 1)/2⌋, over stationary, invertible
    models with |d| ≤ 0.499. With `p` and `q` both 0 the second term, whose integral is zero, is
    left out, as in other software; that lowers d by about 0.006 at n = 663. Otherwise it is kept,
    since it deters the fit from trading a unit of d for an AR root near 1. The standard error
    allows for φ and θ being estimated, but not for the choice of p and q.

    - `p`, `q`: the AR and MA orders, or `auto` to choose by BIC. The diagnostics give
      `p`, `q`, `phi` and `theta`.
    - `max_order`: the greatest order that `auto` tries.

    Source: Fox and Taqqu (1986).

    Too low an order biases d. An AR or MA root near 1 mimics a change in d, so with p or q above 0
    the error is several times larger and skewed. The search then starts from up to five points,
    which does not guarantee the global optimum.
    """
    n = x.shape[1]
    orders = list(product(*(range(max_order + 1) if k == "auto" else [k] for k in (p, q))))
    require_length(n, lambda length: length >= _POINTS_PER_COEFFICIENT * (1 + sum(orders[-1])))
    power = full_band_power(x)
    plain = _one_parameter(power, "arfima", n, shift=-0.5)
    if p == q == 0:
        return plain
    fits = [fit_arfima(power, n, ar, ma, plain.point) for ar, ma in orders]
    choice = np.argmin([fit.bic for fit in fits], axis=0)

    def chosen(field: str) -> np.ndarray:
        return np.array([getattr(fit, field) for fit in fits])[choice, np.arange(len(x))]

    def coefficients(field: str) -> np.ndarray:
        rows = (getattr(fits[index], field)[row] for row, index in enumerate(choice))
        return np.fromiter(rows, dtype=object)

    ar_order, ma_order = np.array(orders)[choice].T
    return Fit(
        chosen("d"),
        stderr=chosen("stderr"),
        warnings={AT_BOUND: chosen("at_bound"), NOT_CONVERGED: ~chosen("settled")},
        diagnostics={
            "p": ar_order,
            "q": ma_order,
            **{k: coefficients(k) for k in ("phi", "theta")},
        },
    )


def _one_parameter(power: Batch, model: MemoryModel, n: int, shift: float) -> Fit:
    logit = whittle_logit(power, model, n)
    hurst = hurst_from_logit(logit)
    return Fit(hurst + shift, whittle_stderr(logit, model, n), {AT_BOUND: np.isin(hurst, H_RANGE)})
