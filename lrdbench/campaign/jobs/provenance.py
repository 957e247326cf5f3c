"""Record what is needed to repeat and cite a run: the user's code, versions and references."""

import glob
import os
import platform
import shutil
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from lrdbench.core.citations import bibtex
from lrdbench.core.estimands import Mode
from lrdbench.core.hashing import sha256
from lrdbench.core.plugins.depends import is_private
from lrdbench.core.plugins.loading import UserCode, UserFunction
from lrdbench.core.registry import Component
from lrdbench.core.shareable import without_folders
from lrdbench.core.version import FORMAT_VERSION, __version__
from lrdbench.estimators.conda.estimator import CondaCommand
from lrdbench.estimators.interval_registry import INTERVALS
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.evaluation.registry import METRICS
from lrdbench.manifest.document import parse_document
from lrdbench.manifest.model import Manifest
from lrdbench.manifest.settings import SeriesIndex
from lrdbench.records.sources import Observed, Simulated
from lrdbench.runs import layout
from lrdbench.runs.folder import write_twins
from lrdbench.runs.inputs import InputFile, Inputs, nesting, with_paths
from lrdbench.store.files import atomic, json_bytes, write_bytes

_PACKAGES = "numpy scipy pandas pyarrow numba PyWavelets scikit-learn torch snakemake matplotlib"
# Files are copied, the smallest first, up to this total. The rest are treated as data files are.
_MAX_KEPT_BYTES = 2**30


def export_provenance(manifest: Manifest, folder: Path) -> None:
    named = dict.fromkeys(_user_code(manifest))
    codes = list(dict.fromkeys(code for _, code in named))
    _export_inputs(manifest, codes, folder)
    if named:
        versions = {each.name: each.entry.version or "" for each in manifest.estimators}
        rows = [_plugin_row(name, code, versions.get(name, "")) for name, code in named]
        write_twins(folder, layout.PLUGINS, pd.DataFrame(rows))
    environment = _environment(manifest, codes, folder.name)
    pins = "".join(f"{name}=={v}\n" for name, v in environment["package_versions"].items())
    write_bytes(folder / layout.REQUIREMENTS, pins.encode())
    write_bytes(folder / layout.ENVIRONMENT, json_bytes(environment))
    write_bytes(folder / layout.REFERENCES, bibtex(cited(manifest)).encode())


def cited(manifest: Manifest) -> set[str]:
    """The bibliography's keys for the built-in parts of a study."""
    used: list[Component] = [METRICS[r.name] for r in manifest.metrics if r.name in METRICS]
    for each in manifest.estimators:
        if each.code is None:
            used.append(each.method)
        names = map(each.build().ci_method, {cell.spec.n for cell in manifest.cells})
        used += [INTERVALS[name] for name in names if name]
    for cell in (*manifest.cells, *manifest.training_cells):
        used += [step.operator for step in (*cell.source.chain, *cell.steps) if not step.code]
        if isinstance(cell.source, Simulated) and not cell.source.function:
            used.append(cell.source.generator)
    if manifest.settings.diagnose:
        used.append(ESTIMATORS["DiagnosisDiscriminator"])
    keys = {key for component in set(used) for key in component.cites.split()}
    # The source of the Monte Carlo standard errors.
    return keys if manifest.mode is Mode.OBSERVATIONAL else keys | {"morris2019"}


def _user_code(manifest: Manifest) -> Iterator[tuple[str, UserCode]]:
    yield from ((each.name, each.code) for each in manifest.estimators if each.code)
    for cell in (*manifest.cells, *manifest.training_cells):
        if isinstance(cell.source, Simulated) and cell.source.function:
            yield cell.source.family, cell.source.function
        yield from ((s.name, s.code) for s in (*cell.source.chain, *cell.steps) if s.code)
    yield from manifest.metric_code.items()


def _export_inputs(manifest: Manifest, codes: list[UserCode], folder: Path) -> None:
    base = manifest.base_dir
    models = (each.params.get("model_path") for each in manifest.estimators if not each.code)
    own = [file for code in codes for file in code.provenance.files]
    data = {_place(file, base): digest for file, digest in _data_files(manifest)}
    to_keep = {_place(file, base): file for file in [*own, *map(Path, filter(None, models))]}
    files, room = [], _MAX_KEPT_BYTES
    inside = layout.INPUTS / nesting(str(base), list(to_keep))
    for place, file in sorted(to_keep.items(), key=lambda pair: pair[1].stat().st_size):
        # A run folder is for sharing, so it holds neither secrets nor the study's data files.
        is_shared = place not in data and not is_private(file, base)
        room -= file.stat().st_size if is_shared else 0
        kept = os.path.normpath(inside / place) if is_shared and room >= 0 else None
        if kept:
            with atomic(folder / kept) as temporary:
                shutil.copyfile(file, temporary)
        runs = os.access(file, os.X_OK)
        files.append(InputFile(path=place, sha256=sha256(file), kept_as=kept, executable=runs))
    for environment in {code.environment for code in codes if isinstance(code, CondaCommand)}:
        place = _place(environment.lock, base)
        kept = os.path.normpath(inside / place)
        write_bytes(folder / kept, yaml.safe_dump(environment.resolved()).encode())
        files = [file for file in files if file.path != place]
        files.append(InputFile(path=place, sha256=sha256(folder / kept), kept_as=kept))
    for code in codes:
        code.unchanged()  # or its copy would not give the results
    files += [InputFile(path=p, sha256=digest) for p, digest in data.items() if p not in to_keep]
    inputs = Inputs(
        base_dir=str(base),
        files=files,
        import_paths=sorted({_place(path, base) for code in codes for path in _import_paths(code)}),
        relative_paths=_relative_paths(manifest, {*to_keep, *data}) if files else {},
    )
    write_bytes(folder / layout.INPUTS_LIST, json_bytes(inputs.model_dump()))


def _place(path: Path, base: Path) -> str:
    """The path relative to the manifest's folder, whether or not its links are resolved."""
    ways = (os.path.relpath(path, start) for start in (base, base.resolve()))
    return min(ways, key=lambda way: Path(way).parts.count(".."))


def _data_files(manifest: Manifest) -> Iterator[tuple[Path, str]]:
    if not isinstance(source := manifest.settings.source, SeriesIndex):
        return
    from lrdbench.readers.paths import find_files

    read = (c.source.series for c in manifest.cells if isinstance(c.source, Observed))
    hashed = {series.file: series.annotations.get("source_sha256") for series in read}
    for entry in source.series:
        files = list(find_files(entry, manifest.base_dir).values())
        if participants := getattr(entry, "participants", None):
            files.append(manifest.base_dir / Path(participants).expanduser())
        for file in files:
            yield file, hashed.get(file) or sha256(file)


def _import_paths(code: UserCode) -> Iterator[Path]:
    """The entries of ``sys.path`` on which its modules were found, where not beside its file."""
    where = code.reference.rpartition(":")[0]
    entries = sorted((Path(entry).absolute() for entry in sys.path), key=lambda p: -len(p.parts))
    for file in code.provenance.files if isinstance(code, UserFunction) else ():
        beside = where.endswith(".py") and file.is_relative_to(Path(where).parent)
        if file.suffix == ".py" and not beside:
            yield from [entry for entry in entries if file.is_relative_to(entry)][:1]


def _relative_paths(manifest: Manifest, places: set[str]) -> dict[str, str]:
    found = {}

    def note(key: str, text: str) -> str:
        written, colon, name = text.rpartition(":") if key == "function" else (text, "", "")
        path = manifest.base_dir / os.path.expanduser(written)  # noqa: PTH111 - never raises
        place = _place(path.resolve() if key == "function" else path, manifest.base_dir)
        # A module's name, or a command's argument, counts as a path only if it names an input file.
        is_path = place in places or key == "depends" or (key == "path" and glob.has_magic(text))
        if is_path and place != os.path.normpath(written):
            found[text] = ("./" if key == "command" else "") + place + colon + name
        return text

    with_paths(parse_document(manifest.text, "").data, note)
    return found


def _plugin_row(name: str, code: UserCode, version: str) -> dict[str, str]:
    where, _, function = code.reference.rpartition(":")
    is_function, files = isinstance(code, UserFunction), code.provenance.files
    return {
        "plugin_name": name,
        "module_name_or_path": without_folders(where if is_function else code.reference),
        "entry_point_name": function if is_function else "",
        "version": version,
        "status": "ok",
        "failure_reason": "",
        "source_hash": sha256(files[0]) if files else code.provenance.key,
    }


def _environment(manifest: Manifest, codes: list[UserCode], run_id: str) -> dict[str, Any]:
    versions = {"lrdbench": __version__} | {
        name: found.version
        for name in _PACKAGES.split()
        for found in metadata.distributions(name=name)
    }
    versions |= sorted({package for code in codes for package in code.provenance.packages})
    settings = manifest.settings
    return {
        "run_id": run_id,
        "manifest_id": manifest.manifest_id,
        "format_version": FORMAT_VERSION,
        "created_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "python_version": platform.python_version(),
        "python_executable": sys.executable,
        "platform": platform.platform(),
        "machine": platform.machine(),
        "processor": platform.processor(),
        "package_versions": versions,
        "seed_policy": settings.seeds.model_dump(),
        "execution": settings.execution.model_dump(exclude_unset=True),
        "uncertainty": settings.uncertainty.model_dump(exclude_unset=True),
    }
