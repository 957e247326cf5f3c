"""The circular block bootstrap."""

import numpy as np
from numpy.typing import NDArray

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.compiled import compiled


def circular_blocks(x: Vector, block: int, draws: int, rng: np.random.Generator) -> Batch:
    """Series of x's length, joined from blocks with uniform starts that wrap round its end."""
    starts = rng.integers(x.size, size=(draws, -(-x.size // block)))
    out = np.empty((draws, x.size))
    _join_blocks(np.concatenate([x, x[:block]]), starts, block, out)
    return out


@compiled
def _join_blocks(wrapped: Vector, starts: NDArray[np.int64], block: int, out: Batch) -> None:
    for draw in range(starts.shape[0]):
        for index in range(starts.shape[1]):
            target = out[draw, index * block : (index + 1) * block]
            source = wrapped[starts[draw, index] :]
            for t in range(target.size):
                target[t] = source[t]
