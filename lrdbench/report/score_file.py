"""One estimator's result on a frozen suite, as a small file that can join a leaderboard."""

import json
from pathlib import Path

import pandas as pd

from lrdbench.core.hashing import package_hash
from lrdbench.core.identity import digest, slug
from lrdbench.core.results import Run
from lrdbench.manifest.model import Enrolled, Manifest
from lrdbench.report.score import overall, scenario_errors
from lrdbench.store.files import write_bytes


def write_result(
    run: Run, manifest: Manifest, suite: str, enrolled: Enrolled, folder: Path
) -> Path:
    """Other parameters, or another part of the suite, give another file name."""
    name, (error, by_scenario) = enrolled.name, scenario_errors(run)
    params = dict(enrolled.params)
    if "model_path" in params:
        params["model_path"] = Path(params["model_path"]).name
    description = manifest.settings.description
    result = {
        "suite": suite,
        "description": description,
        "series": len(run.records),
        "estimator": name,
        "params": params,
        "code_hash": enrolled.code.provenance.key if enrolled.code else package_hash(),
        "versions": run.environment["package_versions"],
        "scores": _plain(overall(run).loc[name]),
        "mcse": _plain(overall(run, "mcse").loc[name]),
        "error": error,
        "scenarios": _plain(by_scenario.loc[name]),
    }
    path = folder / suite / f"{slug(name)}-{digest(description, name, enrolled.params)[:6]}.json"
    write_bytes(path, (json.dumps(result, indent=1) + "\n").encode())
    return path


def _plain(values: pd.Series) -> dict[str, float | None]:
    return {str(key): None if pd.isna(v) else round(float(v), 5) for key, v in values.items()}
