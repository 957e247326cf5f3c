"""An entry of a manifest's ``series``, as the series that it stands for."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from lrdbench.core.arrays import as_series
from lrdbench.core.errors import InputError
from lrdbench.readers.cleaning import QC_KEYS, Cleaned, MissingValue, clean
from lrdbench.readers.formats import read_table
from lrdbench.readers.options import SeriesFile, SeriesLabels
from lrdbench.readers.paths import find_files, read_bytes
from lrdbench.readers.quality import suspicions
from lrdbench.readers.roles import choose_columns
from lrdbench.readers.table import Column, Table
from lrdbench.readers.timeline import Timeline, UnknownTimeForm, read_timeline
from lrdbench.records.chain import Step, kind_after, split_at_reading
from lrdbench.records.draws import Draw
from lrdbench.records.series import Series
from lrdbench.records.step_entries import make_chain


def read_series(spec: SeriesFile, base_dir: Path) -> list[Series]:
    """A series for each file and column. Raises `InputError`, with the file, line and cause."""
    steps, _ = split_at_reading(make_chain(spec.transform, base_dir))
    return [series for series, _ in read_files(spec, base_dir, steps)]


def read_files(
    spec: SeriesFile, base_dir: Path, steps: Sequence[Step]
) -> Iterator[tuple[Series, "FileReading"]]:
    """One file at a time, so that the caller need not hold them all."""
    with _blaming(spec.path):
        files = find_files(spec, base_dir)
    names: set[str] = set()
    faults = []
    for record_id, file in files.items():
        shown = file.relative_to(base_dir) if file.is_relative_to(base_dir) else file
        reading = FileReading(file, str(shown), record_id, spec, tuple(steps))
        for series in reading.series():
            if series.record_id in names:
                raise InputError(
                    f"{spec.path}: two series would be named {series.record_id!r}; rename a column"
                )
            names.add(series.record_id)
            faults += [series.unusable] if series.unusable else []
            yield series, reading
    if len(faults) == len(names):
        raise InputError(faults[0])


@dataclass(frozen=True)
class FileReading:
    """How one file is read. A job calls it for the series, by id, that validation let go."""

    file: Path
    shown: str
    record_id: str
    spec: SeriesFile = field(hash=False)
    steps: tuple[Step, ...] = field(compare=False)

    def series(self) -> list[Series]:
        with _blaming(self.shown):
            return list(_read_file(self.file, self.record_id, self.spec, self.steps))

    def __call__(self) -> Mapping[str, Series]:
        return _last_read(self)


@lru_cache(maxsize=1)
def _last_read(reading: FileReading) -> Mapping[str, Series]:
    return {series.record_id: series for series in reading.series()}


def inline_series(labels: SeriesLabels, values: Sequence[float], default_id: str) -> Series:
    """Values written in the manifest, which are used as they stand."""
    series = as_series(values)
    finite = np.flatnonzero(np.isfinite(series))
    return Series(
        record_id=labels.record_id or default_id,
        values=series,
        kind=labels.kind,
        sampling_rate=labels.sampling_rate,
        source_name="inline_table",
        annotations=_with_labels({}, labels, labels.metadata),
        warnings=tuple(suspicions(series[finite], lambda index: f"value {finite[index] + 1}")),
    )


@contextmanager
def _blaming(file: str | Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}") from None


def _read_file(
    file: Path, record_id: str, spec: SeriesFile, steps: Sequence[Step]
) -> Iterator[Series]:
    data = read_bytes(file)
    source = {"source_path": str(file.resolve()), "source_sha256": hashlib.sha256(data).hexdigest()}
    table = read_table(data, file.suffix, spec)
    del data
    columns, time_column = choose_columns(table, spec)
    timeline, notes = _timeline(table, time_column, spec)
    may_fail_alone = spec.value_columns == "all" or len(columns) > 1
    for column, name in zip(columns, _distinct_names(columns), strict=True):
        unusable = None
        try:
            cleaned = clean(table, column, timeline, spec, steps)
        except InputError as error:
            if isinstance(error, MissingValue) or not may_fail_alone:
                raise
            unusable = f"{file.name}: {error}"
            counts = {"original_sample_count": table.lines.size, "retained_sample_count": 0}
            cleaned = Cleaned(Draw(np.empty((1, 0))), dict.fromkeys(QC_KEYS) | counts, [])
        channel = {"channel": name} if len(columns) > 1 else {}
        described = source | _how_read(column, timeline, cleaned.qc, spec)
        yield Series(
            record_id=f"{record_id}_{name}" if channel else record_id,
            values=np.ascontiguousarray(cleaned.draw.values[0]),
            kind=kind_after(spec.kind, steps),
            sampling_rate=cleaned.draw.sampling_rate,
            axis=cleaned.draw.stated_axis,
            steps=tuple(steps),
            source_name=file.name,
            annotations=_with_labels(described, spec, channel | spec.metadata),
            qc=cleaned.qc,
            warnings=tuple(note.replace("|", "/") for note in (*notes, *cleaned.warnings)),
            unusable=unusable,
        )


def _timeline(
    table: Table, column: Column | None, spec: SeriesFile
) -> tuple[Timeline | None, tuple[str, ...]]:
    if column is None:
        return None, ()
    try:
        timeline = read_timeline(table, column, spec)
    except InputError as error:
        # With `value_column` alone, the manifest format takes rows as they come, whatever else.
        enforced = spec.value_columns is not None and not isinstance(error, UnknownTimeForm)
        if spec.time_column or enforced:
            raise
        return None, (f"time_not_used: the rows were taken in the file's order; {error}",)
    return timeline, timeline.warnings


def _distinct_names(columns: list[Column]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for column in columns:
        seen[column.name] += 1
        yield column.name if seen[column.name] == 1 else f"{column.name}.{seen[column.name]}"


def _how_read(
    column: Column, timeline: Timeline | None, qc: dict[str, Any], spec: SeriesFile
) -> dict[str, Any]:
    described = {
        "value_column": column.name,
        "missing_policy": spec.missing_policy,
        "original_row_count": qc["original_sample_count"],
        "retained_sample_count": qc["retained_sample_count"],
        "missing_sample_count": qc["missing_sample_count"],
        "qc": qc,
        "time_column": timeline and timeline.column.name,
        "time_unit": "seconds since 1970-01-01 UTC" if timeline and timeline.are_dates else None,
    }
    return {key: value for key, value in described.items() if value is not None}


def _with_labels(
    described: dict[str, Any], labels: SeriesLabels, metadata: dict[str, Any]
) -> dict[str, Any]:
    if labels.sampling_rate is not None:
        described = described | {"sampling_rate": labels.sampling_rate}
    if not metadata:
        return described
    plain = to_jsonable_python(metadata, inf_nan_mode="strings", bytes_mode="base64", fallback=str)
    return plain | described | {"metadata": plain}
