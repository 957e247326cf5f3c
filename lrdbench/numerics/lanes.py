"""Four floats that a kernel treats as one number, so that the processor works on them at once.

Numba finds such work by itself only in long, simple loops. It cannot in a running sum, where each
step waits for the last, though four series can take their steps together.

Lanes add, subtract, multiply and divide, with each other and with numbers. The functions below say
in NumPy what `lanes_llvm` makes them do inside a kernel, where no index is checked.
"""

from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch, Vector

WIDTH = 4

Lanes = Any


def zero() -> Lanes:
    return np.zeros(WIDTH)


def load(values: Vector, start: Any) -> Lanes:
    """Neighbours in a contiguous array."""
    return values[start : start + WIDTH].copy()


def store(values: Vector, start: Any, lanes: Lanes) -> None:
    values[start : start + WIDTH] = lanes


def gather(x: Batch, row: Any, column: Any) -> Lanes:
    """A column of the rows from this one on. The last row stands in for any that are missing."""
    return x[np.minimum(row + np.arange(WIDTH), len(x) - 1), column]


def scatter(x: Batch, row: Any, column: Any, lanes: Lanes) -> None:
    """The reverse of `gather`."""
    x[np.minimum(row + np.arange(WIDTH), len(x) - 1), column] = lanes


def total(lanes: Lanes) -> float:
    return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3])
