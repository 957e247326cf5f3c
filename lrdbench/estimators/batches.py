"""What `estimate_batch` is given, as batches of series of one length."""

import warnings
from collections.abc import Callable, Mapping, Sized
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lrdbench.core.arrays import Batch, as_batch, as_series
from lrdbench.core.errors import InputError
from lrdbench.core.times import Times

_TIME_TYPES = {"date", "datetime", "datetime64", "period", "time", "timedelta", "timedelta64"}
_TIME_NAMES = {"date", "datetime", "t", "time", "timestamp", "year"}


@dataclass(frozen=True)
class Batches:
    series: list[Batch]
    # The times of each batch; None for even steps.
    times: list[Times | None]
    # Where each row of those batches, taken in turn, stood in what was given.
    positions: np.ndarray
    # The names of the series, in the order given, if they have any.
    index: pd.Index | None = None


def by_length(x: Any, times_of: Callable[[Any, int], Times | None]) -> Batches:
    index = None
    if isinstance(x, pd.DataFrame):
        _check_that_rows_are_series(x)
        index = x.index
    elif isinstance(x, Mapping):
        index, x = pd.Index(list(x)), list(x.values())
    elif isinstance(x, pd.Series) and _holds_series(x.to_numpy()):
        index, x = x.index, x.to_numpy()
    if not _holds_series(x):
        if isinstance(x, list | tuple) and index is not None and len(x):
            raise InputError("each value of the mapping must be a series")
        batch = np.empty((0, 0)) if index is not None and not len(index) else as_batch(x)
        timed = x.iloc[0] if isinstance(x, pd.DataFrame) and len(x) else x
        return Batches([batch], [times_of(timed, batch.shape[1])], np.arange(len(batch)), index)
    series = [as_series(each) for each in x]
    times = [times_of(given, each.size) for given, each in zip(x, series, strict=True)]
    groups: dict[tuple[int, Times | None], list[int]] = {}
    for position, each in enumerate(series):
        groups.setdefault((each.size, times[position]), []).append(position)
    batches = [np.array([series[position] for position in group]) for group in groups.values()]
    return Batches(batches, [key[1] for key in groups], np.concatenate([*groups.values()]), index)


def _holds_series(x: Any) -> bool:
    """Whether x is a list of series, which may differ in length and each have a mask."""
    is_list = isinstance(x, list | tuple) or (
        isinstance(x, np.ndarray) and x.dtype == object and x.ndim == 1
    )
    return is_list and len(x) > 0 and _is_sequence(x[0])


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Sized) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0


def _check_that_rows_are_series(frame: pd.DataFrame) -> None:
    """In most DataFrames time runs down the rows, and a fit across a row means nothing."""
    if _is_time(frame.columns):
        return
    timed, tall = _is_time(frame.index), frame.shape[0] > frame.shape[1]
    advice = (
        "estimate_batch fits each row, but {}: pass frame.T to fit each column, "
        "or frame.to_numpy() if the rows are the series"
    )
    if timed and tall:
        raise InputError(advice.format("this DataFrame's index is time"))
    if timed:
        warnings.warn(advice.format("this DataFrame's index is time"), stacklevel=4)
    elif tall and (frame.columns.inferred_type == "string" or frame.index.dtype.kind == "f"):
        warnings.warn(advice.format("this DataFrame's columns look like the series"), stacklevel=4)


def _is_time(index: pd.Index) -> bool:
    if isinstance(index, pd.MultiIndex):
        return any(map(_is_time, index.levels))
    if index.inferred_type in _TIME_TYPES or str(index.name).casefold() in _TIME_NAMES:
        return True
    # Dates that were read from a file without being parsed; a bare number is only a label.
    if index.inferred_type == "string" and len(index) and not str(index[0]).isdigit():
        with suppress(ValueError, TypeError):
            return bool(pd.to_datetime(index[:5], format="ISO8601", utc=True).notna().all())
    return False
