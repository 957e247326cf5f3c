"""Fit every model to one band, and weigh the explanations against each other."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from lrdbench.estimators.diagnosis.bands import Band, binned
from lrdbench.estimators.diagnosis.models import DOMINANT_WALK, Fitted, Memory, Model, fit_all
from lrdbench.estimators.diagnosis.structure import Structure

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
_LEAST_ORDINATES = 48
_VOLATILITY_LAGS = 32


@dataclass(frozen=True)
class Comparison:
    band: Band
    fits: list[Fitted]
    # How much clustered volatility inflates a likelihood ratio.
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
        return self.stationary(Memory.FRACTIONAL)[0]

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
    """On the widest band that some model fits: memory is a matter of the lowest frequencies."""
    m, inflation = structure.power.size, _inflation(structure)
    whole = None
    while True:
        band = binned(structure.power[:m], structure.n, structure.kept[:m])
        comparison = Comparison(band, fit_all(_MODELS, band), inflation, whole)
        whole = whole or comparison
        m //= 2
        if comparison.adequate or m < _LEAST_ORDINATES:
            return comparison


def _inflation(structure: Structure) -> float:
    """The sample autocorrelation at lag k has the variance E[e(t)^2 e(t-k)^2] / n, not 1 / n."""
    squares = structure.innovations**2
    lags = np.arange(1, _VOLATILITY_LAGS + 1)
    products = [squares[lag:] @ squares[:-lag] / (squares.size - lag) for lag in lags]
    return max(1.0, float(np.average(products, weights=1 / lags) / squares.mean() ** 2))
