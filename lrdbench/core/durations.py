"""Scales and windows that carry a unit, such as ``2s`` or ``30d``."""

import re
from typing import Any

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


def in_seconds(duration: str) -> float:
    found = re.match(_FORM, duration)
    if not found or found[2] not in SECONDS:
        raise InputError(f"{duration!r} has an unknown unit; use {', '.join(SECONDS)}")
    return float(found[1]) * SECONDS[found[2]]


def in_samples(value: Any, sampling_rate: float | None) -> Any:
    """The nearest number of samples to a duration; any other value as it is. Rates are in Hz."""
    if not (isinstance(value, str) and has_unit(value)):
        return value
    seconds = in_seconds(value)
    if sampling_rate is None:
        raise InputError(
            f"{value!r} needs the time between samples: give a sampling_rate (per second) or "
            "dates, or write a number of samples"
        )
    samples = round(seconds * sampling_rate)
    if samples < 1:
        raise InputError(f"{value!r} is shorter than one sample ({1 / sampling_rate:g} s)")
    return samples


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
