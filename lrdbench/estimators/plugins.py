"""Users' own estimators: a plain ``f(x, **params) -> float``."""

import contextlib
import hashlib
import importlib
import importlib.metadata
import inspect
import numbers
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.core.errors import InputError, unknown
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.parameters import Location, ParameterError, Params
from lrdbench.estimators.fitting import exception_reason
from lrdbench.estimators.registry import ESTIMATORS, Fit, Method
from lrdbench.estimators.settings import SharedSettings

ENTRY_POINT_GROUP = "lrdbench.estimators"


@dataclass(frozen=True, kw_only=True, eq=False)
class Plugin(Method):
    """Its parameters are whatever the user's function accepts."""

    plain: Callable[..., Any]

    @property
    def _keywords(self) -> list[inspect.Parameter]:
        try:
            return list(inspect.signature(self.plain).parameters.values())[1:]
        except ValueError:  # a compiled function that does not tell
            return [inspect.Parameter("params", inspect.Parameter.VAR_KEYWORD)]

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(p.name for p in self._keywords if p.kind not in _VARIADIC)

    def accepts(self, key: str) -> bool:
        return key in self.keys or any(p.kind is p.VAR_KEYWORD for p in self._keywords)

    def resolve(self, given: Params, also_allowed: Iterable[str] = ()) -> dict[str, Any]:
        own = {key: value for key, value in given.items() if key not in SharedSettings.model_fields}
        faults: list[tuple[Location, str]] = [
            ((key,), unknown("parameter", key, (*self.keys, *also_allowed)))
            for key in own
            if not self.accepts(key)
        ]
        faults += [
            ((p.name,), "the function requires this parameter")
            for p in self._keywords
            if p.default is p.empty and p.kind not in _VARIADIC and p.name not in own
        ]
        faults += [
            ((key,), "lrdbench keeps this key for itself; rename the function's parameter")
            for key in given
            if key not in own and key in self.keys
        ]
        if faults:
            raise ParameterError(self.name, faults)
        return own


_VARIADIC = (inspect.Parameter.VAR_KEYWORD, inspect.Parameter.VAR_POSITIONAL)


def wrap(
    plain: Callable[..., Any], name: str, estimand: Estimand = Estimand.H, takes: Kind = Kind.NOISE
) -> Plugin:
    """Make a batched method of a function of one series."""

    def kernel(x: Batch, /, **params: Any) -> Fit:
        point = np.full(len(x), np.nan)
        failures = {}
        for row, series in enumerate(x):
            try:
                point[row] = _as_number(plain(series.copy(), **params))
            except (Exception, SystemExit) as error:
                failures[row] = exception_reason(error)
            else:
                failures[row] = f"non_finite_result: the function returned {point[row]}"
        return Fit(point, failure=failures)

    return Plugin(
        name=name,
        function=kernel,
        plain=plain,
        family="plugin",
        estimand=estimand,
        takes=takes,
        cost=lambda n: 1e-6 * n,
    )


def _as_number(value: Any) -> float:
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if not isinstance(value, numbers.Real):
        raise TypeError(f"the function must return one number, not {type(value).__name__}")
    return float(value)


@cache
def installed() -> dict[str, str]:
    """Name -> ``module:function`` of estimators that packages register. Built-in names win."""
    points = importlib.metadata.entry_points(group=ENTRY_POINT_GROUP)
    return {point.name: point.value for point in points if point.name not in ESTIMATORS}


def find_method(name: str) -> Method:
    """A built-in estimator, or one that an installed package registers."""
    if name in ESTIMATORS:
        return ESTIMATORS[name]
    if name not in installed():
        raise InputError(unknown("estimator", name, [*ESTIMATORS.names(), *installed()]))
    return wrap(load_function(installed()[name]), name)


def anchor(reference: str, base_dir: Path) -> str:
    """Make a ``file.py:name`` reference absolute; leave ``package.module:name`` as it is."""
    where, _, name = reference.rpartition(":")
    if not where or not name:
        raise InputError(f"{reference!r} should read my_file.py:name or package.module:name")
    if not where.endswith(".py"):
        return reference
    return f"{(base_dir / Path(where).expanduser()).resolve()}:{name}"


def load_function(reference: str) -> Callable[..., Any]:
    """Import the function behind an anchored reference. This runs the user's code."""
    where, _, name = reference.rpartition(":")
    module = _import(where)
    functions = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
    function = getattr(module, name, None)
    if not callable(function):
        raise InputError(f"{where}: {unknown('function', name, functions)}")
    return function


def source_hash(reference: str) -> str:
    """SHA-256 of the file that is named, and of the one that defines the function if it differs."""
    module = _import(reference.rpartition(":")[0])
    home = inspect.getmodule(load_function(reference))
    files = dict.fromkeys(getattr(each, "__file__", None) for each in (module, home))
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in files if file)).hexdigest()


def _import(where: str) -> ModuleType:
    path = Path(where)
    if where.endswith(".py") and not path.is_file():
        siblings = [file.name for file in path.parent.glob("*.py")]
        raise InputError(f"no such file: {path} ({unknown('file', path.name, siblings)})")
    try:
        # Scripts print, and change folder; neither may reach our output or our paths.
        with contextlib.chdir("."), contextlib.redirect_stdout(sys.stderr):
            if where.endswith(".py"):
                return _run_file(path, path.read_bytes())
            return importlib.import_module(where)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot import {where}: {type(error).__name__}: {error}") from None


@cache
def _run_file(path: Path, source: bytes) -> ModuleType:
    # Compiled from the bytes that are hashed: a .pyc can outlive an edit made within its second.
    module = ModuleType(f"lrdbench_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # so that it can import its neighbours
    exec(compile(source, path, "exec"), vars(module))
    return module
