"""What one cell of text looks like: a number, a date, a missing value or something else."""

import os
import re
from collections.abc import Collection, Sequence
from enum import Enum, auto

from lrdbench.readers.options import SeriesFile

_USUAL_MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "-nan", "nat", "<na>", "null", "\\n", "none", "missing"}
    | {"-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", ".", "..", "?", ":", "nd", "n.d."}
    | {"*" * width for width in range(1, 16)}
    | {"#n/a", "#na", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
)
_NUMBER = re.compile(
    r"[-+\N{MINUS SIGN}]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+|d[-+]\d+)?|inf|infinity"
    r"|\d{1,3}(?:[.,'\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]\d{3})+(?:[.,]\d+)?)",
    re.ASCII | re.IGNORECASE,
)
CURRENCY = "[$€£¥]"
# As accountants and web pages write numbers: $1.5, 1.5%, (1.5), 1.5-, and 1.5* with a footnote.
_DRESSED = re.compile(
    rf"(?!\(\d\))(\()?[-+\N{{MINUS SIGN}}]?(?:{CURRENCY} ?)?-?(?P<bare>[\d.,]+)"
    rf"(?: ?(?:%|{CURRENCY}))?(?(1)\)|[-*]?)"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[ap]m)?"
_DAY = (
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}|\d{4}(?:[-/m]\d{1,2}|[- ]?q[1-4])|\d{1,2}/\d{4}"
    rf"|(?:\d{{1,2}}[- ]?)?{_MONTH}[- ]?(?:\d{{1,2}},?[- ])?\d{{2,4}}|q[1-4][- ]\d{{4}}"
    rf"|\d{{4}}[- ]?{_MONTH}(?:[- ]\d{{1,2}})?|\d{{4}}[- ]?w\d\d|\d{{8}}(?=[t ])"
)
CLOCK = re.compile(_CLOCK, re.ASCII | re.IGNORECASE)
_DATE = re.compile(
    rf"(?:{_DAY})(?:[t ]{_CLOCK}(?: ?(?:z|utc|gmt|[-+]\d\d:?(?:\d\d)?))?)?|{_CLOCK}",
    re.ASCII | re.IGNORECASE,
)
UNIT_IN_NAME = r"(_?[(\[].*[)\]]|_(s|ms|us|ns|secs?|seconds|min|h|days|utc))?"
TIME_NAME = re.compile(rf"(date|time|date_?time|time_?stamps?|year|datum|zeit|jahr){UNIT_IN_NAME}")


class Looks(Enum):
    NUMBER = auto()
    DATE = auto()
    MISSING = auto()
    TEXT = auto()


DATA = (Looks.NUMBER, Looks.DATE)


def missing_spellings(spec: SeriesFile) -> frozenset[str]:
    """In lower case, and without the `missing_codes`."""
    spellings = (code.strip().lower() for code in spec.na_values)
    return _USUAL_MISSING.union(code for code in spellings if _as_code(code) is None)


def missing_codes(spec: SeriesFile) -> list[float]:
    """The numbers among ``na_values``. They apply to values only: 999 is a fair row number."""
    return [code for code in map(_as_code, spec.na_values) if code is not None]


def _as_code(text: str) -> float | None:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def looks(cell: str, missing: Collection[str] = _USUAL_MISSING) -> Looks:
    if _NUMBER.fullmatch(cell):
        return Looks.NUMBER
    if cell.lower() in missing:
        return Looks.MISSING
    if _DATE.fullmatch(cell):
        return Looks.DATE
    dressed = _DRESSED.fullmatch(cell)
    return Looks.NUMBER if dressed and _NUMBER.fullmatch(dressed["bare"]) else Looks.TEXT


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
