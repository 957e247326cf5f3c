"""Train a posterior network on a stream of series, of which only the features are kept."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.parameters import Params
from lrdbench.estimators.learning.model import Training
from lrdbench.estimators.learning.posterior.descent import fit_weights
from lrdbench.estimators.learning.posterior.features import LONGEST, features
from lrdbench.estimators.learning.posterior.model import MARGIN, NAME, PosteriorModel, windows
from lrdbench.estimators.learning.training import check_labels, error_summary, hold_out
from lrdbench.estimators.registry import Examples

# One series in this many is also shown summed (H + 1), or differenced (H - 1). That teaches the
# network to say when H is out of its range.
_SUMMED_EVERY, _DIFFERENCED_EVERY = 24, 72


def train(
    batches: Iterable[Examples], validation_fraction: float, params: Params
) -> tuple[PosteriorModel, dict[str, Any]]:
    inputs, columns, lengths = [], [], set()
    for batch in batches:
        x = windows(batch.series)
        groups = batch.groups.repeat(len(x) // len(batch.series))
        versions = list(_versions(x, groups))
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
    used = ~held & (original | (abs(scaled) > 1))
    model = PosteriorModel(training, fit_weights(stacked[used], scaled[used], params))
    errors = abs(model.points(stacked) - labels)
    return model, error_summary(NAME, errors[original], labels[original], held[original], params)


def scaled_labels(labels: Vector, lowest: float, highest: float) -> Vector:
    """On the network's scale, where the range of its posterior is -1 to 1."""
    return (2 * labels - lowest - highest) / (highest - lowest + 2 * MARGIN)


def _versions(x: Batch, groups: np.ndarray) -> Iterator[tuple[Batch, int, np.ndarray]]:
    """The original, summed and differenced series, each with its change in H and its groups."""
    yield x, 0, groups
    summed, differenced = groups % _SUMMED_EVERY == 0, groups % _DIFFERENCED_EVERY == 1
    means = x.mean(axis=1, keepdims=True)
    yield (x - means)[summed].cumsum(axis=1), 1, groups[summed]
    yield np.diff(x[differenced], axis=1, prepend=means[differenced]), -1, groups[differenced]
