"""Run by `library.arrays_in`: a MATLAB or NetCDF file on stdin, its arrays as .npz on stdout.

It imports nothing of ours, so that it starts quickly.
"""

import contextlib
import io
import itertools
import json
import math
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

Arrays = Iterator[tuple[str, np.ndarray]]

_DEEPEST_STRUCT = 4
# A variable with more series than this is a map, of which the user must choose a part.
_MOST_SERIES = 1024
_REAL_CALENDARS = ("standard", "gregorian", "proleptic_gregorian")


def matlab(data: bytes, request: dict[str, Any]) -> Arrays:
    """Each array of numbers or names, with a struct's fields named as MATLAB does: EEG.data."""
    from scipy.io import loadmat

    if data.startswith(b"MATLAB 7.3"):
        sys.exit("version 7.3 is not read; in MATLAB, save it again with '-v7'")
    _limit(len(data), request["limit"])
    for name, value in loadmat(io.BytesIO(data), simplify_cells=True).items():
        if not name.startswith("__"):
            yield from _flattened(name, value, _DEEPEST_STRUCT)


def _flattened(name: str, value: Any, depth: int) -> Arrays:
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.ravel().tolist()
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        yield name, np.array(value, str)
    elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
        labels = [item.get("labels") for item in value]  # as EEGLAB names its channels
        if all(isinstance(label, str) for label in labels):
            yield f"{name}.labels", np.array(labels, str)
        elif depth:
            yield from _flattened(name, dict(enumerate(value, 1)), depth)
    elif isinstance(value, dict | list):
        parts = value.items() if isinstance(value, dict) else enumerate(value, 1)
        for key, part in parts if depth else ():
            yield from _flattened(f"{name}.{key}", part, depth - 1)
    elif (array := np.asarray(value)).dtype.kind in "biufU":
        yield name, array


def netcdf(data: bytes, request: dict[str, Any]) -> Arrays:
    """For each dimension D of time: D/times, and D/values/V and D/names/V for each variable V."""
    import netCDF4

    _limit(len(data), request["limit"])
    groups = [netCDF4.Dataset("data", memory=data)]
    for group in groups:
        groups += group.groups.values()
    variables = [variable for group in groups for variable in group.variables.values()]
    wanted = [name.casefold() for name in request["wanted"]]
    by_name = {variable.name: variable for variable in reversed(variables)}
    auxiliary = {
        name
        for variable in variables
        for key in ("bounds", "climatology", "coordinates")
        for name in str(getattr(variable, key, "")).split()
    }
    clocks = {v.dimensions[0]: v for v in reversed(variables) if v.ndim == 1 and _is_time(v)}
    found, size = set(), 0
    for variable in variables:
        axes = [name for name in variable.dimensions if name in clocks or not clocks]
        is_helper = variable.name in auxiliary or variable.name.endswith(("_bnds", "_bounds"))
        is_axis = variable.dimensions == (variable.name,) or variable in clocks.values()
        is_numeric = getattr(variable.datatype, "kind", "O") in "iuf" and variable.size
        asked = any(name.startswith(variable.name.casefold()) for name in wanted)
        if not (axes and is_numeric) or is_axis or (is_helper and not asked):
            continue
        lengths = dict(zip(variable.dimensions, variable.shape, strict=True))
        axis = "time" if "time" in axes else max(axes, key=lengths.__getitem__)
        length = lengths.pop(axis)
        name = f"{variable.group().path}/{variable.name}".strip("/").replace("/", ".")
        key = f"{axis}={length}"
        if math.prod(lengths.values()) > _MOST_SERIES:
            yield f"/maps/{name}", np.array(math.prod(lengths.values()))
            continue
        if (size := size + variable.size * variable.datatype.itemsize) > request["limit"]:
            raise MemoryError
        values: np.ndarray = np.ma.filled(np.ma.asarray(variable[...], float), np.nan)
        values = np.moveaxis(values, variable.dimensions.index(axis), 0).reshape(length, -1)
        places = [_places(d, n, by_name.get(d)) for d, n in lengths.items() if n > 1]
        names = ["_".join((name, *place)) for place in itertools.product(*places)]
        yield f"{key}/values/{name}", values
        yield f"{key}/names/{name}", np.array(names, str)
        clock = clocks.get(axis, by_name.get(axis))
        if key not in found and clock is not None and clock.shape == (length,):
            found.add(key)
            yield from ((f"{key}/{part}/{clock.name}", array) for part, array in _times(clock))


def _is_time(variable: Any) -> bool:
    return " since " in str(getattr(variable, "units", "")) or variable.name.lower() == "time"


def _places(dimension: str, length: int, coordinate: Any) -> list[str]:
    labels = range(1, length + 1)
    if coordinate is not None and coordinate.shape == (length,):
        labels = coordinate[:].tolist()
    return [f"{dimension}={x:g}" if isinstance(x, float) else f"{dimension}={x}" for x in labels]


def _times(clock: Any) -> Arrays:
    """The file's own numbers; and, where they are dates, seconds from 1970."""
    import cftime

    if getattr(clock.datatype, "kind", "O") not in "iuf":
        return
    ticks: np.ndarray = np.ma.filled(np.ma.asarray(clock[:], float), np.nan)
    units = str(getattr(clock, "units", ""))
    calendar = str(getattr(clock, "calendar", "standard")).lower()
    yield "ticks", ticks
    yield "units", np.array(units)
    if units.startswith("month"):
        calendar = "360_day"  # the only one whose months have one length
    # Dates that our calendar lacks, such as 30 February, leave the file's numbers as the times.
    with contextlib.suppress(ValueError, OverflowError, TypeError):
        if calendar in _REAL_CALENDARS:
            epoch, next_day = cftime.date2num(
                [cftime.datetime(1970, 1, day, calendar=calendar) for day in (1, 2)], units
            )
            yield "seconds", (ticks - epoch) * (86400 / (next_day - epoch))
        else:
            dates = cftime.num2date(ticks, units, calendar)
            stamps = np.array([date.isoformat() for date in dates], "datetime64[us]")
            yield "seconds", stamps.astype(float) / 1e6


def _limit(packed: int, unpacked: int) -> None:
    if sys.platform == "win32":  # it has no such limits
        return
    import resource

    seconds = 20 + packed // 2**19
    limits = {resource.RLIMIT_CPU: seconds, resource.RLIMIT_DATA: 2**29 + 4 * unpacked}
    for kind, most in {**limits, resource.RLIMIT_CORE: 0}.items():
        with contextlib.suppress(ValueError, OSError):  # a lower limit is already in force
            resource.setrlimit(kind, (most, most))


def main() -> None:
    request = json.loads(sys.argv[1])
    reader = {"MATLAB": matlab, "NetCDF": netcdf}[request["format"]]
    warnings.simplefilter("ignore")
    try:
        arrays = dict(reader(sys.stdin.buffer.read(), request))
        if sum(array.size for array in arrays.values()) > request["limit"]:
            raise MemoryError
    except MemoryError:
        sys.exit(f"it unpacks to more than {request['limit']:,} bytes, the limit for its size")
    except Exception as error:
        sys.exit(" ".join(str(error).split()) or type(error).__name__)
    np.savez(sys.stdout.buffer, *arrays.values(), names=json.dumps(list(arrays)))


if __name__ == "__main__":
    main()
