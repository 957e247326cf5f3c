"""Warnings for fits that somebody will read one by one: those of `estimate`, and of recordings.

Simulated campaigns skip them, since their metrics measure what these only suspect.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch, Mask
from lrdbench.core.estimands import Estimand, Kind, convert
from lrdbench.estimators.bandwidth import power_of
from lrdbench.estimators.checks.shape import Octaves, are_walks
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.estimates import Estimates, Rows
from lrdbench.estimators.intervals.calibration_table import memoised_table
from lrdbench.estimators.registry import AT_BOUND
from lrdbench.numerics.rows import chunks

_WALK = (
    "looks_like_path: the series wanders like a random walk, whose H is above 1, "
    "and {} cannot show that; give kind path for the memory of its steps, "
    "or use DFA or LocalWhittle"
)

_AT_A_LOSS = {AT_BOUND, "memory_not_identified"}

Diagnostics = Mapping[str, Any]


def check_fits(
    estimator: Estimator, x: Batch, kind: Kind, kind_given: bool, out: Estimates
) -> None:
    """Warn of the valid fits in ``out``, which must hold their diagnostics, or void them."""
    valid = ~np.isnan(out.point)
    for piece in chunks(*x.shape):
        rows = piece.start + np.flatnonzero(valid[piece])
        if not rows.size:
            continue
        series = x[piece] if valid[piece].all() else x[rows]
        # The range of scales depends on the length and the parameters, which all rows share.
        used = out.diagnostics.get(int(rows[0]), {})
        cut = bool(range_cuts(estimator, x.shape[1], kind, used)) and estimator.gaps is None
        octaves = Octaves.of(series)
        found = _shape(estimator, series, octaves, kind, used)
        out.warn(rows, found | {"scale_range_cut": np.full(rows.size, cut)})
        if kind is Kind.NOISE and not kind_given and estimator.estimand.is_memory:
            _void_walks(estimator, x.shape[1], rows[are_walks(series, octaves)], out)


def _void_walks(estimator: Estimator, n: int, walks: Rows, out: Estimates) -> None:
    """All, if the estimator cannot exceed 1; else those on which it is below 1 and at a loss."""
    method = estimator.method
    below_one = convert(out.point[walks], method.estimand, Estimand.H) <= 1
    if method.is_users:  # it is taken at its word, and not called again
        walks = walks[below_one]
    elif walks.size and memoised_table(replace(estimator, gaps=None), n, Kind.NOISE).exceeds_one:
        lost = [not _AT_A_LOSS.isdisjoint(out.warnings.get(row, ())) for row in walks.tolist()]
        walks = walks[below_one & lost]
    out.fail(walks, _WALK.format(estimator.method.name))


def _shape(
    estimator: Estimator, x: Batch, octaves: Octaves, kind: Kind, used: Diagnostics
) -> dict[str, Mask]:
    if kind is Kind.NOISE:
        found = {"looks_like_path": octaves.look_like_path()}
    else:
        found = {"looks_like_noise": octaves.look_like_noise()}
        octaves = Octaves.of(np.diff(x, axis=1))
    # Closed-up gaps bend the law by themselves.
    if (
        estimator.estimand.is_memory
        and not estimator.gaps
        and (spans := _spans_fitted(estimator, octaves.n, used))
    ):
        found["scaling_bends"] = octaves.bend(*spans)
    return found


def _spans_fitted(estimator: Estimator, n: int, used: Diagnostics) -> tuple[float, float] | None:
    """The time scales, in samples, over which the estimator assumes a single power law."""
    if estimator.method.is_users:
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
    if estimator.method.is_users:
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
