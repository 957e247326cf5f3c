"""Random choices that the ingredients share."""

import math

import numpy as np
import scipy

from lrdbench.core.arrays import Vector

Rng = np.random.Generator


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def sign(rng: Rng) -> float:
    return 1.0 if rng.random() < 0.5 else -1.0


def pick(rng: Rng, **weights: float) -> str:
    """One of the keywords, with a chance in proportion to its weight."""
    left = rng.random() * sum(weights.values())
    for name, weight in weights.items():
        left -= weight
        if left < 0:
            return name
    return next(iter(weights))  # rounding error


def unit(x: np.ndarray) -> Vector:
    """Mean 0 and variance 1; a constant becomes 0."""
    centred = x - x.sum() / x.size
    return centred / (math.sqrt(centred @ centred / x.size) or 1.0)


def autoregression(rng: Rng, n: int, timescale: float) -> Vector:
    """A stationary AR(1) of unit variance."""
    phi = math.exp(-1 / timescale)
    shocks = rng.standard_normal(n)
    shocks[1:] *= math.sqrt(1 - phi**2)
    return scipy.signal.lfilter([1.0], [1.0, -phi], shocks)


def smooth_curve(rng: Rng, places: Vector, terms: int) -> Vector:
    """A random cosine series over places from 0 to 1, with a variance of about 1."""
    k = np.arange(1, terms + 1)
    weights = k ** -rng.uniform(0, 2)
    grid = np.linspace(0, 1, 257)
    sizes = rng.standard_normal(terms) * weights / np.linalg.norm(weights)
    phases = rng.uniform(0, 2 * np.pi, (terms, 1))
    return np.interp(places, grid, 2**0.5 * sizes @ np.cos(np.pi * k[:, None] * grid + phases))
