"""The manifests that ``lrdbench analyse`` writes."""

import itertools
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lrdbench.campaign.loading import load_manifest
from lrdbench.core.errors import InputError, ManifestError
from lrdbench.core.identity import digest, slug
from lrdbench.manifest.document import parse_document
from lrdbench.manifest.model import Manifest
from lrdbench.manifest.settings import diagnose_options
from lrdbench.readers.paths import stem_of
from lrdbench.store.files import write_bytes

_CANDIDATES = ["WhittleFGN", "WhittleARFIMA", "LocalWhittle", "GPH", "WaveletVeitchAbry"]
_CANDIDATES += ["TwoStepELW", "HouPerron", "DFA", "DMA", "RS", "Higuchi"]
# Samples simulated for each cell of a benchmark, and the bounds on its replicates.
_BENCHMARK_SAMPLES, _REPLICATES = 400_000, (10, 200)


def parse_step(text: str) -> str | dict[str, Any]:
    """``band_envelope:low=8,high=13`` as an entry of ``transform``."""
    name, _, pairs = text.partition(":")
    if not pairs:
        return name
    if "=" not in pairs:
        raise InputError(
            f"--transform {text}: write a step's parameters as {name}:key=value,key=value"
        )
    try:
        params = parse_document("{" + pairs.replace("=", ": ") + "}", "--transform").data
    except ManifestError:
        raise InputError(
            f"--transform {text}: its parameters should read key=value,key=value"
        ) from None
    return {"name": name, "params": params}


def analysis_manifest(
    files: Sequence[Path], columns: Sequence[str], options: Mapping[str, Any], out: Path
) -> dict[str, Any]:
    stems = Counter(stem_of(file) for file in files)
    if "participants" in options:  # the manifest's paths start from its own folder
        options = {**options, "participants": str(Path(options["participants"]).absolute())}
    series = [
        {
            "path": str(file.absolute()),
            **({"record_id": str(file)} if stems[stem_of(file)] > 1 else {}),
            "value_columns": list(columns) or "auto",
            **({"skip_unreadable": True} if len(files) > 1 else {}),
            **options,
        }
        for file in files
    ]
    name = (files[0].name or "data") + (f" and {len(files) - 1} more" if len(files) > 1 else "")
    return {
        "manifest_id": slug(name),
        "name": name,
        "mode": "observational",
        "diagnose": True,
        "source": {"type": "csv_series_index", "series": series},
        "estimators": [],
        "metrics": ["validity_rate"],
        "report": {"export_root": str(out), "figure_set": []},
    }


def with_explicit_keys(manifest: Mapping[str, Any], out: Path) -> dict[str, Any]:
    """With every guess about the files written out, where the user can see and correct it."""
    from lrdbench.readers.read import explicit_entry

    series = [explicit_entry(entry, out) for entry in manifest["source"]["series"]]
    return {**manifest, "source": {**manifest["source"], "series": series}}


def with_figures(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """Series with labels or windows are compared in figures, which need an estimator."""
    entry = manifest["source"]["series"][0]
    steps = [step if isinstance(step, str) else step["name"] for step in entry.get("transform", ())]
    if "window" not in steps and not entry.keys() & {"path_pattern", "participants", "series_by"}:
        return dict(manifest)
    report = {key: value for key, value in manifest["report"].items() if key != "figure_set"}
    estimators = manifest["estimators"] or ["SpectralPosterior"]
    return {**manifest, "estimators": estimators, "report": report}


def benchmark_manifest(analysis: Manifest, out: Path) -> dict[str, Any]:
    """Series like the one that is analysed, over nearby values of H."""
    from lrdbench.diagnosis.similar_series import similar_series
    from lrdbench.diagnosis.verdict import diagnose

    found = [cell.record_ids(range(1))[0] for cell in analysis.cells]
    if len(found) > 1:
        names = ", ".join(found[:10])
        raise InputError(f"--benchmark models one series; choose a file and a --column ({names})")
    name, cell = found[0], analysis.cells[0]
    options = diagnose_options(analysis.settings.diagnose)
    model = similar_series(diagnose(cell.timed(), kind=cell.spec.kind, series=name, **options))
    fewest, most = _REPLICATES
    replicates = min(max(_BENCHMARK_SAMPLES // cell.spec.n, fewest), most)
    generators = [entry | {"replicates": replicates} for entry in model["generators"]]
    return {
        "manifest_id": f"like-{slug(name)}",
        "name": f"Series like {name}",
        "description": "The model fitted to the series, simulated over nearby values of H.",
        "mode": "stress_test" if model["operators"] else "ground_truth",
        "source": {"type": "generator_grid", "generators": generators},
        **({"contamination": {"operators": model["operators"]}} if model["operators"] else {}),
        "estimators": [{"name": each, "params": {"n_bootstrap": 0}} for each in _CANDIDATES],
        "metrics": ["bias", "rmse", "validity_rate"],
        "leaderboards": [
            {"name": "accuracy", "component_metrics": ["rmse"], "weights": {"rmse": 1}}
        ],
        "execution": {"records_per_job": replicates * 5},
        "report": {"export_root": str(out)},
    }


def checked(mapping: Mapping[str, Any], out: Path) -> Manifest:
    """Check the manifest. The user did not write it, so errors omit its lines and keys."""
    try:
        return load_manifest(mapping, base_dir=out)
    except ManifestError as error:
        told = (
            p.message
            if p.key.endswith(("path", "]"))
            else f"{p.key.rpartition('.')[2]}: {p.message}"
            for p in error.problems
        )
        raise InputError("\n".join(dict.fromkeys(told))) from None


def saved(manifest: Manifest) -> Manifest:
    """Write the manifest beside its runs, leaving alone any copy that the user has edited."""
    stem = f"{manifest.manifest_id}-{digest(manifest.text)[:6]}"
    for attempt in itertools.count():
        path = manifest.base_dir / f"{stem}{f'-{attempt}' if attempt else ''}.yaml"
        if not os.path.lexists(path):
            write_bytes(path, manifest.text.encode())
        if path.read_bytes() == manifest.text.encode():
            break
    return replace(manifest, path=path)
