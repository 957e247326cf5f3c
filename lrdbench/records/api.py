"""`simulate`."""

from typing import Any

import numpy as np

from lrdbench.core.arguments import text, whole_number
from lrdbench.core.errors import InputError
from lrdbench.core.limits import MAX_FITS
from lrdbench.numerics.rows import chunks
from lrdbench.records.registry import GENERATORS


def simulate(
    family: str, *, seed: int | None = None, size: int | None = None, **params: Any
) -> np.ndarray:
    """Draw from a generator: shape ``(n,)``, or ``(size, n)``.

    Parameters
    ----------
    family
        A generator's name, such as ``"fGn"`` or ``"ARFIMA"``.
    seed
        The same seed gives the same series. None draws new ones.
    size
        The number of series. With one seed, a larger size only adds rows.
    **params
        The generator's parameters, as in a manifest. Every generator needs the length ``n``.

    Returns
    -------
    numpy.ndarray
        One series, or with ``size`` one series a row.

    Examples
    --------
    >>> simulate("fGn", n=1024, H=0.7, seed=1, size=10).shape
    (10, 1024)
    """
    source = GENERATORS[text("family", family)]
    resolved = source.resolve(params)
    seed = None if seed is None else whole_number("seed", seed)
    count = 1 if size is None else whole_number("size", size, most=MAX_FITS)
    try:
        out = np.empty((count, resolved["n"]))
    except MemoryError as error:
        raise InputError(f"size and n ask for more than this machine can hold: {error}") from None
    root = np.random.default_rng(seed)
    for piece in chunks(*out.shape):
        out[piece] = source.draw(root.spawn(piece.stop - piece.start), resolved).values
    return out[0] if size is None else out
