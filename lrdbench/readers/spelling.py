"""What one cell of text looks like: a number, a date, a missing value or something else."""

import re
from collections.abc import Collection
from enum import Enum, auto

from lrdbench.readers.options import SeriesFile

_USUAL_MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "-nan", "nat", "<na>", "null", "\\n", "none", "missing"}
    | {"-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", ".", "..", "?"}
    | {"#n/a", "#na", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
)
_NUMBER = re.compile(
    r"[-+\N{MINUS SIGN}]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?|inf|infinity"
    r"|\d{1,3}(?:[.,'\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]\d{3})+(?:[.,]\d+)?)",
    re.ASCII | re.IGNORECASE,
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
_DAY = (
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}|\d{4}(?:[-/m]\d{1,2}|[- ]?q[1-4])|\d{1,2}/\d{4}"
    rf"|(?:\d{{1,2}}[- ])?{_MONTH}[- ](?:\d{{1,2}},? )?\d{{2,4}}"
)
CLOCK = re.compile(_CLOCK, re.ASCII | re.IGNORECASE)
_DATE = re.compile(
    rf"(?:{_DAY})(?:[t ]{_CLOCK}(?: ?(?:z|utc|[-+]\d\d:?(?:\d\d)?))?)?|{_CLOCK}",
    re.ASCII | re.IGNORECASE,
)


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
    return Looks.DATE if _DATE.fullmatch(cell) else Looks.TEXT


def nearly_a_number(cell: str) -> bool:
    """As `3.5 kg`, `$12` and `<0.1` are."""
    return re.match(r"[^\w\s]{0,2} ?\d", cell) is not None


def plain_name(name: str) -> str:
    """A column name without its case, spacing and underscores."""
    return "_".join(name.casefold().replace("_", " ").split())
