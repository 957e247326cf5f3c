"""A table's rows in the order of their times, and what is amiss with those times."""

import re
from dataclasses import dataclass, replace

import numpy as np

from lrdbench.core.arrays import Lengths, Vector
from lrdbench.core.durations import DAY
from lrdbench.core.errors import InputError
from lrdbench.core.phrases import count
from lrdbench.core.times import Times, rate_of_times, usual_step
from lrdbench.readers.dates import ESCAPE, UNITS, read_times
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import Looks, plain_name
from lrdbench.readers.table import Column, Table, distinct_labels

GROUP_NAME = re.compile(
    r"(\w+_)?id|(subj(ect)?|participant|patient|station|site|ticker|symbol)(_?(no|nr|id|name))?"
)
# Fewer repeats than this are accidents, and not the way in which a recorder stamps its samples.
_LEAST_REPEATS = 8
LEAST_ROWS_A_GROUP = 4
_COLUMNS_TRIED = 32


@dataclass(frozen=True)
class RowOrder:
    # The table's row for each sample; -1 for an empty line.
    rows: slice | Lengths
    times: Times
    # Such as "even steps", for the summary.
    spacing: str = ""
    warnings: tuple[str, ...] = ()


def order_rows(table: Table, spec: SeriesFile) -> RowOrder:
    """Raises `InputError` unless the times run one way."""
    rate = spec.sampling_rate or table.sampling_rate
    if not spec.time_columns:
        return _untimed(table, rate)
    stamps, dated = read_times(table, spec)
    column, known = table.column(spec.time_columns[0]), np.flatnonzero(~np.isnan(stamps))
    if not known.size:
        raise InputError(f"column {column.name!r} has no times; {ESCAPE}")
    unit = 1.0 if dated or spec.time_formats == ("clock",) else UNITS.get(spec.time_formats[0])
    steps, warnings, rows = np.diff(stamps[known]), [], slice(None)
    if (steps < 0).sum() > (steps > 0).sum():
        rows, steps = slice(None, None, -1), -steps
        warnings.append(
            f"newest_first: the rows run backwards by column {column.name!r}, "
            "and were put in time order"
        )
    if (wrong := np.flatnonzero(steps <= 0)).size:
        labels = _separating_column(table, spec, stamps)
        # Several rows to a day, or to a year, are more often several series than a fast recorder.
        by_day = not (stamps[known] % DAY).any() if dated else "year" in plain_name(column.name)
        is_absolute = dated or np.nanmin(stamps) > 1e9
        if labels or by_day or not _are_coarse(table, steps, unit if is_absolute else None):
            raise _disorder(table, column, known[wrong[0] : wrong[0] + 2], stamps, labels)
        warnings.append(
            f"coarse_time_stamps: {wrong.size:,} rows are stamped no later than the row before in "
            f"column {column.name!r}; all were kept in the file's order, and spread evenly between"
            " the stamps"
        )
        ordered, stamps = known[rows], stamps.copy()
        stamps[ordered], firsts = _spread(stamps[ordered])
        known = np.sort(ordered[firsts])
    times = Times(range(stamps.size), None, stamps[rows], dated, table.lines[rows], table.unit)
    spacing, faults = _spacing(times.take(np.arange(stamps.size)[rows][known][rows]))
    # Beats and trades have times, but no rate.
    if unit and not rate and (dated or wrong.size or spacing != "uneven steps"):
        rate = rate_of_times((stamps - np.nanmin(stamps)) * unit)
    warnings += [] if wrong.size and spacing == "uneven steps" else faults
    return RowOrder(rows, replace(times, rate=rate), spacing, tuple(warnings))


def _untimed(table: Table, rate: float | None) -> RowOrder:
    """Without times, nothing else would show that an empty row stood for a sample."""
    at, lines = np.searchsorted(table.lines, table.empty_lines), table.lines
    rows = np.insert(np.arange(lines.size), at, -1) if at.size else slice(None)
    lines = np.insert(lines, at, table.empty_lines) if at.size else lines
    numbered = None if table.columns[0].load else lines
    return RowOrder(rows, Times(range(lines.size), rate, lines=numbered, line_name=table.unit))


def _spacing(times: Times) -> tuple[str, list[str]]:
    if (slots := times.slots) is None:
        steps = np.diff(times.values) / usual_step(times.values)
        sizes = f"steps range from {steps.min():.3g} to {steps.max():.3g} times the usual one"
        return "uneven steps", [f"uneven_time_steps: {sizes}"]
    skipped = np.diff(slots) - 1
    if not (gaps := int(np.count_nonzero(skipped))):
        return "even steps", []
    found = f"{count(skipped.sum(), 'step')} absent in {count(gaps, 'gap')}"
    longest = times.place(int(skipped.argmax()) + 1)
    return found, [f"time_gaps: time skips ahead, with {found}; the longest ends at {longest}"]


def _are_coarse(table: Table, steps: Vector, unit: float | None) -> bool:
    """Whether repeats are the rule, as when a recorder stamps each packet and not each sample."""
    if (steps <= 0).sum() < _LEAST_REPEATS or (steps > 0).sum() < 2 or steps.sum() <= 0:
        return False
    # A computer's clock, read every second or so, also jitters.
    is_fast = unit is not None and unit * steps.mean() < 2 and unit * steps.min() > -0.25
    if not is_fast and (steps.min() < 0 or (steps == 0).mean() < 0.25):
        return False
    rows = _cells(table, 0, 200)
    return rows[0:-1:2] != rows[1::2] or rows[0] == rows[2]  # or else each was written twice


def _spread(stamps: Vector) -> tuple[Vector, Lengths]:
    """Also the places of those that were new stamps."""
    size = stamps.size
    stamps, firsts = np.unique(np.maximum.accumulate(stamps), return_index=True)
    end = stamps[-1] + (stamps[-1] - stamps[0]) * (size - firsts[-1]) / firsts[-1]
    return np.interp(np.arange(size), [*firsts, size], [*stamps, end]), firsts


def _cells(table: Table, start: int, stop: int) -> list[tuple[object, ...]]:
    cells = (column.cells[start:stop].to_pylist() for column in table.columns[:_COLUMNS_TRIED])
    return list(zip(*cells, strict=True))


def _separating_column(table: Table, spec: SeriesFile, stamps: Vector) -> Column | None:
    """A column of a few labels that tells apart rows of one time: wholly, or else in part."""
    rows = np.flatnonzero(~np.isnan(stamps))
    _, ranks, repeats = np.unique(stamps[rows], return_inverse=True, return_counts=True)
    partly = None
    # To split by a time of day that was not understood would cut one series into many.
    untimed = (c for c in table.columns if not re.search("time|hour|zeit|heure", c.name.lower()))
    others = [c for c in untimed if c.name not in spec.time_columns][:_COLUMNS_TRIED]
    for column in sorted(others, key=lambda column: column.holds is not Looks.TEXT):
        if (
            repeats.max() == 1
            or column.holds is Looks.DATE
            or not (column.is_text or column.holds is Looks.NUMBER)
        ):
            continue
        codes, labels = distinct_labels(column)
        # Numbers may be measurements, unless some time has a row for every one of them.
        is_label = column.holds is Looks.TEXT or GROUP_NAME.fullmatch(plain_name(column.name))
        if len(labels) <= min(
            rows.size // LEAST_ROWS_A_GROUP, np.inf if is_label else max(repeats)
        ):
            pairs = np.unique(ranks * len(labels) + codes[rows]).size
            if pairs == rows.size:
                return column
            partly = partly or (column if is_label and pairs > 1.5 * repeats.size else None)
    return partly


def _disorder(
    table: Table, column: Column, pair: Lengths, stamps: Vector, labels: Column | None
) -> InputError:
    """The advice must lose no sample, and mix no two series."""
    before, row = map(int, pair)
    repeats = stamps[before] == stamps[row]
    if labels:
        advice = (
            f"Each time has a row for several values of column {labels.name!r}; "
            f"set series_by: {labels.name} for a series each"
        )
    elif not repeats:
        advice = (
            "If a second series begins here, give it a file of its own; if the rows are shuffled, "
            f"sort them; and if this column is not their time, {ESCAPE}"
        )
    elif _cells(table, before, before + 1) == _cells(table, row, row + 1):
        advice = f"If the row was written twice, delete one; if they are two samples, {ESCAPE}"
    else:
        advice = f"If the rows are one series, in order, {ESCAPE}"
    fault = "repeats the time of" if repeats else "is out of order after"
    return table.fault(column, row, f"{fault} {table.place(before)}. {advice}")
