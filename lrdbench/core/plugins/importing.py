"""Import a user's file so that it sees its own neighbours, and no other plug-in's."""

import contextlib
import importlib
import os
import sys
import sysconfig
import threading
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from lrdbench.core.errors import InputError
from lrdbench.core.plugins import by_path

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
# sys.modules and sys.path belong to the process, so one scope is entered at a time.
_ENTERING = threading.RLock()


def is_installed(spec: ModuleSpec | None) -> bool:
    """True for Python's own modules and installed packages, which a version number describes."""
    if spec is None:
        return False
    places = [spec.origin] if spec.has_location else list(spec.submodule_search_locations or [])
    if spec.name.partition(".")[0] == "lrdbench" or not places:
        return True
    return _holds_installed_code(Path(str(places[0])))


def _holds_installed_code(path: Path) -> bool:
    in_packages = {"site-packages", "dist-packages"} & set(path.parts)
    return bool(in_packages) or path.is_relative_to(_STANDARD_LIBRARY)


class _SourceLoader(SourceFileLoader):
    """Skips the bytecode cache, which can outlive an edit that is made within its second."""

    sources: dict[Path, bytes]

    def get_code(self, fullname: str) -> CodeType:
        source = self.sources[Path(self.path)] = Path(self.path).read_bytes()
        return compile(source, self.path, "exec", dont_inherit=True)


class Scope:
    """A user's module. Those that it imports from beside it exist only inside `entered`."""

    def __init__(self, where: str) -> None:
        # The file's folder, and any that it adds to sys.path.
        self._folders = [str(Path(where).parent)] if where.endswith(".py") else []
        self._private: dict[str, ModuleType] = {}
        self._private_names: set[str] = set()
        self._outer_path: list[str] = []
        self._sources: dict[Path, bytes] = {}
        self._neighbours = {
            name.removesuffix(".py")
            for folder in self._folders
            for name in os.listdir(folder)  # noqa: PTH208
        } - {"lrdbench", "__main__"}
        # Scripts print, and change folder; neither may reach our output or our paths.
        with self.entered(), contextlib.chdir("."), contextlib.redirect_stdout(sys.stderr):
            self.module = self._run(where) if self._folders else importlib.import_module(where)
        # Its neighbours at this point include those that it imports by a computed name.
        self.loaded_at_start = sorted(self._private)

    def _run(self, file: str) -> ModuleType:
        module = ModuleType(by_path.module_name(file))
        module.__file__, module.__package__ = file, ""
        sys.modules[module.__name__] = module
        exec(self._loader(module.__name__, file).get_code(module.__name__), vars(module))
        return module

    def _loader(self, name: str, file: str) -> _SourceLoader:
        loader = _SourceLoader(name, file)
        loader.sources = self._sources
        return loader

    @property
    def is_stale(self) -> bool:
        return any(not p.is_file() or p.read_bytes() != text for p, text in self._sources.items())

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        with _ENTERING:
            if self in sys.meta_path:
                yield
                return
            hidden = self._take_modules(self._foreign_names())
            sys.modules.update(self._private)
            self._outer_path = list(sys.path)
            sys.path += self._folders
            finder: Any = self
            sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
            try:
                yield
            finally:
                sys.meta_path.remove(finder)
                self._folders = self._own_folders()
                # What an installed package has added to the path is not the user's, and stays.
                added = (entry for entry in sys.path if entry not in self._outer_path)
                sys.path[:] = self._outer_path + [
                    e for e in added if _holds_installed_code(Path(e))
                ]
                self._private = self._take_modules(self._private_names)
                sys.modules.update(hidden)

    def _foreign_names(self) -> set[str]:
        """Modules of the user's that are loaded already, under the name of a neighbour."""
        return {
            name
            for name in (self._neighbours | self._private_names) & sys.modules.keys()
            if not is_installed(getattr(sys.modules[name], "__spec__", None))
        }

    @staticmethod
    def _take_modules(packages: set[str]) -> dict[str, ModuleType]:
        names = [n for n in sys.modules if n.partition(".")[0] in packages] if packages else []
        return {name: sys.modules.pop(name) for name in names}

    def _own_folders(self) -> list[str]:
        added = (str(Path(entry).absolute()) for entry in sys.path if entry not in self._outer_path)
        return list(dict.fromkeys([*self._folders, *added]))

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: Any = None
    ) -> ModuleSpec | None:
        """Python's import hook. An installed package wins, then a neighbour, then the rest."""
        spec = PathFinder.find_spec(name, path)
        if is_installed(spec):
            return spec
        own = PathFinder.find_spec(name, self._own_folders()) if path is None else None
        if own and (own.has_location or not (spec and spec.has_location)):
            self._private_names.add(name)
            spec = own
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = self._loader(name, spec.loader.path)
        return spec


_SCOPES: dict[str, Scope] = {}


def scope_of(where: str) -> Scope:
    """Import a file or a module, again if it was edited. This runs the user's code."""
    if where not in _SCOPES or _SCOPES[where].is_stale:
        importlib.invalidate_caches()
        try:
            _SCOPES[where] = Scope(where)
        except BaseException as error:
            raise InputError(f"cannot import {where}: {type(error).__name__}: {error}") from None
    return _SCOPES[where]
