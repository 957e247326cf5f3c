"""Fit the network's weights to features and labels. Only this module needs torch."""

import math
from typing import Any

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.parameters import Params
from lrdbench.estimators.learning.posterior.network import (
    COMPONENTS,
    LEAST_SPREAD,
    MIXTURE,
    OUT_OF_RANGE,
    OUTPUTS,
    UNFAMILIAR,
    WIDEST_MEAN,
    forward,
    whitened,
)

# Added to the eigenvalues of the features' correlations, so that whitening does not magnify noise.
_RIDGE = 0.05
_SAMPLE_ROWS = 100_000
# The weight of the posterior mean's squared error, beside the log density.
_SQUARED_ERROR = 20.0
_WARM_UP = 0.03
# Foils are few in training, and a wrong number is worse than none, so their odds are raised.
_FOIL_ODDS = 2.0


def fit_weights(features: np.ndarray, labels: Vector, params: Params) -> dict[str, np.ndarray]:
    """``labels`` are scaled so that the range of H is -1 to 1. NaN marks a series with no H."""
    import torch

    # The workflow decides how many cores are busy; one thread also makes sums repeatable.
    torch.set_num_threads(1)
    whitening = _whitening(
        features[np.flatnonzero(abs(labels) <= 1)[:: 1 + len(labels) // _SAMPLE_ROWS]]
    )
    inputs = torch.empty(features.shape, dtype=torch.float16)
    for start in range(0, len(features), _SAMPLE_ROWS):
        rows = slice(start, start + _SAMPLE_ROWS)
        inputs[rows] = torch.as_tensor(whitened(features[rows], whitening).clip(-1e3, 1e3))
    with torch.random.fork_rng():
        torch.manual_seed(params["random_state"])
        weights = _initial(features.shape[1], params["width"], params["blocks"])
        _descend(weights, inputs, torch.as_tensor(labels, dtype=torch.float32), params)
    weights["last_bias"].data[MIXTURE:] += math.log(_FOIL_ODDS)
    # Half precision halves the file; the last layer is small, and its rounding would show.
    return whitening | {
        name: tensor.detach().numpy().astype(np.float32 if "last" in name else np.float16)
        for name, tensor in weights.items()
    }


def _whitening(sample: np.ndarray) -> dict[str, np.ndarray]:
    sample = sample.astype(float)
    centre, spread = sample.mean(axis=0), sample.std(axis=0)
    # A feature that never varied, such as one training length, must not sway predictions.
    scale = (spread > 1e-6) / np.maximum(spread, 0.02)
    standard = (sample - centre) * scale
    variances, axes = np.linalg.eigh(standard.T @ standard / len(sample))
    whitener = scale[:, None] * (axes / np.sqrt(variances + _RIDGE)) @ axes.T
    return {"centre": centre.astype(np.float32), "whitener": whitener.astype(np.float32)}


def _initial(inputs: int, width: int, blocks: int) -> dict[str, Any]:
    import torch

    weights = {
        "first": torch.randn(inputs, width) * 0.5 / math.sqrt(inputs),
        "first_bias": torch.zeros(width),
    }
    for block in range(blocks):
        for name in ("gate", "value"):
            weights[f"{name}{block}"] = torch.randn(width, width) / math.sqrt(width)
            weights[f"{name}_bias{block}"] = torch.zeros(width)
        weights[f"back{block}"] = torch.zeros(width, width)
    # The components start with different spreads; identical ones would stay identical.
    bias = torch.zeros(OUTPUTS)
    bias[2 * COMPONENTS :] = torch.tensor([*np.linspace(-2.5, -1, COMPONENTS), -3, -3])
    weights |= {"last": torch.zeros(width, OUTPUTS), "last_bias": bias}
    return {name: tensor.requires_grad_() for name, tensor in weights.items()}


def _descend(weights: dict[str, Any], inputs: Any, labels: Any, params: Params) -> None:
    import torch

    hidden = [w for name, w in weights.items() if w.ndim == 2 and name != "last"]
    others = [w for name, w in weights.items() if w.ndim == 1 or name == "last"]
    rate = params["learning_rate"]
    groups = [{"params": hidden}, {"params": others, "lr": rate / 3, "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, lr=rate, weight_decay=params["weight_decay"], fused=True)
    steps = params["epochs"] * math.ceil(len(labels) / params["batch_size"])

    def pace(step: int) -> float:
        return min((step + 1) / (_WARM_UP * steps), 1 - step / steps)

    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, pace)
    for _ in range(params["epochs"]):
        for batch in torch.randperm(len(labels)).split(params["batch_size"]):
            outputs = forward(inputs[batch].float(), weights, torch.sigmoid)
            optimiser.zero_grad()
            _loss(outputs, labels[batch]).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimiser.step()
            schedule.step()


def _loss(outputs: Any, labels: Any) -> Any:
    """Minus the log posterior density at the label, plus the squared error of the posterior mean.

    A third term trains the outputs that decline a series. The mixture is that of
    `network.posteriors`, with its integrals in closed form.
    """
    import torch

    inside = labels.abs() <= 1
    reasons = torch.where(labels.isnan(), UNFAMILIAR, OUT_OF_RANGE * ~inside)
    odds = torch.nn.functional.pad(outputs[:, MIXTURE:], (1, 0))
    told_apart = torch.nn.functional.cross_entropy(odds, reasons)
    labels = labels.nan_to_num()
    logits, mean, spread = outputs[:, :MIXTURE].split(COMPONENTS, dim=1)
    mean = mean.clamp(-WIDEST_MEAN, WIDEST_MEAN)
    spread = LEAST_SPREAD + spread.clamp(max=1).exp()
    low, high, at = ((edge - mean) / spread for edge in (-1, 1, labels[:, None]))
    mass = (torch.special.ndtr(high) - torch.special.ndtr(low)).clamp(min=1e-4)
    log_density = (logits.log_softmax(1) - at**2 / 2 - (spread * mass).log()).logsumexp(1)
    pull = ((-(low**2) / 2).exp() - (-(high**2) / 2).exp()) / (math.sqrt(2 * math.pi) * mass)
    error = (logits.softmax(1) * (mean + spread * pull)).sum(1) - labels
    return told_apart + ((_SQUARED_ERROR * error**2 - log_density) * inside).mean()
