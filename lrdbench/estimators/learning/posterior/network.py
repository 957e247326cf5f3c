"""From features to a posterior for H, in numpy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from lrdbench.core.arrays import Batch
from lrdbench.numerics.densities import Densities, midpoints

COMPONENTS = 3
# The outputs: each component's weight, mean and spread, then the log odds of each reason to decline
# against "the series is like those in training". A stored model may know only the first reason.
OUT_OF_RANGE, UNFAMILIAR = 1, 2
MIXTURE = 3 * COMPONENTS
OUTPUTS = MIXTURE + 2
# On the scale where the range of H is -1 to 1.
LEAST_SPREAD, WIDEST_MEAN = 0.006, 1.25
_GRID = np.linspace(-1, 1, 401)


def forward(inputs: Any, weights: Mapping[str, Any], sigmoid: Callable[[Any], Any]) -> Any:
    """Gated residual blocks between two linear layers, on numpy arrays or torch tensors."""
    state = inputs @ weights["first"] + weights["first_bias"]
    for block in range(sum(name.startswith("gate_bias") for name in weights)):
        scaled = state * ((state * state).mean(-1)[..., None] + 1e-3) ** -0.5
        gate = scaled @ weights[f"gate{block}"] + weights[f"gate_bias{block}"]
        value = scaled @ weights[f"value{block}"] + weights[f"value_bias{block}"]
        state = state + (gate * sigmoid(gate) * value) @ weights[f"back{block}"]
    return state @ weights["last"] + weights["last_bias"]


@dataclass(frozen=True)
class Posteriors:
    densities: Densities
    # The chances that a series is familiar, `OUT_OF_RANGE` and `UNFAMILIAR`, in columns.
    chances: Batch


def whitened(features: Batch, weights: Mapping[str, Any]) -> Batch:
    return (features - weights["centre"]) @ weights["whitener"]


def posteriors(features: Batch, weights: Mapping[str, Any], low: float, high: float) -> Posteriors:
    """A mixture of normal densities, each cut off at ``low`` and ``high``."""
    outputs = forward(whitened(features, weights), weights, scipy.special.expit)
    logits, mean, spread = np.split(outputs[:, :MIXTURE, None], 3, axis=1)
    mean, spread = mean.clip(-WIDEST_MEAN, WIDEST_MEAN), LEAST_SPREAD + np.exp(spread.clip(max=1))
    cells = scipy.special.softmax(-0.5 * ((midpoints(_GRID) - mean) / spread) ** 2, 2)
    mixed = (scipy.special.softmax(logits, axis=1) * cells).sum(axis=1)
    return Posteriors(
        Densities(low + (high - low) * (_GRID + 1) / 2, mixed),
        scipy.special.softmax(np.pad(outputs[:, MIXTURE:], ((0, 0), (1, 0))), axis=1),
    )
