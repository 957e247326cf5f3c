"""What the notes around a text table state: its sampling rate, and its code for missing values."""

import re
from collections.abc import Sequence

_RATE = re.compile(r"sampl\w{1,4}[ _]?(?:rate|freq\w{0,5})\W{1,6}(\d{1,9}(?:\.\d+)?) ?(k?)hz", re.I)
_ABOUT_MISSING = re.compile(r"missing|no[ _]?data|fill[ _]?value|undef", re.IGNORECASE)
# Only nines, so that no measurement, year or count in the same sentence can be taken for a code.
_CODE = re.compile(r"(?<![\w.-])(-9+\.9+0*|-99+(?:\.0*)?|99+\.9+0*|9999+(?:\.0*)?)(?![\w%-]|\.\d)")


def stated_rate(notes: Sequence[str]) -> float | None:
    """In Hz, if the notes state exactly one."""
    found = (match for line in notes for match in _RATE.finditer(line))
    rates = {float(match[1]) * (1000 if match[2] else 1) for match in found}
    return rates.pop() or None if len(rates) == 1 else None


def is_code(value: float) -> bool:
    return _CODE.fullmatch(f"{value:g}") is not None


def stated_codes(notes: Sequence[str], footer: Sequence[str]) -> tuple[float, ...]:
    """Those on a line that speaks of missing values, or alone on the first line of the footer."""
    lines = [line for line in (*notes, *footer) if _ABOUT_MISSING.search(line)]
    lines += [line for line in footer[:1] if _CODE.fullmatch(line.strip())]
    return tuple(sorted({float(code) for line in lines for code in _CODE.findall(line)}))
