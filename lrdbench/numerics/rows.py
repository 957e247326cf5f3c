"""Passes over a batch that every fit needs."""

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.compiled import compiled

# Samples in one piece of work: small enough to stay in the processor's cache.
CHUNK_SAMPLES = 2**17


def chunks(count: int, n: int) -> list[slice]:
    """Split ``count`` series of length ``n`` into pieces of bounded size."""
    step = max(1, CHUNK_SAMPLES // max(n, 1))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def standardise(x: Batch) -> Batch:
    """Zero mean and unit population variance along the last axis; a constant row becomes 0."""
    centred = x - x.mean(axis=-1, keepdims=True)
    spread = centred.std(axis=-1, keepdims=True)
    return centred / np.where(spread > 0, spread, 1.0)


def partial_sums(x: Batch, *, centre: bool) -> Batch:
    """The path that starts at 0 and has each row, less its mean if asked, as increments."""
    return _partial_sums(x, x.mean(axis=1) if centre else np.zeros(len(x)))


@compiled
def _partial_sums(x: Batch, offset: Vector) -> Batch:
    path = np.empty((x.shape[0], x.shape[1] + 1))
    for row in range(x.shape[0]):
        total = 0.0
        path[row, 0] = 0.0
        for t in range(x.shape[1]):
            total += x[row, t] - offset[row]
            path[row, t + 1] = total
    return path
