"""xlsx workbooks."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterable
from itertools import islice
from typing import Any

from lrdbench.core.errors import InputError, unknown
from lrdbench.readers.formats.library import failing_as
from lrdbench.readers.formats.lines import Lines, row_lines
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.table import check_size, check_unpacked

_EXCEL_ROWS = 2**20
# Empty columns keep their numbers up to this far from the first; a stray cell may be much further.
_NUMBERED_COLUMNS = 64


def sheet_lines(data: bytes, spec: SeriesFile) -> Lines:
    with failing_as("xlsx workbook"):
        rows = _sheet_rows(data, spec)
    used = {at for row in rows for at in row}
    if not used:
        raise InputError("there are no rows of data")
    kept = sorted(used.union(range(min(used), min(max(used), min(used) + _NUMBERED_COLUMNS))))
    check_size(len(rows), len(kept))
    check_unpacked(len(rows) * len(kept), len(data))
    return row_lines(([row.get(at, "") for at in kept] for row in rows), "row")


def _sheet_rows(data: bytes, spec: SeriesFile) -> list[dict[int, str]]:
    """The cells of each row that are not blank, by column."""
    import openpyxl

    parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    check_unpacked(sum(part.file_size for part in parts), len(data))
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs write wrong ones, which would cut the table short
    rows, cells, decimal = [], 0, spec.decimal or "."
    for row in islice(_choose_sheet(book.worksheets, spec.sheet).rows, _EXCEL_ROWS):
        cells += len(row)
        check_unpacked(cells // 4, len(data))
        texts = ((at, _as_text(c, decimal)) for at, c in enumerate(row) if c.value is not None)
        rows.append({at: text for at, text in texts if text})
    return rows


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
        and any(type(cell) in (int, float) for row in islice(sheet.values, 400) for cell in row)
    ]
    if len(with_numbers) > 1:
        raise InputError(f"several sheets hold numbers; set sheet to one of {with_numbers}")
    return by_title[(with_numbers or list(by_title))[0]]


def _as_text(cell: Any, decimal: str) -> str:
    value = cell.value
    if isinstance(value, float):
        # With an exponent, 1.234 cannot be taken for a thousand and some.
        return f"{value:.16e}".replace(".", decimal) if value % 1 else str(int(value))
    # Past 24 hours, a time in a format that shows no date arrives as a day of January 1900.
    is_early = isinstance(value, datetime.datetime) and value < datetime.datetime(1900, 3, 1)
    if is_early and not re.search("[dy]", cell.number_format, re.IGNORECASE):
        value -= datetime.datetime(1899, 12, 31)
    if isinstance(value, datetime.timedelta) and value.days >= 0:
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return str(value).strip()
