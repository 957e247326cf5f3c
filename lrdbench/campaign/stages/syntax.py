"""The package's source as syntax: what each module binds, and what each statement uses."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from lrdbench.core.bundle import PACKAGE

Name = tuple[str, str]  # module, top-level name


@dataclass
class Module:
    # The statements that bind each top-level name; under "", those that bind none.
    statements: dict[str, list[ast.stmt]] = field(default_factory=dict)
    # From a name to the dotted path of what it imports.
    imports: dict[str, str] = field(default_factory=dict)


class Statement:
    """One statement without its comments, docstrings or layout."""

    def __init__(self, node: ast.stmt, module_name: str) -> None:
        # The dotted names that it mentions, and the imports inside it.
        self.uses: set[str] = set()
        self.imports: list[tuple[str, str]] = []
        self._module_name = module_name
        self._words: list[str] = []
        self._read(node)
        self.text = " ".join(self._words)

    def _read(self, node: Any) -> None:
        """Turn a node into words. Unlike `ast.dump`, this is fast and the same in every Python."""
        if isinstance(node, list):
            for item in node:
                self._read(item)
        elif isinstance(node, ast.Constant):
            self._words.append(repr(node.value))
        elif not isinstance(node, ast.AST):
            self._words.append(repr(node))
        elif dotted := _dotted(node):
            self.uses.add(dotted)
            self._words.append(dotted)
        elif not _is_docstring(node):
            if isinstance(node, ast.Import | ast.ImportFrom):
                self.imports += _imported(node, self._module_name)
            self._words.append(f"({type(node).__name__}")
            for name in node._fields:
                if value := getattr(node, name, None):
                    self._words.append(name)
                    self._read(value)
            self._words.append(")")


def _dotted(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute):
        return (owner := _dotted(node.value)) and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _source_file(module_name: str) -> Path:
    path = PACKAGE.joinpath(*module_name.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def is_module(name: str) -> bool:
    """Whether it is one of ours. The case must match, even where the file system ignores it."""
    is_ours = name.partition(".")[0] == "lrdbench"
    return is_ours and name.islower() and _source_file(name).is_file()


def submodules(module_name: str) -> list[str]:
    """A module, and those directly inside it if it is a package."""
    file = _source_file(module_name)
    inside = file.parent.glob("[!_]*.py") if file.stem == "__init__" else ()
    return [module_name, *(f"{module_name}.{path.stem}" for path in inside)]


def _imported(node: ast.Import | ast.ImportFrom, module_name: str) -> Iterator[tuple[str, str]]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            top = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (top, top)
        return
    source = node.module or ""
    if node.level:
        is_package = _source_file(module_name).stem == "__init__"
        package = module_name if is_package else module_name.rpartition(".")[0]
        source = resolve_name("." * node.level + source, package)
    for alias in node.names:
        yield alias.asname or alias.name, f"{source}.{alias.name}"


@cache
def parse(module_name: str) -> Module:
    module = Module({"": []})
    for node in _top_level(ast.parse(_source_file(module_name).read_bytes()).body):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module.imports.update(_imported(node, module_name))
        elif not _is_docstring(node):
            for name in _bound_names(node, module_name):
                module.statements.setdefault(name, []).append(node)
    return module


def _top_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.If) and _dotted(node.test) == "TYPE_CHECKING":
            yield from (*node.body, *node.orelse)
        else:
            yield node


def _bound_names(node: ast.stmt, module_name: str) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    match node:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return {name}
        case ast.Assign([ast.Tuple(items)]) if all(isinstance(item, ast.Name) for item in items):
            return {ast.unparse(item) for item in items}
    # Anything else, such as a loop or ``TABLE[key] = value``, may also change other objects.
    names = {""}
    for inner in ast.walk(node):
        if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
            names.add(inner.id)
        elif isinstance(inner, ast.FunctionDef | ast.ClassDef):
            names.add(inner.name)
        elif isinstance(inner, ast.Import | ast.ImportFrom):
            names.update(dict(_imported(inner, module_name)))
    return names
