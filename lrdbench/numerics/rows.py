"""Passes over a batch that every fit needs."""

from functools import reduce

import numpy as np

from lrdbench.core.arrays import Batch, Vector, read_only
from lrdbench.numerics import lanes
from lrdbench.numerics.compiled import compiled

# Samples in one piece of work: small enough to stay in the processor's cache.
CHUNK_SAMPLES = 2**18
_ALL_BUT_SIGN = 2**63 - 1

# glibc gives a piece's scratch arrays back to the system, and the next piece spends a third of its
# time faulting them in again, until it has seen a larger block freed (mallopt(3), under
# M_MMAP_THRESHOLD). This one is never touched, so it costs nothing.
np.empty(8 * CHUNK_SAMPLES)


def chunks(count: int, n: int) -> list[slice]:
    """Split ``count`` series of length ``n`` into pieces of bounded size."""
    step = max(1, CHUNK_SAMPLES // max(n, 1))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def row_products(rows: Batch, *matrices: Batch) -> Batch:
    """A matrix product taken a row at a time, so that its rounding is the same in any batch."""
    return reduce(np.matmul, matrices, rows[:, None])[:, 0]


def standardise(x: Batch) -> Batch:
    """Zero mean and unit population variance along the last axis; a constant row becomes 0."""
    deviations = x - x.mean(axis=-1, keepdims=True)
    spread = deviations.std(axis=-1, keepdims=True)
    return deviations / np.where(spread > 0, spread, 1.0)


def centred(x: Batch) -> Batch:
    """Each row less its mean."""
    return centred_with_spread(x)[0]


def centred_with_spread(x: Batch) -> tuple[Batch, Vector]:
    """Each row less its mean, and its population standard deviation."""
    return _centred(read_only(x))


@compiled
def _centred(x: Batch) -> tuple[Batch, Vector]:
    out, spread = np.empty(x.shape), np.empty(len(x))
    for row in range(len(x)):
        mean, squares = _mean(x[row]), 0.0
        for t in range(x.shape[1]):
            deviation = x[row, t] - mean
            out[row, t] = deviation
            squares += deviation * deviation
        spread[row] = np.sqrt(squares / x.shape[1])
    return out, spread


@compiled
def _mean(values: Vector) -> float:
    # Measured from the first value, so that a large offset costs no digits.
    first, total = values[0], 0.0
    for t in range(values.size):
        total += values[t] - first
    return first + total / values.size


def extremes(x: Batch) -> Batch:
    """The lowest value of each row, and below that the highest. A NaN makes one of them NaN."""
    keys = np.empty((2, len(x)), np.int64)
    _extreme_keys(read_only(x).view(np.int64), keys)
    return (keys ^ (keys >> 63 & _ALL_BUT_SIGN)).view(np.float64)


@compiled
def _extreme_keys(bits: np.ndarray, keys: np.ndarray) -> None:
    """With a negative float's other bits flipped, floats order as integers do. Those vectorise."""
    for row in range(len(bits)):
        low, high = _ALL_BUT_SIGN, -_ALL_BUT_SIGN - 1
        for t in range(bits.shape[1]):
            key = bits[row, t] ^ (bits[row, t] >> 63 & _ALL_BUT_SIGN)
            low, high = key if key < low else low, key if key > high else high
        keys[0, row], keys[1, row] = low, high


def partial_sums(x: Batch, *, centre: bool) -> Batch:
    """The path that starts at 0 and has each row, less its mean if asked, as increments."""
    return _partial_sums(read_only(x), centre)


@compiled
def _partial_sums(x: Batch, centre: bool) -> Batch:
    path, offsets = np.empty((len(x), x.shape[1] + 1)), np.empty((len(x), 1))
    for row in range(len(x)):
        offsets[row, 0] = _mean(x[row]) if centre else 0.0
    for row in range(0, len(x), lanes.WIDTH):
        total, offset = lanes.zero(), lanes.gather(offsets, row, 0)
        lanes.scatter(path, row, 0, total)
        for t in range(x.shape[1]):
            total = total - offset + lanes.gather(x, row, t)
            lanes.scatter(path, row, t + 1, total)
    return path
