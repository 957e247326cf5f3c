"""Copies of training series, changed so that the network should decline them."""

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector


def summed(x: Batch) -> Batch:
    """H + 1."""
    return (x - x.mean(axis=1, keepdims=True)).cumsum(axis=1)


def differenced(x: Batch) -> Batch:
    """H - 1."""
    return np.diff(x, axis=1, prepend=x.mean(axis=1, keepdims=True))


def without_power_law(x: Batch, rng: np.random.Generator) -> Batch:
    """Most have their spectrum bent or roughened at random, and the rest lose their randomness."""
    changes = (_bent, _bent, _rough, _rough, _skeleton)
    changed = [changes[rng.integers(len(changes))](row - row.mean(), rng) for row in x]
    return np.reshape(changed, x.shape)


def _bent(x: Vector, rng: np.random.Generator) -> Vector:
    """The slope of the spectrum changes at one to four frequencies."""
    logs = np.log(np.arange(1, x.size + 1))
    corners = rng.uniform(1.5, logs[-1] - 0.5, (rng.integers(1, 5), 1))
    turns = rng.choice([-1, 1], corners.size) * rng.uniform(0.4, 1.6, corners.size)
    return _coloured(x, turns @ np.minimum(logs - corners, 0))


def _rough(x: Vector, rng: np.random.Generator) -> Vector:
    """The spectrum gets peaks and troughs, or a comb of them."""
    places = np.linspace(0, 1, x.size)
    count = int(4 * 16 ** rng.random())
    if rng.random() < 0.3:
        return _coloured(x, np.log(abs(np.sin(np.pi * count * places / 2)) + 0.03))
    knots = np.linspace(0, 1, count) ** rng.uniform(1, 3)
    return _coloured(x, np.interp(places, knots, rng.normal(0, rng.uniform(0.7, 2), count)))


def _coloured(x: Vector, log_gain: Vector) -> Vector:
    return scipy.fft.idct(scipy.fft.dct(x) * np.exp(log_gain))


def _skeleton(x: Vector, rng: np.random.Generator) -> Vector:
    """A few sines, spikes, steps or straight lines, with next to no noise."""
    count, time = rng.integers(1, 5), np.arange(x.size)
    if rng.random() < 0.4:
        frequencies = np.pi * x.size ** -rng.random((count, 1))
        bare = rng.random(count) @ np.sin(frequencies * time + rng.uniform(0, 7, (count, 1)))
    else:
        bare = np.zeros(x.size)
        bare[rng.integers(1, x.size, size=count)] = rng.standard_normal(count)
        for _ in range(rng.integers(3)):
            bare = bare.cumsum()
    return bare / bare.std() + 10 ** rng.uniform(-9, -2.5) * x / (x.std() or 1)
