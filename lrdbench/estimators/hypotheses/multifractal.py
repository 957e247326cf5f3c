"""The multifractal spectrum of a series, and a test of whether its width is real."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch, Lengths, Mask, Vector
from lrdbench.core.estimands import Estimand, Null
from lrdbench.estimators.kernels.multifractal import Moments, detrended_moments
from lrdbench.estimators.kernels.surrogates import cubic_trend, iaaft_surrogates
from lrdbench.estimators.methods.detrended import DFA_SCALES, Order
from lrdbench.estimators.methods.multifractal import MomentOrder, flat_warnings
from lrdbench.estimators.registry import Fit, estimator
from lrdbench.estimators.scales import Scale, ScaleList
from lrdbench.numerics.rows import partial_sums

# The width of the spectrum is taken between q = -4 and 4, whichever orders are drawn.
WIDTH_Q = 4.0
_ORDERS = tuple(np.linspace(-WIDTH_Q, WIDTH_Q, 17).tolist())
# The quantiles of the surrogates' results that are kept.
BAND = (0.05, 0.5, 0.95)
_SHORTEST_RUN = 8
# Past this share of a series, flat runs are part of its nature and are not cut out.
_MOST_CUT = 0.2
# Surrogates with a median width above this may be multifractal themselves.
_WIDE = 0.6
# MFDFA's exponents lie between 0 and the order of its polynomial plus 1. Within this of either end,
# the true ones may lie beyond it.
_NEAR_LIMIT = 0.15
_TOO_ROUGH = (
    "outside_range: h(2) is below 0, which MFDFA cannot measure, as after differencing or a "
    "high-pass filter; analyse the running sum of the series, whose exponents are 1 higher"
)
_TOO_SMOOTH = (
    "outside_range: h(2) is as high as MFDFA can measure; if the series is a running sum, say "
    "kind: path, and otherwise raise detrend_order"
)


def _spectra(local: Moments, q: Sequence[float]) -> dict[str, np.ndarray]:
    """A row a series, and for the curves a column each q. ``local`` ends with the width's two q."""
    h, alpha = local.slope(np.stack([local.log_moments, local.weighted_logs]))
    return {
        "h": h[:, :-2],
        "alpha": alpha[:, :-2],
        "f": 1 + np.multiply(q, (alpha - h)[:, :-2]),
        "width": alpha[:, -2] - alpha[:, -1],
        "c2": local.slope(local.log_variances),
    }


def _in_flat_runs(x: Vector) -> Mask:
    """Runs of equal values, or along a straight line, that are too long to be chance."""
    bends = np.abs(np.diff(x, 2))
    straight = bends <= 8 * np.finfo(float).eps * np.abs(x[1:-1]) + 1e-9 * bends.mean()
    inside = np.zeros(x.size, dtype=bool)
    if np.count_nonzero(straight) < _SHORTEST_RUN - 2:
        return inside
    commonest = np.unique(x, return_counts=True)[1].max() / x.size
    shortest = max(_SHORTEST_RUN, math.log(0.01 / x.size) / math.log(commonest))
    starts, stops = np.flatnonzero(np.diff(straight, prepend=False, append=False)).reshape(-1, 2).T
    for start, stop in zip(starts, stops, strict=True):
        inside[start + 1 : stop + 2] |= stop + 2 - start >= shortest
    return inside


def _out_of_range(x: Batch, s: Lengths, order: int, both_ends: bool) -> dict[int, str]:
    def h2(rows: Batch, order: int) -> Vector:
        local = detrended_moments(rows, [2.0], s[s > order + 1], order, both_ends)
        return local.slope(local.log_moments)[:, 0]

    own = h2(x, order)
    near = np.flatnonzero(own < _NEAR_LIMIT)
    # The running sum's exponent is 1 higher, and so in range.
    below = (
        near[h2(partial_sums(x[near], centre=True)[:, 1:], order + 1) < 1] if near.size else near
    )
    above = np.flatnonzero(own > order + 1 - _NEAR_LIMIT)
    return dict.fromkeys(below.tolist(), _TOO_ROUGH) | dict.fromkeys(above.tolist(), _TOO_SMOOTH)


def _test_one(
    x: Vector, seed: int, s: Lengths, q: Sequence[float], surrogates: int, *convention: Any
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The findings for one series, and whether each warning applies."""
    flat = _in_flat_runs(x)
    lost = np.count_nonzero(flat)
    cut = 0 < lost <= min(_MOST_CUT * x.size, x.size - 2 * s[-1])
    x = x[~flat] if cut else x
    orders = [*q, -WIDTH_Q, WIDTH_Q]
    local = detrended_moments(x[None], orders, s, *convention)
    own = _spectra(local, q)
    trend, rng = cubic_trend(x), np.random.default_rng(seed)
    batches = iaaft_surrogates(x - trend, surrogates, rng) if surrogates else ()
    others = [
        _spectra(detrended_moments(rows + trend, orders, s, *convention), q) for rows in batches
    ]
    found = {name: values[0] for name, values in own.items()}
    wider = 0
    for name in own if others else ():
        values = np.concatenate([each[name] for each in others])
        found[f"surrogate_{name}"] = np.quantile(values, BAND, axis=0)
        if name == "width":  # a surrogate without a width counts against the series
            wider = int(np.count_nonzero(~(values < found[name])))
    found["pvalue"] = (1 + wider) / (1 + surrogates) if np.isfinite(found["width"]) else np.nan
    wide = bool(others) and found["surrogate_width"][1] > _WIDE and found["pvalue"] > 0.05
    warnings = {
        name: mask[0] for name, mask in flat_warnings(local, small_ones_matter=True).items()
    }
    warnings["surrogates_also_wide"] = wide
    return found, warnings | {"flat_runs_cut": cut, "flat_runs_kept": lost > 0 and not cut}


@estimator(
    "MultifractalTest",
    cites="kantelhardt2002 schreiber1996",
    family="multifractal",
    tag="multifractal_test",
    estimand=Estimand.P_VALUE,
    null_hypothesis=Null.MONOFRACTAL,
    columns=("statistic",),
    seeded=True,
    min_length=256,
    check=DFA_SCALES.check,
    contract_params={"surrogates": 9},
    n_bootstrap=0,
    cost=lambda n: 6e-6 * n * np.log2(n),
)
def multifractal_test(
    x: Batch,
    seeds: Sequence[int],
    *,
    surrogates: Annotated[int, Field(ge=0, le=100_000)] = 99,
    q: Annotated[tuple[MomentOrder, ...], Field(min_length=1, max_length=1000)] = _ORDERS,
    min_scale: Scale | None = None,
    max_scale: Scale | None = None,
    scales: ScaleList | None = None,
    detrend_order: Order = 1,
    both_ends: bool = False,
) -> Fit:
    """Is the multifractal spectrum wider than the values and the linear dependence explain?

    The `statistic` is the width alpha(-4) - alpha(4) of the singularity spectrum from `MFDFA`. The
    p-value is its rank among the widths of IAAFT surrogates (Schreiber and Schmitz 1996), which
    have the series' own cubic trend and, about that trend, its values and the spectrum of its
    normal scores. The null hypothesis is thus a trend plus any increasing function of stationary
    Gaussian noise. A series whose h(2) is outside what MFDFA can measure, from 0 to
    `detrend_order` + 1, gets no result.

    - `surrogates`: their number. The smallest p-value is 1 / (`surrogates` + 1).
    - `q`: the orders at which the curves are kept, as diagnostics. They do not change the test.
    - `min_scale`, `max_scale`, `scales`, `detrend_order`, `both_ends`: as for `DFA`.

    Runs of 8 or more equal values, or along a straight line, are first cut out with a warning,
    unless chance explains them or they fill over a fifth of the series. A small p-value shows that
    quiet and loud stretches cluster. That is not proof of multifractality: GARCH or a change in
    the variance can also give one. A positive cascade is close to the exponential of Gaussian 1/f
    noise, so it falls under the null and is not detected.
    """
    s = DFA_SCALES.scales(x.shape[1], scales, min_scale, max_scale, detrend_order=detrend_order)
    findings, warnings = zip(
        *(
            _test_one(series, seed, s, q, surrogates, detrend_order, both_ends)
            for series, seed in zip(x, seeds, strict=True)
        ),
        strict=True,
    )
    found = {name: np.array([each[name] for each in findings]) for name in findings[0]}
    settings = {"q": list(q), "scales": s.tolist(), "surrogates": surrogates}
    refused = _out_of_range(x, s, detrend_order, both_ends)
    for values in found.values():
        values[list(refused)] = np.nan
    return Fit(
        found.pop("pvalue"),
        failure=refused or None,
        warnings={code: np.array([each[code] for each in warnings]) for code in warnings[0]},
        columns={"statistic": found["width"]},
        diagnostics=found | settings | {"min_scale": int(s[0]), "max_scale": int(s[-1])},
    )
