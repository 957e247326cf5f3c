"""From a column of numbers to a series: time order, missing values, and the transform."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError
from lrdbench.readers.numbers import parse_numbers
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.quality import Place, suspicions, unlabelled_total
from lrdbench.readers.spelling import missing_codes
from lrdbench.readers.table import Column, Table
from lrdbench.readers.timeline import Timeline

QC_KEYS = (
    *("original_sample_count", "retained_sample_count", "missing_sample_count", "missing_fraction"),
    *("duration", "time_start", "time_end", "value_min", "value_max", "value_mean", "value_std"),
)


class MissingValue(InputError):
    """`missing_policy: error` has met one. Unlike a column's other faults, it stops the run."""


@dataclass(frozen=True)
class Cleaned:
    values: Vector
    qc: dict[str, Any]
    warnings: list[str]


def clean(table: Table, column: Column, timeline: Timeline | None, spec: SeriesFile) -> Cleaned:
    """Raises `InputError` if the column cannot be used."""
    values, lines = parse_numbers(table, column, spec), table.lines
    for code in missing_codes(spec):
        with np.errstate(over="ignore"):  # a binary file may hold it in single precision
            values = np.where(np.isin(values, [code, float(np.float32(code))]), np.nan, values)
    times = None if timeline is None else timeline.times

    def place(lines: np.ndarray) -> Place:
        return lambda index: f"{table.unit} {lines[index]}"

    warnings: list[str] = []
    if times is None:
        known = ~np.isnan(values)
        warnings += unlabelled_total(values[known], place(lines[known]))
        # Without times, nothing else would show that an empty row stood for a sample.
        at = np.searchsorted(lines, table.empty_lines)
        values, lines = np.insert(values, at, np.nan), np.insert(lines, at, table.empty_lines)
    else:
        order = slice(None, None, -1 if timeline and timeline.newest_first else 1)
        values = np.where(np.isnan(times), np.nan, values)
        values, lines, times = values[order], lines[order], times[order]
    missing = np.isnan(values)
    if missing.all():
        raise InputError(f"column {column.name!r} has no values")
    present: Any = ~missing if missing.any() else slice(None)
    warnings += suspicions(values[present], place(lines[present]))
    kept = present
    if missing.any():
        values, kept, warning = _without_missing(values, column.name, place(lines), spec)
        warnings.append(warning)
    qc = _quality_figures(values[kept], None if times is None else times[kept], missing)
    return Cleaned(_transform(values[kept], column.name, place(lines[kept]), spec), qc, warnings)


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


def _transform(values: Vector, name: str, place: Place, spec: SeriesFile) -> Vector:
    if spec.transform is None:
        return np.ascontiguousarray(values)
    if spec.transform == "diff":
        return np.diff(values)
    if (values <= 0).any():
        at = int((values <= 0).argmax())
        raise InputError(
            f"{place(at)}: {values[at]:g} in column {name!r} has no logarithm, which transform "
            f"{spec.transform} needs; use diff, or list it in na_values if it means missing"
        )
    logarithms = np.log(values)
    if spec.transform == "log":
        return logarithms
    returns = np.diff(logarithms)
    return np.abs(returns) if spec.transform == "abs_log_return" else returns
