"""Train a learned estimator, measure its error, and write its model."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lrdbench.core.arrays import Mask, Vector
from lrdbench.core.errors import InputError
from lrdbench.core.parameters import Params
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.learning.inputs import for_each
from lrdbench.estimators.registry import Examples


def train_on(
    estimator: Estimator, batches: Iterable[Examples], validation_fraction: float, path: Path
) -> dict[str, Any]:
    """Write the model to ``path``, and return the summary of its training."""
    learner = estimator.method.learner
    if learner and learner.streams:
        checked = _checked(estimator, batches)
        model, summary = learner.train(checked, validation_fraction, estimator.params)
        learner.save(model, path)
        return summary
    held = list(batches)
    series = [one for batch in held for one in batch.series]
    labels = np.concatenate([np.full(len(batch.series), batch.label) for batch in held])
    groups = np.concatenate([batch.groups for batch in held])
    return train_model(estimator, series, labels, groups, validation_fraction, path)


def _checked(estimator: Estimator, batches: Iterable[Examples]) -> Iterator[Examples]:
    for batch in batches:
        _check_series(estimator, list(batch.series))
        yield batch


def train_model(
    estimator: Estimator,
    series: Sequence[Vector],
    labels: Vector,
    groups: NDArray[np.integer],
    validation_fraction: float,
    path: Path,
) -> dict[str, Any]:
    """`train_on`, for a learner that takes all the series at once.

    ``series`` are noise and ``labels`` their H. A group is a series with its contaminated copies.
    """
    method, params = estimator.method, estimator.params
    if method.learner is None:
        raise InputError(f"{method.name} is not a learned estimator")
    labels = np.asarray(labels, dtype=np.float64)
    _check_series(estimator, series)
    held = hold_out(groups, validation_fraction, params["random_state"])
    check_labels(method.name, labels[~held])
    kept = [series[index] for index in np.flatnonzero(~held).tolist()]
    model = method.learner.train(kept, labels[~held], **params)
    errors = np.abs(for_each(series, lambda x: method.function(x, model, **params).point) - labels)
    summary = error_summary(method.name, errors, labels, held, params)
    method.learner.save(model, path)
    return summary


def check_labels(name: str, labels: Vector) -> None:
    if np.ptp(labels) == 0:
        raise InputError(
            f"ml_training: every series that {name} would learn from has H = {labels[0]:g}; "
            "train on several values"
        )


def error_summary(
    name: str, errors: Vector, labels: Vector, held: Mask, params: Params
) -> dict[str, Any]:
    if not np.isfinite(errors).all():
        raise InputError(f"ml_training: {name} diverged; lower its learning_rate")
    summary = {
        "n_training_records": errors.size,
        "n_fit_records": int((~held).sum()),
        "n_validation_records": int(held.sum()),
        "train_mae": float(errors[~held].mean()),
        "target_min": float(labels[~held].min()),
        "target_max": float(labels[~held].max()),
    }
    if held.any():
        summary["validation_mae"] = float(errors[held].mean())
    if "epochs" in params:
        summary["epochs"] = params["epochs"]
    return summary


def hold_out(groups: NDArray[np.integer], fraction: float, seed: int) -> Mask:
    """Mark a random share of the groups for validation, leaving at least one to train on."""
    distinct = np.unique(groups)
    count = min(round(fraction * distinct.size), distinct.size - 1)
    return np.isin(groups, np.random.default_rng(seed).choice(distinct, count, replace=False))


def _check_series(estimator: Estimator, series: Sequence[Vector]) -> None:
    name, needed = estimator.method.name, estimator.method.min_length
    if not len(series):
        raise InputError(f"ml_training: there are no series for {name} to learn from")
    shortest = min(one.size for one in series)
    if shortest < needed:
        raise InputError(
            f"ml_training: {name} needs series of at least {needed} points, got {shortest}"
        )
    if not all(0 < np.ptp(one) < np.inf for one in series):
        raise InputError(f"ml_training: {name} cannot learn from a constant or non-finite series")
