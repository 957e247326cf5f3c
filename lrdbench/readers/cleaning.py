"""From a column of numbers to a series: time order, missing values, and steps."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError
from lrdbench.core.missing_codes import Place, mask_missing_codes
from lrdbench.core.times import Times
from lrdbench.readers.flat_stretches import flat_stretch
from lrdbench.readers.numbers import parse_numbers
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.row_order import RowOrder
from lrdbench.readers.table import Column, Table
from lrdbench.records.chain import Step, chain_text
from lrdbench.records.draws import Draw
from lrdbench.records.sources import streams
from lrdbench.records.spec import RecordSpec

QC_KEYS = (
    *("original_sample_count", "retained_sample_count", "missing_sample_count", "missing_fraction"),
    *("duration", "time_start", "time_end", "value_min", "value_max", "value_mean", "value_std"),
)


class MissingValue(InputError):
    """`missing_policy: error` has met one. Unlike a column's other faults, it stops the run."""


@dataclass(frozen=True)
class Channel:
    table: Table
    column: Column
    order: RowOrder
    keys: SeriesFile
    # The value of `series_by` that its rows have.
    group: str | None
    # The column's name; None if the file offers no other.
    name: str | None


@dataclass(frozen=True)
class Cleaned:
    draw: Draw
    qc: dict[str, Any]
    warnings: list[str]
    # What was read, in a line, before any step.
    summary: str = ""


@np.errstate(all="ignore")
def clean(channel: Channel, steps: Sequence[Step] = (), *, keep_gaps: bool = False) -> Cleaned:
    """Raises `InputError` if the column cannot be used."""
    column, spec = channel.column, channel.keys
    draw, warnings = _with_gaps(channel, steps)
    summary = _summary(channel, draw)
    early = _steps_before_closing(steps)
    draw = _with_steps(draw, steps[:early], column.name)
    missing = np.isnan(draw.values[0])
    if missing.all():
        raise InputError(f"column {column.name!r} has no values after {chain_text(steps[:early])}")
    if missing.any() and not keep_gaps:
        filled, kept, warning = _without_missing(
            draw.values[0], column.name, draw.times.place, spec
        )
        draw = replace(draw, values=filled[None]).take(kept)
        warnings.append(warning)
    axis = draw.times
    qc = _quality_figures(
        draw.values[0], None if axis.stamps is None else axis.stamps[axis.positions], missing
    )
    draw = _with_steps(draw, steps[early:], column.name, early)
    return Cleaned(draw, qc, [*warnings, *draw.notes], summary)


def _with_gaps(channel: Channel, steps: Sequence[Step]) -> tuple[Draw, list[str]]:
    """The values in time order, NaN where one is missing; and warnings."""
    table, column, spec, order = channel.table, channel.column, channel.keys, channel.order
    times, rows = order.times, order.rows
    values = _in_rows(parse_numbers(table, column, spec), rows, np.nan)
    values, warnings = without_codes(values, spec.missing(column.name)[1], times.place)
    if times.stamps is not None:
        values = np.where(np.isnan(times.stamps), np.nan, values)
    if np.isnan(values).all():
        raise InputError(f"column {column.name!r} has no values")
    warnings += suspect_values(values, times.place, may_end_in_total=times.stamps is None)
    times = replace(times, columns=_other_columns(table, steps, rows))
    draw = Draw(values[None], sampling_rate=times.rate, stated_times=times)
    return draw, [*spec.notes, *table.warnings, *order.warnings, *warnings]


def _in_rows(values: np.ndarray, rows: slice | np.ndarray, blank: object) -> np.ndarray:
    return values[rows] if isinstance(rows, slice) else np.append(values, [blank])[rows]


def without_codes(values: Vector, codes: Any, place: Place) -> tuple[Vector, list[str]]:
    values, said = mask_missing_codes(values, codes, place)
    hint = "" if codes is None else " na_values: [] keeps such values."
    return values, [f"missing_code: {said}{hint}"] if said else []


def suspect_values(values: Vector, place: Place, *, may_end_in_total: bool = False) -> list[str]:
    """Warnings of numbers that may be no measurements."""
    present = np.flatnonzero(np.isfinite(values))
    x = values if present.size == values.size else values[present]
    if x.size < 5 or x.min() == x.max():
        return []
    warnings = [
        f"flat_stretch: {found}; a stuck sensor or a filled gap does that"
        for found in flat_stretch(x, lambda at: place(present[at]))
    ]
    stands_out = abs(x[-1]) > np.abs(x[:-1]).max() or (x[-1] % 1 and x.size > 20)
    if may_end_in_total and stands_out and math.isclose(x[-1], x[:-1].sum(), rel_tol=1e-5):
        warnings.append(
            f"possible_totals_row: the last value ({place(present[-1])}) is the sum of the others;"
            " set skip_footer: 1 if it is a total"
        )
    return warnings


def _summary(channel: Channel, draw: Draw) -> str:
    values, times, spec = draw.values[0], draw.times, channel.keys
    known = ~np.isnan(values)
    first, last = values[known.argmax()], values[-1 - known[::-1].argmax()]
    when = f"at {times.rate:g} a second" if times.rate else "in the file's order, with no time"
    if times.stamps is not None:
        start, end = (_shown(f(times.stamps), times.dated) for f in (np.nanmin, np.nanmax))
        when = f"by {', '.join(map(repr, spec.time_columns))} from {start} to {end}"
        when += f", {channel.order.spacing}"
    elif times.rate:
        when += f" for {values.size / times.rate:.6g} s"
    return (
        f"column {channel.column.name!r}, {values.size:,} values {when}, "
        f"{values.size - known.sum():,} missing; first {first:.10g}, last {last:.10g}"
    )


def _shown(time: float, dated: bool) -> str:
    if not dated or abs(time) > 1e12:
        return f"{time:.12g}"
    return str(np.datetime64(round(time), "s")).removesuffix("T00:00:00").replace("T", " ")


def _without_missing(
    values: Vector, name: str, place: Place, spec: SeriesFile
) -> tuple[Vector, Any, str]:
    """The values, an index of those to keep, and the warning."""
    missing = np.isnan(values)
    present, first = np.flatnonzero(~missing), place(int(missing.argmax()))
    if spec.missing_policy == "error":
        raise MissingValue(
            f"{first}: column {name!r}, or its time, is missing or infinite, and missing_policy is "
            "error; the other policies are drop, interpolate and longest_run"
        )
    found = f"{missing.sum():,} of {missing.size:,} samples are missing (first at {first})"
    if spec.missing_policy in (None, "drop"):
        effect = "they were dropped, and the other values keep their times"
        if spec.missing_policy:
            effect = "they were dropped, which shifts every lag that spans one"
        return values, present, f"missing_values_dropped: {found}; {effect}"
    if spec.missing_policy == "interpolate":
        filled = np.interp(np.arange(values.size), present, values[present])
        effect = "those between others were filled in with straight lines, which adds correlation"
        kept = slice(present[0], present[-1] + 1)
        return filled, kept, f"missing_values_interpolated: {found}; {effect}"
    edges = np.flatnonzero(np.concatenate([[True], missing, [True]]))
    longest = int(np.diff(edges).argmax())
    start, stop = edges[longest], edges[longest + 1] - 1
    effect = f"only the {stop - start:,} from {place(start)} to {place(stop - 1)} were kept"
    return values, slice(start, stop), f"longest_run_kept: {found}; {effect}"


def _quality_figures(values: Vector, times: Vector | None, missing: np.ndarray) -> dict[str, Any]:
    span: tuple[float | None, ...] = (None, None, None)
    if times is not None:
        span = (float(times[-1] - times[0]), float(times[0]), float(times[-1]))
    summary = np.array([values.min(), values.max(), values.mean(), values.std()])
    counts = (missing.size, values.size, int(missing.sum()), float(missing.mean()))
    finite = (float(figure) if np.isfinite(figure) else None for figure in summary)
    return dict(zip(QC_KEYS, (*counts, *span, *finite), strict=True))


def _with_steps(draw: Draw, steps: Sequence[Step], name: str, first: int = 0) -> Draw:
    for at, step in enumerate(steps, first):
        try:
            if not step.code:
                step.after(RecordSpec(n=draw.values.shape[1], sampling_rate=draw.sampling_rate))
            # Many files have a column of one name, and must not share its random numbers.
            identity = f"{name}:{zlib.crc32(draw.values.tobytes())}"
            draw = step.apply(draw, streams(identity, range(1), f"step {at}"))
        except InputError as error:
            raise InputError(f"column {name!r}: {error}") from None
        if draw.failures:
            cause = draw.failures[0].removeprefix("record_failed: ")
            raise InputError(f"column {name!r}: {cause}")
    return draw


def _steps_before_closing(steps: Sequence[Step]) -> int:
    """Gaps are closed first, unless a step wants them open and those before it allow that."""
    allowed = list(takewhile(lambda step: step.operator.allows_gaps, steps))
    return max((at + 1 for at, step in enumerate(allowed) if step.operator.wants_gaps), default=0)


def _other_columns(table: Table, steps: Sequence[Step], rows: Any) -> dict[str, np.ndarray]:
    """The columns that steps name, as text."""
    found = {}
    for name in (name for step in steps for name in step.columns):
        column = table.column(name)
        cells = column.load().tolist() if column.load else column.cells.to_pylist()
        texts = np.array([str(cell)[:200] for cell in cells])
        found[name] = _in_rows(texts, rows, "")
    return found


def rows_kept(table: Table, step: Step) -> np.ndarray:
    """The rows that a step such as `keep_rows` chooses."""
    count = table.lines.size
    axis = Times(range(count), columns=_other_columns(table, [step], slice(None)))
    numbers = Draw(np.arange(count, dtype=float)[None], stated_times=axis)
    return _with_steps(numbers, [step], table.columns[0].name).values[0].astype(np.int64)
