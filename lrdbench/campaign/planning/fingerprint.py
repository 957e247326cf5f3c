"""Hashes of source code, so that an edit invalidates the results that it could change."""

import ast
import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from lrdbench.core.bundle import PACKAGE

Name = tuple[str, str]  # module, top-level name
_WHOLE = "*"


@dataclass
class _Module:
    lines: list[str]
    # The statements that bind each top-level name; under "", those that bind none.
    statements: dict[str, list[ast.stmt]] = field(default_factory=dict)
    imports: dict[str, Name] = field(default_factory=dict)


@cache
def code_hash(*functions: Callable[..., Any] | Name) -> str:
    """Of package functions, and of every top-level definition in the package that they reach.

    Two estimators in one file thus have hashes of their own.
    """
    pending = [f if isinstance(f, tuple) else (f.__module__, f.__name__) for f in functions]
    texts: dict[Name, str] = {}
    while pending:
        name = pending.pop()
        if name not in texts:
            texts[name], reached = _definition(name)
            pending += reached
    return hashlib.sha256(repr(sorted(texts.values())).encode()).hexdigest()


@cache
def package_hash() -> str:
    """Of everything that could change a table, a figure or the report."""
    files = (p for p in PACKAGE.rglob("*.*") if not {"__pycache__", "_bundle"} & set(p.parts))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files))).hexdigest()


@cache
def _definition(name: Name) -> tuple[str, list[Name]]:
    module_name, symbol = name
    module = _parse(module_name)
    if symbol in module.imports:
        return "", [module.imports[symbol]]
    if symbol and symbol not in module.statements:  # a whole module, or a function made at run time
        if _source_file(f"{module_name}.{symbol}").exists():
            return "", [(f"{module_name}.{symbol}", _WHOLE)]
        return "", [(module_name, each) for each in (*module.statements, *module.imports)]
    text, reached = [], [(module_name, "")]
    for statement in module.statements.get(symbol, ()):
        first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        text += module.lines[first - 1 : statement.end_lineno]
        for node in ast.walk(statement):
            if isinstance(node, ast.ImportFrom):
                reached += [target for _, target in _imported(node)]
            elif isinstance(node, ast.Name) and (
                node.id in module.statements or node.id in module.imports
            ):
                reached.append((module_name, node.id))
    return "\n".join(text), reached


def _source_file(module_name: str) -> Path:
    path = PACKAGE.joinpath(*module_name.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _imported(statement: ast.ImportFrom) -> Iterator[tuple[str, Name]]:
    if statement.module and statement.module.partition(".")[0] == "lrdbench":
        for alias in statement.names:
            yield alias.asname or alias.name, (statement.module, alias.name)


@cache
def _parse(module_name: str) -> _Module:
    source = _source_file(module_name).read_text(encoding="utf-8")
    module = _Module(source.split("\n"))
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.ImportFrom):
            module.imports.update(_imported(statement))
        elif not isinstance(statement, ast.Import) and not _is_docstring(statement):
            for name in _bound_names(statement) or [""]:
                module.statements.setdefault(name, []).append(statement)
    return module


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", statement)]
    if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        return []
    return [
        node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)
    ]
