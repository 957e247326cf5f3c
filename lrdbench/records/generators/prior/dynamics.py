"""What drives a series, and the short-range filters that colour it."""

import math

import numpy as np
import scipy

from lrdbench.core.arrays import Vector
from lrdbench.records.generators.prior.draws import (
    Rng,
    autoregression,
    log_uniform,
    pick,
    sign,
    smooth_curve,
    unit,
)


def shocks(rng: Rng, n: int) -> Vector:
    """Independent values that are not normal."""
    match pick(rng, student=5, gamma=1.5, lognormal=1, power=1.5, mixture=1):
        case "student":
            drawn = rng.standard_t(log_uniform(rng, 1.3, 8), n)
        case "gamma":
            drawn = sign(rng) * rng.standard_gamma(log_uniform(rng, 0.3, 5), n)
        case "lognormal":
            drawn = sign(rng) * rng.lognormal(0, rng.uniform(0.3, 1.2), n)
        case "power":  # from two-valued, through uniform, to heavier than Laplace
            normal = rng.standard_normal(n)
            drawn = np.sign(normal) * abs(normal) ** rng.uniform(0, 2)
        case _:
            rare = rng.random(n) < log_uniform(rng, 0.005, 0.2)
            drawn = rng.standard_normal(n) * np.where(rare, log_uniform(rng, 3, 15), 1)
    return unit(drawn)


def volatility(rng: Rng, n: int) -> Vector:
    """A standard deviation for each time."""
    time = np.arange(n) / n
    match pick(rng, clustered=4, cascade=2, breaks=2, smooth=2):
        case "clustered":
            log = rng.uniform(0.15, 0.8) * autoregression(rng, n, log_uniform(rng, 2, 200))
        case "cascade":
            layers = (autoregression(rng, n, scale) for scale in np.geomspace(1, n / 4, 4))
            log = rng.uniform(0.1, 0.45) * sum(layers, np.zeros(n))
        case "breaks":
            places = np.sort(rng.random(rng.integers(1, 5)))
            log = rng.normal(0, 0.6, places.size + 1)[np.searchsorted(places, time)]
        case _:
            log = rng.uniform(0.15, 0.8) * smooth_curve(rng, time, int(rng.integers(1, 9)))
    return np.exp(log)


def short_range(rng: Rng, delay: np.ndarray, n: int) -> np.ndarray:
    """The response of a filter that leaves the memory alone. ``delay`` is exp(-i frequency)."""
    match pick(rng, ar=27, ma=33, arma=9, resonance=10, high_order=9, smooth=8, averaging=4):
        case "ar":
            return 1 / (1 - _autoregressive_root(rng, n) * delay)
        case "ma":  # mostly negative, which is much the harder to tell from a lower H
            theta = -rng.uniform(0.15, 0.72) if rng.random() < 0.8 else rng.uniform(0.15, 0.95)
            return 1 + theta * delay
        case "arma":
            numerator = 1 + rng.uniform(-0.85, 0.9) * delay
            return numerator / (1 - _autoregressive_root(rng, n) * delay)
        case "resonance":
            radius, angle = rng.uniform(0.4, 0.96), log_uniform(rng, 0.2, 3)
            return 1 / (1 - 2 * radius * math.cos(angle) * delay + radius**2 * delay**2)
        case "high_order":
            ar, ma = _stable(rng, int(rng.integers(0, 6))), _stable(rng, int(rng.integers(0, 4)))
            return np.polyval(ma[::-1], delay) / np.polyval(ar[::-1], delay)
        case "smooth":  # any shape at periods below a corner, and flat at longer ones
            corner = 1 / log_uniform(rng, 1, max(4, min(n / 64, 32)))
            places = np.arcsinh(np.linspace(0, 1, delay.size) / corner)
            curve = smooth_curve(rng, (places / places[-1]) ** 1.5, int(rng.integers(1, 7)))
            return np.exp(rng.uniform(0.1, 0.7) * curve)
        case _:
            width = int(log_uniform(rng, 2, 13))
            taps = np.ones(width) if rng.random() < 0.6 else np.hanning(width + 2)[1:-1]
            return scipy.fft.rfft(taps, 2 * (delay.size - 1))


def _autoregressive_root(rng: Rng, n: int) -> float:
    match pick(rng, moderate=70, negative=20, slow=10):
        case "moderate":
            return rng.uniform(0.15, 0.8)
        case "negative":
            return -rng.uniform(0.1, 0.9)
        case _:
            return math.exp(-1 / log_uniform(rng, 4.5, max(8, min(n / 50, 100))))


def _stable(rng: Rng, order: int) -> Vector:
    """A polynomial with no root in the unit circle, from random partial autocorrelations."""
    polynomial = np.ones(1)
    for lag in range(order):
        longer = np.append(polynomial, 0)
        polynomial = longer + rng.uniform(-0.7, 0.7) / (1 + lag / 3) * longer[::-1]
    return polynomial


def season_length(rng: Rng, n: int) -> int:
    """Half the time a length from the calendar."""
    if rng.random() < 0.5:
        return (4, 7, 12, 24)[rng.integers(4 if n >= 256 else 3)]
    return int(log_uniform(rng, 3, max(4, min(n / 8, 400))))


def seasonal(rng: Rng, delay: np.ndarray, n: int) -> np.ndarray:
    """The response of a seasonal AR or MA term."""
    term = rng.uniform(0.2, 0.85) * delay ** season_length(rng, n)
    if rng.random() < 0.2:
        term = -term
    return 1 / (1 - term) if rng.random() < 0.7 else 1 + term
