"""The series that a file holds for an entry: each a column, with its table and its times."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lrdbench.core.errors import InputError, unknown
from lrdbench.readers.cleaning import rows_kept
from lrdbench.readers.formats import read_tables
from lrdbench.readers.grids import unfold
from lrdbench.readers.groups import mixed_groups, split_rows
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.roles import NoSeries, choose_columns, find_columns
from lrdbench.readers.table import Column, Table
from lrdbench.readers.timeline import Timeline, UnknownTimeForm, read_timeline
from lrdbench.records.chain import Step


@dataclass(frozen=True)
class Channel:
    table: Table
    column: Column
    timeline: Timeline | None
    warnings: tuple[str, ...]
    # The value of `series_by` that its rows have.
    group: str | None
    # The column's name, made distinct; None if the file offers no other.
    name: str | None = None

    @property
    def suffix(self) -> str:
        """What tells it from the file's other series."""
        return "_".join(part for part in (self.group, self.name) if part is not None)


# Differences of numbers near the largest float overflow, and then show no pattern.
@np.errstate(all="ignore")
def find_channels(data: bytes, name: str, spec: SeriesFile, steps: Sequence[Step]) -> list[Channel]:
    tables = read_tables(data, name, spec)
    for_steps = [name for step in steps for name in step.columns]
    channels: list[Channel] = []
    offered: Counter[str | None] = Counter()
    faults: list[NoSeries] = []
    for whole, asked in _asked_of_each(tables, spec):
        for group, part in split_rows(whole, spec.series_by):
            try:
                table = unfold(part, asked)
                choice = choose_columns(table, asked, for_steps, flags_may_serve=len(tables) == 1)
            except NoSeries as fault:
                faults.append(fault)
                continue
            place_of = {column: at for at, column in enumerate(table.columns)}
            table, timeline, warnings = _with_times(table, choice.time, asked, steps)
            warnings += () if for_steps else mixed_groups(table)
            columns = (table.columns[place_of[column]] for column in choice.values)
            channels += [Channel(table, column, timeline, warnings, group) for column in columns]
            offered[group] += len(choice.values) + len(choice.flags)
    if not channels:
        raise faults[0]
    if spec.value_columns is None and not spec.value_column and len(tables) > 1:
        _refuse_several(channels)
    return list(_named(channels)) if max(offered.values()) > 1 else channels


def _asked_of_each(tables: list[Table], spec: SeriesFile) -> Iterator[tuple[Table, SeriesFile]]:
    """In a file of several tables, each named column is sought in the one that has it."""
    if len(tables) == 1:
        yield tables[0], spec
        return
    for name in filter(None, (*spec.named_columns, spec.time_column)):
        if not any(find_columns(table, name) for table in tables):
            names = [column.name for table in tables for column in table.columns]
            raise InputError(unknown("column", name, names)[:600])
    for table in tables:
        own = tuple(name for name in spec.named_columns if find_columns(table, name))
        is_timed = spec.time_column and find_columns(table, spec.time_column)
        changes = {"value_columns": own} if own and not spec.value_column else {}
        if own or (not spec.named_columns and (is_timed or not spec.time_column)):
            yield table, spec.model_copy(update=changes)


def _refuse_several(channels: list[Channel]) -> None:
    names = list(dict.fromkeys(channel.column.name for channel in channels))
    if len(names) > 1:
        raise InputError(
            f"several columns could be the series: {', '.join(map(repr, names))[:600]}. "
            "Set value_column to one, or value_columns to a list or all"
        )


def _named(channels: list[Channel]) -> Iterator[Channel]:
    seen: Counter[tuple[str | None, str]] = Counter()
    for channel in channels:
        name = channel.column.name
        seen[channel.group, name] += 1
        count = seen[channel.group, name]
        yield replace(channel, name=name if count == 1 else f"{name}.{count}")


def _with_times(
    table: Table, time: Column | None, spec: SeriesFile, steps: Sequence[Step]
) -> tuple[Table, Timeline | None, tuple[str, ...]]:
    if time is None:
        return table, None, table.warnings
    try:
        timeline = read_timeline(table, time, spec)
    except InputError as error:
        if steps and steps[0].columns:
            # The times may repeat only among rows that the first step is about to leave out.
            rows = rows_kept(table, steps[0])
            if 0 < rows.size < table.lines.size:
                fewer = table.take(rows)
                return _with_times(fewer, fewer.columns[table.columns.index(time)], spec, ())
        # With `value_column` alone, the manifest format takes rows as they come, whatever else.
        enforced = spec.value_columns is not None and not isinstance(error, UnknownTimeForm)
        if spec.time_column or enforced:
            raise
        warning = f"time_not_used: the rows were taken in the file's order; {error}"
        return table, None, (*table.warnings, warning)
    return table, timeline, (*table.warnings, *timeline.warnings)
