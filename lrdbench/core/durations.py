"""Scales and windows that carry a unit, such as ``2s`` or ``30d``."""

import re
from numbers import Real
from typing import Any

import numpy as np

from lrdbench.core.errors import InputError

DAY = 86400.0
YEAR = 365.2425 * DAY
SECONDS = {
    "ms": 1e-3,
    "s": 1.0,
    "min": 60.0,
    "h": 3600.0,
    "d": DAY,
    "w": 7 * DAY,
    "mo": YEAR / 12,
    "y": YEAR,
}
_FORM = r"^(\d{1,12}(?:\.\d*)?|\.\d+) ?([A-Za-z]+)$"


def has_unit(value: Any) -> bool:
    """Whether a parameter's value, or an item of it, is written as a number and a word."""
    if isinstance(value, list | tuple):
        return any(map(has_unit, value))
    return isinstance(value, str) and re.match(_FORM, value) is not None


def in_samples(value: Any, sampling_rate: float | None) -> Any:
    """The nearest number of samples to a duration; any other value as it is. Rates are in Hz."""
    if not (isinstance(value, str) and (found := re.match(_FORM, value))):
        return value
    if found[2] not in SECONDS:
        raise InputError(f"{value!r} has an unknown unit; use {', '.join(SECONDS)}")
    if sampling_rate is None:
        raise InputError(
            f"{value!r} needs the time between samples: give a sampling_rate (per second) or "
            "dates, or write a number of samples"
        )
    samples = round(float(found[1]) * SECONDS[found[2]] * sampling_rate)
    if samples < 1:
        raise InputError(f"{value!r} is shorter than one sample ({1 / sampling_rate:g} s)")
    return samples


def usual_step(times: np.ndarray) -> float:
    """The mean of the steps near the median, since 1/256 s may be written as 0.004 or 0.003."""
    steps = np.abs(np.diff(times[np.isfinite(times)]))
    median = float(np.median(steps)) if steps.size else 0.0
    near = steps[np.abs(steps - median) < 0.45 * median]
    return float(f"{near.mean():.10g}") if near.size else median


def rate_of_times(seconds: np.ndarray) -> float | None:
    """Samples a second, from the usual step. Months and years have their mean length."""
    step = usual_step(seconds)
    if abs(step / DAY - 1) < 0.01:  # days have 23 and 25 hours when the clocks change
        step = DAY
    if step >= 27 * DAY and abs((months := step / SECONDS["mo"]) - round(months)) < 0.1:
        step = round(months) * SECONDS["mo"]
    return 1 / step if step else None


def seconds_of(x: Any) -> tuple[np.ndarray | None, bool]:
    """The times of a pandas Series that is indexed by time, and whether they are dates."""
    index = getattr(x, "index", None)
    if type(index).__name__ == "PeriodIndex":
        index = index.to_timestamp()  # type: ignore[union-attr]
    if getattr(index, "tz", None):
        index = index.tz_convert(None)  # type: ignore[union-attr]
    times = np.asarray(getattr(index, "values", ()))
    if times.dtype.kind not in "mM":
        return None, False
    dated = times.dtype.kind == "M"
    elapsed = times - np.datetime64(0, "s") if dated else times
    return elapsed / np.timedelta64(1, "s"), dated


def rate_of(x: Any, stated: Any) -> float | None:
    """The sampling rate that a public function is given, or else that of its series' index."""
    if stated is None:
        seconds = seconds_of(x)[0]
        return None if seconds is None else rate_of_times(seconds)
    if isinstance(stated, bool) or not (
        isinstance(stated, Real) and not stated <= 0 and stated < 1e300
    ):
        raise InputError("sampling_rate must be a number of samples a second, above 0")
    return float(stated)


class TakesUnit:
    """The last mark on a number of samples that may be written as a duration instead.

    ``Annotated[int, Field(ge=1), TakesUnit]`` is converted at the rate that `resolve` is given.
    """

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        def convert(value: Any, info: Any) -> Any:
            return in_samples(value, (info.context or {}).get("sampling_rate"))

        return core_schema.with_info_before_validator_function(convert, handler(source))

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> Any:
        return {"anyOf": [handler(schema), {"type": "string", "pattern": _FORM}]}
