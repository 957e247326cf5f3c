"""Distributions of functionals of a Brownian bridge, which tests of short memory tend to."""

from functools import cache

import numpy as np
import scipy

from lrdbench.core.arrays import Vector

_TERMS = np.arange(1, 21)
_NODES = 32
# The integrated square is below this with a probability under 1e-8.
_LEAST_SQUARE = 0.004


def range_tails(v: Vector) -> tuple[Vector, Vector]:
    """P(range ≤ v) and P(range > v), each from the series that keeps its digits when small."""
    wide, narrow = np.outer(v, _TERMS) ** 2, np.outer(np.pi / v, _TERMS) ** 2
    upper = 2 * ((4 * wide - 1) * np.exp(-2 * wide)).sum(axis=1)
    lower = np.sqrt(2 * np.pi) / v * (narrow * np.exp(-narrow / 2)).sum(axis=1)
    return np.where(v < 1.2, lower, 1 - upper), np.where(v < 1.2, 1 - lower, upper)


def variance_tail(x: Vector) -> Vector:
    """P(∫B² - (∫B)² > x): Watson's law, which is Kolmogorov's at π√x."""
    return scipy.special.kolmogorov(np.pi * np.sqrt(x))


def square_tail(x: Vector, *, detrended: bool) -> Vector:
    """P(∫B² > x), for the bridge or, if ``detrended``, the bridge of the second level."""
    rates, weights = _smirnov_nodes(detrended)
    return (np.exp(-np.outer(np.maximum(x, _LEAST_SQUARE), rates)) @ weights).clip(0, 1)


@cache
def _smirnov_nodes(detrended: bool) -> tuple[Vector, Vector]:
    """Smirnov's formula for a weighted sum of χ² variables, as a sum of exponentials.

    The tail is Σ (-1)^(k+1) / π ∫ exp(-xu/2) / (u √-D(u)) du, over every other gap between the
    zeros of the Fredholm determinant D. Chebyshev nodes absorb the singular ends of each gap.
    """
    if detrended:
        roots = (_TERMS + 0.5) * np.pi
        for _ in range(20):  # of tan y = y
            roots = _TERMS * np.pi + np.arctan(roots)
        low, high = (2 * np.pi * _TERMS) ** 2, (2 * roots) ** 2
    else:
        low, high = ((2 * _TERMS - 1) * np.pi) ** 2, (2 * _TERMS * np.pi) ** 2
    angles = (np.arange(_NODES)[:, None] + 0.5) * np.pi / _NODES
    u = (high + low) / 2 + (high - low) / 2 * np.cos(angles)
    s = np.sqrt(u)
    determinant = 12 * (2 - s * np.sin(s) - 2 * np.cos(s)) / u**2 if detrended else np.sin(s) / s
    weights = (-1) ** (_TERMS + 1) * np.sqrt((u - low) * (high - u) / -determinant) / (u * _NODES)
    return u.ravel() / 2, weights.ravel()
