"""The series that a file holds for an entry: each a column, with its table and its times."""

from collections.abc import Sequence

import numpy as np

from lrdbench.core.errors import InputError
from lrdbench.readers.cleaning import Channel, rows_kept
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.reshaping import join_grid, join_lines, split_rows
from lrdbench.readers.row_order import RowOrder, order_rows
from lrdbench.readers.sniffing.sniff import Sniffed, sniff, without_time
from lrdbench.readers.table import Table
from lrdbench.records.chain import Step


@np.errstate(all="ignore")
def find_channels(
    data: bytes, name: str, spec: SeriesFile, steps: Sequence[Step]
) -> tuple[list[Channel], Sniffed]:
    found = sniff(data, name, spec, [name for step in steps for name in step.columns])
    channels = []
    for whole, explicit in found.tables:
        for group, part in split_rows(whole, spec.series_by).items():
            table, keys = (join_lines if spec.series_in == "lines" else join_grid)(part, explicit)
            try:
                table, order = _in_order(table, keys, steps)
            except InputError as error:
                # With `value_column` alone, the manifest format takes rows as they come.
                if spec.time_column or spec.value_columns is not None:
                    raise
                keys = without_time(keys, error)
                order = order_rows(table, keys)
            for column in map(table.column, keys.named_columns):
                own = column.name if found.by_column else None
                channels.append(Channel(table, column, order, keys, group, own))
    return channels, found


def _in_order(table: Table, keys: SeriesFile, steps: Sequence[Step]) -> tuple[Table, RowOrder]:
    try:
        return table, order_rows(table, keys)
    except InputError:
        # The times may repeat only among rows that the first step is about to leave out.
        rows = rows_kept(table, steps[0]) if steps and steps[0].columns else table.lines
        if not 0 < rows.size < table.lines.size:
            raise
        return _in_order(table.take(rows), keys, ())
