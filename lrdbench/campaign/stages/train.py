"""The rule `train`: one learned estimator's model, from the ``ml_training`` records."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np

from lrdbench.campaign.stages.job import Context, Cost, Job
from lrdbench.campaign.stages.keyed_estimator import KeyedEstimator
from lrdbench.campaign.stages.materialise import cell_key
from lrdbench.campaign.workers.pool import Workers
from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.hashing import package_hash, sha256
from lrdbench.core.identity import digest
from lrdbench.estimators.registry import Examples, Method
from lrdbench.manifest.model import Enrolled, Manifest
from lrdbench.numerics.rows import chunks
from lrdbench.records.cells import Cell
from lrdbench.store import parts
from lrdbench.store.files import atomic, json_bytes, write_bytes

_SECONDS_A_SAMPLE = 1e-5
_BYTES_A_SAMPLE = 24
_BYTES_OF_LIBRARIES = 1e9
_SECONDS_A_STREAMED_SAMPLE, _SECONDS_A_STREAMED_RECORD = 1e-6, 1e-3
_BYTES_A_STREAMED_RECORD = 4000


def model_key(enrolled: Enrolled, manifest: Manifest) -> str | None:
    """None for an estimator that the campaign does not train."""
    method = enrolled.method
    if method.learner is None or not manifest.training_cells:
        return None
    if enrolled.params.get("model_path") or enrolled.build().params.get("pretrained"):
        return None
    if method.learner.missing:
        raise InputError(f"{enrolled.name}: training {method.learner.missing}")
    return digest(
        package_hash(),
        method.name,
        # A stored forest may not load in another version, or may not predict the same.
        [found.version for name in _libraries(method) for found in distributions(name=name)],
        enrolled.build().params,
        sorted((cell_key(c), c.size, c.spec.truths[Estimand.H]) for c in manifest.training_cells),
        manifest.settings.ml_training.validation_fraction,
    )


def _libraries(method: Method) -> list[str]:
    assert method.learner
    return [method.learner.requires[0]] if method.learner.requires else ["scikit-learn", "skops"]


def model_files(keyed: KeyedEstimator) -> list[str]:
    """The model and its summary, relative to a store."""
    suffixes = ("model", "json") if keyed.model_key else ()
    return [f"{parts.MODELS}/{keyed.model_key}.{suffix}" for suffix in suffixes]


def model_paths(context: Context, keyed: KeyedEstimator) -> list[Path]:
    return [context.located[name] for name in model_files(keyed)]


def with_model(context: Context, keyed: KeyedEstimator) -> KeyedEstimator:
    """The estimator, told where its trained model lies."""
    paths = model_paths(context, keyed)
    return keyed.overridden(model_path=str(paths[0])) if paths else keyed


@dataclass(frozen=True)
class TrainingJob(Job):
    enrolled: Enrolled

    def cost(self, context: Context) -> Cost:
        cells = context.manifest.training_cells
        samples, records = sum(c.size * c.spec.n for c in cells), sum(c.size for c in cells)
        if _streams(self.enrolled):
            seconds = samples * _SECONDS_A_STREAMED_SAMPLE + records * _SECONDS_A_STREAMED_RECORD
            return Cost(seconds, records * _BYTES_A_STREAMED_RECORD + _BYTES_OF_LIBRARIES)
        return Cost(samples * _SECONDS_A_SAMPLE, samples * _BYTES_A_SAMPLE + _BYTES_OF_LIBRARIES)

    def run(self, context: Context, workers: Workers, output: Path) -> None:
        held_out = context.manifest.settings.ml_training.validation_fraction
        workers.call(train, self.enrolled, context.manifest.training_cells, held_out, output)


def train(enrolled: Enrolled, cells: Sequence[Cell], held_out: float, output: Path) -> None:
    from lrdbench.estimators.learning.training import train_on

    estimator = enrolled.build()
    # Sorted, so that the model does not depend on the order in which the manifest lists them.
    ordered = sorted(cells, key=lambda cell: cell.identity)
    if _streams(enrolled):  # group by length, since the features' set-up is cached for each length
        ordered.sort(key=lambda cell: cell.spec.n)
    with atomic(output) as partial:
        summary = train_on(estimator, _examples(ordered), held_out, partial)
    described = {"summary": summary, "sha256": sha256(output)}
    write_bytes(output.with_suffix(".json"), json_bytes(described))


def _streams(enrolled: Enrolled) -> bool:
    return bool(enrolled.method.learner and enrolled.method.learner.streams)


def _examples(cells: Sequence[Cell]) -> Iterator[Examples]:
    first_group: dict[str, int] = {}
    count = 0
    for cell in cells:
        label = cell.spec.truths[Estimand.H]
        assert label is not None
        first = first_group.setdefault(cell.source.origin, count)
        count += cell.size
        for piece in chunks(cell.size, cell.footprint):
            draw = cell.draw(range(cell.size)[piece])
            if draw.failures:
                cause = next(iter(draw.failures.values())).removeprefix("record_failed: ")
                raise InputError(f"ml_training: a series could not be made: {cause}")
            values = draw.values
            noise = np.diff(values, axis=1) if cell.spec.kind is Kind.PATH else values
            yield Examples(noise, label, first + np.arange(piece.start, piece.stop))


def read_training_summary(model: Path) -> dict[str, Any]:
    return json.loads(model.with_suffix(".json").read_bytes())["summary"]


def is_whole(model: Path) -> bool:
    """Whether a stored model has the hash that its summary recorded."""
    try:
        return json.loads(model.with_suffix(".json").read_bytes())["sha256"] == sha256(model)
    except (ValueError, KeyError):
        return False
