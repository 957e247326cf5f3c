"""The times of a table's rows: their order, and how evenly they are spaced."""

import re
from dataclasses import dataclass

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.durations import DAY
from lrdbench.core.errors import InputError
from lrdbench.readers import patterns
from lrdbench.readers.calendar_parts import (
    Calendar,
    find_calendar,
    is_named_as,
    packed_dates,
    refine_dates,
    seconds_of,
)
from lrdbench.readers.dates import is_clock, parse_clock, parse_dates
from lrdbench.readers.groups import separating_column
from lrdbench.readers.numbers import parse_numbers
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spacing import spacing_warnings
from lrdbench.readers.spelling import Looks, looks, plain_name
from lrdbench.readers.table import Column, Table

_ESCAPE = "name the right time_column, or set ignore_time: true to take the rows as they come"
_SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0, "d": DAY}
_UNIT_NAMES = {"sec": "s", "secs": "s", "seconds": "s", "msec": "ms", "milliseconds": "ms"}
_UNIT_NAMES |= {"minutes": "min", "hours": "h", "days": "d", "µs": "us", "μs": "us"}
_SPREADSHEET_1970 = 25569
# Fewer repeats than this are accidents, and not the way in which a recorder stamps its samples.
_LEAST_REPEATS = 8


class UnknownTimeForm(InputError):
    """The times cannot be read, so nothing is known to be wrong with their order."""


@dataclass(frozen=True)
class Timeline:
    column: Column
    # In the file's order; NaN where missing. Dates are seconds from 1970.
    times: Vector
    are_dates: bool
    # None where the file does not show the unit of its times.
    seconds_per_unit: float | None
    newest_first: bool
    warnings: tuple[str, ...]


def read_timeline(table: Table, column: Column, spec: SeriesFile) -> Timeline:
    """Raises `InputError` unless the times run one way."""
    times, are_dates = _times(table, column, spec)
    rows = np.flatnonzero(~np.isnan(times))
    if not rows.size:
        raise InputError(f"column {column.name!r} has no times; {_ESCAPE}")
    unit = 1.0 if are_dates or column.holds is Looks.DATE else _unit(column, times[rows])
    steps = np.diff(times[rows])
    newest_first = bool((steps < 0).sum() > (steps > 0).sum())
    wrong = np.flatnonzero(steps >= 0 if newest_first else steps <= 0)
    warnings: list[str] = []
    if newest_first:
        warnings.append(
            f"newest_first: the rows run backwards by column {column.name!r}, "
            "and were put in time order"
        )
    ordered = rows[::-1] if newest_first else rows
    stamps, by_calendar = times[ordered], are_dates
    if wrong.size:
        labels = separating_column(table, column, times)
        is_absolute = are_dates or patterns.seconds_per_tick(stamps)
        # Several rows to a day, or to a year, are more often several series than a fast recorder.
        by_day = (are_dates and not (stamps % DAY).any()) or is_named_as(column, "year")
        if labels or by_day or not _are_coarse(table, stamps, unit if is_absolute else None):
            raise _disorder(table, column, rows[wrong[0] : wrong[0] + 2], times, labels)
        warnings.append(
            f"coarse_time_stamps: {wrong.size:,} rows are stamped no later than the row before in "
            f"column {column.name!r}; all were kept in the file's order, and spread evenly between"
            " the stamps"
        )
        times = times.copy()
        stamps, firsts = np.unique(np.maximum.accumulate(stamps), return_index=True)
        end = stamps[-1] + (stamps[-1] - stamps[0]) * (rows.size - firsts[-1]) / firsts[-1]
        times[ordered] = np.interp(np.arange(rows.size), [*firsts, rows.size], [*stamps, end])
        ordered = ordered[firsts]
    if not are_dates and "date" in plain_name(column.name) and _may_be_day_numbers(stamps):
        stamps, by_calendar = DAY * (stamps - _SPREADSHEET_1970), True
    if stamps.size > 2:
        warnings += spacing_warnings(stamps, by_calendar, lambda at: table.place(ordered[at]))
    return Timeline(column, times, are_dates, unit, newest_first, tuple(warnings))


def _may_be_day_numbers(x: Vector) -> bool:
    """As a spreadsheet shows dates that have lost their format. Their weekends are no gaps."""
    return 10_000 < x[0] < x[-1] < 80_000 and patterns.is_whole(x)


def _are_coarse(table: Table, stamps: Vector, unit: float | None) -> bool:
    """Whether repeats are the rule, as when a recorder stamps each packet and not each sample."""
    steps = np.diff(stamps)
    if (steps <= 0).sum() < _LEAST_REPEATS or (steps > 0).sum() < 2 or stamps[-1] <= stamps[0]:
        return False
    # A computer's clock, read every second or so, also jitters.
    is_fast = unit is not None and unit * steps.mean() < 2 and unit * steps.min() > -0.25
    if not is_fast and (steps.min() < 0 or (steps == 0).mean() < 0.25):
        return False
    return not _rows_are_doubled(table)


def _cells(table: Table, start: int, stop: int) -> list[tuple[object, ...]]:
    return list(zip(*(c.cells[start:stop].to_pylist() for c in table.columns[:32]), strict=True))


def _rows_are_doubled(table: Table) -> bool:
    rows = _cells(table, 0, 200)
    return rows[0:-1:2] == rows[1::2] and rows[0] != rows[2]


def _disorder(
    table: Table, column: Column, pair: np.ndarray, times: Vector, labels: Column | None
) -> InputError:
    """The advice must lose no sample, and mix no two series."""
    before, row = map(int, pair)
    repeats = times[before] == times[row]
    if labels:
        advice = (
            f"Each time has a row for several values of column {labels.name!r}; "
            f"set series_by: {labels.name} for a series each"
        )
    elif not repeats:
        advice = (
            "If a second series begins here, give it a file of its own; if the rows are shuffled, "
            f"sort them; and if this column is not their time, {_ESCAPE}"
        )
    elif _cells(table, before, before + 1) == _cells(table, row, row + 1):
        advice = f"If the row was written twice, delete one; if they are two samples, {_ESCAPE}"
    else:
        advice = f"If the rows are one series, in order, {_ESCAPE}"
    fault = "repeats the time of" if repeats else "is out of order after"
    return table.fault(column, row, f"{fault} {table.place(before)}. {advice}")


def _unit(column: Column, times: Vector) -> float | None:
    """From the last word of a name such as `Time (ms)`, or from the size of Unix times."""
    *_, word = ["", *re.findall(r"[^\W\d_]+", (column.time_unit or column.name).casefold())]
    stated = _SECONDS_IN.get(_UNIT_NAMES.get(word, word))
    return stated or patterns.seconds_per_tick(times)


def _times(table: Table, column: Column, spec: SeriesFile) -> tuple[Vector, bool]:
    """Time may be spread over columns: a date and a clock, or a year, a month and a day."""
    if column.holds is Looks.DATE and is_clock(column):
        return _through_midnight(parse_clock(table, column)), False
    if column.holds is Looks.DATE:
        dates = parse_dates(table, column, spec)
        if str(column.cells.type).startswith("duration"):
            return dates, False
        return _dated(table, refine_dates(table, column, dates, spec)), True
    if column.is_text and column.sample and Looks.NUMBER not in map(looks, column.sample):
        raise UnknownTimeForm(
            f"column {column.name!r} has times such as {column.sample[0][:60]!r}, which are not "
            f"numbers or dates of a known form (such as 2024-01-31 12:00); {_ESCAPE}"
        )
    numbers = parse_numbers(table, column, spec)
    calendar = find_calendar(table, spec, year=column)
    if len(calendar.columns) > 1:
        return _dated(table, calendar), True
    named = any(word in plain_name(column.name) for word in ("date", "month", "day"))
    if (packed := packed_dates(numbers, named)) is not None:
        return _dated(table, refine_dates(table, column, packed, spec)), True
    return numbers, False


def _dated(table: Table, calendar: Calendar) -> Vector:
    seconds = seconds_of(calendar.numbers)
    impossible = np.isnan(seconds) & ~np.isnan(list(calendar.numbers.values())).any(axis=0)
    if impossible.any():
        finest = calendar.columns.get("day") or list(calendar.columns.values())[-1]
        complaint = f"makes a date that does not exist; mend it, {_ESCAPE}"
        raise table.fault(finest, int(impossible.argmax()), complaint)
    return seconds


def _through_midnight(seconds: Vector) -> Vector:
    """A clock that falls back by most of a day, and otherwise runs on, has passed midnight."""
    rows = np.flatnonzero(~np.isnan(seconds))
    steps = np.diff(seconds[rows], prepend=seconds[rows[:1]])
    midnights = np.abs(steps) > DAY / 2
    forward = np.sign(steps[~midnights].sum())
    seconds = seconds.copy()
    seconds[rows] += forward * DAY * np.cumsum(midnights & (steps * forward < 0))
    return seconds
