"""The times of a table's rows: their order, and how evenly they are spaced."""

from dataclasses import dataclass

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError
from lrdbench.readers.dates import from_calendar, is_clock, parse_dates
from lrdbench.readers.numbers import parse_numbers
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import Looks, looks, plain_name
from lrdbench.readers.table import Column, Table

_DAY = 86400.0
_JITTER = 0.05
_ESCAPE = "name the right time_column, or set ignore_time: true to take the rows as they come"


class UnknownTimeForm(InputError):
    """The times cannot be read, so nothing is known to be wrong with their order."""


@dataclass(frozen=True)
class Timeline:
    column: Column
    # In the file's order; NaN where missing. Dates are seconds from 1970.
    times: Vector
    are_dates: bool
    newest_first: bool
    warnings: tuple[str, ...]


def read_timeline(table: Table, column: Column, spec: SeriesFile) -> Timeline:
    """Raises `InputError` unless the times run one way, without repeats."""
    times, are_dates = _times(table, column, spec)
    rows = np.flatnonzero(~np.isnan(times))
    if not rows.size:
        raise InputError(f"column {column.name!r} has no times; {_ESCAPE}")
    steps = np.diff(times[rows])
    newest_first = bool((steps < 0).sum() > (steps > 0).sum())
    wrong = np.flatnonzero(steps >= 0 if newest_first else steps <= 0)
    if wrong.size:
        at = wrong[0]
        fault = "repeats the time of" if steps[at] == 0 else "is out of order after"
        advice = f"Sort the rows and keep one for each time, {_ESCAPE}"
        raise table.fault(column, int(rows[at + 1]), f"{fault} {table.place(rows[at])}. {advice}")
    warnings: list[str] = []
    if newest_first:
        rows = rows[::-1]
        warnings.append(
            f"newest_first: the rows run backwards by column {column.name!r}, "
            "and were put in time order"
        )
    if rows.size > 2:
        warnings += _spacing(table, rows, times[rows], are_dates)
    return Timeline(column, times, are_dates, newest_first, tuple(warnings))


def _times(table: Table, column: Column, spec: SeriesFile) -> tuple[Vector, bool]:
    """Time may be spread over columns: a date and a clock, or a year, a month and a day."""
    if column.holds is Looks.DATE:
        times = parse_dates(table, column, spec.date_order)
        if is_clock(column):
            return times % _DAY, False
        clock = next((c for c in table.columns if c.holds is Looks.DATE and is_clock(c)), None)
        if clock and not np.nansum(times % _DAY) and (np.diff(times) == 0).any():
            times = times + parse_dates(table, clock, None) % _DAY
        return times, not str(column.cells.type).startswith("duration")
    if column.is_text and column.sample and Looks.NUMBER not in map(looks, column.sample):
        raise UnknownTimeForm(
            f"column {column.name!r} has times such as {column.sample[0][:60]!r}, which are not "
            f"numbers or dates of a known form (such as 2024-01-31 12:00); {_ESCAPE}"
        )
    numbers = parse_numbers(table, column, spec)
    dates = _numbers_as_dates(table, column, numbers, spec)
    return (numbers, False) if dates is None else (dates, True)


def _numbers_as_dates(table: Table, column: Column, x: Vector, spec: SeriesFile) -> Vector | None:
    name = plain_name(column.name)
    if name == "year":
        by_name = {plain_name(c.name): c for c in table.columns if c.holds is Looks.NUMBER}

        def part(name: str) -> Vector:
            return parse_numbers(table, by_name[name], spec)

        if "quarter" in by_name and "month" not in by_name:
            return from_calendar(x, 3 * part("quarter") - 2)
        if "month" in by_name:
            dates = from_calendar(x, part("month"), part("day") if "day" in by_name else 1.0)
            for unit, seconds in (("hour", 3600), ("minute", 60), ("second", 1)):
                if dates is not None and unit in by_name:
                    dates = dates + seconds * part(unit)
            return dates
    elif any(word in name for word in ("date", "month", "day")):
        if not (x < 1e7).any():
            return from_calendar(x // 10_000, x // 100 % 100, x % 100)
        if not (x < 1e5).any():
            return from_calendar(x // 100, x % 100)
    return None


def _spacing(table: Table, rows: np.ndarray, times: Vector, are_dates: bool) -> list[str]:
    ticks = _calendar_ticks(times) if are_dates else times
    steps = np.diff(ticks)
    if np.ptp(steps) == 0:
        return []
    usual = np.median(steps)
    ratios = steps / usual
    # Times that are only rounded stay close to an even grid, and have two sizes of step.
    drift = np.abs(ticks - np.linspace(ticks[0], ticks[-1], ticks.size)).max()
    if drift < 0.5 * usual and np.unique(ratios.round(3)).size <= 2:
        return []
    gaps = ratios > 1.5
    warnings = []
    if gaps.any():
        warnings.append(
            f"time_gaps: time skips ahead in {gaps.sum():,} of {steps.size:,} steps, at most by "
            f"{ratios.max():.3g} usual steps (at {table.place(rows[ratios.argmax() + 1])}); "
            "the gaps were closed, which shifts every lag that spans one"
        )
    if (np.abs(ratios[~gaps] - 1) > _JITTER).any():
        warnings.append(
            f"uneven_time_steps: steps range from {ratios.min():.3g} to {ratios.max():.3g} times "
            "the usual one; the samples were treated as evenly spaced"
        )
    return warnings


def _calendar_ticks(seconds: Vector) -> Vector:
    """Months, and working days, are even steps although their lengths differ."""
    shortest = np.diff(seconds).min()
    if shortest < 23 * 3600:
        return seconds
    days = np.floor((seconds - seconds[0] % _DAY) / _DAY + 0.5).astype("datetime64[D]")
    months = days.astype("datetime64[M]").astype(np.float64)
    if shortest >= 27 * _DAY and np.diff(months).min() > 0:
        return months
    if np.is_busday(days).all():
        return np.busday_count(days[0], days).astype(np.float64)
    return seconds
