"""Which columns hold series, and which hold time or only number the rows."""

import re
from enum import IntEnum, auto

import numpy as np

from lrdbench.core.errors import InputError, unknown
from lrdbench.readers.dates import is_clock
from lrdbench.readers.numbers import parse_numbers
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import Looks, plain_name
from lrdbench.readers.table import Column, Table

_UNIT = r"(_?[(\[].*[)\]]|_(s|ms|us|ns|secs?|seconds|min|h|days|utc))?"
_TIME = re.compile(rf"(date|time|date_?time|time_?stamp|year|datum|zeit|jahr){_UNIT}")
_COUNTER = re.compile(
    rf"(t|ts|s|ms|secs?|seconds|minutes|hours|days|index|idx|sample|frame|step|tick|row|obs|trial|beat|epoch|period|unnamed:_\d+){_UNIT}"
)
_CALENDAR = re.compile(r"(quarter|month|week|day|hour|minute|second|yr)")
_LABEL = re.compile(r"(\w+_)?id|no\.?|nr|n|i|#|subject|session")
# Fewer rows than this can rise steadily by chance.
_LEAST_ROWS = 8


class Role(IntEnum):
    """The first three can order the rows, and the best of them comes first."""

    DATES = auto()
    TIME = auto()
    COUNTER = auto()
    LABEL = auto()
    EMPTY = auto()
    VALUES = auto()


def find_column(table: Table, name: str) -> Column:
    """By its exact name; failing that, whatever its case and spacing."""
    for spelling in (str, plain_name):
        found = [column for column in table.columns if spelling(column.name) == spelling(name)]
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are named {name!r}; rename all but one")
        if found:
            return found[0]
    message = unknown("column", name, [column.name for column in table.columns])[:600]
    if not table.has_header:
        message += ". No header was found, so columns go by number; check header and skip_rows"
    elif len(table.columns) == 1:
        message += ". If the file has more columns than this, set delimiter"
    raise InputError(message)


def choose_columns(table: Table, spec: SeriesFile) -> tuple[list[Column], Column | None]:
    """The columns of values, and the column of time if one is named or evident."""
    time = find_column(table, spec.time_column) if spec.time_column else None
    values = [find_column(table, name) for name in spec.named_columns]
    if len(set(values)) < len(values):
        raise InputError("value_columns names one column twice")
    if time in values:
        raise InputError(f"{spec.time_column!r} is named both as the time and as a value column")
    others = [column for column in table.columns if column is not time and column not in values]
    named_value = any(plain_name(column.name) == "value" for column in others)
    if not values and spec.value_columns is None and named_value:
        values = [find_column(table, "value")]
        others = [column for column in others if column is not values[0]]
    if values and (time or spec.ignore_time):
        return values, time
    roles = {column: _role(table, column, spec) for column in others}
    values = values or _unnamed_values(table, roles, spec)
    orders = [column for column in others if roles[column] < Role.LABEL and column not in values]
    if time is None and orders and not spec.ignore_time:
        time = min(orders, key=roles.__getitem__)
    return values, time


def _unnamed_values(table: Table, roles: dict[Column, Role], spec: SeriesFile) -> list[Column]:
    found = [column for column, role in roles.items() if role is Role.VALUES]
    if spec.value_columns == "all" or not found:
        found = [column for column, role in roles.items() if role >= Role.EMPTY]
    if not found and [column.holds for column in table.columns] == [Looks.TEXT]:
        found = list(roles)
    names = ", ".join(repr(column.name) for column in found or table.columns)[:600]
    if not found:
        raise InputError(
            f"no column holds numbers other than times or an index. The columns are {names}; "
            "name one in value_column, or check delimiter, decimal and skip_rows"
        )
    if len(found) > 1 and spec.value_columns is None:
        raise InputError(
            f"several columns could be the series: {names}. "
            "Set value_column to one, or value_columns to a list or all"
        )
    return found


def _role(table: Table, column: Column, spec: SeriesFile) -> Role:
    if column.holds is Looks.DATE:
        return Role.TIME if is_clock(column) else Role.DATES
    name = plain_name(column.name)
    if column.holds is not Looks.MISSING and _TIME.fullmatch(name) and len(table.columns) > 1:
        return Role.TIME
    if column.holds is not Looks.NUMBER:
        return Role.EMPTY if column.holds is Looks.MISSING else Role.LABEL
    if len(table.columns) == 1:
        return Role.VALUES
    suggestive = any(pattern.fullmatch(name) for pattern in (_COUNTER, _CALENDAR, _LABEL))
    if not suggestive and column is not table.columns[0] and not _runs_one_way(column):
        return Role.VALUES
    try:
        numbers = parse_numbers(table, column, spec)
    except InputError:
        is_first = column is table.columns[0]
        return Role.COUNTER if _COUNTER.fullmatch(name) and is_first else Role.VALUES
    return _role_by_values(table, column, name, numbers[~np.isnan(numbers)])


def _runs_one_way(column: Column) -> bool:
    """A glance at the first cells, which spares reading whole columns that are plainly data."""
    try:
        start = [float(str(cell).replace(",", ".")) for cell in column.cells[:6].to_pylist()]
    except ValueError:
        return False
    return start in (sorted(start), sorted(start, reverse=True))


def _role_by_values(table: Table, column: Column, name: str, x: np.ndarray) -> Role:
    steps = np.diff(x)
    if not steps.size:
        return Role.VALUES
    is_first = column is table.columns[0]
    one_way = max((steps >= 0).mean(), (steps <= 0).mean()) >= 0.9 and steps.any()
    whole = np.array_equal(x, np.rint(x))
    if _COUNTER.fullmatch(name) and (one_way or (is_first and _is_even(np.diff(np.sort(x))))):
        return Role.COUNTER
    if _CALENDAR.fullmatch(name) and (one_way or (whole and 0 <= x.min() <= x.max() <= 366)):
        return Role.COUNTER if (steps > 0).all() or (steps < 0).all() else Role.LABEL
    if _LABEL.fullmatch(name) and whole and (one_way or len(name) > 1):
        return Role.LABEL
    if x.size >= _LEAST_ROWS or (is_first and not column.named):
        strict = (steps > 0).all() or (steps < 0).all()
        if strict and (_is_even(steps) or (is_first and not column.named)):
            return Role.COUNTER if is_first else Role.LABEL
        if is_first and not column.named and _is_even(np.diff(np.sort(x))):
            return Role.COUNTER
    return Role.VALUES


def _is_even(steps: np.ndarray) -> bool:
    return bool(np.ptp(steps) < 0.01 * np.abs(steps).min())
