"""Estimators of the roughness of a path."""

from functools import lru_cache
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from lrdbench.core.arrays import Batch, Lengths
from lrdbench.core.estimands import Kind
from lrdbench.core.limits import MAX_SERIES_LENGTH
from lrdbench.core.parameters import Params
from lrdbench.estimators.kernels.increments import curve_lengths, increment_norms
from lrdbench.estimators.registry import Fit, estimator, require_length
from lrdbench.estimators.scales import MAX_SCALES, Scale, increasing, power_law_fit

_LEAST_LAGS = 4
_Lags = Annotated[
    tuple[Scale, ...],
    Field(min_length=_LEAST_LAGS, max_length=MAX_SCALES),
    AfterValidator(increasing),
]


@estimator(
    "Higuchi",
    cites="higuchi1988",
    family="geometric",
    takes=Kind.PATH,
    tag="higuchi",
    min_length=64,
    cost=lambda n: 4e-8 * n,
)
def higuchi(x: Batch, *, k_max: Annotated[int, Field(ge=1, le=MAX_SCALES)] | None = None) -> Fit:
    """Higuchi's curve length.

    L(k) is the length of the path through every k-th point, normalised and averaged over the k
    starting points. The fractal dimension D is minus the slope of ln L on ln k, and H = 2 - D.
    Noise is first turned into its centred partial sums.

    - `k_max` (N/8, held between 8 and 64, for a path of N points): the largest k. A given value
      is held between 4 and N/4.

    Higuchi (1988). Every k from 1 up is used, so it measures local roughness, which equals the
    long-range exponent only for a self-similar process.
    """
    n = x.shape[1]
    k_max = min(max(k_max or max(8, min(64, n // 8)), _LEAST_LAGS), n // 4)
    return power_law_fit(
        np.arange(1, k_max + 1),
        curve_lengths(x, k_max),
        "curve length L(k)",
        x_label="interval k",
        offset=2,
        least=_LEAST_LAGS,
    )


def _check_lags(params: Params) -> None:
    ranged = [params[key] for key in ("n_scales", "h_min", "h_max")]
    if params["lags"] is not None:
        if any(value is not None for value in ranged):
            raise ValueError("lags lists every lag: leave out n_scales, h_min and h_max")
    elif _lag_range(MAX_SERIES_LENGTH, *ranged).size < _LEAST_LAGS:
        raise ValueError(f"h_min to h_max must hold at least {_LEAST_LAGS} distinct lags")


@estimator(
    "GHE",
    cites="dimatteo2003",
    family="geometric",
    takes=Kind.PATH,
    tag="ghe",
    min_length=128,
    check=_check_lags,
    cost=lambda n: 1.5e-8 * n,
)
def ghe(
    x: Batch,
    *,
    q: Annotated[float, Field(ge=0.001, le=1000)] = 2.0,
    n_scales: Annotated[int, Field(ge=_LEAST_LAGS, le=MAX_SCALES)] | None = None,
    h_min: Scale | None = None,
    h_max: Scale | None = None,
    lags: _Lags | None = None,
) -> Fit:
    """Generalised Hurst exponent.

    H(q) is the slope of ln mean|X(t + h) - X(t)|^q on ln h, over q. Noise is first turned into
    its centred partial sums.

    - `q`: the order of the moment. H(q) varies with q only for a multifractal.
    - `n_scales` (16), `h_min` (1), `h_max` (N/8, for a path of N points): the lags are the
      distinct rounded values of a geometric range.
    - `lags`: an explicit increasing list instead. Every lag must be under N/2.

    Di Matteo, Aste and Dacorogna (2003). A path is not detrended, so drift pulls the estimate
    towards 1; centring noise pulls it down when H is high.
    """

    def lags_for(n: int) -> Lengths:
        return np.array(lags) if lags else _lag_range(n, n_scales, h_min, h_max)

    require_length(x.shape[1], lambda n: (h := lags_for(n)).size >= _LEAST_LAGS and h[-1] < n // 2)
    h = lags_for(x.shape[1])
    norms = increment_norms(x, h, q)
    return power_law_fit(h, norms, f"{q:g}-norm of increments", x_label="lag h", least=_LEAST_LAGS)


@lru_cache(maxsize=256)
def _lag_range(n: int, count: int | None, first: int | None, last: int | None) -> Lengths:
    first, last = first or 1, last or n // 8
    points = np.geomspace(first, max(first, last), count or 16)
    return np.unique(points.round().astype(np.int64))
