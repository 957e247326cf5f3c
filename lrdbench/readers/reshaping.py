"""Tables that hold several series one under another, or one series folded into a grid."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from lrdbench.core.errors import InputError
from lrdbench.core.limits import MAX_DATA_COLUMNS
from lrdbench.readers.dates import read_parts, seconds_of
from lrdbench.readers.numbers import parse_numbers
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.row_order import LEAST_ROWS_A_GROUP
from lrdbench.readers.spelling import Looks
from lrdbench.readers.table import Column, Table, distinct_labels

JOINED = "value"


def split_rows(table: Table, name: str | None) -> dict[str | None, Table]:
    """A table for each value of the named column, without that column."""
    if name is None:
        return {None: table}
    column = table.column(name)
    if column.load:
        raise InputError("series_by does not apply to an EDF or BDF file")
    codes, labels = distinct_labels(column)
    if len(labels) > min(max(table.lines.size // LEAST_ROWS_A_GROUP, 1), MAX_DATA_COLUMNS):
        raise InputError(
            f"series_by: column {name!r} has {len(labels):,} values in {codes.size:,} rows; "
            f"a series needs several rows, and the limit is {MAX_DATA_COLUMNS:,} series"
        )
    if len(table.columns) == 1:
        raise InputError(f"series_by: the table has no column beside {name!r}")
    rest = replace(table, columns=[other for other in table.columns if other is not column])
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return dict(zip(labels, map(rest.take, rows), strict=True))


def join_lines(table: Table, spec: SeriesFile) -> tuple[Table, SeriesFile]:
    """For ``series_in: lines``: the value columns as one, read as a page is."""
    columns = [parse_numbers(table, table.column(name), spec) for name in spec.named_columns]
    values = np.column_stack(columns).ravel()
    values = values[: values.size - np.isnan(values[::-1]).argmin()]
    lines = np.repeat(table.lines, len(columns))[: values.size]
    joined = Table(columns=[Column(JOINED, pa.array(values))], lines=lines, unit=table.unit)
    codes = {repr(code) for name in spec.named_columns for code in spec.missing(name)[1]}
    keys = {"value_columns": (JOINED,), "time_column": (), "na_values": (*sorted(codes),)}
    return joined, spec.model_copy(update=keys)


def join_grid(table: Table, spec: SeriesFile) -> tuple[Table, SeriesFile]:
    """The grid's cells in time order as one column, and the keys that read that table."""
    if not (spec.grid and spec.across and spec.time_columns):
        return table, spec
    rows, width = table.lines.size, len(spec.grid)
    parts = {part: np.repeat(x, width) for part, x in read_parts(table, spec).items()}
    parts[spec.across] = np.tile(np.array([*spec.grid.values()], float), rows)
    if spec.across == "month" and "year" in parts:  # month 0 is December of the year before
        later, months = np.divmod(parts["month"] - 1, 12)
        parts |= {"year": parts["year"] + later, "month": months + 1}
    seconds, lead = seconds_of(parts), table.column(spec.time_columns[0])
    # A grid has cells for the 30th of February, too.
    dated = np.abs(seconds) < 1e12
    if (undated := ~dated.reshape(rows, width).any(axis=1)).any():
        raise table.fault(lead, int(undated.argmax()), "does not date its row; mend or delete it")
    cells = np.flatnonzero(dated)[np.argsort(seconds[dated], kind="stable")]
    values = np.column_stack([parse_numbers(table, table.column(c), spec) for c in spec.grid])
    labels = [c for c in table.columns if c.holds is Looks.TEXT and c.named and c is not lead]
    columns = [
        Column(lead.name, pa.array(seconds[cells].astype(np.int64), pa.timestamp("s"))),
        *(replace(column, cells=column.cells.take(cells // width)) for column in labels[:4]),
        Column(JOINED, pa.array(values.ravel()[cells])),
    ]
    joined = replace(table, columns=columns, lines=table.lines[cells // width])
    keys = {"time_column": lead.name, "time_format": "date", "value_columns": (JOINED,)}
    if spec.ignore_time:
        keys |= {"time_column": (), "time_format": ()}
    return replace(joined, empty_lines=cells[:0]), spec.model_copy(update=keys)
