"""Which columns give the time, and in what format."""

import contextlib
import re

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.durations import DAY
from lrdbench.core.errors import InputError
from lrdbench.readers.dates import ESCAPE, UNITS, parts_in, seconds_of, unpacked
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.row_order import GROUP_NAME
from lrdbench.readers.sniffing import order
from lrdbench.readers.sniffing.calendar import (
    IN_A_DAY,
    PARTS,
    YEARS,
    Calendar,
    find_calendar,
    is_clock,
    is_named_as,
    numbers_in,
)
from lrdbench.readers.spelling import (
    TIME_NAME,
    UNIT_IN_NAME,
    Looks,
    looks,
    plain_name,
    without_clock,
)
from lrdbench.readers.table import Column, Table

# These names only suggest what a column is, and its values must bear that out.
_ABOUT_TIME = re.compile(
    rf".*(time|date|year|elapsed).*|(.*[\W_]|gas|ice)?(age|m?jd|[kmc]?yrs?|[km]a|bp|[ac]e)([\W_].*)?"
    rf"|(t|ts|s|ms|secs?|seconds|minutes|hours?|days?|weeks?|months?){UNIT_IN_NAME}"
)
COUNTER = re.compile(
    r"(index|idx|sample|frame|step|tick|row|obs|trial|beat|epoch|period|record|rownames"
    r"|unnamed:_\d+)(_?(#|no\.?|nr|num|number|index))?" + UNIT_IN_NAME
)
_UNIT_NAMES = {"sec": "s", "secs": "s", "seconds": "s", "msec": "ms", "milliseconds": "ms"}
_UNIT_NAMES |= {"minutes": "min", "hours": "h", "days": "d", "µs": "us", "μs": "us"}
_ORDERS = {"dmy": "dmY", "mdy": "mdY"}


class UnknownTimeForm(InputError):
    """The times cannot be read, so nothing is known to be wrong with their order."""


def find_time(table: Table, free: list[Column], spec: SeriesFile) -> Calendar | None:
    """Among the ``free`` columns: dates; or else a clock; or else the best axis of numbers."""
    if stated := [column for column in free if column.role == "time"]:
        return describe_time(table, stated[0], spec)
    dates = [c for c in free if c.holds is Looks.DATE and not is_clock(c)]
    if dates and (dated := max(dates, key=lambda c: not c.is_text or len(c.sample) > 1)):
        return describe_time(table, dated, spec)
    calendar = find_calendar(table, spec)
    if calendar and len(calendar.formats) > 1 and set(calendar.formats) <= set(free):
        return calendar
    ranks = {c: rank for c in free if (rank := _rank(c, c is table.columns[0], spec))}
    if not ranks:
        return None
    best = max(ranks, key=ranks.__getitem__)
    if ranks[best][0] == 1 and (x := numbers_in(best, spec)) is not None:
        # A packet's number goes round and round. So does a trial's, but beside a label.
        is_labelled = any(
            c.holds is Looks.TEXT or GROUP_NAME.fullmatch(plain_name(c.name)) for c in free
        )
        if sum(column.holds is Looks.NUMBER for column in table.columns) == 1:
            return None  # it is all there is
        if (np.diff(x) < 0).sum() > 2 and order.counts(order.known(x)) and not is_labelled:
            return None
        for other in (c for c in free if c is not best and not c.named):
            y = numbers_in(other, spec)
            is_axis = y is not None and y.size > 2 * order.LEAST_ROWS and order.is_strict(y)
            if y is not None and is_axis and not (order.is_even(y) or order.keeps_pace(y, x)):
                raise InputError(
                    f"columns {best.name!r} and {other.name!r} each run one way, at different "
                    "paces, and either may be the time; set time_column to one"
                )
    return describe_time(table, best, spec)


def _rank(column: Column, is_first: bool, spec: SeriesFile) -> tuple[int, bool] | None:
    """How surely it is the time. Among equals, an uneven axis tells more than an even one."""
    name, numbers = plain_name(column.name), numbers_in(column, spec)
    is_named = TIME_NAME.fullmatch(name) and column.holds is not Looks.MISSING and not column.load
    if numbers is None or (x := order.known(numbers)).size < 2:
        return (4, False) if is_clock(column) else (2, False) if is_named else None
    share, few = order.share_one_way(x), x.size < order.LEAST_ROWS
    if share >= 0.9 and (not few or is_named) and _packed_format(x, "date" in name):
        return 5, False
    if share < 0.9:
        is_shuffled = is_first and column.role != "index" and order.is_even(np.sort(x))
        counts = is_shuffled and (not column.named or COUNTER.fullmatch(name) or name == "t")
        return (2, False) if is_named else (1, False) if counts else None
    steps = np.diff(x)
    # Times never turn back by much, although `10-year yield` may fall nine days in ten.
    is_steady = np.abs(steps).sum() < 1.001 * abs(steps.sum())
    is_years = YEARS[0] <= x.min() <= x.max() <= YEARS[1] and order.is_even(x, tolerance=0.2)
    # Money may be as large as a Unix time, but does not stay within a thousandth of itself.
    is_unix = _unix_unit(x) and (np.ptp(x) < 1e-3 * x[0] or order.is_even(x))
    suggestive = _ABOUT_TIME.fullmatch(name) and (is_steady or name == "t" or _unix_unit(x))
    if is_named or suggestive or ((is_years or is_unix) and not few):
        return 3, order.is_strict(x) and not few and not order.is_even(x, tolerance=0.2)
    is_even = steps.all() and order.is_even(x) and not (x.max() <= 366 and column.named)
    leads = is_first and (order.is_strict(x) or is_even) and not (few and column.named)
    is_index = column.role == "index" and order.is_strict(x)
    return (1, False) if leads or is_index or COUNTER.fullmatch(name) else None


def describe_time(table: Table, column: Column, spec: SeriesFile) -> Calendar:
    """The column's format, and the columns that refine it."""
    if is_clock(column):
        return Calendar({column: "clock"})
    numbers, name = numbers_in(column, spec), plain_name(column.name)
    if column.holds is Looks.DATE:
        form = _date_format(table, column, spec) if column.is_text else "date"
    elif numbers is None or not (x := order.known(numbers)).size:
        example = repr(column.sample[0][:60]) if column.is_text and column.sample else "none"
        raise UnknownTimeForm(
            f"column {column.name!r} has times such as {example}, which are not numbers or dates "
            f"of a known form (such as 2024-01-31 12:00); set time_format, or {ESCAPE}"
        )
    elif (calendar := find_calendar(table, spec, column)) and len(calendar.formats) > 1:
        return calendar
    elif not (form := _packed_format(x, bool(re.search("date|month|day", name))) or ""):
        *_, word = ["", *re.findall(r"[^\W\d_]+", (column.unit or column.name).casefold())]
        unit = _UNIT_NAMES.get(word, word)
        form = unit if unit in UNITS else _unix_unit(x) or "number"
        # As a spreadsheet shows dates that have lost their format.
        words = "date|datum|stamp" + ("|time" if column.is_text and table.unit == "row" else "")
        is_serial = re.search(words, name) and not re.search("jul|jd", name)
        if not (is_serial and form == "number" and 10_000 < x.min() < x.max() < 80_000):
            return Calendar({column: form})
        form = "excel"
    calendar = Calendar({column: form})
    if len(table.columns) > 2:
        days = seconds_of(parts_in(table, column, form, spec))
        calendar.tied = np.diff(days) == 0
        if calendar.tied.any() and not np.nansum(days % DAY):
            calendar.refine(IN_A_DAY, table, spec)
    return calendar


def named_time(table: Table, spec: SeriesFile) -> Calendar:
    """The formats of the columns that ``time_column`` names."""
    first, *others = columns = [table.column(name) for name in spec.time_columns]
    if spec.time_format:
        return Calendar(dict(zip(columns, spec.time_formats, strict=True)))
    if not others:
        return describe_time(table, first, spec)
    formats = {first: next(iter(describe_time(table, first, spec).formats.values()))}
    finer = IN_A_DAY if formats[first] not in ("year", "number") else PARTS["year"].finer
    formats[first] = formats[first].replace("number", "year")
    for column in others:
        fitting = [
            p for p in finer if (is_clock(column) if p == "clock" else is_named_as(column, p))
        ]
        if not (part := next(iter(fitting or [p for p in finer if p != "clock"]), None)):
            raise InputError(f"set time_format, to say what part of the time {column.name!r} is")
        formats[column], finer = part, PARTS[part].finer
    return Calendar(formats)


def _unix_unit(x: Vector) -> str | None:
    """If these could be Unix times from 2001 to 2039."""
    units = (
        u for u in ("s", "ms", "us", "ns") if 1e9 < x.min() * UNITS[u] <= x.max() * UNITS[u] < 2.2e9
    )
    return next(units, None)


def _packed_format(x: Vector, named: bool) -> str | None:
    """If every number is a date such as 195001, 1950.01 or 195001311200."""
    digits = len(f"{x.max():.0f}")
    if order.is_whole(x) and digits in (6, 8, 10, 12, 14):
        is_no_month = (x % 100 > 12).any() or (x.max() > 100 * YEARS[1] and np.ptp(x) > 2)
        has_days = digits == 6 and is_no_month and (named or x.size >= 32)
        form = "%y%m%d" if has_days else "%Y%m%d%H%M%S"[: digits - 2]
    elif digits == 4 and np.ptp(x) > 1 and np.abs(100 * x - np.round(100 * x)).max() < 0.02:
        form = "%Y.%m"
    else:
        return None
    parts = unpacked(x, form)
    in_range = all(parts[part].max() <= PARTS[part].top[1] for part in parts)
    plausible = named or YEARS[0] <= parts["year"].min() <= parts["year"].max() <= YEARS[1]
    return form if in_range and plausible and not np.isnan(seconds_of(parts)).any() else None


def _date_format(table: Table, column: Column, spec: SeriesFile) -> str:
    """Of those that the cells allow, the one that reads them all, in the steadiest order."""
    days = [without_clock(cell) for cell in column.sample if looks(cell) is Looks.DATE]
    # A month's full name shows in the longest, and May in neither.
    forms = _formats_of(max(days, key=lambda day: len(re.sub(r"[\W\d]", "", day))), spec.date_order)
    if len(forms) == 1:
        return forms[0]
    readings, faults = {}, []
    for form in forms:
        try:
            readings[form] = order.known(seconds_of(parts_in(table, column, form, spec)))
        except InputError as fault:
            faults.append(fault)
    if not readings:
        raise max(faults, key=lambda fault: int(re.findall(r"\d+", f"{fault} 0")[0]))
    # A two-digit year comes first only if no usual order runs one way.
    usual = {form: x for form, x in readings.items() if not form.startswith("%y")}
    if any(order.share_one_way(x) == 1 for x in usual.values()) and not _steady(readings):
        readings = usual
    first, *others = readings.values()
    if all(np.array_equal(first, other) for other in others):
        return next(iter(readings))
    # Firsts of the month also read as the first twelve days of each January.
    if len(even := _steady(readings) or _alone_in_order(readings)) == 1:
        return even[0]
    row = 0
    with contextlib.suppress(ValueError):
        row = int((first != others[0]).argmax())
    raise table.fault(
        column, row, "may have the day or the month first; set date_order to dmy or mdy"
    )


def _steady(readings: dict[str, Vector]) -> list[str]:
    """The formats by which some dozens of dates run one way in steps of about one size."""
    moves = {form: np.diff(np.unique(x // DAY)) for form, x in readings.items()}
    even = [f for f, m in moves.items() if m.size >= 24 and m.max() < 2.5 * m.min()]
    # A log with many rows a day runs on from day to day, and not from month to month.
    even += [
        f for f, m in moves.items() if 0 < m.size < min(24, readings[f].size / 16) and m.max() == 1
    ]
    return [form for form in even if order.share_one_way(readings[form]) == 1]


def _alone_in_order(readings: dict[str, Vector]) -> list[str]:
    return [form for form, x in readings.items() if x.size > 24 and order.share_one_way(x) == 1]


def _formats_of(day: str, date_order: str | None) -> list[str]:
    """The formats that a day such as 01/02/24 or 2024Q1 may have."""
    if re.fullmatch(r"\d{8}", day):
        return ["%Y%m%d"]
    for pattern, field in (
        (r"(?<=[Qq])\d", "%q"),
        (r"(?<=[Ww])\d\d", "%V"),
        (r"(?<=-)\d{3}$", "%j"),
    ):
        if re.search(pattern, day):
            return [re.sub(r"\d{4}", "%G" if field == "%V" else "%Y", re.sub(pattern, field, day))]
    weekday, day = re.findall(r"(?i)^((?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)?(.*)", day)[0]
    pieces = re.split(r"(\d+|[A-Za-z]{3,})", day)
    fields = pieces[1::2]
    forms: list[str] = []
    orders = [_ORDERS[date_order]] if date_order else ["dmY"] if "." in day else [*_ORDERS.values()]
    for letters in [*orders, "Ymd"] if len(fields) == 3 else ["mY", "Ym"]:
        made = list(map(_directive, fields, letters))
        if all(made) and not (forms and (date_order or len(fields) < 3)):
            pieces[1::2] = made
            forms.append(("%A" if len(weekday) > 3 else "%a" if weekday else "") + "".join(pieces))
    return forms or ["%Y-%m-%d"]


def _directive(field: str, letter: str) -> str:
    if field.isalpha():
        return "" if letter != "m" else "%b" if len(field) == 3 else "%B"
    if letter == "Y":
        return {2: "%y", 4: "%Y"}.get(len(field), "")
    return f"%{letter}" if len(field) <= 2 else ""
