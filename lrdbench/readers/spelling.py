"""What one cell of text looks like: a number, a date, a missing value or something else."""

import os
import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

USUAL_MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "-nan", "nat", "<na>", "null", "\\n", "none", "missing"}
    | {"-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", ".", "..", "?", ":", "nd", "n.d."}
    | {"*" * width for width in range(1, 16)}
    | {"#n/a", "#na", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
)
CURRENCY = "$€£¥"
SPACERS = "'\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE} "
# A footnote's sign, or a comment, after a value.
FOOTNOTE = r"(?: ?[*†]+| *#.*)"
# With what accountants and web pages add: $1.5, 1.5%, (1.5), 1.5-, and a letter as a mark.
_NUMBER = re.compile(
    rf"(?!\(\d\))(\()?[-+\N{{MINUS SIGN}}]?(?:[{CURRENCY}] ?-?)?"
    rf"(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+|[dD][-+]\d+)?|(?i:inf|infinity)"
    rf"|\d{{1,3}}(?:[.,{SPACERS[:-1]}]\d{{3}})+(?:[.,]\d+)?|\d{{1,3}}(?: \d{{3}})+(?:[.,]\d+)?)"
    rf"(?: ?[%{CURRENCY}])?(?(1)\)|(?:-|{FOOTNOTE}| ?[A-Z])?)",
    re.ASCII,
)
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
ENGLISH_MONTHS = {name[:n]: at for at, name in enumerate(MONTHS, 1) for n in (3, 4, 9)}
_MONTH = f"(?:{'|'.join(ENGLISH_MONTHS)})"
# For Python's regular expressions and for Arrow's.
CLOCK = (
    r"(?P<first>\d+):(?P<second>\d\d)(?::(?P<third>\d\d))?(?P<part>[.,]\d+)?"
    r"(?i: ?(?P<half>[ap])m?\b)?(?: ?(?:Z|[A-Z]{3,4}))?(?: ?(?P<zone>[-+]\d\d):?(?P<rest>\d\d)?)?"
)
_DAY = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?:\d{1,4}([-/._])\d{1,2}\1\d{1,4}|\d{4}(?:[-/m]\d{1,2}|[-: ]?q[1-4])|\d{1,2}[-/]\d{4}"
    rf"|(?:\d{{1,2}}[-/ ]?)?{_MONTH}[-/ ]*(?:\d{{1,2}},?[-/ ]+)?\d{{2,4}}|q[1-4][- ]\d{{4}}"
    rf"|\d{{4}}[-/ ]?{_MONTH}(?:[-/ ]?\d{{1,2}})?|\d{{4}}[- ]?w\d\d|\d{{4}}-\d{{3}})",
    re.ASCII | re.IGNORECASE,
)
AROUND_CLOCK = rf"(?:^|,? +|[T_]){CLOCK}"
UNIT_IN_NAME = r"(_?[(\[].*[)\]]|_(s|ms|us|ns|secs?|seconds|min|h|days|utc))?"
TIME_NAME = re.compile(rf"(date|time|date_?time|time_?stamps?|year|datum|zeit|jahr){UNIT_IN_NAME}")
_LONGEST_CELL = 400


class Looks(Enum):
    NUMBER = auto()
    DATE = auto()
    MISSING = auto()
    TEXT = auto()


DATA = (Looks.NUMBER, Looks.DATE)


@lru_cache(maxsize=4096)
def looks(cell: str, missing: frozenset[str] = frozenset()) -> Looks:
    if len(cell) > _LONGEST_CELL:
        return Looks.TEXT
    if _NUMBER.fullmatch(cell):
        return Looks.NUMBER
    if cell.lower() in USUAL_MISSING or cell.lower() in missing:
        return Looks.MISSING
    day = without_clock(cell)
    is_date = _DAY.fullmatch(day) or (day != cell and re.fullmatch(r"(\d{8})?", day))
    return Looks.DATE if is_date else Looks.TEXT


def without_clock(cell: str) -> str:
    return re.sub(AROUND_CLOCK, "", cell, count=1)


def nearly_a_number(cell: str) -> bool:
    """As `3.5 kg`, `$12` and `<0.1` are."""
    return re.match(r"[^\w\s]{0,2} ?\d", cell) is not None


def plain_name(name: str) -> str:
    """A column name without its case, spacing and underscores."""
    return "_".join(name.casefold().replace("_", " ").split())


def months_named(names: Sequence[str], least: int = 9) -> list[int] | None:
    """The month, from 1, of each of twelve names; None unless they are a year's months in turn.

    At ``least`` so many initials must fit, which serves most European languages and DJF, JFM, ...
    """
    if len(set(names)) != 12 or len(names) != 12:
        return None
    plain = [plain_name(name) for name in names]
    shared = os.path.commonprefix(plain)  # noqa: RUF071 - these are words
    rests = [name.removeprefix(shared) for name in plain]
    if [rest.lstrip("0") for rest in rests] == [str(month) for month in range(1, 13)]:
        return list(range(1, 13)) if "month".startswith(shared.strip("_")) else None
    for first in range(12):
        months = [(first + step) % 12 + 1 for step in range(12)]
        initials = ["jfmamjjasond"[month - 1] for month in months]
        if sum(map(str.startswith, rests, initials)) >= least:
            # A season that opens a year with December is centred on January.
            return list(range(1, 13)) if rests[0] in ("djf", "dj", "decjan") else months
    return None
