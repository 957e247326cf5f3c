"""Array types, and the check at the door for series given in Python."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lrdbench.core.errors import InputError
from lrdbench.core.limits import MAX_SERIES_LENGTH

Vector = NDArray[np.float64]
Batch = NDArray[np.float64]  # one series a row
Mask = NDArray[np.bool_]
Lengths = NDArray[np.int64]  # scales or lags, in increasing order


def as_series(x: Any) -> Vector:
    """One series, from a list, an array, a pandas Series or a table of one column."""
    values = _as_floats(x)
    if values.ndim == 2 and 1 in values.shape:
        values = values.ravel()
    if values.ndim != 1:
        raise InputError(
            f"expected one series, got shape {values.shape}; estimate_batch takes a series a row"
        )
    return _within_limit(values)


def as_batch(x: Any) -> Batch:
    """Series of one length, one a row."""
    values = _as_floats(x)
    if values.ndim not in (1, 2):
        raise InputError(f"expected a (series, n) table, got shape {values.shape}")
    return _within_limit(np.atleast_2d(values))


def read_only(x: Batch) -> Batch:
    """A contiguous view that no estimator can write through."""
    view = np.ascontiguousarray(x).view()
    view.flags.writeable = False
    return view


def _as_floats(x: Any) -> NDArray[np.float64]:
    try:
        if np.asarray(x).dtype.kind in "cmM":
            raise TypeError("got complex numbers or dates")
        if hasattr(x, "to_numpy") and hasattr(x, "isna"):
            return x.to_numpy(dtype=np.float64, na_value=np.nan)
        if isinstance(x, np.ma.MaskedArray):
            return np.ma.filled(x.astype(np.float64), np.nan)
        return np.asarray(x, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"a series must be real numbers, in rows of one length: {error}") from None


def _within_limit(values: NDArray[np.float64]) -> NDArray[np.float64]:
    if values.shape[-1] > MAX_SERIES_LENGTH:
        raise InputError(
            f"the series has {values.shape[-1]:,} points; the limit is {MAX_SERIES_LENGTH:,}"
        )
    return values
