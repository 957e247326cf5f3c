"""Fit every model to one band, and weigh the explanations against each other."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from lrdbench.diagnosis.bands import Band, binned
from lrdbench.diagnosis.models import DOMINANT_WALK, Fitted, Memory, Model, fit_all
from lrdbench.diagnosis.structure import Structure

_ORDERS = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (2, 1), (2, 2))
_STATIONARY = (
    *(Model(memory, p, q) for memory in (Memory.SHORT, Memory.FRACTIONAL) for p, q in _ORDERS),
    Model(Memory.FRACTIONAL, self_similar=True),
)
_MODELS = (
    *_STATIONARY,
    *(replace(model, wanders=True) for model in _STATIONARY),
    *(Model(Memory.UNIT_ROOT, p, q) for p, q in _ORDERS[:-1]),
    *(Model(Memory.INTEGRATED, p, q) for p, q in _ORDERS[:-2]),
    Model(Memory.FBM, self_similar=True),
)

# What a parameter has to earn in deviance. A second-order coefficient pays double: a pair of
# them can cut a notch wherever the periodogram happens to dip.
PRICE = 4.0

_MISFIT_SCORE = 3.5
_LEAST_ORDINATES = 24


@dataclass(frozen=True)
class Comparison:
    band: Band
    fits: list[Fitted]
    inflation: float
    # The same over all frequencies, where this band is narrower.
    whole: "Comparison | None" = None

    def score(self, fitted: Fitted, price: float = PRICE) -> float:
        """Lower is better."""
        model = fitted.model
        cost = sum((0, 1, 3)[order] for order in (model.p, model.q)) + model.wanders + model.frees_d
        return fitted.deviance / self.inflation + price * cost

    def is_walk(self, fitted: Fitted) -> bool:
        """Has a unit root, or a wandering mean that swamps the rest."""
        if not fitted.wander:
            return fitted.model.memory is Memory.UNIT_ROOT
        walk = self.band.count @ (fitted.wander / self.band.table[0])
        return bool(walk > DOMINANT_WALK * (self.band.count @ fitted.spectrum - walk))

    def sinks(self, fitted: Fitted) -> bool:
        """Has less power at the lowest frequency than on average, a wandering mean aside."""
        logs = np.log(np.maximum(fitted.spectrum - fitted.wander / self.band.table[0], 1e-300))
        return bool(logs[0] < np.average(logs, weights=self.band.count))

    def stationary(self, memory: Memory) -> list[Fitted]:
        """Best first."""
        return [one for one in self.ranked if one.model.memory is memory and not self.is_walk(one)]

    @cached_property
    def ranked(self) -> list[Fitted]:
        return sorted(self.fits, key=self.score)

    @cached_property
    def short(self) -> Fitted:
        return self.stationary(Memory.SHORT)[0]

    @cached_property
    def fractional(self) -> Fitted:
        """A root near 1 with d near -1/2 copies d near +1/2, so that disguise pays extra."""
        return min(
            self.stationary(Memory.FRACTIONAL),
            key=lambda one: self.score(one) + PRICE * (one.d < -0.25 and not self.sinks(one)),
        )

    @cached_property
    def walk(self) -> Fitted:
        return next(one for one in self.ranked if self.is_walk(one))

    @cached_property
    def integrated(self) -> Fitted:
        return next(one for one in self.ranked if one.model.frees_d and not one.model.stationary)

    @property
    def nonstationary(self) -> Fitted:
        return min(self.walk, self.integrated, key=self.score)

    @cached_property
    def adequate(self) -> bool:
        """Whether the bins scatter about the closest fit as means of exponentials should."""
        band, closest = self.band, min(fitted.deviance for fitted in self.fits)
        excess = (closest - 2 * band.count @ (np.log(band.power) + 1)) / self.inflation
        k = np.maximum(band.count, 1)
        mean = np.sum(2 * band.count * (np.log(k) - scipy.special.digamma(k)))
        variance = np.sum(4 * (k**2 * scipy.special.zeta(2, k) - k))
        return bool(excess < mean + _MISFIT_SCORE * np.sqrt(variance))


def compare(structure: Structure) -> Comparison:
    """On all frequencies if some model fits them, and otherwise on the lowest ones only."""

    def over(m: int, whole: Comparison | None) -> Comparison:
        band = binned(structure.power[:m], structure.n, structure.kept[:m])
        return Comparison(band, fit_all(_MODELS, band), structure.inflation, whole)

    current = whole = over(structure.power.size, None)
    settled = whole.adequate
    # The widest band that passes does so narrowly, with d making up for what is wrong; so the
    # band is halved once more.
    while not settled and current.band.m >= 2 * _LEAST_ORDINATES:
        wider, current = current, over(current.band.m // 2, whole)
        settled = wider.adequate and current.adequate
    return current
