"""NetCDF files: a table for each dimension of time."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pyarrow as pa

from lrdbench.core.errors import InputError
from lrdbench.readers.formats.library import arrays_in
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.table import Column, Role, Table, check_size, typed_table


def read_netcdf(data: bytes, spec: SeriesFile) -> list[Table]:
    if find_spec("netCDF4") is None:
        raise InputError("NetCDF files need another package: pip install 'lrdbench[netcdf]'")
    axes: dict[str, dict[str, dict[str, np.ndarray]]] = {}
    for key, array in arrays_in(data, "NetCDF", spec.named_columns).items():
        axis, part, name = key.split("/", 2)
        axes.setdefault(axis, {}).setdefault(part, {})[name] = array
    maps = [
        f"variable {name!r} is a map of {int(count):,} series; save the points, or the mean over "
        "the area, that you want"
        for name, count in axes.pop("", {}).get("maps", {}).items()
    ]
    if not axes:
        raise InputError(maps[0] if maps else "no variable holds numbers that run along time")
    warnings = () if spec.named_columns else tuple(f"variable_not_read: {m}" for m in maps[:3])
    return [replace(_table(parts, spec), warnings=warnings) for parts in axes.values()]


def _table(parts: dict[str, dict[str, np.ndarray]], spec: SeriesFile) -> Table:
    columns = [_time_column(name, parts) for name in parts.get("ticks", ())]
    check_size(0, sum(map(len, parts["names"].values())))
    for variable, values in parts["values"].items():
        for name, series in zip(parts["names"][variable], values.T, strict=True):
            # Over the sea, a map of the land has no values.
            if values.shape[1] == 1 or not np.isnan(series).all():
                columns.append(Column(str(name), pa.array(series), True, variable=variable))
    return typed_table(columns, spec)


def _time_column(name: str, parts: dict[str, dict[str, np.ndarray]]) -> Column:
    seconds = parts.get("seconds", {}).get(name)
    if seconds is not None and not (np.abs(seconds) > 9e12).any():
        micro = np.round(np.nan_to_num(seconds) * 1e6).astype(np.int64)
        dates = pa.array(micro, pa.timestamp("us"), mask=np.isnan(seconds))
        return Column(name, dates, True, role=Role.DATES)
    unit, *_ = [*str(parts["units"][name]).split(), ""]
    return Column(name, pa.array(parts["ticks"][name]), True, role=Role.TIME, time_unit=unit)
