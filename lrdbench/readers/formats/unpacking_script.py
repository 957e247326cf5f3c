"""Run by `library.arrays_in`: a MATLAB or NetCDF file on stdin, its arrays as .npz on stdout.

It imports nothing of ours, so that it starts quickly.
"""

import contextlib
import io
import itertools
import json
import re
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

Arrays = Iterator[tuple[str, np.ndarray]]

_DEEPEST_STRUCT = 4
# A variable with more series than this is a map, of which the user must choose a part.
_MOST_SERIES = 1024
_DAYS_A_YEAR = {"noleap": 365, "365_day": 365, "all_leap": 366, "366_day": 366, "360_day": 360}
_TIME_NAME = r"t|.*time.*|date|(year|month|day|hour)s?|yr|age|obs|record|sample"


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
    """For each axis A of time: A/ticks/T, and A/values/V and A/names/V for each variable V."""
    import netCDF4
    import xarray as xr

    _limit(len(data), request["limit"])
    groups: list[tuple[Any, Any]] = [(netCDF4.Dataset("data", memory=data), {})]
    wanted, size = [name.casefold() for name in request["wanted"]], 0
    for group, inherited in groups:
        store = xr.backends.NetCDF4DataStore(group)
        found: Any = xr.open_dataset(store, decode_times=False, decode_timedelta=False)
        # A dimension of the group's own hides the times of one with its name further out.
        clocks = {n: c for n, c in inherited.items() if c[1].dims[-1] not in group.dimensions}
        clocks |= {n: (group.path, v) for n, v in found.variables.items() if _is_time(n, v)}
        groups += [(inner, clocks) for inner in group.groups.values()]
        bounds = {
            v.attrs.get(k) for v in found.variables.values() for k in ("bounds", "climatology")
        }
        for own, variable in found.variables.items():
            name = f"{group.path}/{own}".strip("/").replace("/", ".")
            is_helper = own in found.coords or own in bounds or own.endswith(("_bnds", "_bounds"))
            is_asked = any(each.startswith(name.casefold()) for each in wanted)
            if (
                variable.dtype.kind not in "iuf"
                or variable.size < 2
                or own in (*clocks, *found.dims)
            ):
                continue
            if is_helper and not is_asked:
                continue
            timed = [n for n, (_, c) in clocks.items() if set(c.dims) <= set(variable.dims)]
            time = max(timed, key=lambda n: (n in found.dims, clocks[n][1].size), default=None)
            path, clock = clocks[time] if time else (group.path, None)
            long = [dimension for dimension in variable.dims if variable.sizes[dimension] > 1]
            axes = [d for d in long if re.fullmatch(_TIME_NAME, d, re.IGNORECASE)] or long
            if clock is not None:
                axes = [d for d in axes if d in clock.dims][-1:] or clock.dims[-1:]
            elif clocks:
                continue  # it does not change with time
            count = variable.size // variable.sizes[axes[0]]
            if len(axes) > 1 or count > _MOST_SERIES:
                fault = f"is a map of {count:,} series; save the points, or the mean, that you want"
                unsure = f"has the dimensions {', '.join(long)}, and none is marked as time"
                yield f"/faults/{name}", np.array(unsure if len(axes) > 1 else fault)
                continue
            if (size := size + variable.nbytes) > 2 * request["limit"]:
                raise MemoryError
            if clock is None and axes[0] in found.variables:
                time, clock = axes[0], found.variables[axes[0]]
            axis = f"{path.replace('/', '.')}:{time}:{axes[0]}"
            yield from _series(found, _in_valid_range(variable), name, axes[0], (axis, time, clock))


def _series(
    found: Any, variable: Any, name: str, along: str, timing: tuple[str, Any, Any]
) -> Arrays:
    axis, time, clock = timing
    others, timed = [d for d in variable.dims if d != along], set()
    for place in itertools.product(*(range(variable.sizes[d]) for d in others)):
        at = dict(zip(others, place, strict=True))
        labels = [_label(found, d, i) for d, i in at.items() if variable.sizes[d] > 1]
        # Where time has several dimensions, each station has times of its own.
        own = {d: i for d, i in at.items() if clock is not None and d in clock.dims}
        key, values = f"{axis}{own or ''}", variable.isel(at).values.astype(float)
        ticks = None if clock is None else clock.isel(own)
        rows = np.isfinite(clock.isel(own).values) if own else slice(None)
        if variable.ndim == 1 or not np.isnan(values).all():  # a map of the land has none at sea
            yield f"{key}/values/{name}/{'_'.join([name, *labels])}", values[rows]
            if ticks is not None and ticks.dtype.kind in "iuf" and key not in timed:
                timed.add(key)
                yield from ((f"{key}/{part}//{time}", x) for part, x in _times(ticks[rows]))


def _is_time(name: str, variable: Any) -> bool:
    is_marked = " since " in str(variable.attrs.get("units")) or variable.attrs.get("axis") == "T"
    is_bounds = name.endswith(("bnds", "bounds")) or (variable.ndim > 1 and variable.shape[-1] == 2)
    return (is_marked or name.lower() == "time") and variable.ndim > 0 and not is_bounds


def _label(found: Any, dimension: str, at: int) -> str:
    labels = found.variables.get(dimension)
    x = labels.values.tolist()[at] if labels is not None and labels.ndim == 1 else at + 1
    return f"{dimension}={x:g}" if isinstance(x, float) else f"{dimension}={x}"


def _in_valid_range(variable: Any) -> Any:
    """xarray leaves this attribute to us. It is in packed units only if it has the packed type."""
    attrs, packing = variable.attrs, variable.encoding
    limits = attrs.get("valid_range", [attrs.get("valid_min"), attrs.get("valid_max")])
    scale, offset = packing.get("scale_factor", 1), packing.get("add_offset", 0)
    variable = variable.load()
    for limit, side in zip(limits, (-1, 1), strict=False):
        if isinstance(limit, np.number):
            is_packed = limit.dtype.kind in "iu" and packing["dtype"].kind in "iu"
            edge = (float(limit) + side / 2) * scale + offset if is_packed else limit
            variable = variable.where(~(side * np.sign(scale) * (variable - edge) > 0))
    return variable


def _times(clock: Any) -> Arrays:
    """The file's own numbers; and, where they are dates, seconds from 1970."""
    import cftime

    ticks, units = clock.values.astype(float), str(clock.attrs.get("units", ""))
    calendar = str(clock.attrs.get("calendar", "standard")).lower()
    yield "ticks", ticks
    yield "units", np.array(units)
    if units.startswith("month"):
        calendar = "360_day"  # the only one whose months have one length
    with contextlib.suppress(ValueError, OverflowError, TypeError):
        days = [cftime.datetime(1970, 1, day, calendar=calendar) for day in (1, 2)]
        epoch, next_day = cftime.date2num(days, units, calendar).astype(float)
        elapsed = (ticks - epoch) / (next_day - epoch)
        step, year = np.nanmedian(np.abs(np.diff(elapsed))), _DAYS_A_YEAR.get(calendar)
        if year is None:
            yield "seconds", 86400 * elapsed
        elif step >= 28:
            dates = [
                date.replace(day=min(date.day, 28))
                for date in cftime.num2date(ticks, units, calendar)
            ]
            yield "seconds", np.array([d.isoformat() for d in dates], "datetime64[s]").astype(float)
        else:
            # A model's days are stretched, so that its year is ours. Hours keep their length.
            stretch = 365.2425 / year if step > 0.99 else 1
            start = cftime.num2date(ticks[0], units, calendar)
            first = np.datetime64(start.replace(day=1).isoformat(), "s").astype(float)
            yield "seconds", first + 86400 * (start.day - 1 + stretch * (elapsed - elapsed[0]))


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
