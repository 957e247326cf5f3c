"""Check users' metrics, whose results lie in the run folder and not in the store."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lrdbench.campaign.replay.checker import ADVICE, Checker
from lrdbench.core.arrays import Vector
from lrdbench.core.worker import Worker
from lrdbench.manifest.model import Manifest
from lrdbench.runs import layout

# Only the values are compared, so their errors get the fewest resamples that work.
_RESAMPLES = 2


def check_metrics(checker: Checker) -> None:
    campaign = checker.campaign
    manifest, folder = campaign.manifest, campaign.folder
    needed = layout.AGGREGATE, layout.ESTIMATES, layout.RECORDS
    if not all((folder / name).exists() for name in needed):
        return

    def compute(worker: Worker, labels: Sequence[str]) -> list[Vector]:
        return [worker.call(_values, manifest, folder, label) for label in labels]

    for label in manifest.metric_code:
        stored = checker.workers.call(_stored_values, folder, label)
        if checker.has_changed(f"the metric {label}", [(label, stored)], compute):
            checker.warn(
                f"the metric {label} has changed: it gives another value for the same fits, though "
                f"its code is the same. It is computed again. {ADVICE}"
            )
            campaign.begin_again()
            return


def _stored_values(folder: Path, label: str) -> Vector:
    from lrdbench.runs.folder import read_table

    table = read_table(folder / layout.AGGREGATE)
    return table.loc[table["metric_name"] == label, "value"].to_numpy(float)


def _values(manifest: Manifest, folder: Path, label: str) -> Vector:
    from lrdbench.evaluation.aggregation import evaluate
    from lrdbench.runs.folder import read_evidence

    own = tuple(replace(m, resamples=_RESAMPLES) for m in manifest.metrics if m.label == label)
    _, table = evaluate(read_evidence(folder), replace(manifest, metrics=own))
    return table.loc[table["metric_name"] == label, "value"].to_numpy(float)
