"""An interval for d that allows for not knowing the short-range model."""

import numpy as np

from lrdbench.diagnosis.comparison import Comparison
from lrdbench.diagnosis.models import Fitted, Memory, fit_at

# A lower price than the verdict's lets more models widen the interval. The cut-off is above
# the 3.84 of a known model; with both, coverage is near 95% on fGn and ARFIMA.
_PRICE, _CUTOFF = 3.0, 4.5
_LONGEST_STEP = 0.15
_MAX_STEPS = 30


def d_interval(comparison: Comparison) -> tuple[float, float]:
    """Every d at which some fractional model's profile likelihood comes near the best of all."""
    fits = comparison.stationary(Memory.FRACTIONAL)
    scores = np.array([comparison.score(fitted, _PRICE) for fitted in fits])
    slacks = (scores.min() + _CUTOFF - scores) * comparison.inflation
    ends = [
        _profile_end(comparison, fitted, slack, side)
        for fitted, slack in zip(fits, slacks, strict=True)
        if slack > 0
        for side in (-1, 1)
    ]
    ends.append(comparison.fractional.d)
    return min(ends), max(ends)


def _profile_end(comparison: Comparison, best: Fitted, slack: float, side: int) -> float:
    """Walk from the optimum until the deviance has risen by ``slack``; its root is near linear."""
    limit = best.model.memory.value[side > 0]
    step = min(np.sqrt(slack * abs(best.d_variance)), _LONGEST_STEP)
    inside, inside_root = best, 0.0
    for _ in range(_MAX_STEPS):
        d = float(np.clip(inside.d + side * step, *best.model.memory.value))
        trial = fit_at(d, inside, comparison.band)
        root = np.sqrt(max(trial.deviance - best.deviance, 0) / slack)
        if root >= 1:
            return float(inside.d + (d - inside.d) * (1 - inside_root) / (root - inside_root))
        if d == limit:
            break
        inside, inside_root = trial, root
        step = min(1.3 * step, _LONGEST_STEP)
    return side * 0.5
