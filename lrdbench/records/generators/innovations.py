"""Shocks that are not Gaussian, and the fractional noise that they drive."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from lrdbench.core.arrays import Batch
from lrdbench.core.parameters import Params
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.gaussian import arfima_autocovariance
from lrdbench.records.generators.filtering import convolve, fractional_weights, white_noise
from lrdbench.records.registry import Streams


def _student_t(rngs: Streams, n: int, df: float) -> Batch:
    return np.array([rng.standard_t(df, n) for rng in rngs]) * math.sqrt((df - 2) / df)


def _stable(rngs: Streams, n: int, alpha: float) -> Batch:
    law = scipy.stats.levy_stable
    return np.array([law.rvs(alpha, 0, size=n, random_state=rng) for rng in rngs])


def _skewed(rngs: Streams, n: int, skewness: float) -> Batch:
    shape = 4 / skewness**2
    return (np.array([rng.standard_gamma(shape, n) for rng in rngs]) - shape) * (skewness / 2)


def _garch(rngs: Streams, n: int, garch_alpha: float, garch_beta: float) -> Batch:
    return _garch_recursion(white_noise(rngs, n), garch_alpha, garch_beta)


@compiled
def _garch_recursion(z: Batch, alpha: float, beta: float) -> Batch:
    shocks = np.empty(z.shape)
    for row in range(len(z)):
        variance = 1.0
        for t in range(z.shape[1]):
            shocks[row, t] = np.sqrt(variance) * z[row, t]
            variance = 1 - alpha - beta + alpha * shocks[row, t] ** 2 + beta * variance
    return shocks


# Name -> how to draw the shocks, and the defaults of their parameters.
LAWS: dict[str, tuple[Callable[..., Batch], dict[str, float]]] = {
    "gaussian": (white_noise, {}),
    "student_t": (_student_t, {"df": 5.0}),
    "stable": (_stable, {"alpha": 1.7}),
    "skewed": (_skewed, {"skewness": 2.0}),
    "garch": (_garch, {"garch_alpha": 0.1, "garch_beta": 0.85}),
}
LAW_KEYS = {key: name for name, (_, defaults) in LAWS.items() for key in defaults}


def law_parameters(params: Params) -> dict[str, Any]:
    """The parameters of the chosen innovations, with defaults. Those of other laws are left out."""
    defaults = LAWS[params["innovations"]][1]
    return {key: value if params[key] is None else params[key] for key, value in defaults.items()}


def check_innovations(params: Params) -> None:
    if params["innovations"] is None:
        for key, name in LAW_KEYS.items():
            if params[key] is not None:
                raise ValueError(f"{key} has no effect without innovations: {name}")
        return
    law = law_parameters(params)
    if "alpha" in law and params["d"] >= 1 - 1 / law["alpha"]:
        raise ValueError(
            f"with stable innovations the process exists only for d below 1 - 1/alpha, "
            f"which is {1 - 1 / law['alpha']:.4g} at alpha = {law['alpha']:g}"
        )
    if abs(law.get("skewness", 1)) < 1e-3:
        raise ValueError("a skewness of 0 is innovations: gaussian")
    if law.get("garch_alpha", 0) + law.get("garch_beta", 0) >= 1:
        raise ValueError(
            f"garch_alpha + garch_beta is {law['garch_alpha']:g} + {law['garch_beta']:g}; "
            "it must be below 1 for the variance to be finite"
        )


def fractional_noise(shocks: Batch, d: float) -> Batch:
    """The Cholesky factor of the ARFIMA(0,d,0) covariance, applied to each row.

    Uncorrelated shocks of unit variance thus give exactly that covariance, with no weight of the
    distant past cut off. The partial correlations are d / (t - d) (Hosking 1981), so the factor
    is a convolution with the usual weights between two scalings, which tend to cancel as t grows.
    """
    t = np.arange(1, shocks.shape[1])
    scaling = np.cumprod(np.concatenate([[1.0], 1 - d / t]))
    variances = np.cumprod(np.concatenate([arfima_autocovariance(d, 1), 1 - (d / (t - d)) ** 2]))
    weights = fractional_weights(d, shocks.shape[1])
    return convolve(shocks * (scaling * np.sqrt(variances)), weights) / scaling
