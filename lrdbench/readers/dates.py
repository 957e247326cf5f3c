"""A column of dates as seconds from 1970, in UTC. Dates without a zone count as UTC."""

import contextlib
import re
from collections.abc import Iterable
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrdbench.core.arrays import Vector
from lrdbench.core.durations import DAY, YEAR
from lrdbench.core.errors import InputError
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import CLOCK
from lrdbench.readers.table import Column, Table, footer_advice, to_numpy

_NAMED_DAYS = (
    "%d {} %Y",
    "%d-{}-%Y",
    "%d-{}-%y",
    "{} %d, %Y",
    "{} %d %Y",
    "{}-%d-%Y",
    "{} %Y",
    "{}-%Y",
    "{}-%y",
    "%d{}%Y",
    "%Y {}",
    "%Y{}",
    "%Y-{}",
    "%Y-{}-%d",
    "%Y {} %d",
)
_PLAIN_DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m", "%Y/%m", "%YM%m", "%m/%Y", "%Y%m%d"),
    "%G-W%V-%u",
    *(day.format(month) for month in ("%b", "%B") for day in _NAMED_DAYS),
)
_ORDERED_DAYS = {
    "dmy": ("%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y", "%d.%m.%Y", "%d.%m.%y"),
    "mdy": ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y", "%m.%d.%Y", "%m.%d.%y"),
}
_CLOCKS = ("%H:%M:%S", "%H:%M:%S.%f", "%H:%M:%S,%f", "%H:%M", "%I:%M:%S %p", "%I:%M %p")
# Rewrites into what strptime knows: quarters as their first months, and nothing past microseconds.
_REWRITES = (
    (r"^([Qq][1-4])[- ](\d{4})$", r"\2\1"),
    *((rf"^(\d{{4}})[- ]?[Qq]{quarter + 1}$", rf"\1-{3 * quarter + 1}") for quarter in range(4)),
    (r"(:\d\d[.,]\d{6})\d+", r"\1"),
    (r"[- ]?(W\d\d)$", r"-\1-1"),
    (r" ?(UTC|GMT)$", "Z"),
)
_CLOCK_PARTS = (
    r"^(?P<first>\d+):(?P<second>\d\d)(?::(?P<third>\d\d))?(?P<part>[.,]\d+)?"
    r" ?(?i:(?P<half>[ap])m)?$"
)
# Each layout costs a pass over the column, and no real file mixes more.
_MOST_LAYOUTS = 8


def parse_dates(table: Table, column: Column, spec: SeriesFile) -> Vector:
    """NaN stands for a missing date."""
    order = spec.date_order
    if not column.is_text:
        return _seconds(column.cells)
    with contextlib.suppress(pa.ArrowInvalid):
        return _seconds(_iso(column))
    cells = pc.if_else(column.is_missing(), None, column.cells)
    for pattern, replacement in _REWRITES:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    if order is None and re.match(r"\d\d?\.", column.sample[0]):
        order = "dmy"  # wherever dates are written with points, the day comes first
    readings = [_read_all(cells, key) for key in ([order] if order else _ORDERED_DAYS)]
    complete = [seconds for seconds, failed_at in readings if failed_at is None]
    if not complete:
        row = max(failed_at or 0 for _, failed_at in readings)
        advice = "mend it, or check date_order"
        if row >= table.lines.size - 4:
            advice += f"; if it is a footer, {footer_advice(table, row, spec)}"
        raise table.fault(column, row, f"is not a date like the others; {advice}")
    differing = np.flatnonzero(np.nan_to_num(complete[0] - complete[-1]))
    if differing.size:
        # Firsts of the month also read as the first twelve days of each January.
        even = [seconds for seconds in complete if _is_steady(seconds)]
        if len(even) == 1:
            return even[0]
        complaint = "may have the day or the month first; set date_order to dmy or mdy"
        raise table.fault(column, int(differing[0]), complaint)
    return complete[0]


def is_clock(column: Column) -> bool:
    """Whether it holds times of day alone."""
    if not column.is_text:
        return pa.types.is_time(column.cells.type)
    return bool(column.sample) and all(map(CLOCK.fullmatch, column.sample))


def parse_clock(table: Table, column: Column) -> Vector:
    """Seconds, from times of day or elapsed times: 13:05, 1:05:09 PM, 26:00:00 or 0:00.004."""
    if not column.is_text:
        return _seconds(column.cells)
    parts = pc.extract_regex(column.cells, _CLOCK_PARTS)
    stray = to_numpy(parts.is_null()) & ~to_numpy(column.is_missing())
    if stray.any():
        raise table.fault(column, int(stray.argmax()), "is not a time like the others; mend it")

    def number(name: str) -> Vector:
        digits = pc.replace_substring(pc.struct_field(parts, name), ",", ".")
        return to_numpy(pc.if_else(pc.equal(digits, ""), None, digits).cast(pa.float64()))

    first, second, third, part = map(number, ("first", "second", "third", "part"))
    half = pc.utf8_lower(pc.struct_field(parts, "half")).fill_null("")
    for letter, start in (("a", 0), ("p", 12)):
        first = np.where(to_numpy(pc.equal(half, letter)), first % 12 + start, first)
    minutes_first = np.isnan(third) & ~np.isnan(part)
    whole = (60 * first + second) * np.where(minutes_first, 1, 60) + np.nan_to_num(third)
    return whole + np.nan_to_num(part)


def from_calendar(year: Vector, month: Vector | float = 1.0, day: Vector | float = 1.0) -> Vector:
    """NaN where a part is missing, or there is no such date."""
    parts = np.array(np.broadcast_arrays(year, month, day))
    known = ((parts % 1 == 0) & (parts >= 1) & (parts <= [[9999], [12], [31]])).all(axis=0)
    years, months, days = np.where(known, parts, 1).astype(np.int64)
    first = (12 * (years - 1970) + months - 1).astype("datetime64[M]")
    dates = first.astype("datetime64[D]") + (days - 1)
    known &= dates.astype("datetime64[M]") == first
    return np.where(known, DAY * dates.astype(np.int64), np.nan)


def _is_steady(seconds: Vector) -> bool:
    """Whether more than a year of dates run one way in steps of about one size."""
    steps = np.diff(seconds[~np.isnan(seconds)])
    if steps.size < 24:
        return False
    steps = steps * np.sign(steps[0])
    return bool(0 < steps.max() < 2.5 * steps.min())


def _in_order_of_centuries(seconds: Vector) -> Vector:
    """Two-digit years, which strptime puts in 1969 to 2068, moved so that none leaps a century."""
    known = np.flatnonzero(~np.isnan(seconds))
    dates = seconds[known]
    leaps = np.round(np.diff(dates, prepend=dates[:1]) / (100 * YEAR))
    centuries = -np.cumsum(leaps).astype(np.int64)
    centuries -= centuries.max(initial=0)
    if not centuries.any() or centuries.min() < -9:
        return seconds
    months = dates.astype(np.int64).astype("datetime64[s]").astype("datetime64[M]")
    days = (months + 1200 * centuries).astype("datetime64[D]") - months.astype("datetime64[D]")
    seconds[known] += DAY * days.astype(np.int64)
    return seconds


def _iso(column: Column) -> pa.Array:
    cells, example = column.cells, column.sample[0]
    if len(example) == len("2024-01"):
        cells = pc.utf8_replace_slice(cells, 99, 99, "-01")
    zoned = any(mark in example[len("2024-01-31") :] for mark in "Z+-")
    return cells.cast(pa.timestamp("us", "UTC" if zoned else None))


def _seconds(cells: pa.Array) -> Vector:
    if pa.types.is_date(cells.type):
        cells = cells.cast(pa.timestamp("ms"))
    if not hasattr(cells.type, "unit"):
        raise InputError(f"{cells.type} values cannot serve as times; set ignore_time: true")
    ticks = cells.view(pa.int64() if cells.type.bit_width == 64 else pa.int32())
    per_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[cells.type.unit]
    return to_numpy(ticks.cast(pa.float64(), safe=False)) / per_second


def _format_of(example: str, order: str) -> str | None:
    clock = CLOCK.search(example)
    cut = clock.start() if clock else len(example) + 1
    days = (*_ORDERED_DAYS[order], *_PLAIN_DAYS)
    day = _first_fit(example[: cut - 1], days) if cut else ""
    if day is None or clock is None:
        return day
    time = _first_fit(
        example[cut:], (clock + zone for zone in ("", "%z", " %z") for clock in _CLOCKS)
    )
    return time and day + example[:cut][-1:].replace("%", "%%") + time


def _first_fit(text: str, formats: Iterable[str]) -> str | None:
    for candidate in formats:
        with contextlib.suppress(ValueError):
            datetime.strptime(text, candidate)
            return candidate
    return None


def _read_all(cells: pa.Array, order: str) -> tuple[Vector, int | None]:
    """The dates, and the first row that no format fits. Excel drops the clock at midnight, so
    one column may need several formats."""
    import pandas as pd

    seconds = np.full(len(cells), np.nan)
    left = np.flatnonzero(to_numpy(cells.is_valid()))
    layouts: list[str] = []
    while left.size:
        layout = _format_of(cells[left[0]].as_py(), order)
        if layout and len(layouts) < _MOST_LAYOUTS:
            layouts.append(layout)
            texts = cells.take(left).to_pandas()
            dates = pd.to_datetime(texts, format=layout, errors="coerce", utc=True)
            seconds[left] = _seconds(pa.array(dates))
        if np.isnan(seconds[left[0]]):
            return seconds, int(left[0])
        left = left[np.isnan(seconds[left])]
    short_years = any("%y" in layout for layout in layouts)
    return _in_order_of_centuries(seconds) if short_years else seconds, None
