"""From a series to a verdict: clean it, compare the models, and apply the decision rule."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.diagnosis.comparison import PRICE, Comparison, compare
from lrdbench.diagnosis.interval import d_interval
from lrdbench.diagnosis.models import Fitted, Memory
from lrdbench.diagnosis.outliers import find_spikes
from lrdbench.diagnosis.seasonality import Season, find_season
from lrdbench.diagnosis.structure import Structure, find_structure
from lrdbench.numerics.rows import standardise

MIN_LENGTH = 100
# A longer series is averaged in blocks, which keeps its memory and bounds the work.
MAX_ANALYSED = 2**18
# What d has to earn in deviance, against the best account without it.
MEMORY_PRICE = 6.5
# A unit root stands until a stationary model beats it by this much more than its price, and
# d > 1/2 has to win by as much.
_PRESUMPTION = 2.0
# Of the variance. Less than this is what an imperfectly tuned sinusoid or rounding leaves.
_LEAST_NOISE = 1e-14
_PERIODS_TRIED = 64


class NoNoise(Exception):
    """Nothing random is left of the series."""


@dataclass(frozen=True)
class Assessment:
    # Samples to a block. The structure and the comparison count in blocks.
    block: int
    # Of the original samples; sizes are in the units of the structure.
    spike_positions: np.ndarray
    spike_sizes: Vector
    structure: Structure
    comparison: Comparison
    season: Season | None = None

    @property
    def noise_sd(self) -> float:
        return float(np.sqrt(self.structure.variance))

    @property
    def stationary(self) -> Fitted:
        return self.comparison.fractional if self.evidence > 0 else self.comparison.short

    @cached_property
    def evidence(self) -> float:
        """For d other than 0, in deviance past what is needed."""
        found = self.comparison
        if found.fractional.d < 0 and not found.sinks(found.fractional):
            return -MEMORY_PRICE  # a negative d that only reshapes positive correlation
        return found.score(found.short) - found.score(found.fractional) + PRICE - MEMORY_PRICE

    @cached_property
    def _stationary_score(self) -> float:
        return min(map(self.comparison.score, (self.comparison.short, self.comparison.fractional)))

    @cached_property
    def _leads(self) -> tuple[float, float]:
        """Of the stationary models over a walk, and over d > 1/2."""
        found = self.comparison
        return (
            found.score(found.walk) - self._stationary_score - _PRESUMPTION,
            found.score(found.integrated) - self._stationary_score,
        )

    @cached_property
    def verdict(self) -> str:
        over_walk, over_integrated = self._leads
        if not self.comparison.adequate:
            return "inconclusive"
        if over_walk < 0 or over_integrated < -_PRESUMPTION:
            return "nonstationary"
        if over_integrated < 0:
            return "inconclusive"
        if self.evidence <= 0:
            return "short_memory"
        return "long_memory" if self.comparison.fractional.d > 0 else "antipersistent"

    @property
    def margin(self) -> float:
        """Deviance to spare on the closest condition for long memory; negative if one fails."""
        evidence = self.evidence
        if self.comparison.fractional.d <= 0:
            evidence = -abs(evidence + MEMORY_PRICE) - MEMORY_PRICE
        margin = min(evidence, *self._leads)
        return margin if self.verdict == "long_memory" else min(margin, -1e-6)

    @cached_property
    def hurst(self) -> tuple[float, float, float] | None:
        """The estimate and its interval, unless short-range structure leaves d undetermined."""
        d = self.comparison.fractional.d
        if self.evidence <= 0 and (self.verdict != "short_memory" or d in Memory.FRACTIONAL.value):
            return None
        low, high = d_interval(self.comparison)
        # The interval holds H = 1/2 inside it exactly when the verdict does not reject it.
        if self.evidence <= 0:
            low, high = min(low, 0.0), max(high, 0.0)
        elif d > 0:
            low = max(low, 0.0)
        else:
            high = min(high, 0.0)
        return d + 0.5, low + 0.5, high + 0.5


def assess(x: Vector) -> Assessment:
    """x is finite, varies, and has at least `MIN_LENGTH` points. Raises `NoNoise`."""
    if _repeats_exactly(x):
        raise NoNoise
    x = x / abs(x).max()
    x -= np.median(x[:: 1 + x.size // MAX_ANALYSED])
    positions, medians = find_spikes(x)
    excess = x[positions] - medians
    x[positions] = medians
    block = -(-x.size // MAX_ANALYSED)
    x = x[: x.size - x.size % block].reshape(-1, block).mean(axis=1)
    if not (spread := x.std()):
        raise NoNoise
    structure = find_structure(standardise(x))
    if structure.variance < _LEAST_NOISE:
        raise NoNoise
    found = Assessment(block, positions, excess / spread, structure, compare(structure))
    if season := find_season(structure):
        filtered = replace(structure, power=season.power)
        comparison = compare(filtered)
        # Any misfit leaves correlation at some lag; a real season mends the fit.
        if comparison.whole is None or comparison.band.m > found.comparison.band.m:
            return replace(found, structure=filtered, comparison=comparison, season=season)
    return found


def _repeats_exactly(x: Vector) -> bool:
    """As a column of months or hours does."""
    periods = 1 + np.flatnonzero(x[1 : x.size // 2] == x[0])[:_PERIODS_TRIED]
    return any(np.array_equal(x[period:], x[:-period]) for period in periods)
