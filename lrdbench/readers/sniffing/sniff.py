"""From a file and an entry to the explicit keys that read it."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow.compute as pc

from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError
from lrdbench.core.missing_codes import mask_missing_codes
from lrdbench.readers.dates import read_times
from lrdbench.readers.formats import open_format
from lrdbench.readers.formats.lines import Lines
from lrdbench.readers.formats.text import read_table, transposed
from lrdbench.readers.options import NO_DELIMITER, SeriesFile
from lrdbench.readers.reshaping import JOINED, join_grid, split_rows
from lrdbench.readers.row_order import GROUP_NAME
from lrdbench.readers.sniffing import columns as roles
from lrdbench.readers.sniffing.calendar import numbers_in
from lrdbench.readers.sniffing.cells import missing_codes, sniff_cells
from lrdbench.readers.sniffing.grids import refuse_wrapped, sniff_grid
from lrdbench.readers.sniffing.header import stated_codes
from lrdbench.readers.sniffing.layout import sniff_layout, with_delimiter
from lrdbench.readers.sniffing.times import UnknownTimeForm, find_time, named_time
from lrdbench.readers.spelling import Looks, plain_name
from lrdbench.readers.table import Column, Table, distinct_labels, no_such_column

_TOTAL = re.compile(
    r"((grand |sub-?)?totals?( .*)?|sum|summe|gesamt|mean|average|avg|median|std|min|max|count):?",
    re.IGNORECASE,
)


@dataclass
class Sniffed:
    # The file's tables, each with the keys that read it. Most files have one.
    tables: list[tuple[Table, SeriesFile]] = field(default_factory=list)
    # Column -> why it is neither a series nor the time.
    left_out: dict[str, str] = field(default_factory=dict)
    # Whether the series go by their columns' names, and not by the file's alone.
    by_column: bool = False


# Differences of numbers near the largest float overflow, and then show no pattern.
@np.errstate(all="ignore")
def sniff(data: bytes, name: str, spec: SeriesFile, for_steps: Sequence[str] = ()) -> Sniffed:
    """``for_steps`` names the columns that steps read, which are no series."""
    tables, laid_out, codes = open_tables(data, name, spec)
    everything = [column for table in tables for column in table.columns]
    for asked in (*spec.named_columns, *spec.time_columns):
        if not any(table.matching(asked) for table in tables) and not spec.grid:
            raise no_such_column(asked, everything)
    found, described = Sniffed(), []
    reasons: dict[Column, str | None] = {}
    for table in tables:
        if all(table.matching(name) for name in spec.time_columns):
            keys, own = _sniff_table(table, laid_out, codes, for_steps)
            described.append((table, keys, own))
            reasons |= own
    if not described:
        raise InputError("the columns of time_column are of different lengths")
    offered = sum(roles.names_its_series(column, reason) for column, reason in reasons.items())
    if spec.signal_type:
        rates = {c: t.sampling_rate for t, _, own in described for c in own if not own[c]}
        reasons |= dict.fromkeys(roles.other_signals(rates), roles.NOT_EEG)
    chosen = _choose(reasons, spec, last_resort=len(tables) == 1)
    is_asked = spec.named_columns or (
        spec.value_columns is None and chosen[0].name.lower() == JOINED
    )
    found.by_column = len(chosen) > 1 or (offered > 1 and not is_asked and not reasons[chosen[0]])
    found.by_column &= spec.series_in != "lines"
    taken = dict.fromkeys(chosen)
    found.left_out = {
        c.name: why or roles.NOT_ASKED for c, why in reasons.items() if c not in taken
    }
    for table, keys, own in described:
        if names := tuple(column.name for column in taken if column in own):
            refuse_wrapped(table, [column for column in taken if column in own], keys)
            axes = [c.name for c, why in own.items() if why == roles.AXIS and c not in taken]
            if axes and not is_asked:
                keys = keys.with_note(
                    f"axis_left_out: {', '.join(map(repr, axes))[:200]} only rises or only falls, "
                    "and was left out; name it in value_columns if it is a series, or in "
                    "time_column if it is the time"
                )
            values = {"value_column": None, "value_columns": "auto" if keys.grid else names}
            found.tables.append((table, keys.model_copy(update=values)))
    return found


def open_tables(
    data: bytes, name: str, spec: SeriesFile
) -> tuple[list[Table], SeriesFile, list[float]]:
    """The tables, the keys that place and cut a text's, and the codes that its notes declare."""
    lines = open_format(data, name, spec)
    if not isinstance(lines, Lines):
        return lines, spec, []
    if spec.series_in == "rows":
        spec = with_delimiter(lines, spec)[0]
        turned = spec.model_copy(update={"skip_rows": 0, "skip_footer": None})
        lines = transposed(lines, spec)
        return [read_table(lines, sniff_layout(lines, turned))], spec, []
    keys = sniff_layout(lines, spec)
    table = read_table(lines, keys)
    if spec.skip_footer is None:
        _refuse_totals(table, keys)
    return [table], keys, stated_codes(lines, table.lines)


def _refuse_totals(table: Table, spec: SeriesFile) -> None:
    """A summary at the foot, labelled in a column that may never be read, is not a sample."""
    foot = max(table.lines.size - 4, 1)
    for column in (column for column in table.columns if column.plain_numbers is None):
        for row, cell in enumerate(column.cells[foot:].to_pylist(), foot):
            if _TOTAL.fullmatch(cell) and pc.sum(pc.equal(column.cells, cell)).as_py() == 1:
                rows, below = table.lines.size - row, spec.skip_footer or 0
                advice = f"set skip_footer: {rows + below}, or {below} if it is data"
                raise table.fault(column, row, f"marks a totals row; {advice}")


def _sniff_table(
    whole: Table, spec: SeriesFile, codes: list[float], for_steps: Sequence[str]
) -> tuple[SeriesFile, dict[Column, str | None]]:
    """Its keys, but for the value columns; and why each column beside the time is no series."""
    declined, keys = spec.na_values == (), sniff_cells(whole, spec)
    table = max(split_rows(whole, spec.series_by).values(), key=lambda part: part.lines.size)
    keys = sniff_grid(table, keys)
    reasons: dict[Column, str | None] = {}
    if keys.grid:
        used = {*keys.grid, *keys.time_columns}
        reasons = {c: "beside the grid" for c in table.columns if c.name not in used}
        joined = join_grid(table, keys)[0].columns[-1]
        joined.role, free, times = "values", [joined], None
    else:
        keys, spare, times = _with_time(table, keys)
        free = [column for column in table.columns if column.name not in keys.time_columns]
        reasons = dict.fromkeys(spare, roles.TIME)
    for column in (column for name in for_steps for column in table.matching(name)):
        reasons[column] = "read by a step"
    missing = {}
    for column in (column for column in free if column not in reasons):
        numbers, (words, own) = numbers_in(column, keys), keys.missing(column.name)
        if numbers is not None:
            if not (declined or isinstance(spec.na_values, dict)):
                # The codes of a long table may be in any of its series.
                pooled = numbers if keys.grid else numbers_in(whole.column(column.name), keys)
                own = missing_codes(numbers if pooled is None else pooled, [*own, *codes])
            numbers = mask_missing_codes(numbers, own)[0]
        missing[column.name] = (*sorted(words), *(repr(c).removesuffix(".0") for c in own))
        if column.is_text and words and {*map(str.lower, column.sample)} <= words:
            reasons[column] = roles.EMPTY
        elif len(table.columns) == 1 and column.holds is not Looks.DATE:
            reasons[column] = None
        else:
            reasons[column] = roles.why_no_series(column, numbers, times)
    if spec.series_in == "rows":  # which says that each is a series
        reasons = {c: None if why == roles.AXIS else why for c, why in reasons.items()}
    keys = keys if for_steps else _with_groups(table, keys)
    ordered = {c: reasons[c] for c in (*table.columns, *free) if c in reasons}
    return _with_missing(keys, missing, declined), ordered


def _with_missing(
    spec: SeriesFile, missing: dict[str, tuple[str, ...]], declined: bool
) -> SeriesFile:
    """By column, since 99 may be a code in one and a wind's direction in the next."""
    words, codes = spec.missing()
    is_more = any(len(own) > len(words) for own in missing.values())
    if isinstance(spec.na_values, dict) or not (is_more or codes or (declined and words)):
        return spec
    others = dict.fromkeys((*spec.time_columns, *(spec.grid or ())), (*words,)) if words else {}
    by_column = others | {name: own for name, own in missing.items() if own}
    return spec.model_copy(update={"na_values": by_column})


def _with_groups(table: Table, spec: SeriesFile) -> SeriesFile:
    """With a warning, if a column such as `subject` changes now and then down the table."""
    for column in table.columns[:32]:
        if GROUP_NAME.fullmatch(plain_name(column.name)) and not column.load:
            count = len(distinct_labels(column)[1])
            if 1 < count <= table.lines.size // 16:
                return spec.with_note(
                    f"several_groups: column {column.name!r} has {count:,} values, whose rows were "
                    f"taken as one series; set series_by: {column.name} for a series each"
                )
    return spec


def _with_time(table: Table, spec: SeriesFile) -> tuple[SeriesFile, list[Column], Vector | None]:
    """Also the columns that are spare parts of the time, and the times if they can be read."""
    wanted = spec.named_columns or (() if spec.value_columns or spec.time_column else (JOINED,))
    asked = {column for name in wanted for column in table.matching(name)}
    free = [column for column in table.columns if column not in asked]
    if any(table.column(name) in asked for name in spec.time_columns):
        raise InputError(f"{spec.time_column!r} is named both as the time and as a value column")
    is_alone = len(table.columns) == 1 and table.columns[0].role != "time"
    try:
        time = named_time(table, spec) if spec.time_column else None
        time = time or (None if is_alone else find_time(table, free, spec))
    except InputError as error:
        if spec.ignore_time:
            return spec, [], np.empty(0)
        if spec.time_column or (spec.value_columns and not isinstance(error, UnknownTimeForm)):
            raise
        return without_time(spec, error), [], np.empty(0)
    if time is None:
        return spec, [], None
    time.formats |= zip(time.formats, spec.time_formats, strict=False)
    keys, times = spec.model_copy(update=time.keys), np.empty(0)
    if len(table.columns) > len(time.formats) + 1:
        with contextlib.suppress(InputError):  # reading will say what is wrong
            times = read_times(table, keys)[0]
    if spec.ignore_time:
        return spec, [*time.formats, *time.spare], times
    return keys, time.spare, times


def without_time(spec: SeriesFile, error: InputError) -> SeriesFile:
    keys = {"ignore_time": True, "time_column": None, "time_format": None}
    note = f"time_not_used: the rows were taken in the file's order; {error}"
    return spec.model_copy(update=keys).with_note(note)


def _choose(
    reasons: dict[Column, str | None], spec: SeriesFile, *, last_resort: bool
) -> list[Column]:
    table = Table(columns=[*reasons], lines=np.empty(0, np.int64))
    if spec.named_columns:
        chosen = [column for name in spec.named_columns for column in table.matching(name)]
        if len(set(chosen)) < len(chosen):
            raise InputError("value_columns names one column twice")
        if spec.value_column and any(c.name == f"{chosen[0].name}.2" for c in reasons):
            raise InputError(f"2 columns are named {chosen[0].name!r}; rename all but one")
        return chosen or [table.column(spec.named_columns[0])]
    if spec.value_columns is None and (named := table.matching(JOINED)):
        return named
    chosen = [column for column, reason in reasons.items() if reason is None]
    # A channel that stays at zero does not count against those that move.
    moving = [c for c in chosen if c.plain_numbers is None or c.load or c.plain_numbers.any()]
    for reason in roles.LAST_RESORTS if last_resort and not moving else ():
        if reason in reasons.values():
            chosen = [column for column, why in reasons.items() if why in (None, reason)]
            break
    if not chosen:
        why = ", ".join(f"{column.name!r} ({reason})" for column, reason in reasons.items())
        raise InputError(
            f"no column holds numbers that are a series{': ' if why else ''}{why[:600]}. "
            "Name one in value_column, or check delimiter, decimal and skip_rows"
        )
    if len(chosen) > 1 and spec.value_columns is None and spec.series_in != "lines":
        names = ", ".join(repr(column.name) for column in chosen)[:600]
        raise InputError(
            f"several columns could be the series: {names}. "
            "Set value_column to one, or value_columns to a list or all"
        )
    return chosen


def found_keys(spec: SeriesFile, found: Sniffed) -> dict[str, Any]:
    """The keys that differ from the entry's. A file of several tables times each by itself."""
    keys = found.tables[0][1]
    changed = {key: value for key, value in keys if value != getattr(spec, key)}
    if len(found.tables) > 1:
        each = [keys for _, keys in found.tables]
        changed = {"value_columns": [name for keys in each for name in keys.named_columns]}
        if codes := {
            n: v for k in each if isinstance(k.na_values, dict) for n, v in k.na_values.items()
        }:
            changed["na_values"] = codes
    if "delimiter" in changed:
        names = {" ": "space", "\t": "tab", NO_DELIMITER: "none"}
        changed["delimiter"] = names.get(changed["delimiter"], changed["delimiter"])
    return changed
