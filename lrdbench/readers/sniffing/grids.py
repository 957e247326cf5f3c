"""One series folded into a table: years by months, months by days, days by hours and the like."""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from lrdbench.core.errors import InputError
from lrdbench.readers.dates import named_periods
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.sniffing import order
from lrdbench.readers.sniffing.calendar import (
    PARTS,
    Calendar,
    find_calendar,
    is_named_as,
    numbers_in,
    without,
)
from lrdbench.readers.sniffing.times import find_time
from lrdbench.readers.spelling import ENGLISH_MONTHS, Looks, looks, months_named, plain_name
from lrdbench.readers.table import Column, Table

# The part of the time that changes along a row, and its value in each of the grid's columns.
Across = tuple[str, dict[Column, int]]

# Part -> what may stand before a column's number, and the runs of numbers that fill a row.
_NUMBERED = {
    "quarter": ("q|qtr_?|quarter_?", [range(1, 5)]),
    "day": ("|d|day_?|value_?", [range(1, 32)]),
    "hour": ("|h|he|hr_?|hour_?", [range(24), range(1, 25)]),
}
_SUMMARY = re.compile(r"ann|year|mean|av[eg]|tot|sum|win|spr|aut|fall|^[jfmasond-]{3,5}$|^h[12]$")


def sniff_grid(table: Table, spec: SeriesFile) -> SeriesFile:
    """With the keys of the grid, if it is one and the entry leaves the choice of columns to us."""
    is_settled = spec.named_columns or spec.grid or spec.series_in == "lines"
    if is_settled or len(table.columns) < 5 or table.columns[0].load:
        return spec
    is_named = any(column.named for column in table.columns[1:])
    for part, across in _named_runs(table) if is_named else _unnamed_runs(table, spec):
        down = _times_down(without(table, [*across]), part, spec)
        leading = table.columns.index(next(iter(across)))
        if down and (is_named or (len(down.formats) == leading and not down.tied.any())):
            return _with_grid(table, (part, across), down, spec)
    names = [column.name for column in table.columns if column.named]
    times = [n for n in names if re.fullmatch(r"(1[5-9]|20)\d\d", n) or looks(n) is Looks.DATE]
    if spec.series_in is None and len(times) >= 12 and spec.value_columns != "all":
        raise InputError(
            f"the columns are named by times, {times[0]!r} to {times[-1]!r}; set series_in: rows "
            "if each row is a series, or series_in: columns if each of these columns is one"
        )
    return spec


def refuse_wrapped(table: Table, columns: list[Column], spec: SeriesFile) -> None:
    """Older archives print one series so many values to a line, perhaps after the first's year."""
    if spec.series_in or len(columns) < 4 or any(c.named or not c.is_text for c in columns):
        return
    x = np.array([numbers_in(column, spec) for column in columns], float)
    centres, spreads = np.median(x[:, :-1], axis=1), np.std(x[:, :-1], axis=1)
    if x.shape[1] < 8 or not (np.ptp(centres) < 1.5 * spreads.min() > spreads.max() / 2):
        return
    lead = numbers_in(table.column(spec.time_columns[0]), spec) if spec.time_columns else None
    # A line's last value is nearer to the next line's first than to its own line's.
    runs_on = np.mean(abs(x[-1, :-1] - x[0, 1:]) < abs(x[-1, :-1] - x[0, :-1]))
    ends_early = any(note.startswith("line_left_out") for note in spec.notes)
    steps_by_width = lead is not None and np.median(np.diff(lead)) == len(columns) < lead[0] / 100
    if runs_on > 0.5 + 2 / np.sqrt(x.shape[1]) or (ends_early and lead is None) or steps_by_width:
        raise InputError(
            f"columns {columns[0].name!r} to {columns[-1].name!r} may be one series that runs on "
            "from line to line; set series_in: lines if so, or series_in: columns"
        )


def _with_grid(table: Table, found: Across, down: Calendar, spec: SeriesFile) -> SeriesFile:
    part, across = found
    first, *_, last = across
    span = f"columns {first.name!r} to {last.name!r}"
    if spec.value_columns == "all":
        return spec.with_note(
            f"table_not_joined: {span} look like one series with a column for each {part}, "
            "and each was taken as a series of its own; set value_columns: auto to join them"
        )
    rest = [c for c in without(table, [*across, *down.formats]).columns if c.named]
    others = [c.name for c in rest if _varies(c, spec) and not _SUMMARY.search(plain_name(c.name))]
    if not first.named:
        spec = spec.with_note(
            f"table_joined: {span} have no names, and were joined as one series with a column for "
            f"each {part}; set value_columns: all if each is a series"
        )
    elif others:
        spec = spec.with_note(
            f"table_joined: {span} were joined as one series, and {', '.join(others)[:200]} left "
            "out; name those in value_columns to read them"
        )
    grid = {column.name: number for column, number in across.items()}
    return spec.model_copy(update={"across": part, "grid": grid, **down.keys})


def _varies(column: Column, spec: SeriesFile) -> bool:
    numbers = numbers_in(column, spec)
    return numbers is not None and np.unique(order.known(numbers) % 1).size > 1


def _named_runs(table: Table) -> Iterator[Across]:
    """Columns whose names are the months, quarters, days, hours or years in turn."""
    numeric = (c for c in table.columns[:400] if c.holds in (Looks.NUMBER, Looks.MISSING))
    # `day` has the initial of December, and `Jahr` that of January.
    parts = [part for part in PARTS if part != "clock"]
    columns = [c for c in numeric if not any(is_named_as(c, part) for part in parts)]
    names = {column: plain_name(column.name) if column.named else "" for column in columns}
    for part, (prefix, ranges) in _NUMBERED.items():
        found = {c: re.fullmatch(rf"(?:{prefix})(\d\d?)(?::00)?", n) for c, n in names.items()}
        numbers = {column: int(match[1]) for column, match in found.items() if match}
        if [*numbers.values()] in map(list, ranges):
            yield part, numbers
    years = {c: int(name) for c, name in names.items() if re.fullmatch(r"[12]\d{3}", name)}
    if len(years) >= 4:
        yield "year", years
    written = [*names.values()]
    # A run that is off by one column has eleven of the right initials, so the best fit goes first.
    for least, at in product(range(12, 8, -1), range(min(len(written) - 11, 24))):
        months = months_named(written[at : at + 12], least)
        # Columns numbered from 1 to 20 are not months with something after them.
        if months and not "".join(written[at + 12 : at + 13]).endswith("13"):
            # A year from October to September goes by the calendar year that has most of it.
            first = months[0] - (12 if months[0] > 7 else 0)
            yield "month", dict(zip(columns[at:], range(first, first + 12), strict=False))
            return
    # English names need not be in turn, nor quite complete: a pivot table sorts them by letter.
    english = {c: ENGLISH_MONTHS[name] for c, name in names.items() if name in ENGLISH_MONTHS}
    if len(set(english.values())) == len(english) >= 9:
        yield "month", english


def _unnamed_runs(table: Table, spec: SeriesFile) -> Iterator[Across]:
    """Without names, the count of columns after the calendar's is all that there is to go by."""
    for leading, part, width in ((1, "month", 12), (2, "month", 12), (2, "day", 31)):
        columns, extra = table.columns[leading : leading + width], table.columns[leading + width :]
        numbers = [numbers_in(column, spec) for column in (table.columns[0], *columns, *extra)]
        if len(columns) < width or len(extra) > 1 or any(x is None for x in numbers):
            continue
        years, *cells, last = np.array(numbers)
        # An extra column must be their mean or sum, or the year again.
        mean, spread = np.mean(cells, axis=0), np.median(np.abs(np.diff(last, append=0)))
        near = (np.abs(last - summary) <= 0.25 * spread for summary in (mean, width * mean, years))
        if not extra or any(each.mean() > 0.8 for each in near):
            yield part, {column: number for number, column in enumerate(columns, 1)}


def _times_down(rest: Table, part: str, spec: SeriesFile) -> Calendar | None:
    """The other parts of the time, from the columns that are not the grid's."""
    if not rest.columns:
        return None
    first = rest.columns[0]
    if part == "year":
        months = (
            numbers_in(first, spec) if re.fullmatch("month|mon?", plain_name(first.name)) else None
        )
        months = named_periods(first) if first.is_text and first.holds is Looks.TEXT else months
        if months is None or np.isnan(months).all():
            return None
        return Calendar({first: "month"}, np.diff(months) == 0).refine(("day",), rest, spec)
    if part == "hour":
        down = find_time(rest, rest.columns, spec)
        finest = [*down.formats.values()][-1] if down else ""
        return down if re.search("%[dj]$|%d.*%[Yy]$|^da", finest) else None
    if (down := find_calendar(rest, spec)) is None:
        return None
    if part == "day":
        return down if [*down.formats.values()][-1] == "month" else None
    year, form = next(iter(down.formats.items()))
    down = Calendar({year: form}, np.diff(np.asarray(numbers_in(year, spec))) == 0)
    return down.refine(("day",), rest, spec) if part == "month" and down.tied.any() else down
