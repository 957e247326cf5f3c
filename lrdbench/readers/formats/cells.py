"""The rows of a text table, split into columns by Arrow."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lrdbench.core.errors import InputError
from lrdbench.readers.formats.delimiters import NO_DELIMITER, TOUCHING
from lrdbench.readers.formats.lines import COMMENT, is_comment, is_empty
from lrdbench.readers.formats.short_rows import mend_rows
from lrdbench.readers.table import Lines, to_numpy

_PADDING = " \t\"'\N{NO-BREAK SPACE}"
_BLOCK_BYTES = 2**24
_SPARE_CELLS = 2**21


class _Ragged(InputError):
    """A row has more or fewer fields than the others."""


def split_at(delimiter: str) -> str:
    return "" if delimiter == NO_DELIMITER else f" when split at {delimiter!r}"


def split_cells(
    data: bytes, first: int, delimiter: str, width: int, sample: Sequence[str]
) -> tuple[list[pa.Array], Lines, list[str]]:
    """Trimmed text by column, each row's line, and warnings. ``data`` begins on line ``first``."""
    # An empty or short line is filled with a cell for each column.
    if (rows := data.count(b"\n")) * width > 2 * len(data) + _SPARE_CELLS:
        raise InputError(f"most of its {rows:,} lines have far fewer than {width:,} fields")
    try:
        return (*_cells(data, first, delimiter, width), [])
    except _Ragged:
        if b'"' in data:
            raise
    mended, warnings = mend_rows(data.decode(), first, delimiter, width, sample)
    return (*_cells(mended.encode(), first, delimiter, width), warnings)


def _cells(data: bytes, first: int, delimiter: str, width: int) -> tuple[list[pa.Array], Lines]:
    if delimiter == " ":
        data = _single_spaced(data)
    quoted = b'"' in data
    table, odd = _split_all(data, delimiter, width, quoted)
    cells = [column.combine_chunks() for column in table.columns]
    lines = np.arange(first, first + len(table) + len(odd))
    if odd:
        lines = np.delete(lines, [row.number - 1 for row in odd])
    if quoted:
        lines += _lines_inside_cells(cells, lines, delimiter)
    if odd and not _is_ignorable(odd[-1].text):
        before = odd[-1].number - len(odd)
        raise _ragged(odd[-1], lines[before - 1] + 1 if before else first, delimiter)
    if any(mark in data for mark in (b"#", b"%", b"```")):
        keep = pc.invert(pc.match_substring_regex(cells[0], f"^{COMMENT}"))
        cells, lines = [column.filter(keep) for column in cells], lines[to_numpy(keep)]
    if any(mark.encode() in data for mark in _PADDING if mark != delimiter):
        cells = [pc.utf8_trim(column, _PADDING) for column in cells]
    return cells, lines


def _single_spaced(data: bytes) -> bytes:
    data = re.sub(TOUCHING.encode(), b" -", data).replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"    ", b" ").replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")


def _is_ignorable(line: str) -> bool:
    return bool(is_empty(line) or is_comment(line))


def _split_all(
    data: bytes, delimiter: str, width: int, quoted: bool
) -> tuple[pa.Table, list[pa.csv.InvalidRow]]:
    """The rows of the right width; and the others, up to the first that has content."""
    odd: list[pa.csv.InvalidRow] = []

    def set_aside(row: pa.csv.InvalidRow) -> str:
        if not odd or _is_ignorable(odd[-1].text):
            odd.append(row)
        return "skip"

    names = list(map(str, range(width)))
    table = pa.csv.read_csv(
        pa.BufferReader(data),
        # Rows are numbered only when one thread reads them.
        pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        pa.csv.ParseOptions(
            delimiter=delimiter,
            ignore_empty_lines=False,
            newlines_in_values=quoted,
            invalid_row_handler=set_aside,
        ),
        pa.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
        ),
    )
    return table, odd


def _lines_inside_cells(cells: list[pa.Array], lines: Lines, delimiter: str) -> Lines:
    """How far each row is pushed down the file by line breaks in quoted cells above it."""
    breaks = np.zeros(lines.size, dtype=np.int64)
    for column in cells:
        counts = to_numpy(pc.count_substring(column, "\n"))
        if counts.any():
            rest = rf"[^\n]*\x{ord(delimiter):02x}" if len(cells) > 1 else ""
            swallowed = to_numpy(pc.match_substring_regex(column, rf"\n[-+]?\d{rest}"))
            if swallowed.any():
                raise InputError(
                    f"line {lines[swallowed.argmax()]}: a quotation mark is left open, "
                    "and takes in the rows below it"
                )
            breaks += counts
    return np.cumsum(breaks) - breaks


def _ragged(row: pa.csv.InvalidRow, line: int, delimiter: str) -> InputError:
    return _Ragged(
        f"line {line}: {row.text[:60]!r} has {row.actual_columns} fields{split_at(delimiter)}, "
        f"and other rows have {row.expected_columns}. Mend the row, or check delimiter and "
        "decimal; if it is a note above or below the table, set skip_rows or skip_footer"
    )
