"""All that a user's function can be seen to depend on: files, and versions of packages."""

import ast
import importlib.util
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec
from pathlib import Path

from lrdbench.core.errors import InputError
from lrdbench.core.hashing import sha256
from lrdbench.core.identity import digest
from lrdbench.core.plugins.importing import Scope, is_installed
from lrdbench.core.version import __version__

# With any of these, a file may reach a function without naming it.
_REFLECTION = {"globals", "locals", "vars", "eval", "exec", "modules", "__dict__", "__globals__"}


@dataclass(frozen=True)
class Provenance:
    """``key`` changes with any of the rest, and does not depend on where the project lies."""

    key: str
    # The user's source files, the one that is named first, and then those in ``depends``.
    files: tuple[Path, ...] = ()
    # (distribution, version), with all that each requires.
    packages: tuple[tuple[str, str], ...] = ()


def of_function(scope: Scope, name: str, depends: Mapping[str, Path]) -> Provenance:
    """Follows every import statement, inside functions too, without running it."""
    module = scope.module
    # Each file's module name and syntax.
    files: dict[Path, tuple[str, str]] = {}
    pending = [*scope.loaded_at_start]
    if module.__spec__:
        pending.append(module.__name__)
    else:
        file = Path(str(module.__file__))
        tree = _without_unused_functions(ast.parse(file.read_bytes()), name)
        files[file] = "", ast.dump(tree)
        pending += _imports(tree, "")
    specs: dict[str, ModuleSpec | None] = {}
    seen: set[str] = set()
    with scope.entered():
        while pending:
            imported = pending.pop()
            if imported in seen:
                continue
            seen.add(imported)
            pending += filter(None, [imported.rpartition(".")[0]])
            spec = _locate(scope, imported, specs)
            if spec and spec.origin and spec.has_location and not is_installed(spec):
                syntax, more = _read_module(Path(spec.origin), spec.parent or "")
                files[Path(spec.origin)] = imported, syntax
                pending += more
    tops = {n for n in specs if "." not in n} - set(sys.stdlib_module_names)
    absent = sorted(top for top in tops if specs[top] is None)
    packages = _versions(top for top in tops if specs[top])
    if module.__spec__ and module.__spec__.has_location and is_installed(module.__spec__):
        # An installed module can be edited in place, and uses what its distribution requires.
        absent.append(sha256(Path(str(module.__spec__.origin))))
    key = digest(name, sorted(files.values()), packages, absent, hashes(depends))
    return Provenance(key, tuple(dict.fromkeys([*files, *depends.values()])), packages)


def of_source(where: str, name: str, depends: Mapping[str, Path]) -> Provenance:
    """Of a function that cannot be imported here: its file, and the neighbours that it imports."""
    files: dict[Path, tuple[str, str]] = {}
    pending: list[str] = []
    if where.endswith(".py"):
        try:
            tree = _without_unused_functions(ast.parse(Path(where).read_bytes()), name)
        except (SyntaxError, ValueError) as error:
            raise InputError(f"cannot read {where}: {error}") from None
        if not {name, "*"} & {getattr(n, "asname", None) or _name(n) for n in ast.walk(tree)}:
            raise InputError(f"{where} does not define {name}")
        files[Path(where)] = "", ast.dump(tree)
        pending += _imports(tree, "")
    while pending:
        imported = pending.pop()
        *packages, _ = imported.split(".")
        pending += [".".join(packages)] if packages else []
        spec = _submodule(imported, [str(Path(where).parent.joinpath(*packages))])
        if spec and spec.origin and Path(spec.origin) not in files:
            syntax, more = _read_module(Path(spec.origin), spec.parent or "")
            files[Path(spec.origin)] = imported, syntax
            pending += more
    key = digest(name, sorted(files.values()) or where, hashes(depends))
    return Provenance(key, tuple(dict.fromkeys([*files, *depends.values()])))


def hashes(files: Mapping[str, Path]) -> dict[str, str]:
    return {name: sha256(file) for name, file in files.items()}


def _locate(scope: Scope, name: str, specs: dict[str, ModuleSpec | None]) -> ModuleSpec | None:
    """Where an import would find a module. Nothing inside an installed package is looked for."""
    if name not in specs:
        parent_name = name.rpartition(".")[0]
        found = None
        with suppress(ImportError, ValueError, KeyError):
            if not parent_name:
                found = importlib.util.find_spec(name)
            elif (parent := _locate(scope, parent_name, specs)) and not is_installed(parent):
                found = _submodule(name, parent.submodule_search_locations or [])
        specs[name] = found
    return specs[name]


def _submodule(name: str, folders: Iterable[str]) -> ModuleSpec | None:
    # Python's own finder needs the parent to have been imported.
    for stem in (Path(folder, name.rpartition(".")[2]) for folder in folders):
        candidates = (stem / "__init__.py", *sorted(stem.parent.glob(f"{stem.name}.*so")))
        for file in (*candidates, stem.with_suffix(".py")):
            if file.is_file():
                return importlib.util.spec_from_file_location(name, file)
        if stem.is_dir():
            namespace = ModuleSpec(name, None, is_package=True)
            namespace.submodule_search_locations = [str(stem)]
            return namespace
    return None


def _read_module(file: Path, package: str) -> tuple[str, list[str]]:
    """Its syntax and its imports; only its hash, if it is compiled or does not parse."""
    with suppress(SyntaxError, ValueError):
        if file.suffix == ".py":
            tree = ast.parse(file.read_bytes())
            return ast.dump(tree), list(_imports(tree, package))
    return sha256(file), []


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module=module, names=aliases, level=level):
                with suppress(ImportError):
                    base = importlib.util.resolve_name("." * level + (module or ""), package)
                    yield from (base, *(f"{base}.{a.name}" for a in aliases if a.name != "*"))
            case ast.Call(
                func=ast.Attribute(attr="import_module") | ast.Name("import_module" | "__import__"),
                args=[ast.Constant(str(name)), *_],
            ) if not name.startswith("."):
                yield name


def _without_unused_functions(tree: ast.Module, entry: str) -> ast.Module:
    """So that editing the metric in a file does not refit the estimator beside it."""
    optional = [s for s in tree.body if isinstance(s, ast.FunctionDef) and not s.decorator_list]
    pending: list[ast.AST] = [s for s in tree.body if s not in optional or _name(s) == entry]
    kept, words = set(pending), set()
    while pending:
        words |= set(map(_name, ast.walk(pending.pop())))
        reached = [s for s in optional if s.name in words and s not in kept]
        kept.update(reached)
        pending += reached
    if words & (_REFLECTION | {"__getattr__"}) or any(s.name == "__getattr__" for s in optional):
        return tree
    return ast.Module([s for s in tree.body if s in kept], [])


def _name(node: ast.AST) -> object:
    """The word by which a node could refer to a function."""
    fields = ("id", "attr", "name", *(["value"] if isinstance(node, ast.Constant) else []))
    return next((getattr(node, field) for field in fields if hasattr(node, field)), None)


def _versions(modules: Iterable[str]) -> tuple[tuple[str, str], ...]:
    found: dict[str, str] = {}
    pending = []
    for module in modules:
        if module == "lrdbench":
            found[module] = __version__
        else:
            pending += [module] if _distribution(module) else _providers().get(module, [])
    while pending:
        if (known := _distribution(pending.pop())) and known[0] not in found:
            found[known[0]] = known[1]
            pending += known[2]
    return tuple(sorted(found.items()))


def _distribution(name: str) -> tuple[str, str, list[str]] | None:
    """Its name, its version, and what it requires without extras."""
    try:
        described = metadata.metadata(name)
    except metadata.PackageNotFoundError:
        return None
    required = (line for line in described.get_all("Requires-Dist") or () if "extra" not in line)
    return described["Name"], described["Version"], [re.split(r"[^\w.-]", r)[0] for r in required]


_providers = cache(metadata.packages_distributions)
