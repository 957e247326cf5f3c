"""EDF and BDF recordings: a table for each sampling rate, whose channels are read one at a time."""

import math
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError
from lrdbench.readers.formats.library import failing_as
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.table import Column, Table, check_size, distinct_names

_HEADER_BYTES = 256
_RECORD_COUNT = slice(236, 244)


def read_edf(data: bytes, spec: SeriesFile) -> list[Table]:
    import edfio

    if spec.skip_rows or spec.skip_footer:
        raise InputError("skip_rows and skip_footer do not apply to an EDF or BDF file")
    with failing_as("EDF or BDF file"):
        read = edfio.read_bdf if data.startswith(b"\xffBIOSEMI") else edfio.read_edf
        # The standard says ASCII, but µV is common.
        recording: Any = read(data, header_encoding="latin-1")
        channels = int(data[_HEADER_BYTES - 4 : _HEADER_BYTES])
        if recording.bytes_in_header_record != _HEADER_BYTES * (channels + 1):
            raise ValueError("the header's length does not fit its number of channels")
        by_rate: dict[tuple[float, int], list[Column]] = {}
        # Some recorders pad a label with points, and some give a BDF file's notes EDF's label.
        signals = [s for s in recording.signals if not s.label.endswith("DF Annotations")]
        names = distinct_names([s.label.replace("\0", " ").strip().rstrip(".") for s in signals])
        for name, signal in zip(names, signals, strict=True):
            length = signal.samples_per_data_record * recording.num_data_records
            if length <= 0 or not 0 < signal.sampling_frequency < math.inf:
                raise ValueError(f"channel {name!r} has no samples, or no sampling rate")
            check_size(length)
            unit = signal.physical_dimension.strip()
            column = Column(name, pa.nulls(0), unit=unit, load=partial(_values, signal))
            by_rate.setdefault((signal.sampling_frequency, length), []).append(column)
        warnings = _warnings(recording, int(data[_RECORD_COUNT]))
    if not by_rate:
        raise InputError("the file holds annotations, and no signals")
    return [
        Table(
            columns=columns,
            lines=np.arange(1, length + 1),
            unit="sample",
            sampling_rate=rate,
            warnings=warnings,
        )
        for (rate, length), columns in by_rate.items()
    ]


def _values(signal: Any) -> Vector:
    with failing_as("channel"):
        return signal.data


def _warnings(recording: Any, stated_records: int) -> tuple[str, ...]:
    warnings = []
    # A recorder writes -1 until it has finished.
    if stated_records not in (-1, recording.num_data_records):
        warnings.append(
            f"length_not_as_stated: the header states {stated_records:,} data records, and the "
            f"file holds {recording.num_data_records:,}, which were read; it may be cut short"
        )
    if recording.reserved[3:5] == "+D" and not recording.is_continuous:
        warnings.append(
            "time_gaps: the recording was paused and resumed; the gaps were closed, which shifts "
            "every lag that spans one, and all later times"
        )
    return tuple(warnings)
