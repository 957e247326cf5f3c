"""How a table writes its numbers: the decimal mark, marks after values, and what means missing."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from lrdbench.core.arrays import Vector
from lrdbench.core.missing_codes import find_codes
from lrdbench.readers.numbers import (
    OTHER_MARK,
    bare_cells,
    matches,
    number_pattern,
    numbers_and_strays,
)
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import Looks
from lrdbench.readers.table import Column, Table

# Either mark may be a decimal or a thousands separator here, and nowhere else.
_TWO_WAYS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
# A letter that touches the number may be a multiplier, as in 1.2M, and a short word a unit.
_MARKED = re.compile(r"[-+\d.,]*\d(?: +|(?![kKmMBG]$))([A-Za-z]|\([A-Za-z. ]+\)|[A-Za-z]{4,20})")
_MOST_WORDS = 4


def sniff_cells(table: Table, spec: SeriesFile) -> SeriesFile:
    """With ``decimal`` and ``marks``, and with the words for missing among ``na_values``."""
    columns = [c for c in table.columns if c.is_text and c.holds is Looks.NUMBER]
    if spec.decimal is None and columns:
        spec = spec.with_keys(decimal=_decimal_mark(table, columns, spec))
    words: Counter[str] = Counter()
    marks: dict[str, None] = {}
    for column in columns:
        values, stray = numbers_and_strays(column, spec)
        if not stray.size:
            continue
        counts = {
            e["values"]: e["counts"] for e in pc.value_counts(column.cells.take(stray)).to_pylist()
        }
        own = {cell: n for cell, n in counts.items() if not any(map(str.isdigit, cell))}
        words.update(own if len(own) <= _MOST_WORDS else {})
        marked = [match[1] for cell in counts if (match := _MARKED.fullmatch(cell))]
        if stray.size - sum(own.values()) < np.isfinite(values).sum():  # or else it is their unit
            marks |= dict.fromkeys(marked)
    if marks and spec.marks is None:
        spec = spec.with_keys(marks=(*marks,)).with_note(
            f"marked_values: some values are followed by {', '.join(marks)[:60]}, and were read "
            "as they stand"
        )
    # One stray word is more likely damage than a habit.
    found = [word for word, count in words.items() if count > 1]
    if not found or isinstance(spec.na_values, dict):
        return spec
    said = f"missing_word: {', '.join(map(repr, found))[:200]} among numbers was taken as missing"
    return spec.model_copy(update={"na_values": (*(spec.na_values or ()), *found)}).with_note(said)


def _decimal_mark(table: Table, columns: list[Column], spec: SeriesFile) -> str | None:
    """None if the columns differ."""
    if spec.delimiter != ";" and all(column.plain_numbers is not None for column in columns):
        return "."
    proven: dict[Column, str] = {}
    doubts = []
    for column in columns:
        cells = bare_cells(column, spec)
        fits = {mark: matches(cells, number_pattern(mark)) for mark in OTHER_MARK}
        proof = {mark: fits[mark] & ~fits[other] for mark, other in OTHER_MARK.items()}
        if proof[mark := max(proof, key=lambda mark: proof[mark].sum())].any():
            proven[column] = mark
        for mark, other in OTHER_MARK.items():
            written = matches(cells, f".*[{mark}].*")
            doubtful = written & matches(cells, _TWO_WAYS)
            # It groups thousands if a number that has both marks, or has it twice, shows so.
            if doubtful.any() and not (written & proof[other]).any():
                doubts.append((column, mark, doubtful, matches(cells, r"[-+]?\d+").any()))
    marks = set(proven.values())
    for column, mark, doubtful, beside_whole in doubts:
        if marks == {mark} or proven.get(column) == mark:
            continue
        groups = mark == "," and marks == {"."} and column not in proven
        is_usual = mark == "." and not marks and not (spec.delimiter == ";" and beside_whole)
        if not (groups or is_usual or (mark == "." and spec.delimiter == ",")):
            complaint = (
                "may have a decimal mark or a thousands separator; set decimal to '.' or ','"
            )
            raise table.fault(column, int(doubtful.argmax()), complaint)
    return None if len(marks) > 1 else next(iter(marks), ".")


def missing_codes(values: Vector, stated: Sequence[float]) -> list[float]:
    """The stated codes that occur, and those that lie where no value could."""
    present = [code for code in stated if (values == code).any()]
    return present + find_codes(values[~np.isin(values, present)] if present else values)
