"""Hashes of our own code, so that an edit invalidates the results that it could change."""

import ast
import hashlib
import inspect
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from lrdbench.campaign.stages.syntax import Name, Statement, is_module, parse, submodules
from lrdbench.core.bundle import PACKAGE
from lrdbench.core.errors import LrdbenchError
from lrdbench.core.hashing import package_hash
from lrdbench.store.files import json_bytes, write_bytes

_WHOLE = "*"
# These modules look up only what a manifest names, and callers pass that function to `code_hash`.
# Any other use of a registry depends on all that the registry holds.
_LOOK_UP_THE_MANIFESTS_CHOICE = (
    "lrdbench.campaign.",
    "lrdbench.manifest.",
    "lrdbench.estimators.plugins",
    "lrdbench.records.chain",
    "lrdbench.records.registry",
    "lrdbench.records.sources",
    "lrdbench.records.step_entries",
)
# These load code by name: registered functions, and users' code, which has keys of its own.
_LOADERS = ("lrdbench.core.registry", "lrdbench.core.plugins.", "lrdbench.campaign.stages.stage")
_LOAD_BY_NAME = {"import_module", "__import__", "exec", "eval", "globals"}


class Unfollowable(LrdbenchError):
    """Our code uses something that a key cannot cover, so stored results might go stale."""

    def __init__(self, module: str, why: str) -> None:
        super().__init__(f"{module} {why}, so an edit could go unnoticed; import it by name")


@cache
def code_hash(*functions: Callable[..., Any]) -> str:
    """A hash of these functions and of every top-level definition of ours that they can reach.

    Syntax is hashed, so comments, docstrings and layout do not count. Two estimators in one file
    have hashes of their own.
    """
    roots = sorted({name for function in functions for name in _names_of(function)})
    known = _known_hashes()
    if repr(roots) not in known:
        pending, texts = list(roots), {}
        while pending:
            name = pending.pop()
            if name not in texts:
                texts[name], reached = _definition(name)
                pending += reached
        known[repr(roots)] = hashlib.sha256(repr(sorted(texts.items())).encode()).hexdigest()
    return known[repr(roots)]


def _hashes_file() -> Path:
    return PACKAGE / "__pycache__" / "code_hashes.json"


@cache
def _stored_hashes() -> dict[str, str]:
    with suppress(OSError, ValueError, KeyError):
        return json.loads(_hashes_file().read_bytes())[package_hash()]
    return {}


@cache
def _known_hashes() -> dict[str, str]:
    return dict(_stored_hashes())


def remember_hashes() -> None:
    """Cache the hashes in ``__pycache__``, if writable: parsing takes most of planning's time."""
    is_new = _known_hashes() != _stored_hashes()
    if is_new and package_hash.__wrapped__() == package_hash():  # nothing was edited meanwhile
        _stored_hashes().update(_known_hashes())
        with suppress(OSError):
            write_bytes(_hashes_file(), json_bytes({package_hash(): _known_hashes()}))


def _names_of(function: Callable[..., Any]) -> Iterator[Name]:
    """The module and name of a function, and of each function that it wraps."""
    wrapped: Iterable[Any]
    if isinstance(function, partial):
        wrapped = (function.func, *function.args, *function.keywords.values())
    else:
        module, name = function.__module__, function.__qualname__
        if not is_module(module):
            raise Unfollowable(f"{module}.{name}", "lies outside the package")
        # A function that is made at run time may depend on anything in its module.
        yield module, name if name.isidentifier() else _WHOLE
        wrapped = (cell.cell_contents for cell in getattr(function, "__closure__", None) or ())
    for inner in wrapped:
        is_ours = inspect.isfunction(inner) and is_module(inner.__module__)
        if inner is not function and (is_ours or isinstance(inner, partial)):
            yield from _names_of(inner)


@cache
def _definition(name: Name) -> tuple[str, list[Name]]:
    """The hash of the statements that bind a name, and the names that they use."""
    module_name, symbol = name
    module = parse(module_name)
    if "*" in module.imports:
        raise Unfollowable(module_name, "has an import *")
    if symbol == _WHOLE:
        return "", [(module_name, each) for each in (*module.statements, *module.imports)]
    if symbol and symbol not in module.statements and symbol not in module.imports:
        raise Unfollowable(module_name, f"does not define {symbol} in its source")
    # The statements that bind no name, under "", run whenever the module is imported.
    texts, reached = [], [(module_name, "")]
    if symbol in module.imports:
        texts.append(module.imports[symbol])
        reached += _resolve(module.imports[symbol])
    for node in module.statements.get(symbol, ()):
        statement = Statement(node, module_name)
        texts.append(statement.text)
        for use in statement.uses - {symbol}:
            head = use.partition(".")[0]
            inner = [target for alias, target in statement.imports if alias == head]
            for imported in (module.imports.get(head), *inner):
                reached += _follow(use, imported, module_name)
        # Such as an import inside ``try``.
        reached += [n for alias, at in statement.imports if alias == symbol for n in _resolve(at)]
    return hashlib.sha256(repr(texts).encode()).hexdigest(), reached


def _follow(use: str, imported: str | None, module_name: str) -> list[Name]:
    """The definitions behind a dotted name, whose first word may stand for something imported."""
    module = parse(module_name)
    head, dot, rest = use.partition(".")
    target = imported + dot + rest if imported else use
    is_own = head in module.statements
    called = target.removeprefix("importlib.")
    if called in _LOAD_BY_NAME and not is_own and not module_name.startswith(_LOADERS):
        raise Unfollowable(module_name, f"calls {called}")
    found = [(module_name, head)] if is_own else []
    if imported and imported.partition(".")[0] == "lrdbench":
        found += _resolve(target)
    elif head in module.imports:
        found.append((module_name, head))
    if rest != "register" and not module_name.startswith(_LOOK_UP_THE_MANIFESTS_CHOICE):
        found += [(home, _WHOLE) for name in found for home in _registry_homes(name)]
    return found


def _resolve(dotted: str) -> list[Name]:
    """``lrdbench.a.b.f.x`` is the definition f of a module; a bare module is all of it."""
    module, *rest = dotted.split(".")
    if module != "lrdbench":
        return []
    while rest and is_module(f"{module}.{rest[0]}"):
        module = f"{module}.{rest.pop(0)}"
    return [(module, rest[0] if rest and not rest[0].startswith("__") else _WHOLE)]


@cache
def _registry_homes(name: Name) -> list[str]:
    """If the name is a `Registry`, the modules whose functions it holds."""
    for node in parse(name[0]).statements.get(name[1], ()):
        match node:
            case ast.Assign(value=ast.Call(ast.Name("Registry"), [_, _, *homes])):
                return [module for home in homes for module in submodules(ast.literal_eval(home))]
    return []
