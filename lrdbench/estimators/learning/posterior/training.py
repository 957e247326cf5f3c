"""Train a posterior network on a stream of series, of which only the features are kept."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.parameters import Params
from lrdbench.estimators.learning.model import Training
from lrdbench.estimators.learning.posterior import foils
from lrdbench.estimators.learning.posterior.descent import fit_weights
from lrdbench.estimators.learning.posterior.features import LONGEST, features
from lrdbench.estimators.learning.posterior.model import MARGIN, NAME, PosteriorModel, windows
from lrdbench.estimators.learning.training import check_labels, error_summary, hold_out
from lrdbench.estimators.registry import Examples

# One series in this many is also shown as a foil, which teaches the network when to decline.
_SUMMED_EVERY, _DIFFERENCED_EVERY, _WITHOUT_POWER_LAW_EVERY = 32, 72, 20
# An H just above 1 is the hardest to tell from one just below, so it is shown more often.
_LOW_H, _LOW_H_SUMMED_EVERY = 0.25, 4


def train(
    batches: Iterable[Examples], validation_fraction: float, params: Params
) -> tuple[PosteriorModel, dict[str, Any]]:
    inputs, columns, lengths = [], [], set()
    rng = np.random.default_rng(params["random_state"])
    for batch in batches:
        x = windows(batch.series)
        groups = batch.groups.repeat(len(x) // len(batch.series))
        versions = list(_versions(x, batch.label, groups, rng))
        inputs.append(features(np.concatenate([v[0] for v in versions])).astype(np.float32))
        columns += [np.broadcast_arrays(batch.label, added, of) for _, added, of in versions]
        lengths.add(min(x.shape[1], LONGEST))
    labels, added, groups = (np.concatenate(each) for each in zip(*columns, strict=True))
    stacked = np.concatenate(inputs)
    inputs.clear()

    held, original = hold_out(groups, validation_fraction, params["random_state"]), added == 0
    check_labels(NAME, labels[~held])
    span = float(labels[~held].min()), float(labels[~held].max())
    training = Training(NAME, dict(params), *span, min(lengths), max(lengths))
    scaled = scaled_labels(labels + added, *span)
    # A changed series that is still within the range would distort the prior.
    used = ~held & (original | np.isnan(scaled) | (abs(scaled) > 1))
    model = PosteriorModel(training, fit_weights(stacked[used], scaled[used], params))
    errors = abs(model.points(stacked) - labels)
    return model, error_summary(NAME, errors[original], labels[original], held[original], params)


def scaled_labels(labels: Vector, lowest: float, highest: float) -> Vector:
    """On the network's scale, where the range of its posterior is -1 to 1."""
    return (2 * labels - lowest - highest) / (highest - lowest + 2 * MARGIN)


def _versions(
    x: Batch, label: float, groups: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[Batch, float, np.ndarray]]:
    """The series and their foils, each with its change in H (NaN if it has none) and its groups."""
    yield x, 0, groups
    rows = groups % (_SUMMED_EVERY if label > _LOW_H else _LOW_H_SUMMED_EVERY) == 0
    yield foils.summed(x[rows]), 1, groups[rows]
    rows = groups % _DIFFERENCED_EVERY == 1
    yield foils.differenced(x[rows]), -1, groups[rows]
    rows = groups % _WITHOUT_POWER_LAW_EVERY == 2
    yield foils.without_power_law(x[rows], rng), np.nan, groups[rows]
