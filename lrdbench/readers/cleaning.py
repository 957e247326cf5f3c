"""From a column of numbers to a series: time order, missing values, and steps."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError
from lrdbench.core.times import Times, rate_of_times
from lrdbench.readers.numbers import parse_numbers
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.quality import Place, suspicions, unlabelled_total
from lrdbench.readers.roles import find_column
from lrdbench.readers.spelling import missing_codes
from lrdbench.readers.table import Column, Table
from lrdbench.readers.timeline import Timeline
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
class Cleaned:
    draw: Draw
    qc: dict[str, Any]
    warnings: list[str]


@np.errstate(all="ignore")
def clean(
    table: Table,
    column: Column,
    timeline: Timeline | None,
    spec: SeriesFile,
    steps: Sequence[Step] = (),
    *,
    keep_gaps: bool = False,
) -> Cleaned:
    """Raises `InputError` if the column cannot be used."""
    draw, warnings = _with_gaps(table, column, timeline, spec, steps)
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
    return Cleaned(draw, qc, [*warnings, *draw.notes])


def _with_gaps(
    table: Table, column: Column, timeline: Timeline | None, spec: SeriesFile, steps: Sequence[Step]
) -> tuple[Draw, list[str]]:
    """The values in time order, NaN where one is missing; and warnings."""
    values, lines = parse_numbers(table, column, spec), table.lines
    for code in (*missing_codes(spec), *table.missing_codes):
        with np.errstate(over="ignore"):  # a binary file may hold it in single precision
            values = np.where(np.isin(values, [code, float(np.float32(code))]), np.nan, values)
    times = None if timeline is None else timeline.times

    def place(lines: np.ndarray) -> Place:
        return lambda index: f"{table.unit} {lines[index]}"

    warnings: list[str] = []
    # The table's row for each sample; -1 for an empty line.
    rows: Any = slice(None, None, -1 if timeline and timeline.newest_first else 1)
    if times is not None:
        values = np.where(np.isnan(times), np.nan, values)
        values, lines, times = values[rows], lines[rows], times[rows]
    elif not column.load:
        known = ~np.isnan(values)
        warnings += unlabelled_total(values[known], place(lines[known]))
        # Without times, nothing else would show that an empty row stood for a sample.
        at = np.searchsorted(lines, table.empty_lines)
        if at.size:
            rows = np.insert(np.arange(values.size), at, -1)
            values, lines = np.insert(values, at, np.nan), np.insert(lines, at, table.empty_lines)
    known = ~np.isnan(values)
    if not known.any():
        raise InputError(f"column {column.name!r} has no values")
    present: Any = slice(None) if known.all() else known
    warnings += suspicions(values[present], place(lines[present]))
    rate, dated = sampling_rate_of(table, timeline, spec), bool(timeline and timeline.are_dates)
    columns = _other_columns(table, steps, rows)
    numbered = None if column.load else lines
    axis = Times(range(values.size), rate, times, dated, numbered, table.unit, columns)
    return Draw(values[None], sampling_rate=rate, stated_times=axis), warnings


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
    if spec.missing_policy == "drop":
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
    with np.errstate(all="ignore"):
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
        column = find_column(table, name)
        cells = column.load().tolist() if column.load else column.cells.to_pylist()
        texts = np.array([str(cell)[:200] for cell in cells])
        found[name] = texts[rows] if isinstance(rows, slice) else np.append(texts, "")[rows]
    return found


def rows_kept(table: Table, step: Step) -> np.ndarray:
    """The rows that a step such as `keep_rows` chooses."""
    count = table.lines.size
    axis = Times(range(count), columns=_other_columns(table, [step], slice(None)))
    numbers = Draw(np.arange(count, dtype=float)[None], stated_times=axis)
    return _with_steps(numbers, [step], table.columns[0].name).values[0].astype(np.int64)


def sampling_rate_of(table: Table, timeline: Timeline | None, spec: SeriesFile) -> float | None:
    """As the user states it, or the file, or else from times whose unit is known."""
    stated = spec.sampling_rate or table.sampling_rate
    if stated or timeline is None or timeline.seconds_per_unit is None:
        return stated
    # Beats and trades have times, but no rate.
    if not timeline.are_dates and any(w.startswith("uneven") for w in timeline.warnings):
        return None
    return rate_of_times((timeline.times - np.nanmin(timeline.times)) * timeline.seconds_per_unit)
