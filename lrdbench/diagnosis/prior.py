"""What the spectrum of the noise may be: a power law times a short-range shape.

A model's log spectrum is ``shape + d * power_law``, up to a level, with a normal prior for d. The
table of docs/diagnosis.md describes `_families`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Lengths, Vector

# The priors of d, as (mean, standard deviation). |d| under `NO_MEMORY` counts as short memory.
_ZERO, _ONE, _MODERATE, _ANY = (0.0, 0.02), (1.0, 0.03), (0.17, 0.28), (0.7, 0.6)
NO_MEMORY = 0.05
# The standard deviation of d around a point of its grid. `_with_errors` finds fGn by it, so no
# other prior of d may have this value.
_ON_GRID = 0.025
_Mixture = Sequence[tuple[tuple[Vector | float, float], float]]
_USUAL = ((_ZERO, 0.3), (_ONE, 0.12), (_MODERATE, 0.48), (_ANY, 0.1))
_MOSTLY_SHORT = ((_ZERO, 0.8), (_MODERATE, 0.2))
# Shifts too small to find raise the lowest cosines: up to which one, and how probable that is.
_DRIFTS = {0.0: 0.88, 2.5: 0.08, 6.0: 0.04}
# The share of the prior for bends; their number of corners; and how fast the slope may change.
_BENT, _CORNERS, _STRENGTHS = 0.15, 8, (0.25, 1.0, 4.0)
# The families that may have a bend, and of how many of their shapes one is kept for that.
_BENDABLE = {
    "none": 1,
    "AR(1)": 7,
    "slow AR(1)": 5,
    "high-pass": 5,
    "fGn under white noise": 11,
    "a walk under white noise": 17,
}
# A power law holds over this many cosines at least, or nothing could be said of it.
_FEWEST_COSINES = 5
# However short the series, an AR(1) coefficient of 0.96, which is tanh(4 / 2), is possible.
_ALWAYS_POSSIBLE = 4.0
# A pole is slow from a coefficient of 0.9.
_SLOW = 2.95
_BAND_GROWTH, _LEAST_BANDS = 0.25, 20


@dataclass(frozen=True, eq=False)
class Bands:
    """Groups of the cosines ``first`` to ``last`` of a series of n points.

    Cosine j has the period 2 n / j. The bands widen by a quarter each.
    """

    n: int
    edges: Lengths
    # The mean logarithm of each band's j.
    centres: Vector

    @property
    def frequencies(self) -> Vector:
        return np.pi / self.n * np.exp(self.centres)

    @property
    def power_law(self) -> Vector:
        return power_law(self.frequencies)

    def sums(self, values: Batch) -> Batch:
        """``values`` has an entry for each cosine from 0."""
        return np.add.reduceat(values[..., : self.edges[-1]], self.edges[:-1], axis=-1)

    def spread(self, values: Vector) -> Vector:
        """From a value a band to a value a cosine."""
        return np.interp(np.log(np.maximum(np.arange(self.n), 1)), self.centres, values)


@lru_cache(maxsize=16)
def bands_of(n: int, first: int, last: int) -> Bands:
    edges, widest = [first], max(3, (last - first) // _LEAST_BANDS)
    while edges[-1] <= last:
        width = min(widest, max(min(edges[-1], 3), round(_BAND_GROWTH * edges[-1])))
        edges.append(edges[-1] + width if edges[-1] + 1.5 * width <= last else last + 1)
    cuts = np.array(edges)
    return Bands(n, cuts, np.diff(scipy.special.gammaln(cuts)) / np.diff(cuts))


@dataclass(frozen=True)
class Thinning:
    """Each point stands for the mean of so many ``samples``, of which fewer were ``seen``."""

    samples: float
    seen: float

    def log_error(self, d: Vector) -> Vector:
        """The variance that this adds to fGn's means, over their spectrum at the shortest period.

        Samples vary around their mean by samples^(2 - 2H) - 1 times the variance of the means.
        """
        within = (self.samples ** (1 - 2 * d) - 1) / (self.samples - 1)
        factor = 2 * np.cos(np.pi * d) * scipy.special.gamma(2 * d + 2) / (2 * np.pi) ** (2 * d + 2)
        error = within * (self.samples / self.seen - 1)
        return np.log(error / factor) - fgn_log_spectrum(np.array([np.pi]), d)[:, 0]


@dataclass(frozen=True, eq=False)
class Models:
    """Each of some shapes under each of some bends. A bend is a matrix times white noise."""

    shapes: Batch
    # The part of each shape that is due to thinning.
    errors: Batch
    d_mean: Vector
    d_sd: Vector
    log_prior: Vector
    bends: np.ndarray

    @cached_property
    def squares(self) -> Batch:
        return self.shapes**2

    @cached_property
    def bend_covariances(self) -> np.ndarray:
        return self.bends @ self.bends.transpose(0, 2, 1)


@dataclass(frozen=True, eq=False)
class Prior:
    groups: list[Models]
    drifts: Batch
    drift_log_prior: Vector


# A family's name and share of the prior; its shapes and their relative weights; its priors of d.
_Family = tuple[str, float, Batch, Vector | float, _Mixture]


@lru_cache(maxsize=8)
def prior_of(bands: Bands, thinning: Thinning | None) -> Prior:
    size, bends = bands.centres.size, _bends(bands)
    families = list(_families(bands))
    # A bend makes up for a coarser grid.
    bent = [
        (name, weight, shapes[::every], _every(within, every), _coarser(priors, every))
        for name, weight, shapes, within, priors in families
        if (every := _BENDABLE.get(name))
    ]
    groups = [
        _models(families, 1 - _BENT, np.zeros((1, size, 1))),
        _models(bent, _BENT / len(bends), bends),
    ]
    if thinning:
        groups = [_with_errors(models, bands, thinning) for models in groups]
    drifts = np.log1p((np.array(list(_DRIFTS))[:, None] / np.exp(bands.centres)) ** 1.7)
    return Prior(groups, drifts, np.log(list(_DRIFTS.values())))


def _every(values: Vector | float, every: int) -> Vector:
    return np.atleast_1d(values)[::every]


def _coarser(priors: _Mixture, every: int) -> _Mixture:
    return [((_every(mean, every), sd), part) for (mean, sd), part in priors]


def _families(bands: Bands) -> Iterator[_Family]:
    frequency, law = bands.frequencies, bands.power_law
    slowest = np.pi / bands.n * (bands.edges[0] - 1 + _FEWEST_COSINES)
    longest = max(float(np.log(2 / slowest)), _ALWAYS_POSSIBLE)

    # A longer series tells nearer shapes apart.
    step = float(np.clip(np.sqrt(2048 / bands.edges[-1]), 0.25, 1))

    def pole(t: Vector) -> Batch:
        """AR(1) with the coefficient tanh(t / 2), which is a timescale of about exp(t) / 2."""
        return -np.log1p(np.expm1(2 * t)[:, None] * np.exp(-law) / 4)

    def usual(t: Vector) -> Vector:
        return 1 / (1 + (t / np.where(t > 0, 3, 1)) ** 2)

    def with_slow_poles(name: str, share: float, t: Vector, shapes: Batch) -> Iterator[_Family]:
        """Below a slow pole's knee may lie a power law that the shorter periods do not show."""
        slow = t > _SLOW
        share *= usual(t)[slow].sum() / usual(t).sum()
        yield f"slow {name}", 0.88 * share, shapes[slow], usual(t[slow]), [(_ZERO, 1.0)]
        row, d = _pairs(np.flatnonzero(slow), np.array([0.15, 0.28, 0.41]))
        hidden = np.logaddexp(0, np.log(4) - 2 * t[row, None] + law) - law
        memory = shapes[row] + d[:, None] * hidden
        yield f"memory below {name}", 0.12 * share, memory, usual(t[row]), [((d, 0.03), 1.0)]

    yield "none", 0.2, np.zeros((1, law.size)), 1.0, (*_USUAL, (_ONE, 0.25))
    # Fractional Gaussian noise, and its sum. The shape depends on d, so d is on a grid.
    d = np.arange(-0.475, 0.5, 0.05)
    aliased = fgn_log_spectrum(frequency, d) - d[:, None] * law
    yield "fGn", 0.22, aliased, np.where(d > 0, 1, 0.6), [((d, _ON_GRID), 1.0)]
    yield "fBm", 0.04, aliased, 1.0, [((d + 1, _ON_GRID), 1.0)]
    t = np.arange(-3, longest, 0.1 * step)
    yield "AR(1)", 0.24, pole(t[t <= _SLOW]), usual(t[t <= _SLOW]), _USUAL
    yield from with_slow_poles("AR(1)", 0.15, t, pole(t))
    # A gentle high-pass filter is a slow pole and a difference.
    yield (
        "high-pass",
        0.008,
        pole(t[(t > _SLOW) & (t < max(longest - 1, _SLOW + 0.2))]),
        1.0,
        [((-0.8, 0.2), 1.0)],
    )
    t = np.arange(-3, 2, 0.1 * step)
    yield "MA(1)", 0.1, -pole(t), 1 / (1 + t**2 / 4), _USUAL
    t, lift = _pairs(np.arange(0.5, longest, 0.3), np.arange(0.1, 2.2, 0.12) ** 1.5)
    shapes, fast = pole(t) - pole(t - lift), t <= _SLOW
    yield "ARMA(1,1)", 0.08, shapes[fast], usual(t[fast]), _MOSTLY_SHORT
    yield from with_slow_poles("ARMA(1,1)", 0.1, t, shapes)
    peak, damping = _pairs(np.geomspace(2 * slowest, 2.5, 36), np.geomspace(0.08, 1.5, 12))
    radius, unit = np.exp(-peak * damping)[:, None], np.exp(1j * frequency)
    resonance = abs(1 - 2 * radius * np.cos(peak)[:, None] * unit + (radius * unit) ** 2)
    yield "AR(2)", 0.04, -2 * np.log(resonance), 1.0, _MOSTLY_SHORT
    # Sums of AR(1) series, whose variance goes as a power of their timescale.
    t = np.linspace(0, longest, 16)
    first, last, power = _pairs(t[:5], t, np.arange(-0.8, 1.1, 0.3))
    first, last, power = (each[last > first + 1] for each in (first, last, power))
    shares = np.exp((1 + power[:, None]) * t) * (t >= first[:, None]) * (t <= last[:, None])
    shapes, fast = np.log(shares @ np.exp(pole(t))), last <= _SLOW
    yield "sum of AR(1)", 0.012, shapes[fast], usual(last[fast]), [(_ZERO, 1.0)]
    yield from with_slow_poles("sum of AR(1)", 0.03, last, shapes)
    # Added white noise. It may hide a persistent power law up to some period, but no other.
    row, ratio = _pairs(np.arange(d.size), np.arange(-2, 5, 0.3 * step**0.5))
    signal = fgn_log_spectrum(np.append(frequency, 1), d)
    noisy = np.logaddexp(signal[row, :-1] - signal[row, -1:], ratio[:, None]) - d[row, None] * law
    hidden = ratio - np.maximum(-2 * d[row] * np.log(4 * slowest), 0)
    weights = np.where(d[row] > 0, 1, 0.15) * scipy.special.expit(-2 * (hidden + 1))
    yield "fGn under white noise", 0.15, noisy, weights, [((d[row], _ON_GRID), 1.0)]
    d, equal = _pairs(np.arange(0.5, 1.5, 0.05), np.geomspace(min(5 * slowest, 4), 8, 20))
    floor = np.logaddexp(0, -d[:, None] * (law + 2 * np.log(equal)[:, None]))
    weights = (1 + 10 * np.isclose(d, 1)) * usual(np.log(8 / equal)) / d
    yield "a walk under white noise", 0.02, floor, weights, [((d, _ON_GRID), 1.0)]


def _pairs(*axes: np.ndarray) -> list[np.ndarray]:
    return [each.ravel() for each in np.meshgrid(*axes)]


def power_law(frequency: Vector) -> Vector:
    """The log spectrum that one unit of d adds."""
    return -2 * np.log(2 * np.sin(frequency / 2))


def fgn_log_spectrum(frequency: Vector, d: Vector) -> Batch:
    """The log spectrum of fGn (Beran 1994, proposition 2.1), its sum being two Hurwitz zetas."""
    power, share = 2 * d[:, None] + 2, frequency / (2 * np.pi)
    folded = scipy.special.zeta(power, share) + scipy.special.zeta(power, 1 - share)
    return np.log((1 - np.cos(frequency)) * folded)


def _bends(bands: Bands) -> np.ndarray:
    """Above a corner the slope jumps, and then wanders as Brownian motion in log frequency.

    That stands for any filter, peak or crossover.
    """
    u = bands.centres
    lowest = np.log(bands.edges[0] + 2 * _FEWEST_COSINES)
    ramps, steps = np.maximum(u[:, None] - u, 0), np.sqrt(np.gradient(u))
    bends = []
    for corner in np.linspace(min(lowest, u[-3]), u[-3], _CORNERS):
        above = u >= corner
        kink = np.maximum(u - corner, 0)[:, None]
        bends.append(np.hstack([0.7 * kink, ramps * steps * above, np.diag(0.08 * above)]))
    return np.concatenate([strength * np.array(bends) for strength in _STRENGTHS])


def _models(families: Sequence[_Family], share: float, bends: np.ndarray) -> Models:
    rows, share = [], share / sum(family[1] for family in families)
    for _, weight, shapes, relative, priors in families:
        within = np.broadcast_to(relative, len(shapes))
        for (mean, sd), part in priors:
            prior = share * weight * within / within.sum() * part / sum(p for _, p in priors)
            rows.append((shapes, *np.broadcast_arrays(mean, sd, np.log(prior))))
    shapes, means, sds, log_priors = map(np.concatenate, zip(*rows, strict=True))
    return Models(shapes, np.broadcast_to(0.0, shapes.shape), means, sds, log_priors, bends)


def _with_errors(models: Models, bands: Bands, thinning: Thinning) -> Models:
    """Only fGn has a known error. Short memory under white noise is short memory again."""
    fgn = (models.d_sd == _ON_GRID) & (models.d_mean < 0.5)
    d, errors = models.d_mean[fgn], np.zeros(models.shapes.shape)
    spectra = models.shapes[fgn] + d[:, None] * bands.power_law
    errors[fgn] = np.logaddexp(0, thinning.log_error(d)[:, None] + spectra[:, -1:] - spectra)
    return replace(models, shapes=models.shapes + errors, errors=errors)
