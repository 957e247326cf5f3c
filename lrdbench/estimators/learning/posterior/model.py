"""A trained posterior network: its predictions, and how it is saved and loaded."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.errors import InputError
from lrdbench.core.parameters import Params
from lrdbench.estimators.learning.model import Training, open_model
from lrdbench.estimators.learning.posterior.features import FEATURES_VERSION, LONGEST, features
from lrdbench.estimators.learning.posterior.network import (
    OUT_OF_RANGE,
    UNFAMILIAR,
    Posteriors,
    posteriors,
)
from lrdbench.estimators.registry import Fit

NAME = "NeuralPosterior"
SHIPPED = Path(__file__).with_name("weights.npz")
# A posterior reaches this far past the extreme labels, so that an interval can cover them.
MARGIN = 0.005
_ROWS_AT_ONCE = 1024
# A series is declined if the network's chance that it is a foil is above this.
_MOST_DOUBT = 0.5
_REASONS = {
    OUT_OF_RANGE: "memory_outside_training_range: the series seems to have an H outside those that "
    "the model was trained on, as a random walk has; give kind path for the memory of its steps, "
    "or use TwoStepELW",
    UNFAMILIAR: "unlike_training_series: the series' spectrum or values fit no process that the "
    "model was trained on; plot it: if it wanders like a random walk, give kind path, and if not, "
    "see what diagnose says",
}


@dataclass(frozen=True)
class PosteriorModel:
    training: Training
    # As they are stored, mostly in half precision.
    weights: Mapping[str, np.ndarray]

    @cached_property
    def _doubles(self) -> dict[str, np.ndarray]:
        """In double precision, so that a prediction does not depend on the batch that it is in."""
        return {name: array.astype(float) for name, array in self.weights.items()}

    def posteriors(self, inputs: Batch) -> Posteriors:
        low, high = self.training.lowest_label - MARGIN, self.training.highest_label + MARGIN
        return posteriors(inputs, self._doubles, low, high)

    def points(self, inputs: np.ndarray) -> Vector:
        parts = np.array_split(inputs, 1 + len(inputs) // _ROWS_AT_ONCE)
        return np.concatenate([self.posteriors(p).densities.mean_and_spread()[0] for p in parts])

    def predict(self, x: Batch) -> Fit:
        """A series longer than any in training gets the mean of its windows' results."""
        rows, n = x.shape
        found = self.posteriors(features(windows(x, self.training.longest)))

        def pooled(values: np.ndarray) -> np.ndarray:
            return values.reshape(rows, -1, *values.shape[1:]).mean(axis=1)

        def interval(levels: Sequence[float]) -> tuple[Batch, Batch]:
            low, high = found.densities.central_intervals(levels)
            return pooled(low), pooled(high)

        point, spread = map(pooled, found.densities.mean_and_spread())
        chances = pooled(found.chances)
        doubt, reasons = 1 - chances[:, 0], 1 + chances[:, 1:].argmax(axis=1)
        declined = np.flatnonzero(doubt > _MOST_DOUBT)
        point[declined] = np.nan
        return Fit(
            point,
            spread,
            warnings={"length_outside_training_range": np.full(rows, n < self.training.shortest)},
            diagnostics={"doubt": doubt, "windows": len(found.chances) // rows},
            failure={row: _REASONS[reasons[row]] for row in declined.tolist()},
            interval=interval,
        )


def windows(x: Batch, longest: int = LONGEST) -> Batch:
    """Each row as the fewest evenly spaced windows of ``longest`` points that cover it."""
    n = x.shape[1]
    if n <= longest:
        return x
    starts = np.linspace(0, n - longest, math.ceil(n / longest)).round().astype(int)
    return x[:, starts[:, None] + np.arange(longest)].reshape(-1, longest)


def save(model: PosteriorModel, path: Path) -> None:
    about = model.training.stamp() | {"features": FEATURES_VERSION}
    arrays: dict[str, Any] = {"about": np.array(json.dumps(about)), **model.weights}
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def load(path: Path, params: Params) -> PosteriorModel:
    return _shipped() if path == SHIPPED else open_model(path, NAME, params, _read, _restore)


@lru_cache(maxsize=1)
def _shipped() -> PosteriorModel:
    return open_model(SHIPPED, NAME, {}, _read, _restore)


def _read(path: Path) -> dict[str, Any]:
    with np.load(path, allow_pickle=False) as file:
        weights = dict(file)
    return json.loads(str(weights.pop("about"))) | {"weights": weights}


def _restore(training: Training, content: dict[str, Any]) -> PosteriorModel:
    if content["features"] != FEATURES_VERSION:
        raise InputError("was trained on the features of another version; train it again")
    model = PosteriorModel(training, content["weights"])
    if not np.isfinite(model.points(model.weights["centre"][None])).all():
        raise ValueError("its weights are not finite")
    return model
