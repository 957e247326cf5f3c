"""The table in some lines of text, as the keys describe it."""

from itertools import accumulate, pairwise, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lrdbench.core.arrays import Lengths
from lrdbench.core.errors import InputError
from lrdbench.readers.formats.lines import OPEN_QUOTE, PADDING, Lines, at_rows, row_lines
from lrdbench.readers.numbers import matches
from lrdbench.readers.options import NO_DELIMITER, SeriesFile
from lrdbench.readers.spelling import Looks
from lrdbench.readers.table import Table, as_array, check_size, check_upright, name_columns

_BLOCK_BYTES = 2**24
_SPARE_CELLS = 2**21


def read_table(lines: Lines, spec: SeriesFile) -> Table:
    delimiter, window = spec.delimiter or NO_DELIMITER, lines.window(spec)
    rows, names = window.start + np.flatnonzero(lines.content[window.start : window.stop]), None
    if spec.header and rows.size:
        names, rows = lines.cells(rows[0], delimiter), rows[1:]
    rows = table_rows(lines, rows, spec)
    if not rows.size:
        raise InputError("there are no rows of data")
    check_size(rows.size)
    if spec.widths:
        cells = _sliced(lines.texts.take(rows), spec.widths)
    else:
        cells = _split(lines, rows, delimiter, bool(spec.ragged))
    if spec.widths or set(PADDING).difference(delimiter).intersection(lines.characters):
        cells = [pc.utf8_trim(column, PADDING) for column in cells]
    names = list(spec.names) if spec.names is not None else names
    columns = name_columns(names or (), cells)
    if names is None:
        check_upright(rows.size, len(cells), spec)
    elif any(names[len(cells) :]) or Looks.NUMBER in (c.holds for c in columns[len(names) :]):
        raise InputError(
            f"there are {len(names)} names, but the rows from {lines.unit} "
            f"{lines.numbers[rows[0]]} have {len(cells)} fields{_when(delimiter)}, as in "
            f"{lines.texts[rows[0]].as_py()[:60]!r}. Check delimiter and decimal; if the rows are "
            f"split rightly, set skip_rows: {lines.numbers[rows[0]] - 1} and header: false"
        )
    numbers = lines.numbers[rows]
    double_spaced = rows.size > 2 and (np.diff(numbers) == 2).all()
    empty = lines.numbers[rows[0] : rows[-1]][lines.empty[rows[0] : rows[-1]]]
    columns = [c for c in columns if c.named or c.holds is not Looks.MISSING] or columns
    empty = empty[:0] if double_spaced else empty
    return Table(columns=columns, lines=numbers, unit=lines.unit, empty_lines=empty)


def table_rows(lines: Lines, rows: Lengths, spec: SeriesFile) -> Lengths:
    """Those that ``skip_lines`` leaves."""
    if spec.skip_lines:
        skipped = pa.array([text.strip() for text in spec.skip_lines], lines.texts.type)
        rows = rows[~as_array(pc.is_in(pc.utf8_trim_whitespace(lines.texts.take(rows)), skipped))]
    return rows


def _when(delimiter: str) -> str:
    return "" if delimiter == NO_DELIMITER else f" when split at {delimiter!r}"


def _check_filling(texts: pa.Array, width: int) -> None:
    """A short line is filled with a cell for each column."""
    check_size(0, width)
    if len(texts) * width > 2 * (texts.nbytes - 8 * len(texts)) + _SPARE_CELLS:
        raise InputError(f"most of its {len(texts):,} lines have far fewer than {width:,} fields")


def _sliced(texts: pa.Array, widths: tuple[int, ...]) -> list[pa.Array]:
    _check_filling(texts, len(widths))
    edges = pairwise([0, *accumulate(widths[:-1]), None])  # the last runs to the end of the line
    return [pc.utf8_slice_codeunits(texts, start, stop) for start, stop in edges]


def _split(lines: Lines, rows: Lengths, delimiter: str, ragged: bool) -> list[pa.Array]:
    texts, counts = at_rows(lines.regular(delimiter), rows), lines.counts(delimiter)[rows]

    def fault(at: np.integer, complaint: str) -> InputError:
        text = lines.texts[rows[at]].as_py()[:60]
        return InputError(f"{lines.unit} {lines.numbers[rows[at]]}: {text!r} {complaint}")

    if '"' in lines.characters and (unclosed := matches(texts, OPEN_QUOTE)).any():
        raise fault(unclosed.argmax(), "has a quotation mark that is left open")
    width = int(counts.max() if ragged else np.bincount(counts).argmax())
    _check_filling(texts, width)
    if (odd := counts != width).any():
        if not ragged:
            raise fault(
                odd.argmax(),
                f"has {counts[odd.argmax()]} fields{_when(delimiter)}, and other rows have {width}."
                " Mend the row, or check delimiter and decimal",
            )
        filling = pc.binary_repeat(pa.scalar(delimiter, texts.type), pa.array(width - counts))
        texts = pc.binary_join_element_wise(texts, filling, pa.scalar("", texts.type))
    if width == 1 and '"' not in lines.characters:
        return [texts]
    together = pa.LargeListArray.from_arrays([0, len(texts)], texts)
    whole = pc.binary_join(together, pa.scalar("\n", texts.type))
    names = list(map(str, range(width)))
    try:
        table = pa.csv.read_csv(
            pa.BufferReader(whole[0].as_buffer()),
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
            pa.csv.ParseOptions(delimiter=delimiter),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid as error:
        raise InputError(f"this is not a table of delimited text: {str(error)[:200]}") from None
    if len(table) != rows.size:
        raise InputError("a quotation mark is left open, and takes in the rows below it")
    return [column.combine_chunks() for column in table.columns]


def transposed(lines: Lines, spec: SeriesFile) -> Lines:
    """For ``series_in: rows``."""
    delimiter = spec.delimiter or NO_DELIMITER
    rows = [lines.cells(at, delimiter) for at in lines.window(spec) if lines.content[at]]
    width = max(map(len, rows), default=0)
    # Titles are rows of a cell or two, and would become series.
    rows = [row for row in rows if any(row[min(width // 4, 2) :])]
    check_size(width, len(rows))
    if len(rows) * width > 16 * lines.texts.nbytes:
        raise InputError("the rows differ too much in length to be series; check series_in")
    return row_lines(zip_longest(*rows, fillvalue=""), "column")
