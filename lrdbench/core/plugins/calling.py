"""Call a user's function with its parameters and its seed, and check the numbers that come back."""

import copy
import inspect
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, chdir, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from lrdbench.core.errors import exception_reason, unknown
from lrdbench.core.parameters import Location, ParameterError, Params

# R, scikit-learn and NumPy's legacy generator all accept a seed below this.
SEED_LIMIT = 2**31
_VARIADIC = (inspect.Parameter.VAR_KEYWORD, inspect.Parameter.VAR_POSITIONAL)


@dataclass(frozen=True, eq=False)
class Caller:
    """A user's function, whose first argument is ours and whose other ones are its parameters."""

    function: Callable[..., Any]
    # Entered around calls: it puts the function's own modules in place.
    scope: Callable[[], AbstractContextManager[Any]] = nullcontext
    # The working directory of calls; the current one if None.
    folder: Path | None = None
    # Arguments that we give to a function that declares them, unless the parameters do.
    supplied: tuple[str, ...] = ("rng", "seed")

    @cached_property
    def _arguments(self) -> list[inspect.Parameter]:
        try:
            return list(inspect.signature(self.function).parameters.values())
        except ValueError:  # a compiled function that does not tell
            kinds = {"x": inspect.Parameter.POSITIONAL_ONLY, "params": _VARIADIC[0]}
            return [inspect.Parameter(name, kind) for name, kind in kinds.items()]

    @property
    def first(self) -> str:
        return self._arguments[0].name if self._arguments else ""

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(p.name for p in self._arguments[1:] if p.kind not in _VARIADIC)

    @property
    def defaults(self) -> dict[str, Any]:
        return {p.name: p.default for p in self._arguments[1:] if p.default is not p.empty}

    def accepts(self, key: str) -> bool:
        return key in self.keys or any(p.kind is p.VAR_KEYWORD for p in self._arguments)

    def resolve(self, owner: str, given: Params, reserved: Iterable[str] = ()) -> dict[str, Any]:
        """The function's own parameters among ``given``. Raises `ParameterError`."""
        reserved = tuple(reserved)
        own = {key: value for key, value in given.items() if key not in reserved}
        faults: list[tuple[Location, str]] = [
            ((key,), unknown("parameter", key, (*self.keys, *reserved)))
            for key in own
            if not self.accepts(key)
        ]
        faults += [
            ((key,), "the function requires this parameter")
            for key in self.keys
            if key not in (*self.defaults, *own, *self.supplied)
        ]
        faults += [
            ((key,), "lrdbench keeps this key for itself; rename the function's parameter")
            for key in given
            if key not in own and key in self.keys
        ]
        if faults:
            raise ParameterError(owner, faults)
        return own

    def wants(self, key: str, params: Params) -> bool:
        return key in self.keys and key not in params

    @contextmanager
    def session(self) -> Iterator[None]:
        """Around a run of calls. The working directory and the global generators are put back."""
        states = random.getstate(), np.random.get_state()  # noqa: NPY002
        torch = sys.modules.get("torch")
        torch_state = torch.get_rng_state() if torch else None
        try:
            with self.scope(), chdir(self.folder or "."):
                yield
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])  # noqa: NPY002
            if torch:
                torch.set_rng_state(torch_state)

    def __call__(self, first: Any, seed: int, params: Params, **offered: Any) -> Any:
        """One call, inside `session`. Whatever generator it draws from follows from ``seed``."""
        extra = {key: value for key, value in offered.items() if self.wants(key, params)}
        if self.wants("rng", params):
            extra["rng"] = np.random.default_rng(seed)
        if self.wants("seed", params):
            extra["seed"] = seed % SEED_LIMIT
        seed_globally(seed)
        # A function that changes its folder, or a list that it is given, must not affect the next.
        with chdir("."):
            return self.function(first, **_private(params), **extra)


def failure_of(error: BaseException) -> str:
    """The reason to record. Only a person's Ctrl-C is let through, and workers get none."""
    import multiprocessing

    if isinstance(error, KeyboardInterrupt) and multiprocessing.parent_process() is None:
        raise error
    return exception_reason(error)


def seed_globally(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed % 2**63)


def next_global_draws() -> tuple[Any, ...]:
    """Equal after equal seeds, unless something has drawn from a global generator in between."""
    torch = sys.modules.get("torch")
    return random.random(), np.random.random(), torch and torch.rand(1).item()  # noqa: NPY002


def _private(params: Params) -> Params:
    return {
        key: copy.deepcopy(value) if isinstance(value, list | Mapping) else value
        for key, value in params.items()
    }


def as_numbers(value: Any, what: str, *, switches: bool = False) -> np.ndarray:
    """Real numbers, with NaN for what is masked. Raises TypeError for anything else."""
    if isinstance(value, list | tuple) and any(isinstance(v, np.ma.MaskedArray) for v in value):
        return np.array([as_numbers(item, what, switches=switches) for item in value])
    array = np.asanyarray(value)
    if array.dtype == object and all(hasattr(item, "__float__") for item in array.flat):
        array = array.astype(np.float64)
    if array.dtype.kind not in ("fiub" if switches else "fiu"):
        got = array.dtype.name if array.ndim else type(value).__name__
        raise TypeError(f"the function must return {what}, not {got}")
    return np.ma.filled(array.astype(np.float64), np.nan)
