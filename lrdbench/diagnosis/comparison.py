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

# Each parameter adds this to the deviance. A second-order coefficient adds twice as much, because
# such models can fit a chance dip anywhere in the periodogram.
PENALTY = 4.0
# Smaller, because added noise is common and, being nonnegative, improves a fit less by chance.
_NOISE_PENALTY = 1.5
# For a detrended random walk, n (1 - the fitted AR root) exceeds this once in a thousand series.
_UNIT_ROOT_REACH = 40.0
# A model fails to fit if its deviance is this many standard deviations above the expected one.
_MISFIT_SCORE = 3.5


@dataclass(frozen=True)
class Comparison:
    band: Band
    fits: list[Fitted]
    inflation: float

    def score(self, fitted: Fitted) -> float:
        """The deviance plus the penalties for its parameters. Lower is better."""
        model = fitted.model
        cost = sum((0, 1, 3)[order] for order in (model.p, model.q)) + model.wanders + model.frees_d
        return fitted.deviance / self.inflation + PENALTY * cost + _NOISE_PENALTY * model.noisy

    def is_walk(self, fitted: Fitted) -> bool:
        """Whether the fit is a random walk: it has a unit root, or its wandering mean dominates."""
        if not fitted.wander:
            return fitted.model.memory is Memory.UNIT_ROOT
        walk = self.band.count @ (fitted.wander / self.band.table[0])
        return bool(walk > DOMINANT_WALK * (self.band.count @ fitted.spectrum - walk))

    def sinks(self, fitted: Fitted) -> bool:
        """Whether the spectrum falls towards frequency zero, as antipersistence requires.

        A wandering mean lifts the lowest frequencies, so with one it is enough that the spectrum
        dips to half its average level somewhere in the lower half of the bins.
        """
        logs = np.log(fitted.spectrum)
        lowest = logs[: logs.size // 2].min() + np.log(2) if fitted.wander else logs[0]
        return bool(lowest < np.average(logs, weights=self.band.count))

    def hides_unit_root(self, fitted: Fitted) -> bool:
        """Whether the fit has an AR root that this series is too short to tell from 1."""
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
        """Whether some model fits: the bins differ from it no more than chance would make them.

        Under the right model, a bin is the spectrum times a mean of unit exponential variables.
        """
        band, closest = self.band, min(fitted.deviance for fitted in self.fits)
        excess = (closest - 2 * band.count @ (np.log(band.power) + 1)) / self.inflation
        k = np.maximum(band.count, 1)
        mean = np.sum(2 * band.count * (np.log(k) - scipy.special.digamma(k)))
        variance = np.sum(4 * (k**2 * scipy.special.zeta(2, k) - k))
        return bool(excess < mean + _MISFIT_SCORE * np.sqrt(variance))


def compare(structure: Structure, m: int, *, smoothed: bool = False) -> Comparison:
    """Fit every model to the lowest m frequencies."""
    band = binned(structure.power[:m], structure.n, structure.kept[:m], smoothed=smoothed)
    return Comparison(band, fit_all(_MODELS, band), structure.inflation)
