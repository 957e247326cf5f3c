"""A manifest from a path, a suite's name, a mapping or Snakemake's ``config``."""

import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from lrdbench.core.arguments import as_path
from lrdbench.core.bundle import suites
from lrdbench.core.errors import InputError, ManifestError, Problem, unknown
from lrdbench.core.limits import MAX_MANIFEST_DEPTH
from lrdbench.evaluation.registry import METRICS
from lrdbench.manifest.document import Document, parse_document, read_document, scalar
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


def merged_document(files: Sequence[Path], overrides: Mapping[str, Any]) -> Document:
    """What Snakemake makes of ``--configfile`` and ``--config``, read by our rules of YAML."""
    documents = [read_document(file) for file in files]
    if len(documents) == 1 and not overrides:
        return documents[0]
    for document in documents:
        document.raise_problems()
    # Snakemake leaves every nested value of --config as text.
    layers = [*(each.data for each in documents), _retyped(overrides, "", lambda text: True)]
    name = " + ".join([*map(str, files), *(["--config"] if overrides else [])])
    return _without_lines(reduce(_merged, layers), name)


def config_document(config: Mapping[str, Any], base_dir: Path) -> Document:
    """A module's ``config``. Snakemake's YAML 1.1 leaves a number such as ``1e-4`` as text."""
    resolver = yaml.resolver.Resolver()

    def may_be_unquoted(text: str) -> bool:
        return resolver.resolve(yaml.ScalarNode, text, (True, False)).endswith(":str")

    return _without_lines(
        _retyped(_with_references(config, base_dir), "", may_be_unquoted), "config"
    )


def _without_lines(data: Mapping[str, Any], name: str) -> Document:
    return replace(parse_document(to_yaml(data), name), root=None)


def _merged(first: Any, second: Any) -> Any:
    """Mappings are merged; anything else, a list too, is replaced."""
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return second
    return first | {key: _merged(first.get(key), value) for key, value in second.items()}


def _retyped(node: Any, key: str, is_unquoted: Callable[[str], bool]) -> Any:
    if isinstance(node, Mapping):
        return {name: _retyped(value, name, is_unquoted) for name, value in node.items()}
    if isinstance(node, list):
        return [_retyped(item, key, is_unquoted) for item in node]
    return scalar(node, key) if isinstance(node, str) and is_unquoted(node) else node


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
