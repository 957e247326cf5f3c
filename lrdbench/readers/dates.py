"""The time of each row, as `time_column` and `time_format` say. Dates without a zone are UTC."""

import contextlib
import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrdbench.core.arrays import Vector
from lrdbench.core.durations import DAY
from lrdbench.core.errors import InputError, unknown
from lrdbench.readers.numbers import parse_numbers, present_cells
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import AROUND_CLOCK, CLOCK, ENGLISH_MONTHS, Looks, months_named
from lrdbench.readers.table import Column, Table, as_array, distinct_labels

# A part of the time -> its value in each row. "seconds" is added to what the others give.
Parts = dict[str, Vector]

ESCAPE = "name the right time_column, or set ignore_time: true to take the rows as they come"
UNITS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0, "d": DAY}
_LENGTHS = {"hour": 3600, "minute": 60, "second": 1, "seconds": 1}
_CALENDAR = ("year", "quarter", "month", "week", "day_of_year", "day")
_CLOCK = ("hour", "minute", "second", "hhmm", "hhmmss")
FORMATS = ("number", "date", "clock", "excel", *UNITS, *_CALENDAR, *_CLOCK)
_PACKED = {"Y": "year", "y": "year", "m": "month", "d": "day", "H": "hour", "M": "minute"}
_PACKED |= {"S": "second"}
_QUARTERS = {f"{q}{at}": at for q in ("q", "q0", "qtr") for at in range(1, 5)}
_SPREADSHEET_1970 = 25569


def read_times(table: Table, spec: SeriesFile) -> tuple[Vector, bool]:
    """The times, NaN where one is missing, and whether they are dates (seconds from 1970)."""
    first, form = table.column(spec.time_columns[0]), spec.time_formats[0]
    if len(spec.time_columns) == 1 and form in ("number", *UNITS):
        return parse_numbers(table, first, spec), False
    parts = read_parts(table, spec)
    if spec.time_formats == ("clock",):
        return _through_midnight(parts["seconds"]), False
    seconds = seconds_of(parts)
    impossible = np.isnan(seconds) & ~np.isnan(list(parts.values())).any(axis=0)
    if impossible.any():
        complaint = f"is part of a date that does not exist; mend it, {ESCAPE}"
        raise table.fault(first, int(impossible.argmax()), complaint)
    return seconds, True


def read_parts(table: Table, spec: SeriesFile) -> Parts:
    parts: Parts = {}
    for name, form in zip(spec.time_columns, spec.time_formats, strict=True):
        for part, values in parts_in(table, table.column(name), form, spec).items():
            parts[part] = values + parts.get(part, 0) if part == "seconds" else values
    return parts


def parts_in(table: Table, column: Column, form: str, spec: SeriesFile) -> Parts:
    if form not in FORMATS and "%" not in form:
        raise InputError(unknown("time_format", form, (*FORMATS, "%d/%m/%Y")))
    if pa.types.is_temporal(column.cells.type):
        return {"seconds": _typed_seconds(column.cells)}
    if form in ("month", "quarter") and column.is_text and column.holds is Looks.TEXT:
        return {form: named_periods(column, form)}
    if column.is_text and form == "clock":
        return {"seconds": _clock(table, column, present_cells(column, spec), f"^{CLOCK}$")}
    is_packed = re.fullmatch(r"%[Yy](\.?%m(%d(%H(%M(%S)?)?)?)?)?", form)
    if column.is_text and "%" in form and not (is_packed and column.holds is Looks.NUMBER):
        return _written_dates(table, column, form, spec)
    numbers = parse_numbers(table, column, spec)
    if is_packed:
        return unpacked(numbers, form)
    if form in ("hhmm", "hhmmss"):
        digits = numbers * (100 if form == "hhmm" else 1)
        return {"seconds": 3600 * (digits // 10_000) + 60 * (digits // 100 % 100) + digits % 100}
    if form == "excel":
        return {"seconds": np.round(DAY * (numbers - _SPREADSHEET_1970), 3)}
    if form not in (*UNITS, *_CALENDAR, *_CLOCK):
        raise InputError(f"time_format {form!r} does not fit column {column.name!r}")
    return {"seconds": numbers * UNITS[form]} if form in UNITS else {form: numbers}


def unpacked(numbers: Vector, form: str) -> Parts:
    """From digits such as 195001, 1950.01 or 195001311200."""
    rest, parts = np.round(100 * numbers) if "." in form else numbers, {}
    first, *others = re.findall(r"\w", form)
    for letter in reversed(others):
        rest, parts[_PACKED[letter]] = np.divmod(rest, 100)
    return parts | {"year": _with_centuries(rest) if first == "y" else rest}


def seconds_of(parts: Parts) -> Vector:
    """Seconds from 1970; NaN where a part is missing, or there is no such date."""
    seconds = np.zeros(len(next(iter(parts.values()))))
    if "year" in parts:
        month = 3 * parts["quarter"] - 2 if "quarter" in parts else parts.get("month", 1.0)
        date = np.array(np.broadcast_arrays(parts["year"], month, parts.get("day", 1.0)))
        known = ((date % 1 == 0) & (date >= 1) & (date <= [[9999], [12], [31]])).all(axis=0)
        years, months, days = np.where(known, date, 1).astype(np.int64)
        first = (12 * (years - 1970) + months - 1).astype("datetime64[M]")
        dates = first.astype("datetime64[D]") + (days - 1)
        known &= dates.astype("datetime64[M]") == first
        seconds = np.where(known, DAY * dates.astype(np.int64), np.nan)
    elif parts.keys() & set(_CALENDAR):
        raise InputError("time_format names a part of a date, and no year")
    if "week" in parts:  # the Monday of the ISO week; 1970 began on a Thursday
        fourth = seconds / DAY + 3
        seconds = DAY * (fourth - (fourth + 3) % 7 + 7 * (parts["week"] - 1))
    seconds = seconds + DAY * (parts.get("day_of_year", 1.0) - 1)
    return seconds + sum(length * parts.get(part, 0.0) for part, length in _LENGTHS.items())


def named_periods(column: Column, part: str = "month") -> Vector:
    """The number of the month, or of the quarter, that each cell names; NaN if it names none."""
    codes, names = distinct_labels(column)
    known: Mapping[str, float] = ENGLISH_MONTHS if part == "month" else _QUARTERS
    in_turn = months_named(names[:12]) if part == "month" else None
    months: Sequence[float] = in_turn or [known.get(name.lower(), np.nan) for name in names]
    return np.array([*months, np.nan])[np.minimum(codes, len(months))]


def _written_dates(table: Table, column: Column, form: str, spec: SeriesFile) -> Parts:
    """A format without a clock is that of the day; a clock and a zone may follow in any row."""
    if form == "%Y-%m-%d" and column.sample:
        zoned = any(mark in column.sample[0][len("2024-01-31") :] for mark in "Z+-")
        with contextlib.suppress(pa.ArrowInvalid):  # ISO 8601 throughout, at a tenth of the cost
            stamps = column.cells.cast(pa.timestamp("us", "UTC" if zoned else None))
            return {"seconds": _typed_seconds(stamps)}
    import pandas as pd

    cells, clock = present_cells(column, spec), np.zeros(1)
    if not re.search("%[HI]", form):
        clock = np.nan_to_num(_clock(table, column, cells, AROUND_CLOCK))
        cells = pc.replace_substring_regex(cells, AROUND_CLOCK, "")
    # strptime knows no quarters, and no week without its day.
    known = form.replace("%q", "%m") + (" %u" if "%V" in form else "")
    texts = cells.to_pandas().str.upper() + (" 1" if "%V" in form else "")
    try:
        dates = pd.to_datetime(texts, format=known, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(f"time_format {form!r} cannot be used: {error}") from None
    if (stray := (dates.isna() & texts.notna()).to_numpy()).any():
        complaint = f"is not a date like the others ({form}); mend it, or check time_format"
        raise table.fault(column, int(stray.argmax()), complaint)
    years, months, days = (getattr(dates.dt, p).to_numpy(float) for p in ("year", "month", "day"))
    return {
        "year": _with_centuries(years % 100) if "%y" in form else years,
        "quarter" if "%q" in form else "month": months,
        "day": days,
        "seconds": clock + (dates - dates.dt.floor("D")).dt.total_seconds().to_numpy(),
    }


def _clock(table: Table, column: Column, cells: pa.Array, pattern: str) -> Vector:
    """Seconds, from 13:05, 1:05:09 PM, 13:05+01:00, 26:00:00 or 0:00.004."""
    found = pc.extract_regex(cells, pattern)
    stray = as_array(found.is_null()) & as_array(cells.is_valid())
    if pattern.startswith("^") and stray.any():
        raise table.fault(column, int(stray.argmax()), "is not a time like the others; mend it")

    def number(name: str) -> Vector:
        digits = pc.replace_substring(pc.struct_field(found, name), ",", ".")
        return as_array(pc.if_else(pc.equal(digits, ""), None, digits).cast(pa.float64()))

    first, second, third, part = map(number, ("first", "second", "third", "part"))
    half = pc.utf8_lower(pc.struct_field(found, "half")).fill_null("")
    for letter, start in (("a", 0), ("p", 12)):
        first = np.where(as_array(pc.equal(half, letter)), first % 12 + start, first)
    minutes_first = np.isnan(third) & ~np.isnan(part)
    whole = (60 * first + second) * np.where(minutes_first, 1, 60) + np.nan_to_num(third)
    zone, rest = np.nan_to_num([number("zone"), number("rest")])
    return whole + np.nan_to_num(part) - 3600 * zone - 60 * np.copysign(rest, zone)


def _typed_seconds(cells: pa.Array) -> Vector:
    if pa.types.is_date(cells.type):
        cells = cells.cast(pa.timestamp("ms"), safe=False)
    if not hasattr(cells.type, "unit"):
        raise InputError(f"{cells.type} values cannot serve as times; set ignore_time: true")
    ticks = cells.view(pa.int64() if cells.type.bit_width == 64 else pa.int32())
    return as_array(ticks.cast(pa.float64(), safe=False)) / round(1 / UNITS[cells.type.unit])


def _with_centuries(years: Vector) -> Vector:
    """Two-digit years that leap no century, of which the latest lies in 1969 to 2068."""
    known, found = ~np.isnan(years), years.copy()
    if known.any():
        running = np.unwrap(years[known], period=100)
        found[known] = running + 100 * ((2068 - running.max()) // 100)
    return found


def _through_midnight(seconds: Vector) -> Vector:
    """A clock that falls back by most of a day, and otherwise runs on, has passed midnight."""
    rows = np.flatnonzero(~np.isnan(seconds))
    steps = np.diff(seconds[rows], prepend=seconds[rows[:1]])
    midnights = np.abs(steps) > DAY / 2
    forward = np.sign(steps[~midnights].sum())
    seconds = seconds.copy()
    seconds[rows] += forward * DAY * np.cumsum(midnights & (steps * forward < 0))
    return seconds
