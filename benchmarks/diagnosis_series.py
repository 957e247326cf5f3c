"""Building blocks of the simulated series in diagnosis_cases.py."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import signal

import lrdbench

Maker = Callable[[np.random.Generator, int], np.ndarray]


@dataclass(frozen=True)
class Case:
    name: str
    make: Maker
    # Of the series, or of its increments for a path; None where neither has one.
    H: float | None = 0.5
    path: bool = False
    n: int = 2048
    # Takes values out of a series; the verdict is then compared with the complete series'.
    lose: Callable[[np.random.Generator, np.ndarray], np.ndarray] | None = None


def process(family: str, **params: object) -> Maker:
    return lambda rng, n: lrdbench.simulate(family, n=n, seed=int(rng.integers(2**63)), **params)


def fgn(H: float) -> Maker:
    return process("fGn", H=H)


def arfima(d: float = 0.0, phi: object = 0.0, theta: object = 0.0) -> Maker:
    return process("ARFIMA", d=d, phi=phi, theta=theta)


def white(rng: np.random.Generator, n: int) -> np.ndarray:
    return rng.standard_normal(n)


def student(df: float) -> Maker:
    return lambda rng, n: rng.standard_t(df, n)


def plus(noise: Maker, *additions: Maker) -> Maker:
    """The additions are in standard deviations of the noise."""

    def make(rng: np.random.Generator, n: int) -> np.ndarray:
        x = noise(rng, n)
        return x + x.std() * sum(addition(rng, n) for addition in additions)

    return make


def then(noise: Maker, change: Callable[[np.ndarray], np.ndarray]) -> Maker:
    return lambda rng, n: change(noise(rng, n))


def cycle(period: float = 365.25, amplitude: float = 1.0, shape: Callable = np.sin) -> Maker:
    return lambda rng, n: amplitude * shape(2 * np.pi * (np.arange(n) / period + rng.random()))


def season(period: int) -> Maker:
    return lambda rng, n: np.resize(rng.standard_normal(period), n)


def path(name: str, increments: Maker, H: float = 0.5, n: int = 2048) -> Case:
    return Case(name, then(increments, np.cumsum), H, path=True, n=n)


def filtered(noise: Maker, b: np.ndarray, a: np.ndarray | float = 1.0) -> Maker:
    return lambda rng, n: signal.lfilter(b, a, noise(rng, n + 1000))[1000:]


def oversampled(noise: Maker, factor: int) -> Maker:
    """Joined by straight lines."""

    def make(rng: np.random.Generator, n: int) -> np.ndarray:
        x = noise(rng, n // factor + 2)
        return np.interp(np.arange(n) / factor, np.arange(x.size), x)

    return make


def envelope(b: np.ndarray, a: np.ndarray | float = 1.0, amplitude: Maker | None = None) -> Maker:
    """Of white noise after a band-pass filter, forwards and backwards."""

    def make(rng: np.random.Generator, n: int) -> np.ndarray:
        band = signal.filtfilt(b, a, rng.standard_normal(n))
        return abs(signal.hilbert(band * (amplitude(rng, n) if amplitude else 1)))

    return make


def lognormal(noise: Maker, sd: float) -> Maker:
    return then(noise, lambda x: np.exp(sd * (x - x.mean()) / x.std()))


def times(first: Maker, second: Maker) -> Maker:
    return lambda rng, n: first(rng, n) * second(rng, n)


def stretches(share: float, count: int) -> Callable[[np.random.Generator, np.ndarray], np.ndarray]:
    def lose(rng: np.random.Generator, x: np.ndarray) -> np.ndarray:
        x, part, length = x.copy(), x.size // count, round(share * x.size / count)
        for start in part * np.arange(count) + rng.integers(part - length, size=count):
            x[start : start + length] = np.nan
        return x

    return lose
