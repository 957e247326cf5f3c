"""One d with its interval, from the fits to one band, and the verdict that follows from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lrdbench.diagnosis.comparison import PENALTY, Comparison
from lrdbench.diagnosis.models import Fitted, Memory, fit_at

# The penalty on d when it is tested against d = 0.
MEMORY_PENALTY = 6.5
# A unit root is rejected only if a stationary model's score is better by this much.
_PRESUMPTION = 2.0
# The interval holds every d whose score is within this of the best. That is more than chi-square's
# 3.84, because the model is chosen from the data too. It is less than MEMORY_PENALTY, so that the
# interval excludes d = 0 whenever the test rejects it.
_CUTOFF = 5.5
# The large penalty and cutoff guard against mild short-range correlation. In a smoothed series the
# models' term for the filter absorbs that, so the penalty is lowered by this much.
_SMOOTHED_DISCOUNT = 2.0
# The cutoff for a smoothed series, and for fits with added noise, which can only raise d.
_LOWER_CUTOFF = 4.2
_LONGEST_STEP = 0.15
_MAX_STEPS = 30


@dataclass(frozen=True)
class Reading:
    """What one band says about d."""

    comparison: Comparison
    # The best of the fits that estimate d.
    fit: Fitted
    d: float
    low: float
    high: float
    # The evidence against d = 0: the gain in deviance less the penalty. Positive rejects it.
    evidence: float
    # Whether no stationary model clearly beats a unit root.
    walk_stands: bool
    # False if d cannot be separated from the short-range terms; it is then given as 0.
    determined: bool = True

    @property
    def verdict(self) -> str:
        if self.low > 0.5:
            return "nonstationary"
        if self.walk_stands and (self.holds(1) or self.holds(0)):
            return "inconclusive"
        if self.holds(0):
            return "short_memory" if self.d <= 0.5 else "inconclusive"
        return "long_memory" if self.low > 0 else "antipersistent"

    @property
    def lead_needed(self) -> float:
        """By how much a fit's score must beat the best with d = 0, to reject d = 0."""
        return _lead_needed(self.comparison)

    @property
    def close_call(self) -> bool:
        """Whether d = 0 is kept only because d has a larger penalty than other parameters."""
        return -self.lead_needed < self.evidence <= 0

    @property
    def chosen(self) -> Fitted:
        return self.comparison.short if self.verdict == "short_memory" else self.fit

    def holds(self, d: float) -> bool:
        return self.low <= d <= self.high

    def contradicts(self, other: "Reading") -> bool:
        return not self.holds(other.d) and not other.holds(self.d)


def read_memory(found: Comparison) -> Reading:
    def undisguised(one: Fitted) -> bool:
        # Two kinds of fit give a misleading d. An AR root near 1 lowers it by 1. And a negative d
        # is not antipersistence if the spectrum still rises towards frequency zero.
        return not found.hides_unit_root(one) and (one.d >= 0 or found.sinks(one))

    candidates = [one for one in found.fractional if undisguised(one)]
    best, short = candidates[0], found.score(found.short)
    evidence = short - found.score(best) - _lead_needed(found)
    stationary = min([short, *(found.score(one) for one in candidates if one.d < 0.499)])
    walk_stands = found.score(found.walk) - _PRESUMPTION < stationary
    if evidence > 0 or walk_stands:
        alike = [one for one in candidates if one.d * best.d >= 0]
        if walk_stands and best.d > 0.5:
            # AR terms can imitate a unit root even with no root near 1, so drop their low d.
            alike = [one for one in alike if one.d > 0.5 or not one.model.p]
        low, high = _interval(found, alike, undisguised)
        return Reading(
            found,
            best,
            float(np.clip(_averaged(found, alike), low, high)),
            low,
            high,
            evidence,
            walk_stands,
        )
    # A signal of size zero under added noise fits with any d, so such fits are left out.
    fits = [one for one in found.fractional if not one.model.noisy or _has_signal(found, one)]
    low, high = _interval(found, fits, lambda _: True)
    if found.score(best) > short:
        best = next(one for one in fits if one.model.memory.value[0] < 0 and not one.model.noisy)
    determined = abs(best.d) < 0.49 or found.score(best) <= short
    d = best.d if determined else 0.0
    low, high = min(low, d, 0.0), max(high, d, 0.0)
    return Reading(found, best, d, low, high, evidence, walk_stands, determined)


def _lead_needed(found: Comparison) -> float:
    return MEMORY_PENALTY - PENALTY - _SMOOTHED_DISCOUNT * (found.short.rolloff > 0)


def _has_signal(found: Comparison, noisy: Fitted) -> bool:
    """Whether the fit beats the same model with d = 0, with and without a wandering mean."""
    alone = replace(noisy.model, memory=Memory.SHORT, noisy=False)
    rivals = (one for one in found.fits if one.model in (alone, replace(alone, wanders=True)))
    return found.score(noisy) < min(map(found.score, rivals))


def _averaged(found: Comparison, fits: list[Fitted]) -> float:
    """The likelihood-weighted mean of d, which does not jump when the best model changes."""
    distinct = {(one.model.name, round(one.d, 2)): one for one in fits}.values()
    excess = np.array([found.score(one) - found.score(fits[0]) for one in distinct])
    return np.average([one.d for one in distinct], weights=np.exp(-excess / 2) * (excess < _CUTOFF))


def _interval(
    found: Comparison, fits: list[Fitted], allowed: Callable[[Fitted], bool]
) -> tuple[float, float]:
    """Every d at which some fit's profile likelihood comes near the best of all."""
    ends = []
    for one in fits:
        cutoff = _LOWER_CUTOFF if one.model.noisy or found.band.smoothed else _CUTOFF
        if (slack := (found.score(fits[0]) + cutoff - found.score(one)) * found.inflation) > 0:
            ends += [_profile_end(found, one, slack, side, allowed) for side in (-1, 1)]
    return float(min(ends)), float(max(ends))


def _profile_end(
    found: Comparison, best: Fitted, slack: float, side: int, allowed: Callable[[Fitted], bool]
) -> float:
    """Step d away from the optimum until the deviance has risen by ``slack``.

    The last step is interpolated in the square root of the rise, which is nearly linear in d.
    """
    limit = best.model.memory.value[side > 0]
    step = min(max(np.sqrt(slack * abs(best.d_variance)), 1e-3), _LONGEST_STEP)
    inside, inside_root = best, 0.0
    for _ in range(_MAX_STEPS):
        if inside.d == limit:
            break
        d = float(np.clip(inside.d + side * step, *best.model.memory.value))
        trial = fit_at(d, inside, found.band)
        root = np.sqrt(max(trial.deviance - best.deviance, 0) / slack)
        if root >= 1:
            return float(inside.d + (d - inside.d) * (1 - inside_root) / (root - inside_root))
        if not allowed(trial) or found.is_walk(trial):
            break
        inside, inside_root = trial, root
        step = min(1.3 * step, _LONGEST_STEP)
    return inside.d
