"""Rows with too few or too many fields, where the file leaves no doubt of what they mean."""

import re
from collections.abc import Sequence

from lrdbench.readers.formats.delimiters import split
from lrdbench.readers.formats.lines import is_comment, is_empty

_FIELD = re.compile(r"\S+")
_MONTHS = 12


def mend_rows(
    text: str, first: int, delimiter: str, width: int, sample: Sequence[str]
) -> tuple[str, list[str]]:
    """The text with such rows made whole, and warnings. Any other row stays as it is."""
    lines = text.rstrip().split("\n")
    widths = [len(line.split(None if delimiter == " " else delimiter)) for line in lines]
    odd = [at for at, line in enumerate(lines) if widths[at] != width and _has_content(line)]
    if _are_companions(lines, odd, delimiter):
        for at in odd:
            lines[at] = "#"
        return "\n".join(lines), [
            f"other_table: every second row, from line {first + odd[0]}, repeats the first cell of "
            "the row above and has another width; those rows were left out"
        ]
    ends = _right_edges(sample, width) if delimiter == " " else {}
    for at in odd:
        cells = _by_alignment(lines[at], ends) if ends else None
        if cells is None and at == len(lines) - 1:
            cells = _unfinished_year(next(split([lines[at]], delimiter)), delimiter, width)
        lines[at] = lines[at] if cells is None else delimiter.join(cells)
    return "\n".join(lines), []


def _has_content(line: str) -> bool:
    return not (is_empty(line) or is_comment(line))


def _are_companions(lines: list[str], odd: list[int], delimiter: str) -> bool:
    """Whether each row has another below it, such as its coverage, under the same year."""
    if len(odd) < 3 or odd != list(range(1, len(lines), 2)):
        return False
    firsts = [cells[0] for cells in split(lines, delimiter)]
    return all(firsts[at] == firsts[at - 1] for at in odd)


def _right_edges(sample: Sequence[str], width: int) -> dict[int, int]:
    """Where each column ends -> its place, if the columns are padded to fixed widths."""
    layouts = {tuple(field.end() for field in _FIELD.finditer(line)) for line in sample}
    full = [layout for layout in layouts if len(layout) == width]
    is_padded = any("  " in line for line in sample) and not any("\t" in line for line in sample)
    return {end: at for at, end in enumerate(full[0])} if is_padded and len(full) == 1 else {}


def _by_alignment(line: str, ends: dict[int, int]) -> list[str] | None:
    """Blank cells are missing, and a remark after the last column is no cell."""
    cells = ["NA"] * len(ends)
    for field in _FIELD.finditer(line):
        if field.end() in ends and not re.search(r"[A-Za-z]", field[0]):
            cells[ends[field.end()]] = field[0]
        elif field[0].strip("*") and (field.start() < max(ends) or re.search(r"\d", field[0])):
            return None
    return None if cells[0] == "NA" else cells


def _unfinished_year(cells: list[str], delimiter: str, width: int) -> list[str] | None:
    """The last row of a table of years by months ends where the data do."""
    # Between spaces, a season's mean after the blank months could not be told from a month.
    has_months = width == 1 + _MONTHS or (width > _MONTHS and delimiter != " ")
    if has_months and len(cells) <= _MONTHS and re.fullmatch(r"[12]\d{3}", cells[0]):
        return cells + ["NA"] * (width - len(cells))
    return None
