"""Passes over a batch that every fit needs."""

import numpy as np

from lrdbench.core.arrays import Batch, Vector, read_only
from lrdbench.numerics.compiled import compiled

# Samples in one piece of work: small enough to stay in the processor's cache.
CHUNK_SAMPLES = 2**17

# glibc gives a piece's scratch arrays back to the system, and the next piece spends a third of its
# time faulting them in again, until it has seen a larger block freed (mallopt(3), under
# M_MMAP_THRESHOLD). This one is never touched, so it costs nothing.
np.empty(16 * CHUNK_SAMPLES)


def chunks(count: int, n: int) -> list[slice]:
    """Split ``count`` series of length ``n`` into pieces of bounded size."""
    step = max(1, CHUNK_SAMPLES // max(n, 1))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def standardise(x: Batch) -> Batch:
    """Zero mean and unit population variance along the last axis; a constant row becomes 0."""
    deviations = x - x.mean(axis=-1, keepdims=True)
    spread = deviations.std(axis=-1, keepdims=True)
    return deviations / np.where(spread > 0, spread, 1.0)


def centred(x: Batch) -> Batch:
    """Each row less its mean."""
    return _centred(read_only(x))


@compiled
def _centred(x: Batch) -> Batch:
    out = np.empty(x.shape)
    for row in range(len(x)):
        mean = _mean(x[row])
        for t in range(x.shape[1]):
            out[row, t] = x[row, t] - mean
    return out


@compiled
def _mean(values: Vector) -> float:
    total = 0.0
    for t in range(values.size):
        total += values[t]
    # The second pass recovers the digits that a large offset cost the first.
    rough, rest = total / values.size, 0.0
    for t in range(values.size):
        rest += values[t] - rough
    return rough + rest / values.size


def partial_sums(x: Batch, *, centre: bool) -> Batch:
    """The path that starts at 0 and has each row, less its mean if asked, as increments."""
    return _partial_sums(read_only(x), centre)


@compiled
def _partial_sums(x: Batch, centre: bool) -> Batch:
    path = np.empty((x.shape[0], x.shape[1] + 1))
    for row in range(x.shape[0]):
        total, offset = 0.0, _mean(x[row]) if centre else 0.0
        path[row, 0] = 0.0
        for t in range(x.shape[1]):
            total += x[row, t] - offset
            path[row, t + 1] = total
    return path
