"""From values on an even grid to the one posterior that all the results follow from."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import scipy

from lrdbench.core.arrays import Vector
from lrdbench.diagnosis.gaps import bridged
from lrdbench.diagnosis.grid import Grid
from lrdbench.diagnosis.posterior import Posterior, infer
from lrdbench.diagnosis.preparation import Prepared, prepare
from lrdbench.diagnosis.prior import Bands, Thinning, bands_of
from lrdbench.diagnosis.regression import POWER_FLOOR, Decomposition, transform
from lrdbench.diagnosis.structure import Known, decompose, find_echo, search

MIN_LENGTH = 100
_DRAWS = 1600
LEAST_COSINES = 16
# A filter has emptied the periods whose power is this far below the steepest slope of a natural
# spectrum: d = 3/2 towards short periods, and d = -1/2 towards long ones.
_EMPTIED_SHORT, _EMPTIED_LONG = np.log(300), np.log(20)
# A smaller share of the standard deviation is only rounding, or the remains of a removed sinusoid.
_LEAST_NOISE = 1e-7
_PERIODS_TRIED, _MOST_KINKS = 64, 40
# The log odds against seasonal autocorrelation at any one lag.
_ECHO_PRICE = 8.0


class NoNoise(Exception):
    """Nothing random is left of the series."""


@dataclass(frozen=True, eq=False)
class SeriesFit:
    """The structures of a series, with their probabilities."""

    prepared: Prepared
    structures: list[Decomposition]
    shares: Vector
    # The first and the last cosine that no filter has emptied.
    passband: tuple[int, int]
    # The series as given is ``prepared.measured`` times this, plus ``centre``.
    size: float
    centre: float
    thinning: Thinning | None
    _posteriors: dict[tuple[int, int], list[Posterior]] = field(default_factory=dict, init=False)

    @property
    def best(self) -> Decomposition:
        return self.structures[int(self.shares.argmax())]

    @cached_property
    def noise_sd(self) -> float:
        """As a share of the series' standard deviation."""
        best = self.best
        return float(np.sqrt(np.sum(best.residual[1:] ** 2) / np.sum(~best.missing)))

    def inflation(self, bands: Bands) -> Vector:
        """Volatility that lasts as long as a band's period makes its power so much less certain."""
        squares = self.best.innovations[~self.best.missing] ** 2
        totals, found = np.append(0, squares.cumsum()) / squares.mean(), []
        for width in np.ceil(4 * np.pi / bands.frequencies).astype(int):
            # The product of neighbouring stretches has no bias from their own errors.
            loudness = np.diff(totals[::width]) / width
            found.append(np.mean(loudness[1:] * loudness[:-1]) if loudness.size > 3 else 1.0)
        return np.maximum(found, 1)

    def posteriors(self, first: int, last: int) -> list[Posterior]:
        """Of the noise from one cosine to another, for each structure."""
        if found := self._posteriors.setdefault((first, last), []):
            return found
        bands = bands_of(self.best.n, first, last)
        inflation = self.inflation(bands)
        for structure, share in zip(self.structures, self.shares, strict=True):
            power, freedom = structure.power(bands)
            draws = _DRAWS if share > 0.25 else _DRAWS // 4
            found.append(infer(bands, power, freedom / inflation, draws, self.thinning)[0])
        return found

    def as_measured(self) -> "SeriesFit":
        """The same structures on the series' own scale, where its trend and mean are."""
        if not self.prepared.logged:
            return self
        x = _standardised(self.prepared.measured)
        return replace(self, structures=[_again(x, each, each.echo) for each in self.structures])


def fit_series(x: Vector, grid: Grid, known: Known, *, clean: bool = True) -> SeriesFit:
    """x is on the grid, with NaN at its gaps. Raises `NoNoise`."""
    # A power of two loses no digit, and nothing overflows.
    size = float(np.ldexp(1.0, np.frexp(np.nanmax(abs(x)))[1] - 1))
    centre = float(np.nanmedian(x / size))
    x = x / size - centre
    prepared = prepare(x) if clean else Prepared(x, x)
    rounding = 4 * np.finfo(float).eps
    if (spread := np.nanstd(prepared.values)) <= rounding or _is_exact(x):
        raise NoNoise
    x = _standardised(prepared.values)
    first, last = _passband(bridged(x))
    state = decompose(x, bands_of(x.size, 1, last), known.terms(x.size))
    found = search(state, first=first, calendar=grid.calendar) if clean else [(state, 1.0)]
    structures, shares = zip(*found, strict=True)
    fit = SeriesFit(
        prepared, [*structures], np.array(shares), (first, last), size, centre * size, grid.thinning
    )
    if fit.noise_sd < max(_LEAST_NOISE, rounding / spread):
        raise NoNoise
    if clean and (echo := find_echo(fit.best)) is not None:
        echoing = replace(fit, structures=[_again(x, each, echo) for each in structures])
        if echoing.best.evidence > fit.best.evidence + _ECHO_PRICE:
            return echoing
    return fit


def _again(x: Vector, like: Decomposition, echo: Vector | float) -> Decomposition:
    terms = [(term.kind, term.place, term.columns, term.known) for term in like.terms]
    return decompose(x, like.bands, terms, echo)


def _standardised(x: Vector) -> Vector:
    return (x - np.nanmean(x)) / np.nanstd(x)


def _is_exact(x: Vector) -> bool:
    """Whether x, of size 1, is a few pieces of polynomials, or repeats as months do."""
    kinks = abs(np.diff(x[~np.isnan(x)], 4)) > 64 * np.finfo(float).eps
    if kinks.sum() <= min(_MOST_KINKS, kinks.size / 10):
        return True
    periods = 1 + np.flatnonzero(x[1 : x.size // 2] == x[0])[:_PERIODS_TRIED]
    return any(np.array_equal(x[period:], x[:-period]) for period in periods)


def _passband(x: Vector) -> tuple[int, int]:
    """A taper stops the rest of the spectrum from leaking into what a filter has emptied."""
    n, bands = x.size, bands_of(x.size, 1, x.size - 1)
    taper = np.sin(np.pi * (np.arange(n) + 0.5) / n) ** 2
    power = transform(taper * (x - np.average(x, weights=taper))) ** 2 + POWER_FLOOR
    # Means of logarithms within the bands, and medians across them, ignore cycles.
    spectrum = bands.sums(np.log(power)) / np.diff(bands.edges)
    spectrum = scipy.ndimage.median_filter(spectrum, 5, mode="mirror")
    rising = spectrum - 1.5 * bands.power_law
    emptied = np.flatnonzero(rising < np.maximum.accumulate(rising) - _EMPTIED_SHORT)
    last = max(int(bands.edges[emptied[0]]), 3 * LEAST_COSINES) if emptied.size else n
    falling = spectrum + 0.5 * bands.power_law
    crest = int(falling.argmax())
    emptied = np.flatnonzero(falling[:crest] < falling[crest] - _EMPTIED_LONG)
    if falling[:6].max() > falling[crest] - _EMPTIED_LONG:
        return 1, min(last, n) - 1
    # The filter's skirt reaches a little past the crest. Differencing has no crest at all.
    first = int(
        bands.edges[crest + 1] if 4 * bands.edges[crest] < last else bands.edges[emptied[-1]]
    )
    return min(first, min(last, n) - 1 - LEAST_COSINES), min(last, n) - 1
