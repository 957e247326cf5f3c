"""Generalised Hurst exponents h(q), and the log-cumulant c2 that says how much they differ."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch, Mask
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Params
from lrdbench.estimators.kernels.leaders import leader_counts
from lrdbench.estimators.kernels.multifractal import Moments, detrended_moments, leader_moments
from lrdbench.estimators.kernels.wavelets import WaveletName
from lrdbench.estimators.methods.detrended import DFA_SCALES, Order
from lrdbench.estimators.registry import Fit, Scaling, estimator, require_length
from lrdbench.estimators.scales import LEAST_SCALES, Scale, ScaleList

MAX_Q = 20
MomentOrder = Annotated[float, Field(ge=-MAX_Q, le=MAX_Q)]
Octave = Annotated[int, Field(ge=1, le=26)]
# The fewest leaders at the default last octave, and at any octave.
_AMPLE_LEADERS, _LEAST_LEADERS = 16, 4
# Without an order, a kernel gives c2.
_NO_ORDER: dict[str, Any] = {"q": None}


def flat_warnings(local: Moments, *, small_ones_matter: bool) -> dict[str, Mask]:
    return {
        "flat_windows_left_out": local.has_flat,
        "nearly_flat_windows": local.has_nearly_flat & small_ones_matter,
    }


def _fit(local: Moments, q: float | None, weighted: bool) -> Fit:
    """h(q), or c2 if q is None."""
    values = local.log_variances if q is None else local.log_moments[:, 0]
    s, weights = local.scales, local.counts.astype(float) if weighted else None
    label = "exp(variance of log fluctuation)" if q is None else f"fluctuation of order {q:g}"
    return Fit(
        local.slope(values, weighted=weighted),
        warnings=flat_warnings(local, small_ones_matter=q is None or q <= 0),
        diagnostics={"n_scales": s.size, "min_scale": int(s[0]), "max_scale": int(s[-1])},
        scaling=lambda: Scaling(s.astype(float), np.exp(values), "scale s", label, weights=weights),
    )


def _mfdfa_c2(x: Batch, **params: Any) -> Fit:
    return mfdfa(x, **params | _NO_ORDER)


def _leaders_c2(x: Batch, **params: Any) -> Fit:
    return wavelet_leaders(x, **params | _NO_ORDER)


def _of_order(params: Params) -> Estimand:
    return Estimand.of_order(params["q"])


@estimator(
    "MFDFA",
    cites="kantelhardt2002",
    family="multifractal",
    tag="mfdfa",
    estimand=Estimand.of_order(2),
    estimand_of=_of_order,
    also={Estimand.C2: _mfdfa_c2},
    min_length=64,
    check=DFA_SCALES.check,
    n_bootstrap=0,
    cost=lambda n: 3e-9 * n * np.log2(n),
)
def mfdfa(
    x: Batch,
    *,
    q: MomentOrder = 2.0,
    min_scale: Scale | None = None,
    max_scale: Scale | None = None,
    scales: ScaleList | None = None,
    detrend_order: Order = 1,
    both_ends: bool = False,
    weighted: bool = False,
) -> Fit:
    """Multifractal detrended fluctuation analysis: h(q), or c2.

    Each block of `DFA` has a root mean square residual. F(s) is the q-th root of the mean of their
    q-th powers, or their geometric mean at q = 0, and h(q) is the slope of ln F on ln s. So h(2)
    is `DFA`, and a `grid` over `q` gives the curve. With `target_estimand: c2` the estimate is the
    slope on ln s of the variance of their logarithms, which is twice the slope of h(q) at 0; `q`
    then has no effect.

    - `min_scale`, `max_scale`, `scales`, `detrend_order`, `both_ends`: as for `DFA`.
    - `weighted`: weight each scale by its number of blocks. This about halves the standard
      deviation of c2, and adds bias from the smallest scales.

    Kantelhardt et al. (2002). A block without any fluctuation would decide every q up to 0, so
    such blocks are left out, with a warning. Heavy tails alone make h(q) fall with q:
    `MultifractalTest` allows for that. Resampled blocks destroy the larger scales, so
    `n_bootstrap` is 0 by default.
    """
    s = DFA_SCALES.scales(x.shape[1], scales, min_scale, max_scale, detrend_order=detrend_order)
    return _fit(detrended_moments(x, [q or 0], s, detrend_order, both_ends), q, weighted)


def _check_octaves(params: Params) -> None:
    if params["j_max"] is not None and params["j_max"] - params["j_min"] + 1 < LEAST_SCALES:
        raise ValueError(f"j_min to j_max must hold at least {LEAST_SCALES} octaves")


@estimator(
    "WaveletLeaders",
    cites="wendt2007",
    family="multifractal",
    tag="wavelet_leaders",
    estimand=Estimand.of_order(2),
    estimand_of=_of_order,
    also={Estimand.C2: _leaders_c2},
    min_length=32,
    check=_check_octaves,
    n_bootstrap=0,
    cost=lambda n: 1e-8 * n,
)
def wavelet_leaders(
    x: Batch,
    *,
    q: MomentOrder = 2.0,
    wavelet: WaveletName = "db3",
    j_min: Octave = 3,
    j_max: Octave | None = None,
    weighted: bool = False,
) -> Fit:
    """Wavelet leaders: h(q), or c2.

    The details of the profile at octave j are multiplied by 2^(-j/2). A leader is the largest
    magnitude among a detail, its two neighbours, and everything under them at finer octaves.
    Leaders that would reach past an end are not used. They take the place of the blocks of
    `MFDFA`, at the scales s = 2^j. h(0) is the first log-cumulant, c1.

    - `j_min`, `j_max`: the octaves of the fit. By default the last is the coarsest with 16 leaders.
    - `wavelet`: a discrete wavelet of PyWavelets. It needs two vanishing moments or more to be
      blind to the mean of the series.
    - `weighted`: weight each octave by its number of leaders.

    Wendt, Abry and Jaffard (2007). These are the textbook's leaders. pymultifracs 0.3.1 computes
    others: it sums the neighbours at octave 1, and halves the finer leaders above that, so its c2
    differs. Leaders of 0 are left out, with a warning.
    """
    needed = j_max or j_min + LEAST_SCALES - 1

    def octaves(n: int, least: int) -> int:
        return sum(count >= least for count in leader_counts(n, wavelet))

    require_length(x.shape[1], lambda n: octaves(n, _LEAST_LEADERS) >= needed)
    last = j_max or max(needed, octaves(x.shape[1], _AMPLE_LEADERS))
    return _fit(leader_moments(x, [q or 0], wavelet, j_min, last), q, weighted)
