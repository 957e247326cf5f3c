"""A column as numbers. No cell is guessed at: it is a number, or missing, or an error."""

import contextlib
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrdbench.core.arrays import Mask, Vector
from lrdbench.core.errors import InputError
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import CURRENCY, Looks
from lrdbench.readers.table import Column, Table, footer_advice, to_numpy

_OTHER_MARK = {".": ",", ",": "."}
_SPACERS = "'\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE} "
# Either mark may be a decimal or a thousands separator here, and nowhere else.
_TWO_WAYS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
# How many of a table's columns are consulted about its decimal mark.
_WITNESSES = 16


def _number(decimal: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_OTHER_MARK[decimal]}{_SPACERS}]\d{{3}})+"
    digits = rf"(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return rf"[-+]?(?:(?:{digits})(?:[eE][-+]?\d+)?|(?i:inf|infinity))"


def _matches(cells: pa.Array, pattern: str) -> Mask:
    return to_numpy(pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False))


def parse_numbers(table: Table, column: Column, spec: SeriesFile) -> Vector:
    """NaN stands for a value that is missing or infinite."""
    if column.load:
        return column.load()
    if column.numbers is not None:
        return column.numbers
    if column.is_text:
        values = _parse_text(table, column, spec)
    elif column.holds in (Looks.NUMBER, Looks.MISSING) or pa.types.is_boolean(column.cells.type):
        values = to_numpy(column.cells.cast(pa.float64(), safe=False))
    else:
        raise InputError(f"column {column.name!r} holds {column.cells.type} values, not numbers")
    column.numbers = np.where(np.isfinite(values), values, np.nan)
    return column.numbers


def numbers_or_none(table: Table, column: Column, spec: SeriesFile) -> Vector | None:
    """For learning what a column is, when its faults can wait until it is used."""
    if column.holds is Looks.NUMBER:
        with contextlib.suppress(InputError):
            return parse_numbers(table, column, spec)
    return None


def _parse_text(table: Table, column: Column, spec: SeriesFile) -> Vector:
    if spec.decimal == "." or not (spec.decimal or _dots_are_doubtful(table, column)):
        with contextlib.suppress(pa.ArrowInvalid):
            return to_numpy(column.cells.cast(pa.float64()))
    cells = pc.replace_substring(column.cells, "\N{MINUS SIGN}", "-")
    cells = _undressed(pc.if_else(column.is_missing(), None, cells))
    present = to_numpy(cells.is_valid())
    fits = {mark: _matches(cells, _number(mark)) for mark in spec.decimal or _OTHER_MARK}
    decimal = spec.decimal or _decimal_mark(table, column, cells, fits)
    stray = present & ~fits[decimal]
    if stray.any():
        raise _stray(table, column, stray, decimal, spec)
    cells = pc.replace_substring_regex(cells, f"[{_OTHER_MARK[decimal]}{_SPACERS}]", "")
    return to_numpy(pc.replace_substring(cells, ",", ".").cast(pa.float64()))


def _undressed(cells: pa.Array) -> pa.Array:
    """Numbers without their ornaments. One that would make the column ambiguous is left on."""
    if not _matches(cells, rf".*(?:[-%)*]|{CURRENCY}.*|[dD][-+]\d+)").any():
        return cells
    rewrites = [(r"(\d)\*$", r"\1"), (r"(\d)[dD]([-+]\d+)$", r"\1e\2")]
    if not _matches(cells, "-.*").any():
        rewrites += [(r"^\((.*)\)$", r"-\1"), (r"^(.*\d)-$", r"-\1")]
    # A unit must be on every number: 5% beside 0.05 is not one scale.
    for unit in "%" + CURRENCY.strip("[]"):
        if pc.all(pc.match_substring(cells, unit)).as_py():
            rewrites += [(rf"^([-+]?)[{unit}] ?| ?[{unit}]$", r"\1")]
    for pattern, replacement in rewrites:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def _dots_are_doubtful(table: Table, column: Column) -> bool:
    """Whether 1.234 may mean 1234, as it does where commas are decimal marks."""
    if table.delimiter == ",":
        return False
    dotted = [cell for cell in column.sample if "." in cell]
    if not dotted or not all(re.fullmatch(_TWO_WAYS, cell) for cell in dotted):
        return False
    mixed_with_whole = table.delimiter == ";" and len(dotted) < len(column.sample)
    return mixed_with_whole or "," in _marks_in_use(table)


def _marks_in_use(table: Table) -> set[str]:
    """The decimal marks that some cell of the table shows beyond doubt."""
    witnesses = [column for column in table.columns[:_WITNESSES] if column.is_text]
    cells = [cell.strip("%$€£¥() ") for column in witnesses for cell in column.sample]
    fits = {mark: set(filter(re.compile(_number(mark)).fullmatch, cells)) for mark in _OTHER_MARK}
    return {mark for mark, other in _OTHER_MARK.items() if fits[mark] - fits[other]}


def _decimal_mark(table: Table, column: Column, cells: pa.Array, fits: dict[str, Mask]) -> str:
    proof = {mark: fits[mark] & ~fits[other] for mark, other in _OTHER_MARK.items()}
    mark = max(proof, key=lambda mark: proof[mark].sum())
    doubtful = _matches(cells, _TWO_WAYS)
    if not doubtful.any():
        return mark
    if proof[mark].any():
        # The other mark groups thousands only if a number that has both shows it doing so.
        has_other = _matches(cells, f".*[{_OTHER_MARK[mark]}].*")
        doubtful = doubtful & has_other & (not (has_other & proof[mark]).any())
    elif not _matches(cells, ".*,.*").any():
        if not _dots_are_doubtful(table, column):
            return "."
    elif len(marks := _marks_in_use(table)) == 1:
        return next(iter(marks))
    if doubtful.any():
        complaint = "may have a decimal mark or a thousands separator; set decimal to '.' or ','"
        raise table.fault(column, int(doubtful.argmax()), complaint)
    return mark


def _stray(table: Table, column: Column, stray: Mask, decimal: str, spec: SeriesFile) -> InputError:
    row, count = int(stray.argmax()), int(stray.sum())
    advice = "mend it, or list it in na_values if it means missing"
    if re.fullmatch(_number(_OTHER_MARK[decimal]), column.cells[row].as_py(), re.ASCII):
        advice = f"the decimal mark is {decimal!r} here; mend it, or set decimal"
    elif row == 0:
        advice += "; if this row is no part of the data, delete it, or set skip_rows or header"
    elif row >= stray.size - 4:
        advice += f"; if this is a footer or totals row, {footer_advice(table, row, spec)}"
    others = f" (nor are {count - 1:,} more cells)" if count > 1 else ""
    return table.fault(column, row, f"is not a number{others}; {advice}")
