"""Tables as CSV that is safe to open in a spreadsheet."""

import csv
import io

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lrdbench.core.text_dtype import TEXT_DTYPE

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def csv_bytes(frame: pd.DataFrame, header: bool = True) -> bytes:
    """UTF-8 CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    names, first_line = list(map(str, frame.columns)), io.StringIO()
    if header:
        csv.writer(first_line, lineterminator="\n").writerow(_disarmed(pa.array(names)).to_pylist())
    rows = io.BytesIO()
    table = pa.table([_cells(column) for _, column in frame.items()], names)
    pyarrow.csv.write_csv(table, rows, pyarrow.csv.WriteOptions(include_header=False))
    return first_line.getvalue().encode() + rows.getvalue()


def _cells(column: pd.Series) -> pa.Array:
    values = pa.array(column.astype(TEXT_DTYPE) if column.dtype == object else column)
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if pa.types.is_boolean(values.type):
        return pc.if_else(values, "True", "False")
    return _disarmed(values) if values.type in (pa.string(), pa.large_string()) else values


def _disarmed(text: pa.Array) -> pa.Array:
    labels = pc.unique(text)
    risky = pc.match_substring_regex(labels, _FORMULA)
    risky = labels.filter(pc.and_not(risky, pc.match_substring_regex(labels, _NUMBER)))
    if len(risky):
        text = pc.if_else(pc.is_in(text, risky), pc.utf8_replace_slice(text, 0, 0, "'"), text)
    return pc.if_else(pc.equal(text, ""), None, text)
