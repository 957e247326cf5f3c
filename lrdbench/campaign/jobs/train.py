"""The rule `train`: one learned estimator's model, from the ``ml_training`` records."""

from __future__ import annotations

import json
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lrdbench.campaign.jobs.keyed_estimator import KeyedEstimator
from lrdbench.campaign.jobs.materialise import cell_key
from lrdbench.campaign.jobs.stage import Cost
from lrdbench.campaign.planning.fingerprint import code_hash
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.identity import digest
from lrdbench.estimators.registry import Method
from lrdbench.manifest.model import Enrolled, Manifest
from lrdbench.numerics.rows import chunks
from lrdbench.records.cells import Cell
from lrdbench.store import parts
from lrdbench.store.files import atomic, json_bytes, sha256, write_bytes

if TYPE_CHECKING:
    from lrdbench.campaign.engine.workers import Workers
    from lrdbench.campaign.planning.plan import Plan

_SECONDS_A_SAMPLE = 1e-5
_BYTES_A_SAMPLE = 24
_BYTES_OF_LIBRARIES = 1e9


def model_key(enrolled: Enrolled, manifest: Manifest) -> str | None:
    """None for an estimator that the campaign does not train."""
    method = enrolled.method
    if method.learner is None or enrolled.params.get("model_path"):
        return None
    return digest(
        code_hash(train, method.function),
        # A stored forest may not load in another version, or may not predict the same.
        [found.version for name in _libraries(method) for found in distributions(name=name)],
        enrolled.build().params,
        sorted((cell_key(cell), cell.size) for cell in manifest.training_cells),
        manifest.settings.ml_training.validation_fraction,
    )


def _libraries(method: Method) -> list[str]:
    assert method.learner
    return [method.learner.requires[0]] if method.learner.requires else ["scikit-learn", "skops"]


def model_files(keyed: KeyedEstimator) -> list[str]:
    """The model and its summary, relative to a store."""
    suffixes = ("model", "json") if keyed.model_key else ()
    return [f"{parts.MODELS}/{keyed.model_key}.{suffix}" for suffix in suffixes]


def model_paths(plan: Plan, keyed: KeyedEstimator) -> list[Path]:
    return [plan.located[name] for name in model_files(keyed)]


def with_model(plan: Plan, keyed: KeyedEstimator) -> KeyedEstimator:
    """The estimator, told where its trained model lies."""
    paths = model_paths(plan, keyed)
    return keyed.overridden(model_path=str(paths[0])) if paths else keyed


def cost(plan: Plan, output: Path) -> Cost:
    samples = sum(cell.size * cell.spec.n for cell in plan.campaign.manifest.training_cells)
    return Cost(samples * _SECONDS_A_SAMPLE, samples * _BYTES_A_SAMPLE + _BYTES_OF_LIBRARIES)


def run(plan: Plan, workers: Workers, output: Path) -> None:
    manifest = plan.campaign.manifest
    keyed = next(each for each in plan.campaign.estimators if each.model_key == output.stem)
    held_out = manifest.settings.ml_training.validation_fraction
    workers.call(train, keyed.enrolled, manifest.training_cells, held_out, output)


def train(enrolled: Enrolled, cells: Sequence[Cell], held_out: float, output: Path) -> None:
    from lrdbench.estimators.learning.training import train_model

    series: list[np.ndarray] = []
    labels: list[float] = []
    groups: list[int] = []
    first_group: dict[str, int] = {}
    # In an order of their own, so that the model depends on the set of cells alone.
    for cell in sorted(cells, key=lambda cell: cell.identity):
        source = cell.source
        label = cell.spec.truths[Estimand.H]
        first = first_group.setdefault(source.origin, len(groups))
        for piece in chunks(cell.size, cell.spec.n):
            values = cell.values(range(cell.size)[piece])
            series += list(np.diff(values, axis=1) if cell.spec.kind is Kind.PATH else values)
        labels += [label] * cell.size  # type: ignore[list-item]
        groups += range(first, first + cell.size)
    with atomic(output) as partial:
        summary = train_model(
            enrolled.build(), series, np.array(labels), np.array(groups), held_out, partial
        )
    described = {"summary": summary, "sha256": sha256(output)}
    write_bytes(output.with_suffix(".json"), json_bytes(described))


def read_training_summary(model: Path) -> dict[str, Any]:
    return json.loads(model.with_suffix(".json").read_bytes())["summary"]


def is_whole(model: Path) -> bool:
    """Whether a stored model has the hash that its summary recorded."""
    try:
        return json.loads(model.with_suffix(".json").read_bytes())["sha256"] == sha256(model)
    except (ValueError, KeyError):
        return False
