"""Which columns hold series, and which hold time, number the rows or label them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError, unknown
from lrdbench.readers import patterns
from lrdbench.readers.calendar_parts import Calendar, find_calendar, packed_dates
from lrdbench.readers.dates import is_clock
from lrdbench.readers.numbers import numbers_or_none
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import TIME_NAME, UNIT_IN_NAME, Looks, plain_name
from lrdbench.readers.table import Column, Role, Table

# These names only suggest a role, which the values must bear out.
_ABOUT_TIME = re.compile(r"time|date|year|elapsed|(^|_)m?jd$")
_COUNTER = re.compile(
    r"(t|ts|s|ms|secs?|seconds|minutes|hours|days|index|idx|sample|frame|step|tick|row|obs|trial"
    r"|beat|epoch|period|record|rownames|unnamed:_\d+)(_?(#|no\.?|nr|num|number|index))?"
    + UNIT_IN_NAME
)
_CALENDAR = re.compile(r"quarter|month|week|day|hour|minute|second|yr|doy|weekday|day_?of_?\w+")
GROUP_NAME = re.compile(
    r"(\w+_)?id|(subj(ect)?|participant|patient|station|site|ticker|symbol)(_?(no|nr|id|name))?"
)
_LABEL = re.compile(rf"{GROUP_NAME.pattern}|session|run|block|group|condition")
_NUMBERING = re.compile(r"no\.?|nr|n|i|#")
_PLACE = re.compile(r"(lat|lon|long|latitude|longitude|elev|elevation|altitude|depth|height)\b.*")
_FLAG = re.compile(
    r"(is|q|qc|flag|hsi|marker)_.*|(.*[_.])?"
    r"(flags?|flg|qc|qa|quality|status|code|cd|markers?\d?|event|trigger|label|stage|indicator)"
)
_MOST_FLAG_VALUES = 32


class NoSeries(InputError):
    """A table has no column of values, which is no fault if another of the file's tables has."""


@dataclass(frozen=True)
class Choice:
    values: list[Column]
    # The column of time, if one is named or evident.
    time: Column | None
    # Flags that stand beside the values, and were left out.
    flags: tuple[Column, ...] = ()


def matching(names: list[str], wanted: str) -> list[int]:
    """The places of a name: exactly; failing that, whatever its case and spacing."""
    for spelling in (str, plain_name, lambda name: plain_name(name).strip("#%._'")):
        found = [at for at, name in enumerate(names) if spelling(name) == spelling(wanted)]
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are named {wanted!r}; rename all but one")
        if found:
            return found
    return []


def find_columns(table: Table, name: str) -> list[Column]:
    """The column of that name, or those of the variable; none if there is no such name."""
    found = [table.columns[at] for at in matching([c.name for c in table.columns], name)]
    return found or [c for c in table.columns if plain_name(c.variable) == plain_name(name) != ""]


def find_column(table: Table, name: str) -> Column:
    return _required(table, name)[0]


def _required(table: Table, name: str) -> list[Column]:
    if found := find_columns(table, name):
        return found
    message = unknown("column", name, [column.name for column in table.columns])[:600]
    if not table.has_header:
        message += ". No header was found, so columns go by number; check header and skip_rows"
    elif len(table.columns) == 1 and table.delimiter:
        message += ". If the file has more columns than this, set delimiter"
    raise InputError(message)


def choose_columns(
    table: Table, spec: SeriesFile, for_steps: Sequence[str], *, flags_may_serve: bool
) -> Choice:
    """``for_steps`` names the columns that steps read, which are no series."""
    time = find_column(table, spec.time_column) if spec.time_column else None
    values = [column for name in spec.named_columns for column in _required(table, name)]
    if len(set(values)) < len(values):
        raise InputError("value_columns names one column twice")
    if time in values:
        raise InputError(f"{spec.time_column!r} is named both as the time and as a value column")
    taken = {time, *values}
    others = [column for column in table.columns if column not in taken]
    named_value = any(plain_name(column.name) == "value" for column in others)
    if not values and spec.value_columns is None and named_value:
        values = [find_column(table, "value")]
        others = [column for column in others if column is not values[0]]
    if values and (time or spec.ignore_time):
        return Choice(values, time)
    calendar = find_calendar(table, spec) if len(table.columns) > 1 else Calendar()
    roles = {column: _role(table, column, calendar, spec) for column in others}
    for column in (column for name in for_steps for column in find_columns(table, name)):
        if roles.get(column) is Role.VALUES:
            roles[column] = Role.LABEL
    flags = () if values else tuple(c for c, role in roles.items() if role is Role.FLAG)
    values = values or _unnamed_values(table, roles, spec, flags_may_serve)
    orders = [column for column in others if roles[column] < Role.LABEL]
    if time is None and orders and not spec.ignore_time:
        time = min(orders, key=lambda column: (roles[column], column.holds is not Looks.DATE))
    return Choice(values, time, () if set(flags) & set(values) else flags)


def _unnamed_values(
    table: Table, roles: dict[Column, Role], spec: SeriesFile, flags_may_serve: bool
) -> list[Column]:
    found = [column for column, role in roles.items() if role is Role.VALUES]
    if not found and flags_may_serve:
        found = [column for column, role in roles.items() if role >= Role.FLAG]
        found = found or [column for column, role in roles.items() if role is Role.CONSTANT]
    elif spec.value_columns:
        found = [column for column, role in roles.items() if role >= Role.EMPTY]
    if not found and [column.holds for column in table.columns] == [Looks.TEXT]:
        found = list(roles)
    names = ", ".join(repr(column.name) for column in found or table.columns)[:600]
    if not found:
        raise NoSeries(
            f"no column holds numbers other than times or an index. The columns are {names}; "
            "name one in value_column, or check delimiter, decimal and skip_rows"
        )
    if len(found) > 1 and spec.value_columns is None:
        raise InputError(
            f"several columns could be the series: {names}. "
            "Set value_column to one, or value_columns to a list or all"
        )
    return found


def _role(table: Table, column: Column, calendar: Calendar, spec: SeriesFile) -> Role:
    if column.role:
        return column.role
    if column.load:
        return Role.FLAG if _FLAG.fullmatch(plain_name(column.name)) else Role.VALUES
    if column.holds is Looks.DATE:
        return Role.TIME if is_clock(column) else Role.DATES
    if len(calendar.columns) > 1 and column in calendar.columns.values():
        return Role.DATES if column is calendar.columns["year"] else Role.LABEL
    name = plain_name(column.name)
    if column.holds is not Looks.MISSING and TIME_NAME.fullmatch(name) and len(table.columns) > 1:
        return Role.TIME
    if column.holds is not Looks.NUMBER:
        return Role.EMPTY if column.holds is Looks.MISSING else Role.LABEL
    if len(table.columns) == 1:
        return Role.VALUES
    is_first = column is table.columns[0]
    suggestive = _COUNTER.fullmatch(name) or _ABOUT_TIME.search(name) or _PLACE.fullmatch(name)
    begins_in_order = sorted(column.glance) in (column.glance, column.glance[::-1])
    if not (suggestive or is_first or column.begins_whole or begins_in_order):
        return Role.VALUES
    numbers = numbers_or_none(table, column, spec)
    if numbers is None and _CALENDAR.fullmatch(name):
        return Role.LABEL
    if numbers is None:
        return Role.COUNTER if _COUNTER.fullmatch(name) and is_first else Role.VALUES
    x = patterns.known(numbers)
    if x.size < 2:
        return Role.VALUES
    if _repeats_the_year(column, numbers, calendar):
        return Role.LABEL
    return (
        _as_time(column, name, x, is_first)
        or _as_label(column, name, x)
        or _as_flag(column, name, x)
        or Role.VALUES
    )


def _repeats_the_year(column: Column, numbers: Vector, calendar: Calendar) -> bool:
    """As a decimal year does."""
    if calendar.columns.get("year", column) is column or numbers.size < patterns.LEAST_ROWS:
        return False
    return not (np.abs(numbers - calendar.numbers["year"] - 0.5) > 0.51).any()


def _as_time(column: Column, name: str, x: Vector, is_first: bool) -> Role | None:
    one_way = patterns.runs_one_way(x)
    if _COUNTER.fullmatch(name) and (one_way or (is_first and patterns.is_even(np.sort(x)))):
        return Role.COUNTER
    if _CALENDAR.fullmatch(name) and one_way and patterns.is_strict(x):
        return Role.COUNTER
    if x.size < patterns.LEAST_ROWS and not (is_first and not column.named):
        return None
    if one_way:
        if packed_dates(x, named=False) is not None:
            return Role.DATES
        # Money may be as large as a Unix time, but does not stay within a thousandth of itself.
        is_unix = patterns.seconds_per_tick(x) and np.ptp(x) < 1e-3 * x[0]
        is_years = 1000 <= x.min() <= x.max() <= 2200 and patterns.is_even(x, tolerance=0.2)
        if is_unix or is_years or (_ABOUT_TIME.search(name) and _has_steady_pace(x)):
            return Role.TIME
        if patterns.is_even(x):
            return Role.COUNTER if is_first else Role.LABEL
    if is_first and not column.named and (patterns.is_strict(x) or patterns.is_even(np.sort(x))):
        return Role.COUNTER
    return None


def _has_steady_pace(x: Vector) -> bool:
    """Times never turn back by much, although `10-year yield` may fall nine days in ten."""
    steps = np.diff(x)
    return bool(np.abs(steps).sum() < 1.001 * abs(steps.sum()) or patterns.seconds_per_tick(x))


def _as_label(column: Column, name: str, x: Vector) -> Role | None:
    if not np.ptp(x):
        # A measurement that never changes is heard of, as a series that gets no verdict.
        is_integer = pa.types.is_integer(column.cells.type) or (
            column.is_text and all(map(str.isdecimal, column.sample))
        )
        names_it = _PLACE.fullmatch(name) or _FLAG.fullmatch(name) or not column.named
        if names_it or (is_integer and x[0]):
            return Role.CONSTANT
    if not patterns.is_whole(x):
        return None
    named = (
        _LABEL.fullmatch(name)
        or (_NUMBERING.fullmatch(name) and patterns.runs_one_way(x))
        or (_CALENDAR.fullmatch(name) and (0 <= x.min() <= x.max() <= 366))
        or (_CALENDAR.fullmatch(name) and patterns.runs_one_way(x))
    )
    return Role.LABEL if named or (patterns.counts(x) and not _is_binary(x)) else None


def _as_flag(column: Column, name: str, x: Vector) -> Role | None:
    if _is_binary(x) and x.size >= patterns.LEAST_ROWS:
        return Role.FLAG
    few_codes = _FLAG.fullmatch(name) and np.unique(x).size <= _MOST_FLAG_VALUES
    return Role.FLAG if few_codes and patterns.is_whole(x) else None


def _is_binary(x: Vector) -> bool:
    return bool(x.min() == 0 and x.max() == 1 and patterns.is_whole(x))
