"""Checks on the arguments of public functions, so that a bad one raises `InputError`."""

import numbers
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lrdbench.core.errors import InputError, unknown


def whole_number(name: str, value: Any, *, least: int = 0, most: int | None = None) -> int:
    if isinstance(value, numbers.Integral) and least <= int(value):
        if most is None or int(value) <= most:
            return int(value)
        raise InputError(f"{name} must be at most {most:,}")
    raise InputError(f"{name} must be a whole number from {least} up, not {shown(value)}")


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {shown(value)}")
    return value


def one_of(name: str, value: Any, allowed: Iterable[str]) -> str:
    choices = tuple(allowed)
    if text(name, value) not in choices:
        raise InputError(unknown(name, value, choices))
    return value


def as_path(name: str, value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in os.fsdecode(value):
        raise InputError(f"{name} must be a path, not {shown(value)}")
    try:
        Path(os.fsdecode(value)).exists()
    except OSError as error:  # too long, or in a folder that may not be read
        raise InputError(f"{name}: {shown(os.fsdecode(value))}: {error.strerror}") from None
    return Path(os.fsdecode(value))


def shown(value: Any) -> str:
    """A value for a message: itself if it is small, else its type."""
    small = value is None or isinstance(value, str | float)
    if small or (isinstance(value, numbers.Integral) and int(value).bit_length() < 200):
        return f"{value!r:.60}"
    return f"a value of type {type(value).__name__}"
