"""NetCDF files: a table for each dimension of time."""

from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np
import pyarrow as pa

from lrdbench.core.errors import InputError
from lrdbench.readers.formats.library import arrays_in
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.table import Column, Table, typed_table


def read_netcdf(data: bytes, spec: SeriesFile) -> list[Table]:
    if not (find_spec("netCDF4") and find_spec("xarray")):
        raise InputError("NetCDF files need more packages: pip install 'lrdbench[netcdf]'")
    axes: dict[str, dict[str, Any]] = {}
    for key, array in arrays_in(data, "NetCDF", spec.named_columns).items():
        axis, part, name = key.split("/", 2)
        axes.setdefault(axis, {}).setdefault(part, {})[name.removeprefix("/")] = array
    faults = [f"variable {n!r} {why}" for n, why in axes.pop("", {}).get("faults", {}).items()]
    if not axes:
        raise InputError(faults[0] if faults else "no variable holds numbers that run along time")
    warnings = () if spec.named_columns else tuple(f"variable_not_read: {f}" for f in faults[:3])
    return [replace(_table(parts, spec), warnings=warnings) for parts in axes.values()]


def _table(parts: dict[str, dict[str, np.ndarray]], spec: SeriesFile) -> Table:
    columns = [_time_column(name, parts) for name in parts.get("ticks", ())]
    for key, values in parts["values"].items():
        variable, name = key.split("/", 1)
        columns.append(Column(name, pa.array(values), variable=variable))
    return typed_table(columns, spec)


def _time_column(name: str, parts: dict[str, dict[str, np.ndarray]]) -> Column:
    seconds = parts.get("seconds", {}).get(name)
    if seconds is not None and not (np.abs(seconds) > 9e12).any():
        micro = np.round(np.nan_to_num(seconds) * 1e6).astype(np.int64)
        dates = pa.array(micro, pa.timestamp("us"), mask=np.isnan(seconds))
        return Column(name, dates, role="time")
    unit, *_ = [*str(parts["units"][name]).split(), ""]
    return Column(name, pa.array(parts["ticks"][name]), role="time", unit=unit)
