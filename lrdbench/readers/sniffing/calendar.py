"""Times that are spread over columns, such as year, month and day."""

import re
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.readers.dates import named_periods
from lrdbench.readers.numbers import numbers_and_strays
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.row_order import GROUP_NAME
from lrdbench.readers.sniffing import order
from lrdbench.readers.spelling import Looks, plain_name, without_clock
from lrdbench.readers.table import Column, Table


class CalendarPart(NamedTuple):
    # Names that settle it, and names that only allow it: `m` may be a month, or metres.
    names: str
    hints: str
    lowest: int
    # The bounds on the largest value, in a column that goes round at least once.
    top: tuple[int, int]
    # The parts that may follow it.
    finer: tuple[str, ...] = ()


IN_A_DAY = ("clock", "hour", "hhmm", "hhmmss")
PARTS = {
    "year": CalendarPart(
        "year|years|yr|yyyy|jahr|ann[eé]e|a[nñ]o|anno|jaar",
        "yy?",
        0,
        (1, 9999),
        ("month", "quarter", "week", "day_of_year"),
    ),
    "quarter": CalendarPart("quarter|qtr", "q|period", 1, (4, 4)),
    "month": CalendarPart(
        "month|monat|mois|mes|mese|maand", "mo?n?|mm|mn?th|period", 1, (12, 12), ("day",)
    ),
    "week": CalendarPart("week", "wk?|ww|period", 1, (52, 53)),
    "day_of_year": CalendarPart(
        "doy|day_?of_?year|yday", "day|j_?day|julian.*", 1, (365, 366), IN_A_DAY
    ),
    "day": CalendarPart("day|tag|jour|d[ií]a|giorno|dag", "d[ady]?", 1, (28, 31), IN_A_DAY),
    "clock": CalendarPart(".*", "", 0, (0, 0)),
    "hour": CalendarPart("hour|stunde|heure|hora", "h[hr]?|time", 0, (12, 24), ("minute",)),
    "hhmm": CalendarPart("hhmm|hrmn", "hour|.*time.*", 0, (1200, 2400)),
    "hhmmss": CalendarPart("hhmmss", ".*time.*", 0, (120_000, 240_000)),
    "minute": CalendarPart("minute", "m[mn]?|min?", 0, (30, 59), ("second",)),
    "second": CalendarPart("second", "ss?|sec", 0, (30, 60)),
}
YEARS = (1000, 2200)
# Calendar parts stand among a table's first or last columns.
_EDGE = 24


def numbers_in(column: Column, spec: SeriesFile) -> Vector | None:
    """For learning what a column is, when its faults can wait until it is used."""
    if column.holds is not Looks.NUMBER or column.load:
        return None
    return numbers_and_strays(column, spec)[0]


def is_clock(column: Column) -> bool:
    """Whether it holds times of day, or elapsed times, alone."""
    if column.holds is not Looks.DATE:
        return False
    if column.is_text:
        return 2 * sum(not without_clock(cell) for cell in column.sample) > len(column.sample)
    return str(column.cells.type).startswith(("time32", "time64", "duration"))


def is_named_as(column: Column, part: str, field: str = "names") -> bool:
    return re.fullmatch(getattr(PARTS[part], field), plain_name(column.name)) is not None


@dataclass
class Calendar:
    """Columns that together give the time, coarsest first, each with its format."""

    formats: dict[Column, str]
    # The steps from row to row that these columns leave at one time.
    tied: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    # Finer parts that the order of the rows does not need.
    spare: list[Column] = field(default_factory=list)

    @property
    def keys(self) -> dict[str, object]:
        names, formats = [column.name for column in self.formats], [*self.formats.values()]
        if len(names) == 1:
            return {"time_column": names[0], "time_format": formats[0]}
        return {"time_column": (*names,), "time_format": (*formats,)}

    def refine(self, parts: tuple[str, ...], table: Table, spec: SeriesFile) -> "Calendar":
        """Add the first of ``parts`` that the table has, and then those that are finer."""
        used = [*self.formats, *self.spare]
        last = table.columns.index(used[-1])
        free = [
            c
            for c in dict.fromkeys(table.columns[:_EDGE] + table.columns[-_EDGE:])
            if c not in used
        ]
        free.sort(key=lambda column: abs(table.columns.index(column) - last - 0.25))
        for column, part in sorted(product(free, parts), key=lambda pair: not is_named_as(*pair)):
            if part == "clock":
                if is_clock(column) and self.tied.any():
                    self.formats[column] = part
                    break
                continue
            is_words = (
                part in ("month", "quarter") and column.holds is Looks.TEXT and column.is_text
            )
            numbers = named_periods(column, part) if is_words else numbers_in(column, spec)
            if numbers is None or (is_words and np.isnan(numbers).any()):
                continue
            if is_words or self._is_served(part, column, numbers, beside=column is free[0]):
                is_needed = part not in (*IN_A_DAY, "minute", "second") or self.tied.any()
                if is_needed or is_named_as(column, part) or "hour" in self.formats.values():
                    self.formats[column] = part
                else:
                    self.spare.append(column)
                self.tied = self.tied & (np.diff(numbers) == 0)
                return self.refine(PARTS[part].finer, table, spec)
        return self

    def _is_served(self, part: str, column: Column, numbers: Vector, beside: bool) -> bool:
        x, (least_top, top) = order.known(numbers), PARTS[part].top
        if not x.size or x.min() < PARTS[part].lowest or x.max() > top:
            return False
        if is_named_as(column, part):
            return True
        hinted = is_named_as(column, part, "hints")
        if GROUP_NAME.fullmatch(plain_name(column.name)) or (
            column.named and not (hinted or beside)
        ):
            return False
        if not order.is_whole(x) and not (part == "second" and hinted):
            return False
        if not self.tied.any():
            # The time of day at which a daily value was taken seldom changes; nor does no rain.
            usual = np.median(x)
            is_steady = (x == usual).mean() > 0.5 and (usual > 0 or not np.ptp(x))
            in_a_day = part in ("hour", "minute", "second")
            return bool(in_a_day and beside and is_steady and (hinted or not column.named))
        steps = np.diff(numbers)
        moves = steps[self.tied & (np.abs(steps) > 0)]
        if not moves.size:
            return bool((self.tied.all() or x.max() >= least_top > x.min()) and (hinted or beside))
        if max((moves > 0).mean(), (moves < 0).mean()) < 0.95:
            return False
        goes_round = (steps > 0).any() and (steps < 0).any()
        # Without a name, only its largest value tells a month from the number of a station.
        return bool(x.max() >= least_top or hinted or (not goes_round and part != "quarter"))


def find_calendar(table: Table, spec: SeriesFile, year: Column | None = None) -> Calendar | None:
    """A year, and the parts that refine it, if there are any."""
    best = None
    edges = dict.fromkeys(table.columns[:_EDGE] + table.columns[-_EDGE:])
    for column in [year] if year else sorted(edges, key=lambda c: not is_named_as(c, "year")):
        if (numbers := numbers_in(column, spec)) is not None and (form := _years(column, numbers)):
            found = Calendar({column: form}, np.diff(numbers) == 0)
            found.refine(PARTS["year"].finer, table, spec)
            if len(found.formats) > 1 or is_named_as(column, "year"):
                return found
            best = best or (None if found.tied.all() or form != "year" else found)
    return best


def _years(column: Column, numbers: Vector) -> str | None:
    """The format, if the column's name or its values show that it holds years."""
    x = order.known(numbers)
    if not x.size or not order.is_whole(x) or not 0 <= x.min() <= x.max() <= 9999:
        return None
    steps = np.diff(x)
    hinted = is_named_as(column, "year", "hints")
    if x.max() < 100 and (hinted or (is_named_as(column, "year") and x.min() == 0)):
        return "%y"
    if is_named_as(column, "year"):
        return "year"
    # Air pressure in hPa is as large and as slow, but goes both ways.
    moves = steps[steps != 0]
    in_turn = max((moves == 1).mean(), (moves == -1).mean()) >= 0.8 if moves.size else False
    is_one = not moves.size and (hinted or not column.named)
    return "year" if YEARS[0] <= x.min() <= x.max() <= YEARS[1] and (in_turn or is_one) else None


def without(table: Table, columns: list[Column]) -> Table:
    left_out = set(columns)
    return replace(table, columns=[column for column in table.columns if column not in left_out])
