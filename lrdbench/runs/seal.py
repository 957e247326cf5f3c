"""Finish a run folder: index every file with its hash, then write the summary."""

import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from lrdbench.core.errors import LrdbenchError
from lrdbench.core.version import FORMAT_VERSION, __version__
from lrdbench.manifest.model import Manifest
from lrdbench.runs import layout
from lrdbench.runs.contract import output_contract
from lrdbench.runs.folder import write_csv, write_twins
from lrdbench.store import journal
from lrdbench.store.files import PARTIAL, is_partial, json_bytes, write_bytes

# The first prefix that fits gives a file's ``artefact_type``.
_TYPES = {
    layout.TRAINING: "ml_training_summary",
    layout.MODELS: "ml_model",
    layout.ENVIRONMENT: "environment_snapshot",
    layout.OUTLINE: "study_outline",
    layout.MANIFEST: "manifest",
    layout.REQUIREMENTS: "requirements",
    layout.INPUTS_LIST: "input_list",
    f"{layout.INPUTS}/": "input_copy",
    layout.REFERENCES: "references",
    layout.SUMMARY: "run_summary",
    layout.REPORT: "html_report",
    f"{layout.BENCHMARK_RUN}/": "benchmark_run",
    "artefacts/": "artefact_index",
    "raw/artefacts": "artefact_index",
    "raw/values": "series_values",
    "raw/": "raw_export",
    "figures/": "figure",
    "latex/": "latex_table",
    "tables/estimator_metadata": "estimator_metadata",
    "tables/leaderboard": "leaderboard_export",
    "tables/failure": "failure_export",
    "tables/": "metric_export",
}


def folder_files(folder: Path) -> list[str]:
    """The files that lie where a run writes, relative to its folder."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(n for n in names if n.startswith(tuple(_TYPES)) and not n.endswith(PARTIAL))


def _written_hashes(folder: Path) -> dict[str, str]:
    """The hashes that the run's files had when they were written, and still have."""
    written = journal.read(folder)
    names = sorted(set(written) - {layout.SUMMARY, *layout.INDEXES})
    for name in names:
        # A change that keeps the size and date would still fail the hash that is indexed.
        if not written[name].is_intact(folder, trust_stamp=True):
            raise LrdbenchError(
                f"{folder / name} was changed during the run; the same command rebuilds the folder"
            )
    return {name: written[name].sha256 for name in names}


def seal(manifest: Manifest, folder: Path) -> None:
    summary = json_bytes(
        {
            "run_id": folder.name,
            "manifest_id": manifest.manifest_id,
            "name": manifest.name,
            "mode": manifest.mode.value,
            "format_version": FORMAT_VERSION,
            "contract_version": output_contract()["contract_version"],
            "lrdbench_version": __version__,
        }
    )
    for leftover in filter(is_partial, folder.rglob(f".*{PARTIAL}")):
        leftover.unlink()
    hashes = _written_hashes(folder) | {layout.SUMMARY: hashlib.sha256(summary).hexdigest()}
    write_index(folder, index_rows(folder.name, hashes | dict.fromkeys(layout.INDEXES, "")))
    write_bytes(folder / layout.SUMMARY, summary)


def index_rows(run_id: str, hashes: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "artefact_id": [f"{run_id}_{name.replace('/', '_')}" for name in hashes],
            "run_id": run_id,
            "artefact_type": [
                next((t for p, t in _TYPES.items() if n.startswith(p)), "other") for n in hashes
            ],
            "format": [name.rpartition(".")[2] for name in hashes],
            "path": list(hashes),
            "hash": list(hashes.values()),
            "created_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "depends_on_json": json.dumps([]),
        }
    )


def write_index(folder: Path, index: pd.DataFrame) -> None:
    write_twins(folder, layout.ARTEFACTS, index)
    write_csv(folder / layout.INDEX, index)
