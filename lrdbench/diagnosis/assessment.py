"""From a series to a verdict: clean it, choose the frequencies, estimate d, and check the estimate.

docs/diagnosis.md describes the steps. Throughout this package, an *ordinate* is the periodogram at
one Fourier frequency, a *band* is the lowest m of them, and *deviance* is -2 log-likelihood.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.diagnosis.comparison import Comparison, compare
from lrdbench.diagnosis.memory import MEMORY_PENALTY, Reading, read_memory
from lrdbench.diagnosis.preparation import Prepared, prepare
from lrdbench.diagnosis.scales import LEAST_ORDINATES, checked_below, widest_fitting
from lrdbench.diagnosis.seasonality import Season, find_season
from lrdbench.diagnosis.smoothing import find_crest, resampled
from lrdbench.diagnosis.structure import Structure, find_structure

MIN_LENGTH = 100
# A longer series is averaged in blocks, which keeps its memory and bounds the work.
MAX_ANALYSED = 2**18
# A smaller share of the variance is only rounding, or the remains of a removed sinusoid.
_LEAST_NOISE = 1e-14
_PERIODS_TRIED = 64
_LEAST_RESAMPLED = 64


class NoNoise(Exception):
    """Nothing random is left of the series."""


@dataclass(frozen=True)
class View:
    """A series at one resolution."""

    structure: Structure
    # Original samples per point of this view, and the standard deviation that it was divided by.
    block: float
    unit: float

    @property
    def relative_sd(self) -> float:
        """The standard deviation after cleaning, as a multiple of ``unit``."""
        return float(np.sqrt(self.structure.variance))

    @property
    def noise_sd(self) -> float:
        return self.unit * self.relative_sd


@dataclass(frozen=True)
class Doubt:
    """A second estimate, from longer scales or with less cleaning, that gives another verdict."""

    cause: Literal["scale", "cleaning"]
    reading: Reading
    shortest_period: float


@dataclass(frozen=True)
class Assessment:
    prepared: Prepared
    # The series at full resolution, and as judged. They differ if smoothing was found, since the
    # series is then downsampled.
    whole: View
    judged: View
    # The fits to the widest band that was tried.
    widest: Comparison
    reading: Reading
    season: Season | None = None
    doubt: Doubt | None = None

    @property
    def smoothed(self) -> bool:
        return self.judged is not self.whole

    @property
    def span(self) -> float:
        return self.judged.block * self.judged.structure.n

    @property
    def shortest_period(self) -> float:
        return self.span / self.reading.comparison.band.m

    @property
    def verdict(self) -> str:
        if self.doubt or not self.reading.comparison.adequate:
            return "inconclusive"
        return self.reading.verdict

    @property
    def interval(self) -> tuple[float, float]:
        """The interval for d. It spans both readings if they disagree."""
        readings = [self.reading, *([self.doubt.reading] if self.doubt else [])]
        return min(one.low for one in readings), max(one.high for one in readings)

    @property
    def hurst(self) -> tuple[float, float, float] | None:
        """H and its interval. For a nonstationary series, they describe its increments."""
        reading = self.reading
        if self.verdict == "inconclusive" or not reading.determined:
            return None
        offset = -0.5 if self.verdict == "nonstationary" else 0.5
        H, low, high = (min(d + offset, 1.0) for d in (reading.d, reading.low, reading.high))
        return H, low, high

    @property
    def near_unit_root(self) -> bool:
        """Whether differencing would help: d is nearer 1 than 1/2, and is not buried in noise."""
        buried = self.reading.fit.noise > self.judged.structure.variance / 2
        return self.reading.d >= 0.75 and not buried

    @property
    def margin(self) -> float:
        """The evidence for long memory in deviance; positive exactly when that is the verdict."""
        evidence = self.reading.evidence
        if self.verdict == "long_memory":
            return max(evidence, 1e-6)
        if self.reading.d <= 0 or self.verdict == "nonstationary":
            return -abs(evidence + MEMORY_PENALTY) - MEMORY_PENALTY
        return min(evidence, -1e-6)


def assess(x: Vector, *, min_scale: float = 2, clean: bool = True) -> Assessment:
    """x varies, has NaN at its gaps, and at least `MIN_LENGTH` values. Raises `NoNoise`."""
    if _repeats_exactly(x):
        raise NoNoise
    x = x / np.nanmax(abs(x))
    x -= np.nanmedian(x[:: 1 + x.size // MAX_ANALYSED])
    found, doubtful = _assess(x, min_scale, clean, firm_only=False)
    if doubtful and not found.doubt:
        other, _ = _assess(x, min_scale, clean, firm_only=True)
        if other.reading.verdict != found.verdict and other.reading.contradicts(found.reading):
            return replace(found, doubt=Doubt("cleaning", other.reading, other.shortest_period))
    return found


def _assess(x: Vector, min_scale: float, clean: bool, firm_only: bool) -> tuple[Assessment, bool]:
    """The assessment, and whether it removed anything that ``firm_only`` would have left in."""

    def view(values: Vector, block: float) -> View:
        if not (unit := float(np.nanstd(values))):
            raise NoNoise
        scaled = (values - np.nanmean(values)) / unit
        structure = find_structure(scaled, search=clean, firm_only=firm_only)
        if structure.variance < _LEAST_NOISE:
            raise NoNoise
        return View(structure, block, unit)

    prepared = prepare(x, firm_only) if clean else Prepared(x)
    block = -(-x.size // MAX_ANALYSED)
    x = _block_means(prepared.values, block)
    span = block * x.size
    whole = judged = view(x, block)
    m, smoothed = min(x.size // 2, int(span / min_scale)), False
    if crest := find_crest(whole.structure):
        size = min(x.size, max(2 * round(1.25 * crest), _LEAST_RESAMPLED))
        judged = view(resampled(x, size), span / size)
        # A longer series uses a smaller share of the frequencies below the crest, so that the
        # filter's bias stays smaller than the standard error.
        m = min(m, max(round(min(crest, 4 * crest**0.75)), LEAST_ORDINATES))
        smoothed = m > crest**0.75
    structure = judged.structure
    widest = compare(structure, m, smoothed=smoothed)
    comparison = widest_fitting(structure, widest)
    if season := find_season(structure) if clean else None:
        filtered = replace(structure, power=season.power)
        refitted = compare(filtered, m, smoothed=smoothed)
        narrowed = widest_fitting(filtered, refitted)
        # Any poor fit leaves correlation at some lag, so keep the season only if filtering it
        # out lets a model fit the whole band, or a wider one than before.
        if narrowed is refitted or narrowed.band.m > comparison.band.m:
            structure, widest, comparison = filtered, refitted, narrowed
            judged = replace(judged, structure=filtered)
            whole = whole if crest else judged
        else:
            season = None
    reading, lower = checked_below(structure, read_memory(comparison))
    doubt = Doubt("scale", lower, span / lower.comparison.band.m) if lower else None
    found = Assessment(prepared, whole, judged, widest, reading, season, doubt)
    return found, prepared.doubtful or structure.doubtful


def _block_means(x: Vector, block: int) -> Vector:
    blocks = x[: x.size - x.size % block].reshape(-1, block)
    counts = np.count_nonzero(~np.isnan(blocks), axis=1)
    return np.where(2 * counts >= block, np.nansum(blocks, axis=1) / np.maximum(counts, 1), np.nan)


def _repeats_exactly(x: Vector) -> bool:
    """Whether x is exactly periodic, as a column of months or hours is."""
    periods = 1 + np.flatnonzero(x[1 : x.size // 2] == x[0])[:_PERIODS_TRIED]
    return any(np.array_equal(x[period:], x[:-period]) for period in periods)
