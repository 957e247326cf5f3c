"""The spectral models that compete to explain a series, and how each is fitted."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.diagnosis.bands import Band, bin_frequencies
from lrdbench.diagnosis.likelihood import (
    AR,
    MA,
    NOISE,
    PARAMETERS,
    ROLLOFF,
    SCALE,
    WANDER,
    D,
    maximise,
)
from lrdbench.numerics.spectra import difference_gain
from lrdbench.numerics.whittle import fgn_spectral_shape


class Memory(Enum):
    """What a model does at frequency zero; the value is its range of d."""

    SHORT = (0.0, 0.0)
    # These two overlap, so that no estimate stops at 1/2.
    FRACTIONAL = (-0.49, 0.75)
    INTEGRATED = (0.2, 2.5)
    UNIT_ROOT = (1.0, 1.0)
    FGN = (-0.49, 0.499)
    # With a lower d, fBm imitates a signal under white noise, and would escape the noise penalty.
    FBM = (0.57, 1.499)
    # A power law under added white noise, which would hide a negative d.
    SIGNAL = (0.0, 1.0)
    ANY = (-0.49, 2.5)


# A walk in noise counts as a path once it has this many times the variance of the noise.
DOMINANT_WALK = 4.0
_LARGEST_MA = 0.999
# Limits BACKGROUND's second reflection coefficient, so that a sharp AR peak cannot hide a cycle.
_BLUNT_RESONANCE = 0.95
_STEEPEST_ROLLOFF = 6.0
_DISTINCT = 0.03
_SHAPE_NODES = 51


@dataclass(frozen=True)
class Model:
    memory: Memory
    p: int = 0
    q: int = 0
    # Adds a random walk, whose 1/f^2 spectrum is also that of shifts and slow trends.
    wanders: bool = False
    # Adds white noise: measurement error, or the randomness of each return about its volatility.
    noisy: bool = False

    @property
    def self_similar(self) -> bool:
        """Whether the spectrum is that of fGn or fBm, and not that of ARFIMA."""
        return self.memory in (Memory.FGN, Memory.FBM)

    @property
    def frees_d(self) -> bool:
        return self.memory.value[0] < self.memory.value[1]

    @property
    def name(self) -> str:
        return (
            self._core_name + " plus noise" * self.noisy + " with a wandering mean" * self.wanders
        )

    @property
    def _core_name(self) -> str:
        if self.self_similar:
            return "fGn" if self.memory is Memory.FGN else "fBm"
        if self.frees_d:
            return f"ARFIMA({self.p},d,{self.q})"
        if self.memory is Memory.UNIT_ROOT:
            return f"ARIMA({self.p},1,{self.q})" if self.p + self.q else "random walk"
        if self.q:
            return f"ARMA({self.p},{self.q})" if self.p else f"MA({self.q})"
        return f"AR({self.p})" if self.p else "white noise"


# The noise model in the search for shifts and cycles. It covers short memory, long memory and
# paths alike, so that nothing is found only because the wrong kind of noise was assumed.
BACKGROUND = Model(Memory.ANY, 2, 1)


@dataclass(frozen=True)
class Fitted:
    model: Model
    theta: Vector
    # Minus twice the log-likelihood, up to a constant of the band.
    deviance: float
    d_variance: float
    spectrum: Vector

    @property
    def d(self) -> float:
        return float(self.theta[D])

    @property
    def wander(self) -> float:
        return float(self.theta[WANDER])

    @property
    def rolloff(self) -> float:
        return float(self.theta[ROLLOFF])

    @property
    def noise(self) -> float:
        return float(self.theta[NOISE])

    @property
    def ar(self) -> list[float]:
        return _coefficients(self.theta[AR : AR + 2])[: self.model.p]

    @property
    def ma(self) -> list[float]:
        """The MA coefficients, signed as in x(t) = e(t) + theta e(t-1)."""
        return [-value for value in _coefficients(self.theta[MA : MA + 2])[: self.model.q]]


def fit(model: Model, band: Band, near: Iterable[Fitted] = (), *, afresh: bool = True) -> Fitted:
    """The best of the optima reached from the ``near`` fits and from a spread of fresh starts."""
    starts = [other.theta for other in near]
    if afresh:
        starts += _fresh_starts(model, band)
    return _optima(model, band, _bounds(model, band.n, band.smoothed), starts)[0]


def fit_at(d: float, near: Fitted, band: Band) -> Fitted:
    """The same model with d held fixed: a point of the profile likelihood."""
    bounds = _bounds(near.model, band.n, band.smoothed).copy()
    bounds[:, D] = d
    start = near.theta.copy()
    if near.noise:
        # Start with the spectrum unchanged at the frequencies where the signal exceeds the noise.
        u = band.table[0]
        signal = np.exp(start[SCALE]) * u**-near.d
        weights = band.count * (signal / (signal + near.noise)) ** 2 + 1e-300
        start[SCALE] += (d - near.d) * np.average(np.log(u), weights=weights)
    return _optima(near.model, band, bounds, [start])[0]


def _optima(model: Model, band: Band, bounds: Batch, starts: list[Vector]) -> list[Fitted]:
    """The local optimum from each start, best first."""
    shape = _shape_table(band.n, band.m, model.memory if model.self_similar else None)
    work = np.empty((4, band.power.size, PARAMETERS + 1))
    optima = []
    for start in starts:
        theta = np.minimum(np.maximum(start, bounds[0]), bounds[1])
        spectrum = np.empty(band.power.size)
        deviance, variance = maximise(theta, bounds, band.table, shape, spectrum, work)
        optima.append(Fitted(model, theta, deviance, variance, spectrum))
    return sorted(optima, key=lambda optimum: optimum.deviance)


def fit_all(models: Iterable[Model], band: Band) -> list[Fitted]:
    """Fit each model, keeping every local optimum with a distinct d: the interval needs them all.

    Each model also starts from the best earlier fit nested in it, so it cannot do worse.
    """
    fits: list[Fitted] = []
    for model in models:
        nested = [other for other in fits if _nests(model, other.model)]
        starts = [other.theta for other in sorted(nested, key=lambda other: other.deviance)[:1]]
        bounds, first = _bounds(model, band.n, band.smoothed), len(fits)
        for optimum in _optima(model, band, bounds, starts + _fresh_starts(model, band)):
            if all(abs(optimum.d - other.d) > _DISTINCT for other in fits[first:]):
                fits.append(optimum)
    return fits


def _nests(outer: Model, inner: Model) -> bool:
    return (
        outer.p >= inner.p
        and outer.q >= inner.q
        and outer.wanders >= inner.wanders
        and outer.noisy >= inner.noisy
        and outer.self_similar == inner.self_similar
        and outer.memory.value[0] <= inner.memory.value[0]
        and outer.memory.value[1] >= inner.memory.value[1]
    )


@lru_cache(maxsize=256)
def _bounds(model: Model, n: int, smoothed: bool) -> Batch:
    high = np.zeros(PARAMETERS)
    high[SCALE] = 200.0
    high[ROLLOFF] = _STEEPEST_ROLLOFF * smoothed
    high[AR : AR + model.p] = 7.0
    high[MA : MA + model.q] = np.arctanh(_LARGEST_MA)
    if model.memory is Memory.ANY:
        high[AR + 1] = np.arctanh(_BLUNT_RESONANCE)
    bounds = np.stack([-high, high])
    if model.memory.value[0] > 0:
        # A moving-average root s near 1 undoes the integration: ARIMA(0,1,1) is a walk in noise,
        # and after detrending the ratio of their variances is n (1 - s)^2 / 15 s.
        half = 1 + 7.5 * DOMINANT_WALK / n
        bounds[1, MA : MA + model.q] = np.arctanh(half - np.sqrt(half**2 - 1))
    bounds[:, D] = model.memory.value
    bounds[1, WANDER] = np.inf if model.wanders else 0.0
    bounds[1, NOISE] = np.inf if model.noisy else 0.0
    return bounds


def _fresh_starts(model: Model, band: Band) -> list[Vector]:
    """Several starts, since the likelihood can have an optimum wherever the spectrum might bend."""
    if model.noisy:
        return [_signal_over_noise(band, d) for d in (0.3, 0.7)]
    roots = [(0.0, 0.0)]
    if model.p and model.q:
        corners = np.geomspace(8 * np.pi / band.n, band.frequency[-1], 4)[:3]
        roots = [(np.exp(-corner), np.exp(-1.5 * corner)) for corner in corners]
    elif model.p:
        roots.append((np.exp(-band.frequency[-1] / 30), 0.0))
    d = 0.0 if model.memory.value[0] <= 0 else 1.0
    guesses = [(d, ar, ma) for ar, ma in roots]
    if model.memory is Memory.FRACTIONAL and model.q:
        guesses.append((0.45, 0.2 * bool(model.p), 0.6))  # like strong memory under noise
    starts = []
    for d, ar, ma in guesses:
        theta = np.zeros(PARAMETERS)
        theta[AR], theta[MA] = np.arctanh(ar), np.arctanh(ma)
        theta[D] = d
        u = band.table[0]
        form = u ** -theta[D] * ((1 - ma) ** 2 + ma * u) / ((1 - ar) ** 2 + ar * u)
        theta[SCALE] = np.log(band.count @ (band.power / form) / band.count.sum())
        starts.append(theta)
    return starts


def _signal_over_noise(band: Band, d: float) -> Vector:
    """A start whose noise matches the high frequencies, and whose signal matches the lowest."""
    theta, few, half = np.zeros(PARAMETERS), slice(10), slice(band.power.size // 2, None)
    theta[D], theta[NOISE] = d, 0.8 * band.power[half].mean()
    theta[SCALE] = np.log(np.mean(band.power[few] * band.table[0, few] ** d))
    return theta


def _coefficients(pair: Vector) -> list[float]:
    first, second = np.tanh(pair).tolist()
    return [first * (1 - second), second]


@lru_cache(maxsize=32)
def _shape_table(n: int, m: int, self_similar: Memory | None) -> Batch:
    """Log spectra on a grid of d, each followed by its d; the kernel interpolates linearly."""
    frequency = bin_frequencies(n, m)
    log_u = 2 * np.log(difference_gain(frequency))
    if not self_similar:
        d = np.array([0.0, 1.0])
        return np.column_stack([-np.outer(d, log_u), d])
    order = int(self_similar is Memory.FBM)
    d = np.linspace(*Memory.FGN.value, _SHAPE_NODES)
    shape = np.log(fgn_spectral_shape(frequency, d + 0.5)).T.copy()
    shape -= shape[:, -1:]
    return np.column_stack([shape - order * log_u, d + order])
