"""Times that are spread over columns (year, month, day, ...) or packed into digits (19500131)."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from lrdbench.core.arrays import Vector
from lrdbench.core.durations import DAY
from lrdbench.readers import patterns
from lrdbench.readers.dates import from_calendar, is_clock, parse_clock
from lrdbench.readers.numbers import numbers_or_none
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import Looks, months_named, plain_name
from lrdbench.readers.table import Column, Table, to_numpy


@dataclass(frozen=True)
class Part:
    # Names that settle it, and names that only allow it: `m` may be a month, or metres.
    names: str
    hints: str
    lowest: int
    # The bounds on the largest value, in a column that goes round at least once.
    top: tuple[int, int]
    # The parts that may follow it.
    finer: tuple[str, ...] = ()


_IN_A_DAY = ("hour", "hhmm")
PARTS = {
    "year": Part(
        "year|years|yr|yyyy|jahr|ann[eé]e|a[nñ]o|anno|jaar",
        "yy?",
        1,
        (1, 9999),
        ("month", "quarter", "week", "day_of_year"),
    ),
    "quarter": Part("quarter|qtr", "q|period", 1, (4, 4)),
    "month": Part("month|monat|mois|mes|mese|maand", "mo?n?|mm|mth|period", 1, (12, 12), ("day",)),
    "week": Part("week", "wk?|ww|period", 1, (52, 53)),
    "day_of_year": Part("doy|day_?of_?year|yday", "day|j_?day|julian.*", 1, (365, 366), _IN_A_DAY),
    "day": Part("day|tag|jour|d[ií]a|giorno|dag", "d[ady]?", 1, (28, 31), _IN_A_DAY),
    "hour": Part("hour|stunde|heure|hora", "h[hr]?|time", 0, (12, 24), ("minute",)),
    "hhmm": Part("hhmm|hrmn", "hour|time", 0, (1200, 2400)),
    "minute": Part("minute", "m[mn]?|min?", 0, (30, 59), ("second",)),
    "second": Part("second", "ss?|sec", 0, (30, 60)),
}
_YEARS = (1000, 2200)
# Calendar parts stand among a table's first or last columns.
_EDGE = 24


@dataclass
class Calendar:
    """The parts found so far, coarsest first. A column of dates may stand for the first three."""

    columns: dict[str, Column] = field(default_factory=dict)
    numbers: dict[str, Vector] = field(default_factory=dict)

    def add(self, part: str, column: Column, numbers: Vector) -> None:
        self.columns[part], self.numbers[part] = column, numbers


def seconds_of(parts: dict[str, Vector]) -> Vector:
    """Seconds from 1970; NaN where a part is missing, or there is no such date."""
    if "date" in parts:
        seconds = parts["date"]
    else:
        month = 3 * parts["quarter"] - 2 if "quarter" in parts else parts.get("month", 1.0)
        seconds = from_calendar(parts["year"], month, parts.get("day", 1.0))
    if "week" in parts:  # the Monday of the ISO week; 1970 began on a Thursday
        fourth = seconds / DAY + 3
        seconds = DAY * (fourth - (fourth + 3) % 7 + 7 * (parts["week"] - 1))
    if "day_of_year" in parts:
        seconds = seconds + DAY * (parts["day_of_year"] - 1)
    if "hhmm" in parts:
        seconds = seconds + 3600 * (parts["hhmm"] // 100) + 60 * (parts["hhmm"] % 100)
    for part, length in (("hour", 3600), ("minute", 60), ("second", 1), ("clock", 1)):
        seconds = seconds + length * parts.get(part, 0.0)
    return seconds


def is_named_as(column: Column, part: str) -> bool:
    return re.fullmatch(PARTS[part].names, plain_name(column.name)) is not None


def _is_hinted_as(column: Column, part: str) -> bool:
    return re.fullmatch(PARTS[part].hints, plain_name(column.name)) is not None


def _at_the_edges(table: Table) -> list[Column]:
    return list(dict.fromkeys(table.columns[:_EDGE] + table.columns[-_EDGE:]))


def years_in(table: Table, column: Column, spec: SeriesFile) -> Vector | None:
    """The column's numbers, if its name or its values show that they are years."""
    numbers = numbers_or_none(table, column, spec) if column.begins_whole else None
    if numbers is None or not (x := patterns.known(numbers)).size or not patterns.is_whole(x):
        return None
    if is_named_as(column, "year"):
        return numbers if 1 <= x.min() <= x.max() <= 9999 else None
    if not _YEARS[0] <= x.min() <= x.max() <= _YEARS[1]:
        return None
    # Air pressure in hPa is as large and as slow, but goes both ways.
    steps = np.diff(x)
    moves = steps[steps != 0]
    if not moves.size:
        return numbers if not column.named or _is_hinted_as(column, "year") else None
    return numbers if max((moves == 1).mean(), (moves == -1).mean()) >= 0.8 else None


def find_calendar(table: Table, spec: SeriesFile, year: Column | None = None) -> Calendar:
    """A year and the parts that refine it. Empty if the table has no year."""
    best = Calendar()
    named_first = sorted(_at_the_edges(table), key=lambda c: not is_named_as(c, "year"))
    for column in [year] if year else named_first:
        if (years := years_in(table, column, spec)) is not None:
            found = Calendar({"year": column}, {"year": years})
            refine(found, PARTS["year"].finer, table, spec)
            if len(found.columns) > 1 or is_named_as(column, "year"):
                return found
            best = best if best.columns or np.nanmin(years) == np.nanmax(years) else found
    return best


def refine_dates(table: Table, column: Column, dates: Vector, spec: SeriesFile) -> Calendar:
    """Dates, and the clock or the hours beside them."""
    calendar = Calendar({"date": column}, {"date": dates})
    if not np.nansum(dates % DAY) and (np.diff(dates) == 0).any():
        refine(calendar, _IN_A_DAY, table, spec)
    return calendar


def refine(calendar: Calendar, parts: tuple[str, ...], table: Table, spec: SeriesFile) -> None:
    """Add the first of ``parts`` that the table has, and then those that are finer."""
    free = [c for c in _at_the_edges(table) if c not in calendar.columns.values()]
    tied = np.all([np.diff(x) == 0 for x in calendar.numbers.values()], axis=0)
    if parts == _IN_A_DAY and tied.any():
        for column in free:
            if column.holds is Looks.DATE and is_clock(column):
                return calendar.add("clock", column, parse_clock(table, column))
    last = table.columns.index(list(calendar.columns.values())[-1])
    free.sort(key=lambda column: abs(table.columns.index(column) - last - 0.25))
    pairs = [(part, column) for column in free for part in parts]
    for part, column in sorted(pairs, key=lambda pair: not is_named_as(pair[1], pair[0])):
        numbers = _numbers_of(part, table, column, spec)
        beside = column is free[0]
        if numbers is not None and _serves(calendar, part, column, numbers, tied, beside):
            calendar.add(part, column, numbers)
            return refine(calendar, PARTS[part].finer, table, spec)
    return None


def month_numbers(column: Column) -> Vector | None:
    """For a column that names the months in turn."""
    if not column.is_text or months_named(column.cells[:12].to_pylist()) is None:
        return None
    names = column.cells[:12]
    months = np.array([*(months_named(names.to_pylist()) or ()), np.nan])
    return months[to_numpy(pc.index_in(column.cells, names).fill_null(12))]


def _numbers_of(part: str, table: Table, column: Column, spec: SeriesFile) -> Vector | None:
    if part == "month" and column.holds is Looks.TEXT:
        months = month_numbers(column)
        return None if months is None or np.isnan(months).any() else months
    if column.begins_whole or is_named_as(column, part):
        return numbers_or_none(table, column, spec)
    return None


def _serves(
    calendar: Calendar, part: str, column: Column, numbers: Vector, tied: np.ndarray, beside: bool
) -> bool:
    """``tied`` marks the steps that the coarser parts leave at one time."""
    x, (least_top, top) = patterns.known(numbers), PARTS[part].top
    if not x.size or x.min() < PARTS[part].lowest or x.max() > top:
        return False
    if is_named_as(column, part) or column.holds is Looks.TEXT:
        return True
    # In a table whose names we know, `plot` is no month, although it may run from 1 to 12.
    first = next(iter(calendar.columns.values()))
    names_known = "date" in calendar.columns or is_named_as(first, "year")
    hinted = _is_hinted_as(column, part)
    if hinted and beside and part in ("minute", "second") and not np.ptp(x):
        return True
    if (column.named and names_known and not hinted) or not tied.any() or not patterns.is_whole(x):
        return False
    steps = np.diff(numbers)
    moves = steps[tied & (np.abs(steps) > 0)]
    if not moves.size:
        return bool((tied.all() or x.max() >= least_top > x.min()) and (hinted or beside))
    if max((moves > 0).mean(), (moves < 0).mean()) < 0.95:
        return False
    goes_round = (steps > 0).any() and (steps < 0).any()
    # Without a name, only its largest value tells a month from the number of a station.
    return bool(x.max() >= least_top or (not goes_round and part != "quarter"))


def packed_dates(x: Vector, named: bool) -> Vector | None:
    """Seconds from 1970, if every number is a date such as 195001, 1950.01 or 195001311200."""
    present = patterns.known(x)
    if not present.size or present.min() < _YEARS[0]:
        return None
    if present.max() < _YEARS[1] and np.ptp(present) > 1 and not patterns.is_whole(present):
        hundredths = np.round(100 * x)
        is_monthly = np.allclose(patterns.known(hundredths), 100 * present, rtol=0, atol=0.02)
        return packed_dates(hundredths, named) if is_monthly else None
    digits = len(f"{present.max():.0f}")
    if digits not in (6, 8, 10, 12, 14) or not patterns.is_whole(present):
        return None
    if digits == 6 and named and (present % 100 > 12).any():
        return packed_dates(x + 19e6, named)  # 800131
    parts = {"year": x // 10.0 ** (digits - 4)}
    finer = ("month", "day", "hour", "minute", "second")
    for part, rest in zip(finer, range(digits - 6, -1, -2), strict=False):
        parts[part] = x // 10.0**rest % 100
        if np.nanmax(parts[part]) > PARTS[part].top[1]:
            return None
    seconds = seconds_of(parts)
    plausible = _YEARS[0] <= np.nanmin(parts["year"]) <= np.nanmax(parts["year"]) <= _YEARS[1]
    valid = patterns.known(seconds).size == present.size
    return seconds if valid and (named or plausible) else None
