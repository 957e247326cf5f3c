"""Warnings for fits that somebody will read one by one: those of `estimate`, and of recordings.

Simulated campaigns skip them, since their metrics measure what these only suspect.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from lrdbench.core.arrays import Batch, Mask
from lrdbench.core.estimands import Kind
from lrdbench.estimators.bandwidth import power_of
from lrdbench.estimators.checks.shape import Octaves
from lrdbench.numerics.rows import chunks

if TYPE_CHECKING:
    from lrdbench.estimators.configured import Estimator
    from lrdbench.estimators.fitting import Estimates

# The least percentage of 95% block-bootstrap intervals that held the true H, from the table in
# docs/accuracy.md, for the estimators that missed more than twice as often as they should.
BOOTSTRAP_COVERAGE = {
    "AbsoluteMoment": 1.2,
    "DMA": 4.8,
    "ExactLocalWhittle": 89.0,
    "ExactMLE": 87.5,
    "GHE": 1.1,
    "Higuchi": 11.7,
    "HouPerron": 64.5,
    "LocalWhittle": 88.5,
    "ModifiedLocalWhittle": 88.5,
    "RS": 0.0,
    "TwoStepELW": 87.0,
    "Variance": 1.8,
    "VarianceResidual": 89.5,
    "WaveletBardet": 42.9,
    "WaveletJensen": 78.2,
    "WhittleARFIMA": 6.5,
    "WhittleFGN": 86.5,
}

Diagnostics = Mapping[str, Any]


def check_fits(estimator: Estimator, x: Batch, kind: Kind, out: Estimates) -> None:
    """Add warnings to the valid fits in ``out``, which must hold their diagnostics."""
    valid = ~np.isnan(out.point)
    for piece in chunks(*x.shape):
        rows = piece.start + np.flatnonzero(valid[piece])
        if not rows.size:
            continue
        series = x[piece] if valid[piece].all() else x[rows]
        # The range of scales depends on the length and the parameters, which all rows share.
        used = out.diagnostics.get(int(rows[0]), {})
        cut = bool(range_cuts(estimator, x.shape[1], kind, used))
        found = _shape(estimator, series, kind, used) | {"scale_range_cut": np.full(rows.size, cut)}
        out.warn(rows, found | _intervals(estimator, rows, out))


def _shape(estimator: Estimator, x: Batch, kind: Kind, used: Diagnostics) -> dict[str, Mask]:
    octaves = Octaves.of(x)
    if kind is Kind.NOISE:
        found = {"looks_like_path": octaves.look_like_path()}
    else:
        found = {"looks_like_noise": octaves.look_like_noise()}
        octaves = Octaves.of(np.diff(x, axis=1))
    if estimator.estimand.is_memory and (spans := _spans_fitted(estimator, octaves.n, used)):
        found["scaling_bends"] = octaves.bend(*spans)
    return found


def _spans_fitted(estimator: Estimator, n: int, used: Diagnostics) -> tuple[float, float] | None:
    """The time scales, in samples, over which the estimator assumes a single power law."""
    if estimator.method.family == "plugin":
        return None
    if "min_scale" in used and "max_scale" in used:
        if "detrend_order" in estimator.params:  # what is left of a block is its faster part
            return used["min_scale"] / 4, used["max_scale"]
        return used["min_scale"], 2 * used["max_scale"]
    if "levels" in used:
        return 2 ** min(used["levels"]), 2 ** max(used["levels"])
    if "j_min" in used:
        return 2 ** used["j_min"], 2 ** used["j_max"]
    if "m" in used:
        return 0.75 * n / used["m"], n  # a Haar filter responds most to 3/4 of a cycle
    # A model with ARMA terms fits the bend.
    has_arma_terms = any(estimator.params.get(order) for order in ("p", "q"))
    return (1, n) if estimator.method.family == "likelihood" and not has_arma_terms else None


def range_cuts(estimator: Estimator, n: int, kind: Kind, used: Diagnostics) -> list[str]:
    """How the scales or frequencies that were fitted fall short of those that were asked for."""
    if estimator.method.family == "plugin":
        return []
    n -= kind is Kind.PATH
    asked = {key: value for key, value in estimator.params.items() if isinstance(value, int)}
    if power := estimator.params.get("m_power"):
        asked["m"] = power_of(n, power)
    if asked.get("max_scale", 0) <= n // 2:  # the grid may stop short of it without being cut
        asked.pop("max_scale", None)
    fitted = {
        **used,
        "k_max": used.get("max_scale"),
        "max_lag": min(asked.get("max_lag", 0), n - 1),
    }
    return [
        f"{key} was {'cut' if fitted[key] < asked[key] else 'raised'} "
        f"from {asked[key]:,} to {fitted[key]:,}"
        for key in ("min_scale", "max_scale", "k_max", "m", "j_max", "max_lag")
        if key in asked and fitted.get(key) not in (None, asked[key])
    ]


def _intervals(estimator: Estimator, rows: np.ndarray, out: Estimates) -> dict[str, Mask]:
    level = int(np.argmin(abs(np.array(out.levels) - 0.95)))
    point, low, high = out.point[rows], out.low[rows, level], out.high[rows, level]
    undercovers = (
        estimator.shared.ci_method == "block_bootstrap"
        and estimator.method.family != "plugin"
        and estimator.method.name in BOOTSTRAP_COVERAGE
    )
    return {
        "interval_excludes_point": (point < low) | (point > high),
        "bootstrap_undercovers": undercovers & np.isfinite(out.low[rows]).any(axis=1),
    }
