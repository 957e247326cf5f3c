"""Array types, and the check at the door for series given in Python."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lrdbench.core.errors import InputError
from lrdbench.core.limits import MAX_SERIES_LENGTH

Vector = NDArray[np.float64]
Batch = NDArray[np.float64]  # one series a row
Mask = NDArray[np.bool_]
Lengths = NDArray[np.int64]  # scales or lags, in increasing order

# From here up, a float cannot hold every integer.
_EXACT_INTEGERS = 2**53


def as_series(x: Any, *, level_matters: bool = False) -> Vector:
    """One series, from a list, an array, a pandas Series or a table of one column.

    What is masked or missing becomes NaN. Integers too large for a float to hold, such as
    nanosecond clocks, are measured from their minimum unless ``level_matters``.
    """
    values = _as_floats(x)
    if values.ndim == 2 and 1 in values.shape:
        values = values.ravel()
    if values.ndim != 1:
        raise InputError(
            f"expected one series, got shape {values.shape}; estimate_batch takes a series a row"
        )
    _within_limit(values)
    return values if level_matters else _with_all_digits(x, values[None])[0]


def as_batch(x: Any) -> Batch:
    """Series of one length, one a row, each read as by `as_series`."""
    values = _as_floats(x)
    if values.ndim not in (1, 2):
        raise InputError(f"expected a (series, n) table, got shape {values.shape}")
    return _with_all_digits(x, _within_limit(np.atleast_2d(values)))


def read_only(x: Batch) -> Batch:
    """A contiguous view that no estimator can write through."""
    view = np.ascontiguousarray(x).view()
    view.flags.writeable = False
    return view


def _as_floats(x: Any) -> NDArray[np.float64]:
    try:
        if isinstance(x, range) and len(x) > MAX_SERIES_LENGTH:
            raise ValueError(f"the limit is {MAX_SERIES_LENGTH:,} points")
        plain = np.asarray(x)
        # pandas would turn dates with a time zone into nanoseconds.
        types = [plain.dtype, *np.ravel(getattr(x, "dtypes", []))]
        if any(getattr(each, "kind", "f") in "cmM" for each in types):
            raise TypeError("got complex numbers or dates")
        if _is_pandas(x):
            return x.to_numpy(dtype=np.float64, na_value=np.nan)
        if isinstance(x, list | tuple) and plain.ndim == 2 and any(map(np.ma.is_masked, x)):
            x = np.ma.stack(x)
        if isinstance(x, np.ma.MaskedArray):
            return np.ma.filled(x.astype(np.float64), np.nan)
        return plain.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"a series must be real numbers, in rows of one length: {error}") from None


def _is_pandas(x: Any) -> bool:
    return hasattr(x, "to_numpy") and hasattr(x, "isna")


def _with_all_digits(x: Any, rounded: Batch) -> Batch:
    """Redo, from the integers in x, the rows whose variation was rounded away."""
    if not rounded.size or getattr(getattr(x, "dtype", None), "kind", "") == "f":
        return rounded
    low, high = np.fmin.reduce(rounded, axis=1), np.fmax.reduce(rounded, axis=1)
    level = np.maximum(abs(low), abs(high))
    with np.errstate(all="ignore"):
        rows = np.flatnonzero((level >= _EXACT_INTEGERS) & (high - low < level / 2))
    if not rows.size:
        return rounded
    given = np.asarray(x)
    if given.dtype.kind not in "iu":  # a gap among integers makes NumPy and pandas use floats
        given = x.to_numpy(dtype=object) if _is_pandas(x) else np.asarray(x, dtype=object)
    given, exact = given.reshape(rounded.shape), rounded.copy()
    for row in rows:
        present = ~np.isnan(rounded[row])
        values = given[row, present]
        if values.dtype != object or all(isinstance(v, numbers.Integral) for v in values):
            exact[row, present] = values - values.min()
    return exact


def _within_limit(values: NDArray[np.float64]) -> NDArray[np.float64]:
    if values.shape[-1] > MAX_SERIES_LENGTH:
        raise InputError(
            f"the series has {values.shape[-1]:,} points; the limit is {MAX_SERIES_LENGTH:,}"
        )
    return values
