"""The one loader of what a manifest names with ``function``."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from lrdbench.core.errors import InputError, LrdbenchError, unknown
from lrdbench.core.identity import digest
from lrdbench.core.parameters import Params
from lrdbench.core.plugins.calling import Caller
from lrdbench.core.plugins.depends import files_under
from lrdbench.core.plugins.importing import scope_of
from lrdbench.core.plugins.provenance import Provenance, of_function

# The fields of each function that is found while a manifest is read.
_STUDY: ContextVar[dict[str, Any]] = ContextVar("study")


@contextmanager
def reading_study(timeout: float | None) -> Iterator[None]:
    token = _STUDY.set({"in_study": True, "timeout": timeout})
    try:
        yield
    finally:
        _STUDY.reset(token)


@dataclass(frozen=True)
class UserCode(ABC):
    """One version of a user's function or command. Plain data, so a worker can be sent it."""

    # ``/absolute/file.py:name`` or ``package.module:name``; for a command, its words.
    reference: str
    provenance: Provenance
    depends: tuple[Path, ...] = ()
    # The manifest's folder.
    base_dir: Path = field(default_factory=Path)

    def key(self, params: Params) -> str:
        """Of the code and these parameters. Users' code can tell 100 from 1e2, so this does too."""
        return digest(self.provenance.key, json.dumps(sorted(params.items()), default=repr))

    @abstractmethod
    def _found_again(self) -> Self:
        """The version that is on disk now."""

    def unchanged(self) -> Self:
        """Find it again, and raise if it is no longer the version that was planned."""
        found = self._found_again()
        if found.provenance.key != self.provenance.key:
            raise LrdbenchError(
                f"{self.reference}, or something that it uses, was edited after this run began; "
                "undo the edit to finish with the stored fits, or start again"
            )
        return found


@dataclass(frozen=True)
class UserFunction(UserCode):
    # Whether a manifest names it, and that manifest's ``fit_timeout``; see `isolation`.
    in_study: bool = False
    timeout: float | None = None

    @classmethod
    def find(cls, reference: str, base_dir: Path, depends: Iterable[str] = ()) -> Self:
        """Import it, which runs the user's code. Raises `InputError`."""
        where, name = split_reference(reference, base_dir)
        paths = tuple(base_dir / Path(path).expanduser() for path in depends)
        scope = scope_of(where)
        function = getattr(scope.module, name, None)
        if not callable(function):
            names = [
                k for k, value in vars(scope.module).items() if callable(value) and k[0] != "_"
            ]
            raise InputError(f"{where}: {unknown('function', name, names)}")
        provenance = of_function(scope, name, files_under(paths, base_dir))
        found = cls(f"{where}:{name}", provenance, paths, base_dir, **_STUDY.get({}))
        _LOADED[found] = Caller(function, scope.entered, base_dir if paths else None)
        return found

    def _found_again(self) -> Self:
        return self.find(self.reference, self.base_dir, map(str, self.depends))

    def load(self) -> Caller:
        """In a worker, this checks that the code is still the version that was planned."""
        if self not in _LOADED:
            _LOADED[self] = _LOADED[self.unchanged()]
        return _LOADED[self]


def split_reference(reference: str, base_dir: Path) -> tuple[str, str]:
    """A module's name or a file's absolute path, and the function's name."""
    where, _, name = reference.rpartition(":")
    if not where or not name:
        raise InputError(f"{reference!r} should read my_file.py:name or package.module:name")
    if where == "__main__":
        raise InputError(
            "a run cannot import __main__; move the function to a file, or give the manifest "
            "as a mapping that holds the function itself"
        )
    if where.endswith(".py"):
        path = (base_dir / Path(where).expanduser()).resolve()
        if not path.is_file():
            siblings = [file.name for file in path.parent.glob("*.py")]
            raise InputError(f"no such file: {path} ({unknown('file', path.name, siblings)})")
        where = str(path)
    return where, name


_LOADED: dict[UserFunction, Caller] = {}
