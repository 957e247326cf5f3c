"""scikit-learn regressors on summary features, kept in skops files."""

import json
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.parameters import Params
from lrdbench.estimators.learning.inputs import features, for_each
from lrdbench.estimators.learning.model import Training, open_model
from lrdbench.estimators.registry import Fit, Learner

# skops does not trust trees by default, so `_check_trees` validates them after loading.
_TRUSTED_TYPES = ["sklearn.tree._tree.Tree"]
_LEAST_SPREAD = 1e-10


@dataclass(frozen=True)
class Regressor:
    training: Training
    # The features are standardised as (features - centre) * weight.
    centre: Vector
    weight: Vector
    fitted: Any

    def predict(self, x: Batch) -> Fit:
        inputs = (features(x, self.training.params["max_lag"]) - self.centre) * self.weight
        return self.training.fit(self.fitted.predict(inputs), x.shape[1])


def fit_forest(inputs: Batch, labels: Vector, params: Params) -> Any:
    from sklearn.ensemble import RandomForestRegressor

    keys = ("n_estimators", "max_depth", "min_samples_leaf", "n_jobs", "random_state")
    forest = RandomForestRegressor(**{key: params[key] for key in keys}).fit(inputs, labels)
    # Threads would add up the trees in an order that varies from call to call.
    return forest.set_params(n_jobs=1)


def fit_support_vectors(inputs: Batch, labels: Vector, params: Params) -> Any:
    from sklearn.svm import SVR

    keys = ("C", "epsilon", "kernel", "gamma")
    return SVR(**{key: params[key] for key in keys}).fit(inputs, labels)


def regressor_learner(method: str, fit: Callable[[Batch, Vector, Params], Any]) -> Learner:
    def train(series: Sequence[Vector], labels: Vector, **params: Any) -> Regressor:
        inputs = for_each(series, partial(features, max_lag=params["max_lag"]))
        centre, spread = inputs.mean(axis=0), inputs.std(axis=0)
        # A feature that never varied, such as one training length, must not sway predictions.
        weight = (spread > _LEAST_SPREAD) / np.maximum(spread, _LEAST_SPREAD)
        fitted = fit((inputs - centre) * weight, labels, params)
        return Regressor(Training.of(method, params, series, labels), centre, weight, fitted)

    def load(path: Path, params: Params) -> Regressor:
        return open_model(path, method, params, _read, _restore, _other_version)

    return Learner(train=train, save=_save, load=load, suffix=".skops")


def _save(model: Regressor, path: Path) -> None:
    import skops.io

    parts = {"centre": model.centre, "weight": model.weight, "fitted": model.fitted}
    skops.io.dump(model.training.stamp() | parts, path)


def _read(path: Path) -> dict[str, Any]:
    import skops.io

    return skops.io.load(path, trusted=_TRUSTED_TYPES)


def _other_version(path: Path) -> str | None:
    import sklearn

    with suppress(OSError, KeyError, ValueError, TypeError, zipfile.BadZipFile):
        schema = json.loads(zipfile.Path(path, "schema.json").read_bytes())
        state = schema["content"]["fitted"]["content"]["content"]
        trained_with = json.loads(state["_sklearn_version"]["content"])
        if trained_with != sklearn.__version__:
            return (
                f"was trained with scikit-learn {trained_with}, and this is {sklearn.__version__}"
            )
    return None


def _restore(training: Training, content: dict[str, Any]) -> Regressor:
    model = Regressor(training, content["centre"], content["weight"], content["fitted"])
    _check_trees(model)
    # A model from another version of scikit-learn may load, and fail only when it is used.
    model.fitted.predict(model.centre[None])
    return model


def _check_trees(model: Regressor) -> None:
    """Refuse a tree with bad indices, which scikit-learn would follow out of its arrays."""
    for member in getattr(model.fitted, "estimators_", ()):
        tree = member.tree_
        splits = np.flatnonzero(tree.children_left != -1)
        children = np.array([tree.children_left[splits], tree.children_right[splits]])
        feature = tree.feature[splits]
        if not (
            0 < tree.node_count <= tree.capacity
            and ((children > splits) & (children < tree.node_count)).all()
            and ((feature >= 0) & (feature < model.centre.size)).all()
        ):
            raise ValueError("a tree points outside itself")
