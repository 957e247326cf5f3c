"""Tables that arrive a row at a time: xlsx sheets, and text whose series run along the rows."""

import io
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa

from lrdbench.core.errors import InputError, unknown
from lrdbench.core.limits import MAX_DATA_FILE_BYTES
from lrdbench.readers.formats.header import HEAD_ROWS, Body, Header, Row, body_slice, find_header
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.table import Table, check_size, text_table

_EXCEL_ROWS = 2**20


def read_workbook(data: bytes, spec: SeriesFile) -> Table:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles that openpyxl does not keep
            rows = _sheet_rows(data, spec)
    except InputError:
        raise
    except Exception as error:  # a damaged file can raise nearly anything from inside openpyxl
        raise InputError(f"this is not a readable xlsx workbook: {error}") from None
    filled = [Row(line, cells) for line, cells in enumerate(rows, 1) if any(cells)]
    filled = [row for row in filled if row.line > spec.skip_rows]
    filled = filled[: max(len(filled) - (spec.skip_footer or 0), 0)]
    if spec.series_in == "rows":
        return transposed([row.cells for row in filled], spec)
    return _from_rows(filled, spec, "row")


def transposed(rows: Sequence[Sequence[str]], spec: SeriesFile) -> Table:
    check_size(max(map(len, rows), default=0), len(rows))
    turned = enumerate(zip_longest(*rows, fillvalue=""), 1)
    return _from_rows([Row(at, list(cells)) for at, cells in turned if any(cells)], spec, "column")


def _sheet_rows(data: bytes, spec: SeriesFile) -> list[list[str]]:
    import openpyxl

    unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
    if unpacked > MAX_DATA_FILE_BYTES:
        raise InputError(f"it unpacks to {unpacked:,} bytes; the limit is {MAX_DATA_FILE_BYTES:,}")
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs write wrong ones, which would cut the table short
    rows = islice(_choose_sheet(book.worksheets, spec.sheet).values, _EXCEL_ROWS)
    return [[_as_text(cell, spec.decimal or ".") for cell in row] for row in rows]


def _choose_sheet(sheets: Iterable[Any], wanted: str | None) -> Any:
    by_title = {sheet.title: sheet for sheet in sheets}
    if wanted is not None:
        if wanted not in by_title:
            raise InputError(unknown("sheet", wanted, by_title))
        return by_title[wanted]
    with_numbers = [
        title
        for title, sheet in by_title.items()
        if sheet.sheet_state == "visible"
        and any(
            type(cell) in (int, float) for row in islice(sheet.values, HEAD_ROWS) for cell in row
        )
    ]
    if len(with_numbers) > 1:
        raise InputError(f"several sheets hold numbers; set sheet to one of {with_numbers}")
    return by_title[(with_numbers or list(by_title))[0]]


def _as_text(cell: object, decimal: str) -> str:
    if isinstance(cell, float):
        # With an exponent, 1.234 cannot be taken for a thousand and some.
        return f"{cell:.16e}".replace(".", decimal) if cell % 1 else str(int(cell))
    return "" if cell is None else str(cell).strip()


def _from_rows(rows: list[Row], spec: SeriesFile, unit: str) -> Table:
    """``rows`` are those that are not empty."""
    if not rows:
        raise InputError("there are no rows of data")
    margin = min(next(at for at, cell in enumerate(row.cells) if cell) for row in rows)
    width = max(len(row.cells) for row in rows)
    check_size(len(rows), width)
    rows = [Row(row.line, row.cells[margin:] + [""] * (width - len(row.cells))) for row in rows]
    head = rows[:HEAD_ROWS]
    body = Body([row.cells for row in head[body_slice(len(head))]], spec)
    header = find_header(head, body, spec, unit) or Header(None, rows[0].line - 1)
    lines = np.arange(header.lines + 1, rows[-1].line + 1)
    by_line, empty = {row.line: row.cells for row in rows}, [""] * (width - margin)
    columns = zip(*(by_line.get(line, empty) for line in lines.tolist()), strict=True)
    cells = [pa.array(column, pa.large_string()) for column in columns]
    return text_table(header.names, cells, lines, spec, unit=unit)
