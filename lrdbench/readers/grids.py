"""One series folded into a table: years by months, months by days, days by hours and the like."""

import re
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pyarrow as pa

from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError
from lrdbench.readers import patterns
from lrdbench.readers.calendar_parts import (
    PARTS,
    Calendar,
    find_calendar,
    is_named_as,
    month_numbers,
    packed_dates,
    refine,
    seconds_of,
)
from lrdbench.readers.dates import is_clock, parse_dates
from lrdbench.readers.formats.notes import is_code
from lrdbench.readers.numbers import numbers_or_none, parse_numbers
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import Looks, looks, months_named, plain_name
from lrdbench.readers.table import Column, Role, Table

# Part -> what may stand before a column's number, and the runs of numbers that fill a row.
_NUMBERED = {
    "quarter": ("q|qtr_?|quarter_?", [range(1, 5)]),
    "day": ("|d|day_?|value_?", [range(1, 32)]),
    "hour": ("|h|he|hr_?|hour_?", [range(24), range(1, 25)]),
}
_MONTHS = "january february march april may june july august september october november december"
_ENGLISH = {name[:n]: at for at, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, 9)}
_SUMMARY = re.compile(r"ann|year|mean|av[eg]|tot|sum|win|spr|aut|fall|^[jfmasond-]{3,5}$|^h[12]$")
_LEAST_MONTHS = 9
_LEAST_TIMES_ACROSS = 12


@dataclass(frozen=True)
class Grid:
    # The part of the time that changes along a row, and its value in each of the columns.
    part: str
    across: Vector
    columns: list[Column]
    # The parts that change down the table.
    down: Calendar


def unfold(table: Table, spec: SeriesFile) -> Table:
    """The table as one series, if it is a grid and the entry leaves the choice of columns to us."""
    if spec.named_columns or len(table.columns) < 5 or table.columns[0].load:
        return table
    grid = _find_grid(table, spec)
    if grid is None:
        if spec.value_columns != "all":
            _refuse_times_across(table, spec)
        return table
    span = f"columns {grid.columns[0].name!r} to {grid.columns[-1].name!r}"
    if spec.value_columns == "all":
        warning = (
            f"table_not_joined: {span} look like one series with a column for each {grid.part}, "
            "and each was taken as a series of its own; set value_columns: auto to join them"
        )
        return replace(table, warnings=(*table.warnings, warning))
    warnings = []
    used = {*grid.columns, *grid.down.columns.values()}
    others = [c.name for c in table.columns if c not in used and _is_another_series(c)]
    if not grid.columns[0].named:
        warnings.append(
            f"table_joined: {span} have no names, and were joined as one series with a column for "
            f"each {grid.part}; set value_columns: all if each is a series"
        )
    elif others:
        warnings.append(
            f"table_joined: {span} were joined as one series, and {', '.join(others)[:200]} left "
            "out; name those in value_columns to read them"
        )
    return replace(_joined(table, grid, spec), warnings=(*table.warnings, *warnings))


def _is_another_series(column: Column) -> bool:
    varies = len(set(column.glance)) > 1 and not column.begins_whole
    return column.named and varies and not _SUMMARY.search(plain_name(column.name))


def _find_grid(table: Table, spec: SeriesFile) -> Grid | None:
    if not any(column.named for column in table.columns[1:]):
        return _unnamed_grid(table, spec)
    for part, across, columns in _named_runs(table):
        rest = replace(table, columns=[c for c in table.columns if c not in columns])
        if down := _times_down(rest, part, spec):
            return Grid(part, np.array(across, float), columns, down)
    return None


def _named_runs(table: Table) -> list[tuple[str, list[int], list[Column]]]:
    """Runs of columns whose names are the months, quarters, days, hours or years in turn."""
    columns = [c for c in table.columns[:400] if c.holds in (Looks.NUMBER, Looks.MISSING)]
    # `day` has the initial of December, and `Jahr` that of January.
    columns = [c for c in columns if not any(is_named_as(c, part) for part in PARTS)]
    names = [plain_name(column.name) if column.named else "" for column in columns]
    runs = []
    for part, (prefix, ranges) in _NUMBERED.items():
        matches = [re.fullmatch(rf"(?:{prefix})(\d\d?)(?::00)?", name) for name in names]
        numbers = [int(match[1]) for match in matches if match]
        if numbers in map(list, ranges):
            runs.append((part, numbers, [c for c, m in zip(columns, matches, strict=True) if m]))
    years = [c for c, name in zip(columns, names, strict=True) if re.fullmatch(r"[12]\d{3}", name)]
    if len(years) >= 4:
        runs.append(("year", [int(column.name) for column in years], years))
    # A run that is off by one column has eleven of the right initials, so the best fit goes first.
    for least, at in product(range(12, 8, -1), range(min(len(names) - 11, 24))):
        months = months_named(names[at : at + 12], least)
        # Columns numbered from 1 to 20 are not months with something after them.
        if months and not "".join(names[at + 12 : at + 13]).endswith("13"):
            return [*runs, ("month", months, columns[at : at + 12])]
    # English names need not be in turn, nor quite complete: a pivot table sorts them by letter.
    english = {
        c: _ENGLISH[name] for c, name in zip(columns, names, strict=True) if name in _ENGLISH
    }
    if len(set(english.values())) == len(english) >= _LEAST_MONTHS:
        in_turn = sorted(english, key=english.__getitem__)
        runs.append(("month", sorted(english.values()), in_turn))
    return runs


def _times_down(rest: Table, part: str, spec: SeriesFile) -> Calendar | None:
    """The other parts of the time, from the columns that are not the grid's."""
    if not rest.columns:
        return None
    first = rest.columns[0]
    if part == "year":
        months = month_numbers(first)
        if months is None and re.fullmatch("month|mon?", plain_name(first.name)):
            months = numbers_or_none(rest, first, spec)
        if months is None:
            return None
        down = Calendar({"month": first}, {"month": months})
        refine(down, ("day",), rest, spec)
        return down
    dated = [c for c in rest.columns if c.holds is Looks.DATE and not is_clock(c)]
    if dated and part == "hour":
        return Calendar({"date": dated[0]}, {"date": parse_dates(rest, dated[0], spec)})
    x = numbers_or_none(rest, first, spec) if part == "hour" else None
    if x is not None and (dates := packed_dates(x, named=False)) is not None:
        return Calendar({"date": first}, {"date": dates})
    calendar = find_calendar(rest, spec)
    if "year" not in calendar.columns:
        return None
    if part in ("month", "quarter"):
        calendar = Calendar({"year": calendar.columns["year"]}, {"year": calendar.numbers["year"]})
        if part == "month" and (np.diff(calendar.numbers["year"]) == 0).any():
            refine(calendar, ("day",), rest, spec)
        return calendar
    finest = {"day": ["month"], "hour": ["day", "day_of_year"]}[part]
    return calendar if list(calendar.columns)[-1] in finest else None


def _unnamed_grid(table: Table, spec: SeriesFile) -> Grid | None:
    """Without names, the count of columns after the calendar's is all that there is to go by."""
    for leading, part, width in ((1, "month", 12), (2, "month", 12), (2, "day", 31)):
        columns, extra = table.columns[leading : leading + width], table.columns[leading + width :]
        if len(columns) < width or len(extra) > 1:
            continue
        down = _times_down(replace(table, columns=table.columns[:leading]), part, spec)
        if down is None or len(down.columns) != leading:
            continue
        rows_differ = np.any([np.diff(x) != 0 for x in down.numbers.values()], axis=0).all()
        if rows_differ and _one_quantity(table, columns, extra, spec):
            return Grid(part, np.arange(1.0, width + 1), columns, down)
    return None


def _one_quantity(table: Table, cols: list[Column], extra: list[Column], spec: SeriesFile) -> bool:
    """Whether all are numbers, and any extra column is their mean or sum, or the year again."""
    numbers = [numbers_or_none(table, column, spec) for column in (*cols, *extra)]
    if any(x is None for x in numbers[: len(cols)]) and not extra:
        return all(column.holds is not Looks.TEXT for column in cols)
    if not extra or any(x is None for x in numbers):
        return not extra
    *cells, last = np.array(numbers)
    mean = np.mean(cells, axis=0)
    summaries = (mean, len(cols) * mean, parse_numbers(table, table.columns[0], spec))
    spread = np.median(patterns.known(np.abs(np.diff(last)))) if last.size > 1 else 0
    return any((np.abs(last - summary) <= 0.25 * spread).mean() > 0.8 for summary in summaries)


def _joined(table: Table, grid: Grid, spec: SeriesFile) -> Table:
    rows, width = table.lines.size, len(grid.columns)
    parts = {part: np.repeat(x, width) for part, x in grid.down.numbers.items()}
    parts[grid.part] = np.tile(grid.across, rows)
    if grid.part == "month" and (first := grid.across[0]) > grid.across[-1]:
        # A year from October to September goes by the calendar year that has most of it.
        parts["year"] = parts["year"] + (parts["month"] < first) - (first > 7)
    seconds = seconds_of(parts)
    values = np.column_stack([parse_numbers(table, c, spec) for c in grid.columns]).ravel()
    # A grid has cells for the 30th of February, too.
    cells = np.flatnonzero(~np.isnan(seconds))
    undated = np.isnan(seconds).reshape(rows, width).all(axis=1)
    lead = next(iter(grid.down.columns.values()))
    if undated.any():
        raise table.fault(lead, int(undated.argmax()), "does not date its row; mend or delete it")
    cells = cells[np.argsort(seconds[cells], kind="stable")]
    dates = pa.array(seconds[cells].astype(np.int64), pa.timestamp("s"))
    labels = [c for c in table.columns if c.holds is Looks.TEXT and c.named]
    columns = [
        Column(spec.time_column or lead.name, dates, True, role=Role.DATES),
        Column("value", pa.array(values[cells]), True, role=Role.VALUES),
        *(replace(column, cells=column.cells.take(cells // width)) for column in labels[:4]),
    ]
    return replace(
        table,
        columns=columns,
        lines=table.lines[cells // width],
        empty_lines=cells[:0],
        missing_codes=(*table.missing_codes, *_padding(values[cells])),
    )


def _padding(values: Vector) -> set[float]:
    """A code of nines, far from all else, that fills the months before or after the record."""
    ends = {float(value) for value in values[[0, -1]] if is_code(value)}
    rest = patterns.known(values[~np.isin(values, list(ends))])
    if not rest.size:
        return set()
    return {code for code in ends if abs(code - np.median(rest)) > 1.5 * np.ptp(rest)}


def _refuse_times_across(table: Table, spec: SeriesFile) -> None:
    """Columns named 1960, 1961, ... are the times of the series, and each row is a series."""
    names = [column.name for column in table.columns if column.named]
    times = [n for n in names if re.fullmatch(r"(1[5-9]|20)\d\d", n) or looks(n) is Looks.DATE]
    if spec.series_in is None and len(times) >= _LEAST_TIMES_ACROSS:
        raise InputError(
            f"the columns are named by times, {times[0]!r} to {times[-1]!r}; set series_in: rows "
            "if each row is a series, or series_in: columns if each of these columns is one"
        )
