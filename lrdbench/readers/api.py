"""`lrdbench.read`: the file reader, for Python."""

import os
import warnings
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from lrdbench.core.arguments import as_path
from lrdbench.core.errors import InputError, unknown
from lrdbench.core.parameters import ParameterError, explain
from lrdbench.core.times import Times
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.paths import is_glob
from lrdbench.readers.read import read_files
from lrdbench.records.series import Series
from lrdbench.records.step_entries import make_chain


def read(path: str | os.PathLike[str], **keys: Any) -> dict[str, pd.Series]:
    """Read the series in a data file, as ``lrdbench analyse`` does.

    Parameters
    ----------
    path
        A file, or a glob of several.
    **keys
        Any key of a manifest's file entry, such as ``value_column``, ``na_values`` or
        ``transform``. Missing values stay NaN unless ``missing_policy`` or ``transform`` is given.

    Returns
    -------
    dict of pandas.Series
        By column name; or by record id, for a glob or with ``record_id`` or ``series_by``. The
        index holds dates; or elapsed times, given a sampling rate; or else the file's own times,
        or positions. ``attrs`` has ``sampling_rate``, ``labels``, ``left_out`` and ``warnings``.
        What looks wrong, and each column or file that could not be read, is also a `UserWarning`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from lrdbench import read
    >>> file = pathlib.Path(tempfile.mkdtemp(), "river.csv")
    >>> _ = file.write_text("date,flow\\n2024-01-01,3.5\\n2024-01-02,NA\\n2024-01-03,4.1\\n")
    >>> read(file)["flow"].tolist()
    [3.5, nan, 4.1]
    """
    spec = checked_entry(as_path("path", path), keys)
    steps = make_chain(spec.transform, Path.cwd())
    for step in steps:
        if step.operator.splits or step.operator.needs_latent:
            raise InputError(f"{step.name} does not give one series; use it in a manifest")
    keep_gaps = not steps and spec.missing_policy is None
    by_column = not (spec.record_id or spec.series_by or is_glob(spec, Path.cwd()))
    found = {}
    for series, reading in read_files(spec, Path.cwd(), steps, keep_gaps=keep_gaps):
        if series.unusable:
            warnings.warn(series.unusable, stacklevel=2)
            continue
        name = series.record_id
        if by_column:
            own = name.removeprefix(reading.record_id)[1:]
            name = own or series.annotations["value_column"]
        for warning in series.warnings:
            if not warning.startswith("newest_first"):
                warnings.warn(f"{series.record_id}: {warning}", stacklevel=2)
        found[name] = _as_pandas(series, name)
    return found


def checked_entry(path: Path, keys: dict[str, Any]) -> SeriesFile:
    allowed = [key for key in SeriesFile.model_fields if key != "path"]
    for key in keys:
        if key not in allowed:
            raise InputError(unknown("key", key, allowed))
    entry = {key: os.fspath(v) if isinstance(v, os.PathLike) else v for key, v in keys.items()}
    entry["path"] = str(path)
    if entry.get("value_column") is None and entry.get("value_columns") is None:
        entry["value_columns"] = "auto"
    try:
        return SeriesFile.model_validate(entry)
    except ValidationError as error:
        raise ParameterError("read", list(explain(error, entry))) from None


def _as_pandas(series: Series, name: str) -> pd.Series:
    times = series.times or Times(range(series.values.size), series.sampling_rate)
    try:
        index = times.index()
    except (OverflowError, ValueError):
        raise InputError(f"{name}: pandas cannot hold its times; set ignore_time=True") from None
    made = pd.Series(series.values, index, name=name, copy=True)
    made.attrs = {
        "sampling_rate": series.sampling_rate,
        "labels": series.annotations.get("metadata", {}),
        "left_out": series.annotations.get("left_out", ""),
        "warnings": list(series.warnings),
    }
    return made
