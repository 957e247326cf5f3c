"""What the posterior says of a series' memory: d by range of scales, and the verdict."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.diagnosis.fitting import SeriesFit
from lrdbench.diagnosis.posterior import Posterior, mixed
from lrdbench.diagnosis.prior import NO_MEMORY, Bands, bands_of

# A verdict needs this probability. Short memory needs less, and that `STRONG` is ruled out.
_VERY_SURE, _SURE, _LIKELY = 0.9, 0.8, 0.6
STRONG = 0.25
# Long memory returns to its level in the end, so its interval must end short of a random walk.
_NEARLY_A_WALK = 0.95
# A range ends where its slope may well differ by this much, and spans this ratio at least.
_OTHER_SLOPE, _NARROWEST = 0.15, 4.0
# A local slope is fitted under a normal window of this width in log frequency.
_WINDOW = 0.4


class Range(NamedTuple):
    """d from one period to another, in points of the grid."""

    shortest: float
    longest: float
    d: float
    d_low: float
    d_high: float


@dataclass(frozen=True, eq=False)
class Memory:
    """The posterior from one cosine to another. ``named``: the user has set the longest period."""

    fit: SeriesFit
    first: int
    last: int
    named: bool = False

    @cached_property
    def bands(self) -> Bands:
        return bands_of(self.fit.best.n, self.first, self.last)

    @cached_property
    def posterior(self) -> Posterior:
        return mixed(self.fit.posteriors(self.first, self.last), self.fit.shares)

    @cached_property
    def d(self) -> Vector:
        """The draws of d: at the longest periods, or across a named range."""
        if self.named:
            return self._slopes(np.ones(self.bands.centres.size))
        return self.posterior.d

    @cached_property
    def local_d(self) -> Batch:
        """For each draw, the slope around each band."""
        u = self.bands.centres
        return self._slopes(np.exp(-(((u[:, None] - u) / _WINDOW) ** 2) / 2))

    def _slopes(self, windows: np.ndarray) -> Batch:
        weights, law = windows * np.diff(np.log(self.bands.edges - 0.5)), self.bands.power_law
        centred = law - (weights @ law / weights.sum(axis=-1))[..., None]
        contrast = weights * centred / np.sum(weights * centred**2, axis=-1, keepdims=True)
        return (self.posterior.spectra - self.posterior.added) @ contrast.T

    @cached_property
    def _knee(self) -> int:
        """The first band of another regime than the longest periods', or one past the last."""
        edges, posterior = self.bands.edges, self.posterior
        departs = posterior.mean(abs(self.local_d - posterior.d[:, None]) > _OTHER_SLOPE) > 1 / 4
        # Under noise the slope nears d only slowly, so the longest range always gets a decade.
        inside = (edges[:-1] >= edges[0] * 2 + 18) & (edges[:-1] * _NARROWEST <= edges[-1])
        return int(np.argmax(np.append(departs & inside, True)))

    @cached_property
    def ranges(self) -> list[Range]:
        """From the shortest periods to the longest, whose d is the verdict's."""
        size = self.bands.centres.size
        knee = size if self.named else self._knee
        cuts = [knee, *self._cuts(knee, size), size] if knee < size else []
        found = [self._range(0, knee, self.d)]
        for start, end in pairwise(cuts):
            inside = (np.arange(size) >= start) & (np.arange(size) < end)
            found.append(self._range(start, end, self._slopes(inside)))
        return found[::-1]

    @property
    def overall(self) -> Range:
        """The average slope across all the periods."""
        size = self.bands.centres.size
        return self._range(0, size, self._slopes(np.ones(size)))

    def _range(self, start: int, end: int, d: Vector) -> Range:
        n, edges = self.bands.n, self.bands.edges
        return Range(2 * n / edges[end], min(2 * n / edges[start], n), *self.posterior.summary(d))

    def _cuts(self, start: int, end: int) -> list[int]:
        """Halve a range where its slope changes most, for as long as the halves differ."""
        edges, widths = self.bands.edges, -np.gradient(self.bands.power_law)
        slope = self.posterior.mean(self.local_d)

        def change(cut: int) -> tuple[float, float]:
            parts = slice(start, cut), slice(cut, end)
            left, right = (np.average(slope[part], weights=widths[part]) for part in parts)
            balance = np.prod([widths[part].sum() for part in parts])
            return balance * (left - right) ** 2, abs(left - right)

        wide = (edges >= _NARROWEST * edges[start]) & (_NARROWEST * edges <= edges[end])
        cut = max(np.flatnonzero(wide).tolist(), key=change, default=None)
        if cut is None or change(cut)[1] < 2 * _OTHER_SLOPE:
            return []
        return [*self._cuts(start, cut), cut, *self._cuts(cut, end)]

    @cached_property
    def probabilities(self) -> dict[str, float]:
        kinds = np.digitize(self.d, [-NO_MEMORY, NO_MEMORY, 0.5])
        shares = np.bincount(kinds, self.posterior.weights, 4).clip(0, 1).tolist()
        names = ("antipersistent", "short_memory", "long_memory", "nonstationary")
        return dict(zip(names, shares, strict=True))

    @property
    def emptied(self) -> bool:
        """Whether a filter has taken the longest periods. No natural series has d below -1/2."""
        return not self.named and (self.first > 1 or self.ranges[-1].d < -0.5)

    @property
    def mixes_regimes(self) -> bool:
        """Whether a named range has more than one slope."""
        return self.named and self._knee < self.bands.centres.size

    @cached_property
    def verdict(self) -> str:
        chance, (low, high) = self.probabilities, self.ranges[-1][3:]
        if self.emptied or self.mixes_regimes:
            return "inconclusive"
        if chance["antipersistent"] >= _SURE:
            return "antipersistent"
        # A slow AR(1) looks much like a walk, and differencing it by mistake is costly.
        if chance["nonstationary"] >= _VERY_SURE:
            return "nonstationary"
        # Where short memory is ruled out, all that is in doubt is how strong the memory is.
        if (chance["long_memory"] >= _SURE or low > NO_MEMORY) and high < _NEARLY_A_WALK:
            return "long_memory"
        if chance["short_memory"] >= _LIKELY and low > -0.5 and high < STRONG:
            return "short_memory"
        return "inconclusive"

    @property
    def probability(self) -> float | None:
        """Of the verdict. Memory past d = 1/2 is long too."""
        beyond = self.probabilities["nonstationary"] if self.verdict == "long_memory" else 0
        own = self.probabilities.get(self.verdict)
        return None if own is None else min(own + beyond, 1.0)

    @property
    def times_as_long(self) -> float:
        """Roughly, for a verdict: an interval narrows as the square root of the record's length."""
        longest = self.ranges[-1]
        return float(f"{max(((longest.d_high - longest.d_low) / (1.5 * STRONG)) ** 2, 2):.1g}")
