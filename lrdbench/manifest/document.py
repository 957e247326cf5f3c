"""YAML text to plain values that remember their lines.

Scalars follow YAML 1.2, where ``1e-4`` is a number and ``no`` and ``1:30`` are text.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from lrdbench.core.errors import ManifestError, Problem
from lrdbench.core.limits import MAX_MANIFEST_BYTES, MAX_MANIFEST_DEPTH, MAX_MANIFEST_VALUES
from lrdbench.core.parameters import Location

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

# Values of these keys are names, and keep their spelling even if it reads as a number.
_TEXT_KEYS = frozenset(
    "name manifest_id description family version label severity record_id path export_root "  # noqa: SIM905
    "value_column value_columns time_column na_values subject session channel condition "
    "series_by path_pattern participants segment_id sheet command depends scenario".split()
)
_MOST_PROBLEMS = 100
_WORDS: dict[str, Any] = {"true": True, "false": False, ".nan": float("nan")}
_WORDS |= {".inf": float("inf"), "+.inf": float("inf"), "-.inf": float("-inf")}
_NULLS = ("", "~", "null", "Null", "NULL")
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,99}(_[0-9]{3}){0,9})")
_FLOAT = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?")


@dataclass
class Document:
    """A parsed manifest, and what has been found wrong with it so far."""

    file: str
    text: str
    data: dict[str, Any] = field(default_factory=dict)
    root: yaml.Node | None = None
    problems: dict[Problem, None] = field(default_factory=dict)
    warnings: dict[Problem, None] = field(default_factory=dict)

    def error(self, where: Location, message: str) -> None:
        self._note(self.problems, where, message)

    def warn(self, where: Location, message: str) -> None:
        self._note(self.warnings, where, message)

    def unknown_key(self, where: Location, message: str) -> None:
        validation = self.data.get("validation")
        reject = validation.get("reject_unknown_keys") if isinstance(validation, dict) else True
        tolerated = str(reject).lower() in ("false", "no", "off")
        (self.warn if tolerated else self.error)(where, message)

    def raise_problems(self) -> None:
        if self.problems:
            raise ManifestError(sorted(self.problems, key=lambda problem: problem.line or 0))

    def _note(self, noted: dict[Problem, None], where: Location, message: str) -> None:
        """Record a problem. Their number is limited, since finding a line scans the document."""
        if len(noted) < _MOST_PROBLEMS:
            noted[self._problem(where, message)] = None
        else:
            noted[Problem(self.file, None, "", f"only {_MOST_PROBLEMS} problems are listed")] = None

    def _problem(self, where: Location, message: str) -> Problem:
        node, line = self.root, 1 if self.root else None
        for step in where:
            if isinstance(node, yaml.MappingNode):
                key, node = next((p for p in node.value if p[0].value == step), (None, None))
                line = key.start_mark.line + 1 if key else line
            elif isinstance(node, yaml.SequenceNode) and step in range(len(node.value)):
                node = node.value[int(step)]
                line = node.start_mark.line + 1
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in where)
        return Problem(self.file, line, path.removeprefix("."), message)


def read_document(path: Path) -> Document:
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_MANIFEST_BYTES + 1)
        if len(content) > MAX_MANIFEST_BYTES:
            raise _refusal(str(path), None, f"larger than the limit, {MAX_MANIFEST_BYTES:,} bytes")
        return parse_document(content.decode("utf-8-sig"), str(path))
    except OSError as error:
        raise _refusal(str(path), None, f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _refusal(str(path), line, "not UTF-8 text; save the manifest as UTF-8") from None


def parse_document(text: str, file: str) -> Document:
    """Raises for text that is not a YAML mapping; repeated keys are left in ``problems``."""
    try:
        _check_size(text, file)
        document = Document(file, text, root=yaml.compose(text, _LOADER))
    except yaml.MarkedYAMLError as error:
        raise _refusal(file, *_syntax_error(error, text)) from None
    except yaml.YAMLError as error:
        raise _refusal(file, None, f"not valid YAML: {str(error).splitlines()[0]}") from None
    if not isinstance(document.root, yaml.MappingNode):
        raise _refusal(file, 1, "a manifest is a YAML mapping, with keys such as name and mode")
    document.data = _build(document.root, "", document)
    return document


def _refusal(file: str, line: int | None, message: str) -> ManifestError:
    return ManifestError([Problem(file, line, "", message)])


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> tuple[int, str]:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    message = f"not valid YAML: {error.problem}"
    if error.context_mark and error.context_mark.line + 1 != line:
        message += f" ({error.context} that starts on line {error.context_mark.line + 1})"
    before, here = ["", *text.splitlines(), ""][: line + 1][-2:]
    if re.match(r" *\t", here):
        message += "; indent with spaces, not tabs"
    elif here.startswith("```"):
        message += "; remove the Markdown fence"
    elif "\N{NO-BREAK SPACE}" in before + here:
        message += "; retype the no-break space on this line or the one before"
    return line, message


def _check_size(text: str, file: str) -> None:
    """Measure the document as its aliases would expand it, without building it."""
    count = 0
    opened: list[list[Any]] = []  # anchor, count at the start, depth below
    anchored: dict[str | None, tuple[int, int]] = {}  # size and depth
    for event in yaml.parse(text, _LOADER):
        depth = 0
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append([event.anchor, count, 0])
            anchored[event.anchor] = (0, MAX_MANIFEST_DEPTH + 1)  # an alias inside never ends
            count += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start, below = opened.pop()
            depth = below + 1
            anchored[anchor] = (count - start, depth)
        elif isinstance(event, yaml.AliasEvent):
            size, depth = anchored.get(event.anchor, (1, 0))
            count += size
        else:
            count += 1
        if opened:
            opened[-1][2] = max(opened[-1][2], depth)
        if len(opened) + depth > MAX_MANIFEST_DEPTH:
            excess = f"nested deeper than the limit, {MAX_MANIFEST_DEPTH} levels"
        elif count > MAX_MANIFEST_VALUES:
            excess = f"more values than the limit, {MAX_MANIFEST_VALUES:,}, counting aliases"
        else:
            continue
        raise _refusal(file, event.start_mark.line + 1 if event.start_mark else None, excess)


def _build(node: yaml.Node, key: str, document: Document) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_build(item, key, document) for item in node.value]
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.style else scalar(node.value, key)
    merged: list[dict[str, Any]] = []
    own: dict[str, Any] = {}
    for key_node, value_node in node.value:
        name, fault = key_node.value, None
        if not isinstance(name, str):
            name, fault = "", "a key must be text"
        elif name in own:
            fault = "this key is repeated"
        value = _build(value_node, name, document)
        if name == "<<":
            parts = value if isinstance(value, list) else [value]
            merged += [part for part in parts if isinstance(part, dict)]
            if not all(isinstance(part, dict) for part in parts):
                fault = "only mappings can be merged"
        elif not fault:
            own[name] = value
        if fault:
            problem = Problem(document.file, key_node.start_mark.line + 1, name, fault)
            document.problems[problem] = None
    return {name: value for part in (*reversed(merged), own) for name, value in part.items()}


def scalar(text: str, key: str) -> Any:
    if text in _NULLS:
        return None
    if key in _TEXT_KEYS:
        return text
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else _WORDS.get(text.lower(), text)
