"""A column as numbers. No cell is guessed at: it is a number, or missing, or an error."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrdbench.core.arrays import Mask, Vector
from lrdbench.core.errors import InputError
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import CURRENCY, FOOTNOTE, SPACERS, USUAL_MISSING
from lrdbench.readers.table import Column, Table, as_array

OTHER_MARK = {".": ",", ",": "."}


def number_pattern(decimal: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{OTHER_MARK[decimal]}{SPACERS}]\d{{3}})+"
    digits = rf"(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return rf"[-+]?(?:(?:{digits})(?:[eE][-+]?\d+)?|(?i:inf|infinity))"


def matches(cells: pa.Array, pattern: str) -> Mask:
    return as_array(pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False))


def parse_numbers(table: Table, column: Column, spec: SeriesFile) -> Vector:
    """NaN stands for a value that is missing or infinite. Missing-value codes are still there."""
    if not (column.is_text or column.load) and column.plain_numbers is None:
        raise InputError(f"column {column.name!r} holds {column.cells.type} values, not numbers")
    values, stray = numbers_and_strays(column, spec)
    if not stray.size:
        return values
    row = int(stray[0])
    advice = "mend it, or list it in na_values if it is a word for missing"
    decimal = spec.decimal or "."
    if re.fullmatch(number_pattern(OTHER_MARK[decimal]), column.cells[row].as_py(), re.ASCII):
        advice = f"the decimal mark is {decimal!r} here; mend it, or set decimal"
    others = f" (nor are {stray.size - 1:,} more cells)" if stray.size > 1 else ""
    raise table.fault(column, row, f"is not a number{others}; {advice}")


def numbers_and_strays(column: Column, spec: SeriesFile) -> tuple[Vector, np.ndarray]:
    """The values, and the rows whose cell is neither a number nor missing."""
    values, stray = column.load() if column.load else column.plain_numbers, np.empty(0, int)
    if column.is_text and (values is None or spec.decimal == ","):
        key = (spec.decimal, spec.missing(column.name)[0], spec.marks)
        if key not in column.parsed:
            column.parsed[key] = _from_text(bare_cells(column, spec), spec.decimal)
        values, stray = column.parsed[key]
    assert values is not None
    return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values, stray


def _from_text(cells: pa.Array, decimal: str | None) -> tuple[Vector, np.ndarray]:
    if decimal is None:  # the columns differ, and none groups its thousands
        cells, decimal = pc.replace_substring(cells, ",", "."), "."
    fits = matches(cells, number_pattern(decimal))
    stray = np.flatnonzero(as_array(cells.is_valid()) & ~fits)
    cells = pc.if_else(fits, cells, None)
    cells = pc.replace_substring_regex(cells, f"[{OTHER_MARK[decimal]}{SPACERS}]", "")
    return as_array(pc.replace_substring(cells, ",", ".").cast(pa.float64())), stray


def present_cells(column: Column, spec: SeriesFile) -> pa.Array:
    """Null where a cell of text is missing."""
    words = pa.array([*USUAL_MISSING, *spec.missing(column.name)[0]], column.cells.type)
    return pc.if_else(pc.is_in(pc.utf8_lower(column.cells), words), None, column.cells)


def bare_cells(column: Column, spec: SeriesFile) -> pa.Array:
    """Numbers without their ornaments. One that would make the column ambiguous is left on."""
    cells = present_cells(column, spec)
    if not matches(cells, r".*[^-+.,\deE].*|.*-").any() and not spec.marks:
        return cells
    cells = pc.replace_substring(cells, "\N{MINUS SIGN}", "-")
    marks = "".join("| *" + re.sub(r"([!-/:-@\[-^`{-~])", r"\\\1", m) for m in spec.marks or ())
    rewrites = [(rf"(\d)(?:{FOOTNOTE}{marks})$", r"\1"), (r"(\d)[dD]([-+]\d+)$", r"\1e\2")]
    if not matches(cells, "-.*").any():
        rewrites += [(r"^\((.*)\)$", r"-\1"), (r"^(.*\d)-$", r"-\1")]
    # A unit must be on every number: 5% beside 0.05 is not one scale.
    numbers = cells.filter(matches(cells, r".*\d.*"))
    for unit in "%" + CURRENCY:
        if pc.all(pc.match_substring(numbers, unit)).as_py():
            rewrites += [(rf"^([-+]?)[{unit}] ?| ?[{unit}]$", r"\1")]
    for pattern, replacement in rewrites:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells
