"""An entry of a manifest's ``series``, as the series that it stands for."""

import hashlib
import operator
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from lrdbench.core.arrays import as_series
from lrdbench.core.cores import usable_cores
from lrdbench.core.errors import InputError
from lrdbench.core.worker import Worker
from lrdbench.readers.channels import find_channels
from lrdbench.readers.cleaning import (
    QC_KEYS,
    Channel,
    Cleaned,
    MissingValue,
    clean,
    suspect_values,
    without_codes,
)
from lrdbench.readers.labels import Labels, Participants, label_name, labels_in_path
from lrdbench.readers.options import SeriesFile, SeriesLabels
from lrdbench.readers.paths import expanded, find_files, read_bytes, shown_path, stem_of
from lrdbench.readers.sniffing.sniff import found_keys, sniff
from lrdbench.records.chain import Step, kind_after, split_at_reading
from lrdbench.records.description import label_column
from lrdbench.records.draws import Draw
from lrdbench.records.series import Series
from lrdbench.records.step_entries import make_chain

# A new process takes as long to start as some hundreds of small files take to read.
_FILES_A_HELPER, _FILES_A_CALL, _MOST_HELPERS, _MOST_BYTES_SHARED = 1000, 100, 7, 2**29


def read_series(spec: SeriesFile, base_dir: Path) -> list[Series]:
    """A series for each file and column. Raises `InputError`, with the file, line and cause."""
    steps, _ = split_at_reading(make_chain(spec.transform, base_dir))
    return [series for series, _ in read_files(spec, base_dir, steps)]


def explicit_entry(entry: dict[str, Any], base_dir: Path) -> dict[str, Any]:
    """The entry with all the keys that read its file. Reading will report what is wrong with it."""
    try:
        spec = SeriesFile.model_validate(entry)
        file = base_dir / expanded(spec.path)
        columns = [name for step in make_chain(spec.transform, base_dir) for name in step.columns]
        found = sniff(read_bytes(file), file.name, spec, columns)
    except (InputError, OSError, ValidationError):
        return entry
    keys = to_jsonable_python(found_keys(spec, found))
    if found.by_column and len(names := keys.get("value_columns", ())) == 1:
        # One column that is asked for by name would not add that name to its series' id.
        if spec.series_by:
            del keys["value_columns"]
        else:
            keys["record_id"] = f"{spec.record_id or stem_of(file)}_{names[0]}"
            keys["metadata"] = {"channel": names[0]} | spec.metadata
    return {key: value for key, value in (entry | keys).items() if value is not None}


def read_files(
    spec: SeriesFile, base_dir: Path, steps: Sequence[Step], *, keep_gaps: bool = False
) -> Iterator[tuple[Series, "FileReading"]]:
    """One series at a time, so that the caller need not hold them all."""
    participants = None
    if spec.participants:
        with _blaming(spec.participants):
            participants = Participants.read(base_dir / expanded(spec.participants), spec)
    try:
        with _blaming(shown_path(base_dir / spec.path, base_dir)):
            files = find_files(spec, base_dir)
    except InputError as error:
        if not spec.skip_unreadable:
            raise
        file = Path(spec.path)
        reading = FileReading(file, file.name, spec.record_id or stem_of(file) or "data", spec, ())
        yield reading.unreadable(error), reading
        return
    goes_on = len(files) > 1 if spec.skip_unreadable is None else spec.skip_unreadable
    names: set[str] = set()
    faults = []
    readings = [
        FileReading(file, shown_path(file, base_dir), record_id, spec, tuple(steps), keep_gaps)
        for record_id, file in files.items()
    ]
    for reading, found in zip(readings, _each(readings, participants, goes_on), strict=True):
        for series in found:
            if series.record_id in names:
                raise InputError(
                    f"{spec.path}: two series would be named {series.record_id!r}; rename a column"
                )
            names.add(series.record_id)
            faults += [series.unusable] if series.unusable else []
            yield series, reading
    if len(faults) == len(names) and not spec.skip_unreadable:
        raise InputError(faults[0])


def _each(readings: list["FileReading"], *args: Any) -> Iterator[Iterable[Series]]:
    """Each file's series. Many small files are shared out between this process and others."""
    helpers = min(usable_cores() - 1, len(readings) // _FILES_A_HELPER, _MOST_HELPERS)
    is_ours = helpers and os.name == "posix" and not any(step.code for step in readings[0].steps)
    if not is_ours or sum(each.file.stat().st_size for each in readings) > _MOST_BYTES_SHARED:
        yield from (reading.series(*args) for reading in readings)
        return
    workers = [Worker("spawn") for _ in range(helpers)]
    idle: SimpleQueue[Callable[..., Any]] = SimpleQueue()
    idle.put(operator.call)
    for worker in workers:
        idle.put(worker.call)

    def share(start: int) -> Any:
        call = idle.get()
        try:
            return call(_all_series, readings[start : start + _FILES_A_CALL], *args)
        finally:
            idle.put(call)

    pool = ThreadPoolExecutor(helpers + 1)
    try:
        yield from chain.from_iterable(pool.map(share, range(0, len(readings), _FILES_A_CALL)))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()


def _all_series(readings: list["FileReading"], *args: Any) -> list[list[Series]]:
    return [list(reading.series(*args)) for reading in readings]


@dataclass(frozen=True)
class FileReading:
    """How one file is read. A job calls it for the series, by id, that validation let go."""

    file: Path
    shown: str
    record_id: str
    spec: SeriesFile = field(hash=False)
    steps: tuple[Step, ...] = field(compare=False)
    keep_gaps: bool = False

    def __call__(self, record_id: str) -> Series | None:
        with _blaming(self.shown):
            status = self.file.stat()
            return _last_series(self, (status.st_size, status.st_mtime_ns), record_id)

    def series(self, participants: Participants | None, goes_on: bool) -> Iterator[Series]:
        """If the file is unreadable and the entry ``goes_on``, one unusable series says why."""
        try:
            with _blaming(self.shown):
                data = read_bytes(self.file)
                channels, found = find_channels(data, self.file.name, self.spec, self.steps)
        except InputError as error:
            if not goes_on:
                raise
            yield self.unreadable(error)
            return
        source = {"source_path": self.shown, "source_sha256": hashlib.sha256(data).hexdigest()}
        source |= {"left_out": _listed(found.left_out)} if found.left_out else {}
        del data
        may_fail = goes_on or len(channels) > 1 or self.spec.value_columns in ("all", "auto")
        labels: dict[str | None, Labels] = {}
        for channel in channels:
            with _blaming(self.shown):
                if channel.group not in labels:
                    labels[channel.group] = self._labels(channel.group, participants)
                series = self.one(channel, may_fail)
            own = {} if channel.name is None else {"channel": channel.name}
            metadata = own | labels[channel.group] | self.spec.metadata
            names = tuple(labels[channel.group])
            described = source | series.annotations | ({"labels": list(names)} if names else {})
            annotations = _with_labels(described, self.spec, metadata)
            yield replace(series, labels=names, annotations=annotations)

    def id_of(self, channel: Channel) -> str:
        parts = (self.record_id, channel.group, channel.name)
        return "_".join(part for part in parts if part is not None)

    def one(self, channel: Channel, may_fail: bool = False) -> Series:
        spec, unusable = self.spec, None
        try:
            cleaned = clean(channel, self.steps, keep_gaps=self.keep_gaps)
        except InputError as error:
            if isinstance(error, MissingValue) or not may_fail:
                raise
            unusable = f"{self.file.name}: {error}"
            cleaned = Cleaned(Draw(np.empty((1, 0))), _no_samples(channel.table.lines.size), [])
        return Series(
            record_id=self.id_of(channel),
            values=np.ascontiguousarray(cleaned.draw.values[0]),
            kind=kind_after(spec.kind, self.steps),
            sampling_rate=cleaned.draw.sampling_rate,
            times=cleaned.draw.stated_times,
            steps=self.steps,
            source_name=self.file.name,
            file=self.file,
            annotations=_how_read(channel, cleaned),
            qc=cleaned.qc,
            warnings=tuple(w.replace("|", "/") for w in cleaned.warnings),
            unusable=unusable,
        )

    def unreadable(self, error: InputError) -> Series:
        described = {"source_path": self.shown}
        return Series(
            record_id=self.record_id,
            values=np.empty(0),
            kind=self.spec.kind,
            source_name=self.file.name,
            file=self.file,
            annotations=_with_labels(described, self.spec, self.spec.metadata),
            qc=_no_samples(0),
            unusable=str(error).replace("|", "/"),
        )

    def _labels(self, group: str | None, participants: Participants | None) -> Labels:
        spec = self.spec
        labels = labels_in_path(spec.path_pattern, self.file) if spec.path_pattern else {}
        if group is not None:
            labels[label_name(spec.series_by or "")] = group
        if participants:
            stated = {name: str(value) for name, value in spec.metadata.items()}
            labels = participants.labels_for(self.file, labels | stated) | labels
        return {label_column(name): value for name, value in labels.items()}


@lru_cache(maxsize=1)
def _last_channels(reading: FileReading, version: tuple[int, int]) -> dict[str, Channel]:
    data, name = read_bytes(reading.file), reading.file.name
    return {reading.id_of(c): c for c in find_channels(data, name, reading.spec, reading.steps)[0]}


@lru_cache(maxsize=1)
def _last_series(reading: FileReading, version: tuple[int, int], record_id: str) -> Series | None:
    channel = _last_channels(reading, version).get(record_id)
    return reading.one(channel) if channel else None


def inline_series(labels: SeriesLabels, values: Sequence[float], default_id: str) -> Series:
    """Values written in the manifest. A code for missing among them becomes NaN."""

    def place(index: int) -> str:
        return f"value {index + 1}"

    codes = None if labels.na_values is None else labels.missing()[1]
    series, warnings = without_codes(as_series(values), codes, place)
    return Series(
        record_id=labels.record_id or default_id,
        values=series,
        kind=labels.kind,
        sampling_rate=labels.sampling_rate,
        source_name="inline_table",
        annotations=_with_labels({}, labels, labels.metadata),
        warnings=(*warnings, *suspect_values(series, place)),
    )


@contextmanager
def _blaming(file: str | Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}") from None


def _no_samples(rows: int) -> dict[str, Any]:
    return dict.fromkeys(QC_KEYS) | {"original_sample_count": rows, "retained_sample_count": 0}


def _listed(left_out: dict[str, str]) -> str:
    by_reason: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        by_reason.setdefault(reason, []).append(repr(name[:60]))
    return "; ".join(
        f"{', '.join(names[:12])}{f' and {len(names) - 12:,} more' if names[12:] else ''} ({why})"
        for why, names in by_reason.items()
    )


def _how_read(channel: Channel, cleaned: Cleaned) -> dict[str, Any]:
    qc, spec = cleaned.qc, channel.keys
    described = {
        "value_column": channel.column.name,
        "missing_policy": spec.missing_policy or "drop",
        "original_row_count": qc["original_sample_count"],
        "retained_sample_count": qc["retained_sample_count"],
        "missing_sample_count": qc["missing_sample_count"],
        "qc": qc,
        "time_column": next(iter(spec.time_columns), None),
        "as_read": cleaned.summary or None,
        "time_unit": "seconds since 1970-01-01 UTC" if channel.order.times.dated else None,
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
