"""Long tables, in which a column says which of several series each row belongs to."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError
from lrdbench.core.limits import MAX_DATA_COLUMNS
from lrdbench.readers.roles import GROUP_NAME, find_column
from lrdbench.readers.spelling import Looks, plain_name
from lrdbench.readers.table import Column, Lines, Table, to_numpy

_LEAST_ROWS_A_GROUP = 4
_COLUMNS_TRIED = 32


def split_rows(table: Table, name: str | None) -> list[tuple[str | None, Table]]:
    """A table for each value of the named column, without that column."""
    if name is None:
        return [(None, table)]
    column = find_column(table, name)
    if column.load:
        raise InputError("series_by does not apply to an EDF or BDF file")
    codes, labels = _encoded(column)
    if len(labels) > MAX_DATA_COLUMNS:
        raise InputError(
            f"series_by: column {name!r} has {len(labels):,} values; "
            f"the limit is {MAX_DATA_COLUMNS:,}"
        )
    if len(labels) > max(table.lines.size // _LEAST_ROWS_A_GROUP, 1):
        raise InputError(f"series_by: column {name!r} has a new value in nearly every row")
    table.columns = [other for other in table.columns if other is not column]
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return list(zip(labels.to_pylist(), map(table.take, rows), strict=True))


def separating_column(table: Table, time: Column, times: Vector) -> Column | None:
    """A column of a few labels that tells apart rows of one time: wholly, or else in part."""
    rows = np.flatnonzero(~np.isnan(times))
    _, ranks, repeats = np.unique(times[rows], return_inverse=True, return_counts=True)
    if repeats.max() == 1:
        return None
    partly = None
    candidates = [c for c in table.columns[:_COLUMNS_TRIED] if c is not time and _may_label(c)]
    for column in sorted(candidates, key=lambda column: column.holds is not Looks.TEXT):
        codes, labels = _encoded(column)
        # Numbers may be measurements, unless some time has a row for every one of them.
        is_label = column.holds is Looks.TEXT or GROUP_NAME.fullmatch(plain_name(column.name))
        if len(labels) > min(
            rows.size // _LEAST_ROWS_A_GROUP, np.inf if is_label else repeats.max()
        ):
            continue
        pairs = np.unique(ranks * len(labels) + codes[rows]).size
        if pairs == rows.size:
            return column
        partly = partly or (column if is_label and pairs > 1.5 * repeats.size else None)
    return partly


def mixed_groups(table: Table) -> tuple[str, ...]:
    """A warning, if a column such as `subject` changes now and then down the table."""
    for column in table.columns[:_COLUMNS_TRIED]:
        if GROUP_NAME.fullmatch(plain_name(column.name)) and _may_label(column):
            count = len(_encoded(column)[1])
            if 1 < count <= table.lines.size // 16:
                return (
                    f"several_groups: column {column.name!r} has {count:,} values, whose rows were "
                    f"taken as one series; set series_by: {column.name} for a series each",
                )
    return ()


def _may_label(column: Column) -> bool:
    return not (
        column.load or column.holds is Looks.MISSING or pa.types.is_nested(column.cells.type)
    )


def _encoded(column: Column) -> tuple[Lines, pa.Array]:
    try:
        encoded = pc.dictionary_encode(column.cells.cast(pa.large_string()).fill_null(""))
    except pa.ArrowException:
        raise InputError(f"column {column.name!r} holds {column.cells.type}, not labels") from None
    return to_numpy(encoded.indices).astype(np.int64), encoded.dictionary
