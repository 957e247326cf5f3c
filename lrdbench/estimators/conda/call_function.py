"""Call a user's estimator where lrdbench is not installed. This is a `command`, and a script:

    python call_function.py FILE_OR_MODULE NAME SERIES.csv ESTIMATES.csv SETTINGS_AS_JSON

It needs only NumPy, and must run in old versions of Python.
"""

from __future__ import annotations

import copy
import csv
import importlib
import inspect
import json
import random
import sys
import types
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import numpy as np


class Estimate:
    """Stands in for ``lrdbench.Estimate``."""

    def __init__(self, point: Any, *, stderr: Any = None, ci: Any = None, diagnostics: Any = None):
        self.point, self.stderr, self.ci, self.diagnostics = point, stderr, ci, diagnostics


def load(where: str, name: str) -> Any:
    stand_in: Any = types.ModuleType("lrdbench")
    stand_in.Estimate = Estimate
    sys.modules["lrdbench"] = stand_in
    own_folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != own_folder]
    if not where.endswith(".py"):
        return getattr(importlib.import_module(where), name)
    sys.path.append(str(Path(where).parent))  # last, so that an installed package wins
    spec: Any = spec_from_file_location("users_estimator", where)
    module = sys.modules[spec.name] = module_from_spec(spec)
    exec(compile(Path(where).read_bytes(), where, "exec", dont_inherit=True), vars(module))
    return getattr(module, name)


def call(function: Any, x: Any, seed: int, params: dict[str, Any]) -> Any:
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)
    try:
        declared = list(inspect.signature(function).parameters)[1:]
    except ValueError:  # a compiled function that does not tell
        declared = []
    offered = {"rng": np.random.default_rng(seed), "seed": seed}
    supplied = {key: value for key, value in offered.items() if key in declared}
    return function(x, **{**supplied, **copy.deepcopy(params)})


def number(value: Any) -> float | None:
    if value is None:
        return None
    array = np.asanyarray(value)
    if array.size != 1 or array.dtype.kind not in "fiuO":
        raise TypeError(f"the function must return one number, not {value!r:.80}")
    return float(np.ma.filled(array.astype(float), np.nan).item())


def row_of(returned: Any) -> dict[str, Any]:
    if isinstance(returned, list) and len(returned) == 1:
        (returned,) = returned
    estimate = returned if isinstance(returned, Estimate) else Estimate(returned)
    low, high = (None, None) if estimate.ci is None else estimate.ci
    numbers = {"point": estimate.point, "stderr": estimate.stderr, "ci_low": low, "ci_high": high}
    details = {k: v for k, v in (estimate.diagnostics or {}).items() if k != "error"}
    return {**details, **{name: number(value) for name, value in numbers.items()}}


def main(where: str, name: str, series_file: str, estimates_file: str, settings_json: str) -> None:
    function, settings, rows = load(where, name), json.loads(settings_json), []
    with Path(series_file).open() as lines:
        for line in lines:
            seed, *values = line.split(",")
            x = np.array([values] if settings["batched"] else values, dtype=float)
            try:
                rows.append(row_of(call(function, x, int(seed), settings["params"])))
            except BaseException as error:
                rows.append({"error": f"{type(error).__name__}:{error}"})
    with Path(estimates_file).open("w", newline="", encoding="utf-8") as stream:
        columns = dict.fromkeys(["point", "error", *(key for row in rows for key in row)])
        table = csv.DictWriter(stream, list(columns))
        table.writeheader()
        table.writerows(rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
