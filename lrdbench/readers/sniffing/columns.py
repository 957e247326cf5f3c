"""Which of a table's columns are series, and why each of the others is not."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from lrdbench.core.arrays import Vector
from lrdbench.readers.row_order import GROUP_NAME
from lrdbench.readers.sniffing import order
from lrdbench.readers.sniffing.times import COUNTER
from lrdbench.readers.spelling import TIME_NAME, Looks, plain_name
from lrdbench.readers.table import Column

TEXT, TIME, COUNT, LABEL = "text", "a time", "a count or an even axis", "an id or a label"
AXIS, FLAG, CONSTANT, EMPTY = "only rises or only falls", "a flag", "never changes", "empty"
NOT_ASKED, NOT_EEG = "not asked for", "not EEG"
# If a table has no series, the columns that are left out for the first of these are read.
LAST_RESORTS = (AXIS, FLAG, CONSTANT)

_CALENDAR = re.compile(r"quarter|month|week|day|hour|minute|second|yr|doy|weekday|day_?of_?\w+")
_LABEL = re.compile(rf"{GROUP_NAME.pattern}|session|run|block|group|condition")
_PLACE = re.compile(r"(lat|lon|long|latitude|longitude|elev|elevation|altitude|depth|height)\b.*")
_FLAG = re.compile(
    r"(is|q|qc|flag|hsi|marker)_.*|(.*[_.])?"
    r"(flags?|flg|qc|qa|quality|status|code|cd|markers?\d?|event|trigger|label|stage|indicator)"
)
_MOST_FLAG_VALUES = 32
# An electrode of the 10-20 system or its extensions, perhaps against a reference.
_ELECTRODE = re.compile(
    r"eeg.*|(.*[._])?(fp|af|f[ct]?|t|tp|cp?|po?|o|i|n|[am](?=[12]\b))(z|\d\d?h?)([-:_ .].*)?"
)
_OTHER_SIGNAL = re.compile(
    r"e[ck]g|eog|emg|\b(resp|breath|thor|chest|abd|air|nasal|oro|flow|snor|s[ap]o2|pleth|puls|ppg"
    r"|temp|gsr|eda|acc|gyr|[lr]oc\b|chin|leg|hr\b|pos|light|sound|photic|event|mark|stat|trig"
    r"|annot|stim|exg\d|erg\d|aux|dc\d)"
)


def why_no_series(column: Column, numbers: Vector | None, times: Vector | None) -> str | None:
    """``numbers`` are the column's, without its codes for missing."""
    name = plain_name(column.name)
    if column.role or column.load:
        is_flag = column.load and _FLAG.fullmatch(name)
        return {"time": TIME, "index": LABEL}.get(column.role or "", FLAG if is_flag else None)
    if numbers is None:
        return {Looks.DATE: TIME, Looks.MISSING: EMPTY}.get(column.holds, TEXT)
    if TIME_NAME.fullmatch(name) and times is not None:
        return TIME
    if (x := order.known(numbers)).size < 2:
        has_strays = any(stray.size for _, stray in [*column.parsed.values()][-1:])
        return None if x.size or has_strays else EMPTY
    if x.min() == x.max():
        # A named measurement that stays at zero is heard of, as a series that gets no verdict.
        is_dead = column.named and not x[0] and not _FLAG.fullmatch(name)
        return None if is_dead else CONSTANT
    share, is_whole = order.share_one_way(x), order.is_whole(x)
    # No and yes; or good, doubtful and bad.
    if is_whole and x.min() == 0 and x.max() <= 2:
        return FLAG if x.size >= order.LEAST_ROWS or _FLAG.fullmatch(name) else None
    is_rare = not column.named and (x == 0).mean() >= 0.9
    if is_whole and (is_rare or _FLAG.fullmatch(name)) and np.unique(x).size <= _MOST_FLAG_VALUES:
        return FLAG
    if is_whole and _LABEL.fullmatch(name):
        return LABEL
    if is_whole and _CALENDAR.fullmatch(name) and (0 <= x.min() <= x.max() <= 366 or share >= 0.9):
        return TIME
    is_counter = (COUNTER.fullmatch(name) or re.fullmatch(r"no\.?|nr|n|i|#", name)) and share >= 0.9
    if (
        is_counter
        or (x.size >= order.LEAST_ROWS and order.is_even(x))
        or (is_whole and order.counts(x))
    ):
        return COUNT
    if share < 1 or np.count_nonzero(np.diff(x)) < order.LEAST_ROWS - 1:
        return None
    return TIME if times is not None and order.keeps_pace(numbers, times) else AXIS


def names_its_series(column: Column, reason: str | None) -> bool:
    """Whether the column, even if left out, makes the file's series go by their columns' names."""
    if reason != CONSTANT:
        return reason in (None, FLAG, AXIS) or (reason == EMPTY and column.named)
    is_integer = pa.types.is_integer(column.cells.type) or (
        column.is_text and all(map(str.isdecimal, column.sample))
    )
    name = plain_name(column.name)
    return column.named and not (is_integer or _PLACE.fullmatch(name) or _FLAG.fullmatch(name))


def other_signals(rates: Mapping[Column, float | None]) -> list[Column]:
    """The channels that are no EEG, by their names, units and sampling rates."""
    names = {column: column.name.casefold() for column in rates}
    volts = [c for c in rates if re.fullmatch(r"(.?v|.*volts?)?", c.unit.casefold())]
    possible = [c for c in volts if not _OTHER_SIGNAL.search(names[c].replace("_", " "))]
    sure = [column for column in possible if _ELECTRODE.fullmatch(names[column])]
    slowest = min((rates[column] or 0 for column in sure), default=0)
    # Some caps number their electrodes A1 to D32, of which a few only look like the system's.
    is_lettered = all(re.fullmatch(r"[a-z]\d{1,3}", names[column]) for column in possible)
    kept = sure if 2 * len(sure) > len(possible) and not is_lettered else possible
    return [column for column in rates if column not in kept or (rates[column] or 0) < slowest]
