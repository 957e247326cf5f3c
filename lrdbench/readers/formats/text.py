"""Delimited text. Python examines the first lines; Arrow splits all the rest."""

import csv
import io
import re
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lrdbench.core.errors import InputError
from lrdbench.readers.formats.delimiters import NO_DELIMITER, find_delimiter, split
from lrdbench.readers.formats.header import HEAD_ROWS, Body, Header, Row, body_slice, find_header
from lrdbench.readers.formats.sheets import transposed
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.table import Lines, Table, check_size, text_table, to_numpy

# A comment, a Markdown fence, or the line that tells Excel the delimiter. `#N/A` is none of them.
_COMMENT = r"\s*(#+[ \t]|#$|```|sep=.$)"
_is_comment = re.compile(_COMMENT).match
_is_empty = re.compile(r"[\s,;|\"]*").fullmatch
_opens_cell = re.compile(r'(^|[,;\t])"').search
_MAX_CELL_LINES = 20
_PADDING = ' \t"\N{NO-BREAK SPACE}'
_BLOCK_BYTES = 2**24


def read_text(data: bytes, spec: SeriesFile) -> Table:
    data = _without_footer(_as_utf8(data, spec.encoding), spec.skip_footer or 0)
    check_size(data.count(b"\n") - spec.skip_rows - HEAD_ROWS)
    try:
        return _parse(data, spec)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(f"this is not a table of delimited text: {str(error)[:200]}") from None


def _as_utf8(data: bytes, encoding: str) -> bytes:
    advice = "set encoding to the file's own, such as cp1252 or utf-16"
    try:
        data = data.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError:
        raise InputError(f"there is no text encoding named {encoding!r}; {advice}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"line {line} is not {encoding} text; {advice}") from None
    if b"\0" in data:
        raise InputError(f"it has null bytes, so it is not {encoding} text; {advice}")
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data


def _without_footer(data: bytes, rows: int) -> bytes:
    end = len(data)
    while rows and end > 0:
        start = data.rfind(b"\n", 0, end)
        rows -= not _is_empty(data[start + 1 : end].decode())
        end = max(start, 0)
    return data[:end]


def _parse(data: bytes, spec: SeriesFile) -> Table:
    content, comments = _head(data, spec.skip_rows, None if spec.series_in == "rows" else HEAD_ROWS)
    if not content:
        raise InputError("there are no rows of data" if data.strip() else "the file is empty")
    delimiter = find_delimiter(content, spec)
    texts = list(content.values())
    if spec.series_in == "rows":
        return transposed(list(split(texts, delimiter)), spec)
    sample = list(split(texts[body_slice(len(texts))], delimiter))
    check_size(0, len(sample[-1]))
    body = Body(sample, spec)
    header = find_header(map(Row, content, split(texts, delimiter)), body, spec, "line")
    header = header or _header_in_comment(comments, min(content), delimiter, body)
    first = next((line for line in content if line > header.lines), None)
    if first is None:
        raise InputError("there are no rows of data below the header")
    row = content[first]
    first -= row.count("\n")
    above = content.get(first - 1, "").split()
    if header.names is None and delimiter == " " and len(above) == 1:
        # One word is too likely a name to pass as a title, above cells such as `3.5 kg`.
        header = Header([above[0].strip('"')], first - 1)
    names = _matching_names(header, row, first, delimiter, body)
    stream = io.BytesIO(data)
    start = sum(map(len, islice(stream, first - 1)))
    cells, lines = _cells(data[start:], first, delimiter, body.width)
    return text_table(names, cells, lines, spec, unit="line", delimiter=delimiter)


def _head(data: bytes, skip: int, rows: int | None) -> tuple[dict[int, str], dict[int, str]]:
    """The first rows that have content, and the comments among them, by their last line."""
    content: dict[int, str] = {}
    comments: dict[int, str] = {}
    lines = islice(enumerate(io.BytesIO(data), 1), min(skip, len(data)), None)
    for number, raw in lines:
        line = raw.decode()
        if line.count('"') % 2 and _opens_cell(line) and not _is_comment(line):
            for _, more in islice(lines, _MAX_CELL_LINES):
                number, line = number + 1, line + more.decode()
                if line.count('"') % 2 == 0:
                    break
        line = line.removesuffix("\n")
        if not _is_empty(line):
            (comments if _is_comment(line) else content)[number] = line
        if len(content) == rows:
            break
    return content, comments


def _header_in_comment(comments: dict[int, str], first: int, delimiter: str, body: Body) -> Header:
    """NumPy and gnuplot write the names as a comment just above the data."""
    comment = comments.get(first - 1, "").strip()
    names = next(split([comment.lstrip("#")], " " if body.width == 1 else delimiter))
    fits = comment.startswith("#") and len(names) == body.width and body.is_names(Row(0, names))
    return Header(names if fits else None, first - 1)


def _matching_names(
    header: Header, row: str, line: int, delimiter: str, body: Body
) -> list[str] | None:
    if header.names is None:
        return None
    names = [header.names[0].removeprefix("#"), *header.names[1:]]
    needed = max(Row(0, list(cells)).filled for cells in body.rows)
    if len(names) == needed - 1 and row.startswith('"'):
        return ["", *names]  # R's write.table gives its row names no header
    if len(names) < needed or Row(0, names).filled > body.width:
        raise InputError(
            f"line {header.lines} has {len(names)} names, but the rows from line {line} have "
            f"{body.width} fields{_split_at(delimiter)}, as in {row[:60]!r}. Check delimiter and "
            f"decimal, and remove any units; or set skip_rows: {header.lines} if that is a title"
        )
    return names


def _split_at(delimiter: str) -> str:
    return "" if delimiter == NO_DELIMITER else f" when split at {delimiter!r}"


def _cells(data: bytes, first: int, delimiter: str, width: int) -> tuple[list[pa.Array], Lines]:
    """Trimmed text by column, and each row's line; ``data`` begins on line ``first``."""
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
    if b"#" in data or b"```" in data:
        keep = pc.invert(pc.match_substring_regex(cells[0], f"^{_COMMENT}"))
        cells, lines = [column.filter(keep) for column in cells], lines[to_numpy(keep)]
    if any(mark.encode() in data for mark in _PADDING if mark != delimiter):
        cells = [pc.utf8_trim(column, _PADDING) for column in cells]
    return cells, lines


def _single_spaced(data: bytes) -> bytes:
    data = data.replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"    ", b" ").replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")


def _is_ignorable(line: str) -> bool:
    return bool(_is_empty(line) or _is_comment(line))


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
    return InputError(
        f"line {line}: {row.text[:60]!r} has {row.actual_columns} fields{_split_at(delimiter)}, "
        f"and other rows have {row.expected_columns}. Mend the row, check delimiter and decimal, "
        "or leave it out with skip_rows or skip_footer"
    )
