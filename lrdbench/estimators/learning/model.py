"""A trained model, and the record of its training that every model file holds."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError
from lrdbench.core.parameters import Params
from lrdbench.core.version import FORMAT_VERSION
from lrdbench.estimators.registry import Fit

M = TypeVar("M")

# The parameters that decide what a model is shown, and so must be the same in training and use.
_INPUT_SETTINGS = ("max_lag", "sequence_length")
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Training:
    """How a model was trained, in plain values that a file can hold without pickling."""

    method: str
    params: dict[str, Any]
    lowest_label: float
    highest_label: float
    shortest: int
    longest: int

    @classmethod
    def of(cls, method: str, params: Params, series: Sequence[Vector], labels: Vector) -> Self:
        lengths = [one.size for one in series]
        span = float(labels.min()), float(labels.max())
        return cls(method, dict(params), *span, min(lengths), max(lengths))

    def stamp(self) -> dict[str, Any]:
        return {"lrdbench_format": FORMAT_VERSION, "training": asdict(self)}

    def fit(self, predictions: Vector, n: int) -> Fit:
        """Clip the predictions to the training labels' range, and warn of an unseen length n."""
        point = np.clip(predictions, self.lowest_label, self.highest_label)
        unseen_length = not self.shortest <= n <= self.longest
        warnings = {
            "prediction_clipped_to_training_range": np.abs(point - predictions) > _ROUNDING,
            "length_outside_training_range": np.full(point.size, unseen_length),
        }
        return Fit(
            np.where(np.isfinite(predictions), point, np.nan),
            warnings=warnings,
            diagnostics={"unclipped_prediction": predictions},
            failure="non_finite_prediction",
        )


def open_model(
    path: Path,
    method: str,
    params: Params,
    read: Callable[[Path], dict[str, Any]],
    restore: Callable[[Training, dict[str, Any]], M],
    other_version: Callable[[Path], str | None] = lambda path: None,
) -> M:
    """Load a model file; raise `InputError` unless it is for this method and these settings.

    If loading fails, ``other_version`` may name a mismatch of library versions as the cause.
    """
    if not path.is_file():
        raise InputError(f"model_path: there is no file {path}")
    try:
        content = read(path)
        return restore(_checked(content, method, params), content)
    except InputError as error:
        raise InputError(f"model_path: {path} {error}") from None
    except Exception as error:  # a foreign or damaged file can fail anywhere in its library
        if mismatch := other_version(path):
            raise InputError(
                f"model_path: {path} cannot be used: it {mismatch}. Train it again with "
                "ml_training, or install the version that trained it"
            ) from None
        raise InputError(
            f"model_path: {path} is not an {method} model written by lrdbench, or is damaged "
            f"({type(error).__name__}); train one with ml_training. Pickles are never loaded"
        ) from None


def _checked(content: dict[str, Any], method: str, params: Params) -> Training:
    if content["lrdbench_format"] != FORMAT_VERSION:
        raise InputError(
            f"has format {content['lrdbench_format']}, and this version reads {FORMAT_VERSION}; "
            "train the model again"
        )
    training = Training(**content["training"])
    if training.method != method:
        raise InputError(f"holds an {training.method} model, not {method}")
    for key in _INPUT_SETTINGS:
        if training.params.get(key) != params.get(key):
            raise InputError(
                f"was trained with {key}: {training.params[key]}, but the estimator has "
                f"{params[key]}; give it the same {key}"
            )
    return training
