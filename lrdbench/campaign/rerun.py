"""``lrdbench run FOLDER``: a finished run again, from the manifest and the code that it holds."""

import json
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from lrdbench.campaign.engine import console
from lrdbench.campaign.loading import load_manifest, to_yaml
from lrdbench.core.errors import InputError, LrdbenchError
from lrdbench.core.hashing import sha256
from lrdbench.core.identity import digest, slug
from lrdbench.manifest.document import read_document
from lrdbench.manifest.model import Manifest
from lrdbench.manifest.settings import Report
from lrdbench.runs import layout
from lrdbench.runs.folder import read_table
from lrdbench.runs.inputs import InputFile, Inputs, nesting, read_inputs, with_paths
from lrdbench.runs.integrity import missing_files

_UNPACKED = ".reruns"
# Another processor or library may round differently.
_TOLERANCE = 1e-9
_LISTED = 10


def unpack(folder: Path, data_dir: Path | None) -> Manifest:
    """Copy the run's inputs to a new folder under the working directory, and load its manifest.

    Files that the folder does not hold are looked for in ``data_dir``, or else here and where
    they first were.
    """
    needed = (layout.MANIFEST, layout.INPUTS_LIST, layout.ENVIRONMENT, f"{layout.INPUTS}/")
    if lost := [name for name in missing_files(folder) if name.startswith(needed)]:
        raise InputError(f"{folder} cannot be run again: it has lost {', '.join(lost[:_LISTED])}")
    document, inputs = read_document(folder / layout.MANIFEST), read_inputs(folder)
    moved = inputs.relative_paths if inputs else {}
    data = with_paths(document.data, lambda _, text: moved.get(text, text))
    export_root = _redirect(data, folder)
    run_id = json.loads((folder / layout.SUMMARY).read_bytes())["run_id"]
    home = Path(export_root, _UNPACKED, f"{slug(run_id)}-{digest(run_id)[:6]}").absolute()
    base = (data_dir or Path()).absolute()
    if inputs:
        originals = _originals(folder, inputs, data_dir)
        base = home / nesting(inputs.base_dir, [*originals, *inputs.import_paths])
        _lay_out(home, base, inputs, originals)
    path = (base if inputs else home) / ".manifest.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((document.text if data == document.data else to_yaml(data)).encode())
    if code := _code_named(document.data):
        held = f"as copied to {folder / layout.INPUTS}" if inputs else f"as found from {base}"
        console.note("note", [f"this runs the study's own code, {held}: {', '.join(code)}"])
    if differing := list(_other_versions(folder)):
        advice = f"{folder / layout.REQUIREMENTS} pins them" if inputs else "numbers may differ"
        console.note("warning", [f"the run used other versions ({advice}): {', '.join(differing)}"])
    return load_manifest(path, base_dir=base)


def require_same_numbers(old: Path, new: Path) -> None:
    """Print whether the estimates, intervals and metrics came out the same, and raise if not."""
    if old.resolve() == new.resolve():
        console.note("note", ["that folder is this run's own, so nothing was computed again"])
        return
    first, second = _numbers(old), _numbers(new)
    alike = first.shape == second.shape and (np.isnan(first) == np.isnan(second)).all()
    differs = alike and first != second
    largest = np.nanmax(np.abs(first - second)[differs], initial=0) if alike else np.inf
    same = str(largest <= _TOLERANCE).lower()
    console.print_pairs({"same_numbers": same, "largest_difference": f"{largest:g}"})
    if largest > _TOLERANCE:
        raise LrdbenchError(f"the numbers differ; see: lrdbench compare {old} {new}")


def _numbers(folder: Path) -> np.ndarray:
    fits = read_table(folder / layout.ESTIMATES)[["point", "ci_low", "ci_high"]]
    metrics = read_table(folder / layout.AGGREGATE)
    untimed = metrics[~metrics["metric_name"].astype(object).str.startswith("runtime")]
    return np.concatenate([fits.to_numpy(float).ravel(), untimed["value"].to_numpy(float)])


def _redirect(data: dict[str, Any], folder: Path) -> str:
    """Keep a repeated run's output inside the working directory, and return its export root."""
    report, execution = data.get("report") or {}, data.get("execution") or {}
    for block, key in ((report, "export_root"), (execution, "estimate_cache_dir")):
        path = Path(str(block.get(key) or ""))
        if path.is_absolute() or ".." in path.parts or str(path).startswith("~"):
            del block[key]
    if report.get("benchmark_run") and (folder / layout.BENCHMARK_RUN).is_dir():
        report["benchmark_run"] = str(folder.absolute() / layout.BENCHMARK_RUN)
    return report.get("export_root") or Report.model_fields["export_root"].default


def _originals(folder: Path, inputs: Inputs, data_dir: Path | None) -> dict[str, Path]:
    """Each input's path from the manifest -> a file with its content."""
    places = [data_dir] if data_dir else [Path(), Path(inputs.base_dir)]
    found, faults = {}, []
    for file in inputs.files:
        candidates = list(_candidates(file, folder, places))
        if same := next((path for path in candidates if sha256(path) == file.sha256), None):
            found[file.path] = same.absolute()
        elif candidates:
            faults.append(f"{candidates[0]} is not the file that the run read: its SHA-256 differs")
        else:
            faults.append(f"{file.path} was not found")
    if faults:
        more = [f"and {len(faults) - _LISTED:,} more"] if len(faults) > _LISTED else []
        head = "a run folder does not hold data files; give the folder of these with --base-dir"
        raise InputError("\n  ".join([head, *faults[:_LISTED], *more]))
    return found


def _candidates(file: InputFile, folder: Path, places: list[Path]) -> Iterator[Path]:
    """Where a file may be: in each place, try its whole path, then with leading folders dropped."""
    parts = Path(file.path).parts
    ways = (place.joinpath(*parts[at:]) for at in range(len(parts)) for place in places)
    yield from filter(os.path.isfile, [folder / file.kept_as] if file.kept_as else ways)


def _lay_out(home: Path, base: Path, inputs: Inputs, originals: dict[str, Path]) -> None:
    """Copy the inputs, so that the code cannot alter the run folder or import files added to it."""
    if home.exists():
        shutil.rmtree(home)
    for file in inputs.files:
        target = Path(os.path.normpath(base / file.path))
        if not target.is_relative_to(home):
            raise InputError(f"{layout.INPUTS_LIST} places {file.path} outside the study")
        target.parent.mkdir(parents=True, exist_ok=True)
        if file.kept_as:
            shutil.copyfile(originals[file.path], target)
            target.chmod(target.stat().st_mode | (stat.S_IXUSR if file.executable else 0))
        else:
            target.symlink_to(originals[file.path])
    if paths := [os.path.normpath(base / path) for path in inputs.import_paths]:
        sys.path[:0] = paths
        inherited = filter(None, [os.environ.get("PYTHONPATH")])
        os.environ["PYTHONPATH"] = os.pathsep.join([*paths, *inherited])


def _code_named(data: dict[str, Any]) -> list[str]:
    named: list[str] = []

    def note(key: str, text: str) -> str:
        if key == "function":
            named.append(text)
        return text

    with_paths(data, note)
    entries = (entry for entry in data["estimators"] if isinstance(entry, dict))
    commands = (" ".join(map(str, entry["command"])) for entry in entries if entry.get("command"))
    return list(dict.fromkeys([*named, *commands]))


def _other_versions(folder: Path) -> Iterator[str]:
    used = json.loads((folder / layout.ENVIRONMENT).read_bytes())["package_versions"]
    for name, version in used.items():
        here = next((found.version for found in metadata.distributions(name=name)), "none")
        if here != version:
            yield f"{name} {version} (here {here})"
