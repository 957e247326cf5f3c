"""Train a learned estimator, measure its error, and write its model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lrdbench.core.arrays import Mask, Vector
from lrdbench.core.errors import InputError
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.learning.inputs import for_each


def train_model(
    estimator: Estimator,
    series: Sequence[Vector],
    labels: Vector,
    groups: NDArray[np.integer],
    validation_fraction: float,
    path: Path,
) -> dict[str, Any]:
    """Write the model to ``path``, and return the summary of its training.

    ``series`` are noise and ``labels`` their H. A group is a series with its contaminated copies.
    """
    method, params = estimator.method, estimator.params
    if method.learner is None:
        raise InputError(f"{method.name} is not a learned estimator")
    labels = np.asarray(labels, dtype=np.float64)
    _check_series(estimator, series)
    held = hold_out(groups, validation_fraction, params["random_state"])
    if np.ptp(labels[~held]) == 0:
        raise InputError(
            f"ml_training: every series that {method.name} would learn from has H = "
            f"{labels[~held][0]:g}; train on several values"
        )
    kept = [series[index] for index in np.flatnonzero(~held).tolist()]
    model = method.learner.train(kept, labels[~held], **params)
    errors = np.abs(for_each(series, lambda x: method.function(x, model, **params).point) - labels)
    if not np.isfinite(errors).all():
        raise InputError(f"ml_training: {method.name} diverged; lower its learning_rate")
    method.learner.save(model, path)
    summary = {
        "n_training_records": len(series),
        "n_fit_records": len(kept),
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
    """The series of a random share of the groups; one group at least is left to learn from."""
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
