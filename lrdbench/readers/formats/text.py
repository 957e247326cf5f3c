"""Delimited text. Python examines the first lines; Arrow splits all the rest."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

import pyarrow as pa

from lrdbench.core.errors import InputError
from lrdbench.readers.formats.cells import split_at, split_cells
from lrdbench.readers.formats.delimiters import find_delimiter, split
from lrdbench.readers.formats.header import HEAD_ROWS, Body, Header, Row, body_sample, find_header
from lrdbench.readers.formats.lines import is_empty, read_lines
from lrdbench.readers.formats.notes import stated_codes, stated_rate
from lrdbench.readers.formats.sections import find_section
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.table import Table, check_size, text_table

NOT_READ = (
    "this format is not read; save the data as CSV, xlsx, Parquet, .npy, EDF, NetCDF or MATLAB"
)
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]|\0{4}")
_BREAKS_A_CELL = str.maketrans('\t\r\n"', "   '")


def read_text(data: bytes, spec: SeriesFile) -> Table:
    return _read(_as_utf8(data, spec.encoding), spec, "line")


def read_rows(rows: Iterable[Sequence[str]], spec: SeriesFile, unit: str) -> Table:
    """Cells that are already apart, such as a sheet's, go through the same rules as text."""
    lines = ("\t".join(cell.translate(_BREAKS_A_CELL) for cell in row) for row in rows)
    data = "\n".join(lines).encode(errors="replace")
    return _read(data, spec.model_copy(update={"delimiter": "\t"}), unit)


def _read(data: bytes, spec: SeriesFile, unit: str) -> Table:
    data = _without_footer(data, spec.skip_footer or 0)
    check_size(data.count(b"\n") - spec.skip_rows - HEAD_ROWS)
    try:
        return _parse(data, spec, unit)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(f"this is not a table of delimited text: {str(error)[:200]}") from None


def _as_utf8(data: bytes, encoding: str) -> bytes:
    advice = "set encoding to the file's own, such as cp1252 or utf-16"
    # Text in any encoding has few control bytes, so no setting of `encoding` would help here.
    is_binary = not data.startswith((b"\xff\xfe", b"\xfe\xff")) and _CONTROL.search(data, 0, 4096)
    try:
        data = data.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError:
        raise InputError(f"there is no text encoding named {encoding!r}; {advice}") from None
    except UnicodeError as error:
        if is_binary:
            raise InputError(f"it is not text, and {NOT_READ}") from None
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"line {line} is not {encoding} text; {advice}") from None
    if b"\0" in data:
        if is_binary:
            raise InputError(f"it is not text, and {NOT_READ}")
        raise InputError(f"it has null bytes, so it is not {encoding} text; {advice}")
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data


def _without_footer(data: bytes, rows: int) -> bytes:
    end = len(data)
    while rows and end > 0:
        start = data.rfind(b"\n", 0, end)
        rows -= not is_empty(data[start + 1 : end].decode())
        end = max(start, 0)
    return data[:end]


def _parse(data: bytes, spec: SeriesFile, unit: str) -> Table:
    content, comments = _head(data, spec.skip_rows)
    if not content:
        raise InputError("there are no rows of data" if data.strip() else "the file is empty")
    delimiter = find_delimiter(content, spec)
    if spec.series_in == "rows":
        return _transposed(data, delimiter, spec)
    sample = body_sample(list(content.values()))
    check_size(0, max(map(len, split(sample, delimiter))))
    body = Body(list(split(sample, delimiter)), spec)
    section = find_section(data, spec.skip_rows, delimiter, body, unit)
    if (section.data, section.lines_above) != (data, spec.skip_rows):
        data = section.data
        content, comments = _head(data, section.lines_above)
    header = find_header(map(Row, content, split(content.values(), delimiter)), body, spec, unit)
    header = header or _header_in_comment(comments, min(content), delimiter, body)
    first = next((line for line in content if line > header.lines), None)
    if first is None:
        raise InputError("there are no rows of data below the header")
    row = content[first]
    first -= row.count("\n")
    above = content.get(first - 1, "").split()
    if header.names is None and delimiter == " " and len(above) == 1 and body.width < 4:
        # One word is too likely a name to pass as a title, above cells such as `3.5 kg`.
        header = Header([above[0].strip('"')], first - 1)
    names = _matching_names(header, content, first + row.count("\n"), delimiter, body)
    start = sum(map(len, islice(io.BytesIO(data), first - 1)))
    cells, lines, warnings = split_cells(data[start:], first, delimiter, body.width, sample)
    notes = data[:start][-(2**16) :].decode(errors="replace").splitlines()
    return replace(
        text_table(names, cells, lines, spec, unit=unit, delimiter=delimiter),
        rows_below=section.rows_below,
        sampling_rate=stated_rate(notes),
        missing_codes=stated_codes(notes, section.footer),
        warnings=(*section.warnings, *warnings),
    )


def _head(data: bytes, skip: int) -> tuple[dict[int, str], dict[int, str]]:
    """The first rows that have content, and the comments among them, by their last line."""
    content: dict[int, str] = {}
    comments: dict[int, str] = {}
    for line in read_lines(data, skip=skip):
        if line.is_comment:
            comments[line.number] = line.text
        elif not is_empty(line.text):
            content[line.number] = line.text
        if len(content) == HEAD_ROWS:
            break
    return content, comments


def _transposed(data: bytes, delimiter: str, spec: SeriesFile) -> Table:
    lines = (line for line in read_lines(data, skip=spec.skip_rows) if line.has_content)
    rows = list(split((line.text for line in lines), delimiter))
    width = max(map(len, rows))
    check_size(width, len(rows))
    # Titles are rows of a cell or two, and would become series.
    rows = [row for row in rows if Row(0, row).filled > min(width // 4, 2)]
    if len(rows) * width > 16 * len(data):
        raise InputError("the rows differ too much in length to be series; check series_in")
    turned = spec.model_copy(update={"series_in": "columns", "skip_rows": 0, "skip_footer": None})
    return read_rows(zip_longest(*rows, fillvalue=""), turned, "column")


def _header_in_comment(comments: dict[int, str], first: int, delimiter: str, body: Body) -> Header:
    """NumPy and gnuplot write the names as a comment just above the data."""
    comment = comments.get(first - 1, "").strip()
    if delimiter != " " and body.width > 1:  # then it cannot be mere words that fit by chance
        above = (text.strip() for line, text in reversed(comments.items()) if line < first)
        comment = next((text for text in above if text.strip("#% ")), "")
    # `% change` is a name as it stands.
    text = comment if comment[:1] == "%" and delimiter != " " else comment.lstrip("#%")
    names = next(split([text], " " if body.width == 1 and text != comment else delimiter))
    fits = len(names) == body.width and bool(body.data) and body.is_names(Row(0, names))
    return Header(names if fits and comment.startswith(("#", "%")) else None, first - 1)


def _matching_names(
    header: Header, content: dict[int, str], line: int, delimiter: str, body: Body
) -> list[str] | None:
    if header.names is None:
        return None
    names, row = [header.names[0].removeprefix("#"), *header.names[1:]], content[line]
    needed = max(Row(0, list(cells)).filled for cells in body.rows)
    indented = delimiter == " " and re.match(r"\s", content.get(header.lines, ""))
    if len(names) == needed - 1 and (row.startswith('"') or (indented and needed - 1 in body.data)):
        return ["", *names]  # R, and printed tables, give the row names no header
    if len(names) < needed or Row(0, names).filled > body.width:
        raise InputError(
            f"line {header.lines} has {len(names)} names, but the rows from line {line} have "
            f"{body.width} fields{split_at(delimiter)}, as in {row[:60]!r}. Check delimiter and "
            f"decimal, and remove any units; or set skip_rows: {header.lines} if that is a title"
        )
    return names
