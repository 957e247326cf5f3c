"""Fit every model to one band, and weigh the explanations against each other."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from lrdbench.diagnosis.bands import Band, binned
from lrdbench.diagnosis.models import DOMINANT_WALK, Fitted, Memory, Model, fit_all
from lrdbench.diagnosis.structure import Structure

_ORDERS = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (2, 1), (2, 2))
_BASIC = (
    *(Model(memory, p, q) for memory in (Memory.SHORT, Memory.FRACTIONAL) for p, q in _ORDERS),
    Model(Memory.FGN),
)
_MODELS = (
    *_BASIC,
    *(replace(model, wanders=True) for model in _BASIC),
    *(Model(Memory.UNIT_ROOT, p, q) for p, q in _ORDERS[:-1]),
    *(Model(Memory.INTEGRATED, p, q) for p, q in _ORDERS[:-2]),
    Model(Memory.FBM),
    Model(Memory.FGN, noisy=True),
    Model(Memory.SIGNAL, noisy=True),
    Model(Memory.SIGNAL, p=1, noisy=True),
    Model(Memory.SIGNAL, noisy=True, wanders=True),
)

# Each parameter adds this to the deviance. A second-order coefficient adds twice as much: a pair
# of them can cut a notch wherever the periodogram happens to dip.
PENALTY = 4.0
# Added noise is common, and cannot be negative, so it gains less by chance.
_NOISE_PENALTY = 1.5
# n (1 - root) of a detrended random walk is below this all but once in a thousand.
_UNIT_ROOT_REACH = 40.0

_MISFIT_SCORE = 3.5


@dataclass(frozen=True)
class Comparison:
    band: Band
    fits: list[Fitted]
    inflation: float

    def score(self, fitted: Fitted) -> float:
        """Lower is better."""
        model = fitted.model
        cost = sum((0, 1, 3)[order] for order in (model.p, model.q)) + model.wanders + model.frees_d
        return fitted.deviance / self.inflation + PENALTY * cost + _NOISE_PENALTY * model.noisy

    def is_walk(self, fitted: Fitted) -> bool:
        """Has a unit root, or a wandering mean that swamps the rest."""
        if not fitted.wander:
            return fitted.model.memory is Memory.UNIT_ROOT
        walk = self.band.count @ (fitted.wander / self.band.table[0])
        return bool(walk > DOMINANT_WALK * (self.band.count @ fitted.spectrum - walk))

    def sinks(self, fitted: Fitted) -> bool:
        """Has less power at the lowest frequency than on average.

        A wandering mean hides that, so the power must then fall to half before it rises.
        """
        logs = np.log(fitted.spectrum)
        lowest = logs[: logs.size // 2].min() + np.log(2) if fitted.wander else logs[0]
        return bool(lowest < np.average(logs, weights=self.band.count))

    def hides_unit_root(self, fitted: Fitted) -> bool:
        """Has an autoregressive root that this series is too short to tell from 1."""
        first, second = [*fitted.ar, 0.0, 0.0][:2]
        spread = complex(first**2 + 4 * second) ** 0.5
        distance = abs(1 - (first + spread) / 2)
        return bool(fitted.model.p) and distance * self.band.n < _UNIT_ROOT_REACH

    @cached_property
    def ranked(self) -> list[Fitted]:
        return sorted(self.fits, key=self.score)

    @cached_property
    def short(self) -> Fitted:
        """The best fit with d = 0."""
        fits = (one for one in self.ranked if one.model.memory is Memory.SHORT)
        return next(one for one in fits if not self.is_walk(one))

    @cached_property
    def walk(self) -> Fitted:
        """The best fit with d = 1."""
        return next(one for one in self.ranked if self.is_walk(one))

    @cached_property
    def fractional(self) -> list[Fitted]:
        """The fits that estimate d, best first."""
        return [one for one in self.ranked if one.model.frees_d and not self.is_walk(one)]

    @cached_property
    def adequate(self) -> bool:
        """Whether the bins scatter about the closest fit as means of exponentials should."""
        band, closest = self.band, min(fitted.deviance for fitted in self.fits)
        excess = (closest - 2 * band.count @ (np.log(band.power) + 1)) / self.inflation
        k = np.maximum(band.count, 1)
        mean = np.sum(2 * band.count * (np.log(k) - scipy.special.digamma(k)))
        variance = np.sum(4 * (k**2 * scipy.special.zeta(2, k) - k))
        return bool(excess < mean + _MISFIT_SCORE * np.sqrt(variance))


def compare(structure: Structure, m: int, *, smoothed: bool = False) -> Comparison:
    """On the lowest m frequencies."""
    band = binned(structure.power[:m], structure.n, structure.kept[:m], smoothed=smoothed)
    return Comparison(band, fit_all(_MODELS, band), structure.inflation)
