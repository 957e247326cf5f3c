"""Things that a manifest names: each registers where it is defined, and is found by a scan."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pydantic import ValidationError

from lrdbench.core.errors import InputError, unknown
from lrdbench.core.parameters import (
    Location,
    ParameterError,
    Params,
    Settings,
    explain,
    model_from_signature,
)

if TYPE_CHECKING:
    from lrdbench.core.plugins.calling import Caller


@dataclass(frozen=True, kw_only=True, eq=False)
class Component:
    """A named function whose keyword-only arguments are its parameters."""

    name: str
    function: Callable[..., Any]
    # Raises ValueError when parameters that are each in range do not go together.
    check: Callable[[Params], None] | None = None
    # Keys of core/references.bib, separated by spaces.
    cites: str = ""
    # Set if ``function`` wraps a user's own, whose signature then gives the parameters.
    caller: "Caller | None" = None

    @cached_property
    def schema(self) -> type[Settings]:
        return model_from_signature(self.name, self.function)

    @property
    def doc(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def keys(self) -> tuple[str, ...]:
        if self.caller:
            return self.caller.keys
        return tuple(self.schema.model_fields)

    def accepts(self, key: str) -> bool:
        return self.caller.accepts(key) if self.caller else key in self.keys

    def resolve(
        self, given: Params, also_allowed: Iterable[str] = (), sampling_rate: float | None = None
    ) -> dict[str, Any]:
        """Check the parameters and fill in defaults. The caller deals with ``also_allowed``.

        Durations become numbers of samples at ``sampling_rate``.
        """
        if self.caller:
            return self.caller.resolve(self.name, given, also_allowed)
        allowed = (*self.keys, *also_allowed)
        faults: list[tuple[Location, str]] = [
            ((key,), unknown("parameter", key, allowed)) for key in given if key not in allowed
        ]
        values = {key: value for key, value in given.items() if key in self.keys}
        try:
            context = {"sampling_rate": sampling_rate}
            resolved = dict(self.schema.model_validate(values, context=context))
            if self.check:
                self.check(resolved)
        except ValidationError as error:
            faults.extend(explain(error, values))
        except ValueError as error:
            faults.append(((), str(error)))
        if faults:
            raise ParameterError(self.name, faults)
        return resolved


C = TypeVar("C", bound=Component)
F = TypeVar("F", bound=Callable[..., Any])


class Registry(Generic[C]):
    """The components of one kind, defined in the modules ``homes``, or in those packages."""

    def __init__(self, what: str, kind: type[C], *homes: str) -> None:
        self.what, self._kind, self._homes = what, kind, homes
        self._found: dict[str, C] = {}

    def register(self, name: str, **traits: Any) -> Callable[[F], F]:
        """A decorator; ``traits`` are the fields of this registry's kind of component."""

        def add(function: F) -> F:
            if name in self._found:
                raise RuntimeError(f"two {self.what}s are named {name}")
            self._found[name] = self._kind(name=name, function=function, **traits)
            return function

        return add

    @cached_property
    def _all(self) -> dict[str, C]:
        for home in map(importlib.import_module, self._homes):
            for module in pkgutil.iter_modules(getattr(home, "__path__", [])):
                importlib.import_module(f"{home.__name__}.{module.name}")
        return self._found

    def names(self) -> list[str]:
        return sorted(self._all)

    def __iter__(self) -> Iterator[C]:
        return (self._all[name] for name in self.names())

    def __contains__(self, name: object) -> bool:
        return name in self._all

    def __getitem__(self, name: str) -> C:
        if name not in self._all:
            raise InputError(unknown(self.what, name, self.names()))
        return self._all[name]
