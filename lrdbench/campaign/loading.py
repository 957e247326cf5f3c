"""`load_manifest`: from a path, a suite's name or a mapping."""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from lrdbench.core.arguments import as_path
from lrdbench.core.bundle import suites
from lrdbench.core.errors import InputError, ManifestError, Problem, unknown
from lrdbench.core.limits import MAX_MANIFEST_DEPTH
from lrdbench.evaluation.registry import METRICS
from lrdbench.manifest.document import parse_document, read_document
from lrdbench.manifest.model import Manifest
from lrdbench.manifest.resolve import Catalogue, resolve
from lrdbench.report.figures.registry import FIGURES

CATALOGUE = Catalogue(METRICS, FIGURES)

ManifestSource = Manifest | Mapping[str, Any] | str | os.PathLike[str]


def load_manifest(source: ManifestSource, *, base_dir: str | Path | None = None) -> Manifest:
    """Read a manifest, the description of a study, and check it.

    If it names a ``function``, that code is run, so load only manifests that you trust.

    Parameters
    ----------
    source
        The path of a YAML file, the name of a bundled suite, or a mapping with a manifest's keys.
        In a mapping, ``function`` may hold the function itself. A manifest that is already loaded
        is returned as it is.
    base_dir
        Where its relative paths start. By default that is the file's folder or, for a mapping,
        the working directory.

    Returns
    -------
    Manifest
        To pass to `BenchmarkRunner`. Its public attributes are ``name``, ``manifest_id``, ``mode``
        and ``warnings``.

    Raises
    ------
    ManifestError
        With every problem that the manifest has.

    Examples
    --------
    >>> from lrdbench import load_manifest
    >>> load_manifest("smoke_ground_truth").mode.value
    'ground_truth'
    """
    if isinstance(source, Manifest):
        return source
    path = None
    base_dir = None if base_dir is None else as_path("base_dir", base_dir)
    if isinstance(source, Mapping):
        named = _with_references(source, Path(base_dir or ".").absolute())
        document = parse_document(to_yaml(named), "<mapping>")
    else:
        path = find_manifest(
            Path(source) if isinstance(source, str) else as_path("a manifest", source)
        )
        document = read_document(path)
    base = Path(base_dir or (path.parent if path else ".")).absolute()
    return resolve(document, path and path.absolute(), base, CATALOGUE)


def _with_references(node: Any, base_dir: Path, depth: int = 0) -> Any:
    """The mapping with each function that it holds replaced by a name that workers can load."""
    if depth > MAX_MANIFEST_DEPTH:
        return node
    if isinstance(node, list | tuple):
        return [_with_references(item, base_dir, depth + 1) for item in node]
    if not isinstance(node, Mapping):
        return node
    named = {key: _with_references(value, base_dir, depth + 1) for key, value in node.items()}
    function = named.get("function")
    if isinstance(function, str) and function.startswith("__main__:"):
        function = getattr(sys.modules["__main__"], function.partition(":")[2], None)
    if callable(function):
        from lrdbench.core.plugins.notebooks import reference_to

        named["function"] = reference_to(function, base_dir)
    return named


def find_manifest(given: Path) -> Path:
    if os.path.isfile(given):  # noqa: PTH113 - Path.is_file raises for a name that is too long
        return given
    bundled = suites()
    if str(given).removesuffix(".yaml") in bundled:
        return bundled[given.stem]
    nearby = [str(path) for path in given.parent.glob("*.y*ml")]
    message = f"no such file or suite; {unknown('manifest', str(given), [*nearby, *bundled])}"
    raise ManifestError([Problem(str(given), None, "", message)])


class _Dumper(yaml.SafeDumper):
    """Quotes text that YAML 1.2 would read as a number, such as ``1e3``."""


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    style = "'" if text[:1] in "+-.0123456789" or text.lower() in ("true", "false") else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _represent_text)


def to_yaml(mapping: Mapping[str, Any]) -> str:
    try:
        plain = json.loads(json.dumps(mapping, default=_plain))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"a manifest holds only text, numbers, lists and mappings: {error}"
        ) from None
    return yaml.dump(
        plain, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None
    )


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else os.fspath(value)
