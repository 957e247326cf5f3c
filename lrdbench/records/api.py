"""`simulate`."""

import numbers
from typing import Any

import numpy as np

from lrdbench.core.errors import InputError
from lrdbench.numerics.rows import chunks
from lrdbench.records.registry import GENERATORS


def simulate(
    family: str, *, seed: int | None = None, size: int | None = None, **params: Any
) -> np.ndarray:
    """Draw from a generator: shape ``(n,)``, or ``(size, n)``.

    ``params`` are the manifest's. With one seed, a larger ``size`` only adds rows.
    """
    source = GENERATORS[family]
    resolved = source.resolve(params)
    for name, value in (("seed", seed), ("size", size)):
        if value is not None and (not isinstance(value, numbers.Integral) or value < 0):
            raise InputError(f"{name} must be a whole number from 0 up, not {value!r}")
    out = np.empty((1 if size is None else size, resolved["n"]))
    root = np.random.default_rng(seed)
    for piece in chunks(*out.shape):
        out[piece] = source.draw(root.spawn(piece.stop - piece.start), resolved).values
    return out[0] if size is None else out
