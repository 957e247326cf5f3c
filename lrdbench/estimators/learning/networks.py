"""Small neural networks on the series itself, kept as weights-only torch files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.parameters import Params
from lrdbench.estimators.learning.inputs import for_each, sequences
from lrdbench.estimators.learning.model import Training, open_model
from lrdbench.estimators.registry import Fit, Learner
from lrdbench.numerics.rows import chunks

# Parameters -> a torch module that maps (series, length) to (series, 1).
Architecture = Callable[[Params], Any]

# A rough count of activations per input sample, used to bound the memory of a batch.
_ACTIVATIONS = 16


@dataclass(frozen=True)
class Network:
    training: Training
    # In double precision, so that a prediction does not depend on the batch that it is in.
    module: Any

    def predict(self, x: Batch) -> Fit:
        import torch

        length, device = self.training.params["sequence_length"], _device()
        outputs = np.empty(len(x))
        with torch.inference_mode():
            for piece in chunks(len(x), _ACTIVATIONS * length):
                inputs = torch.as_tensor(sequences(x[piece], length), device=device)
                outputs[piece] = self.module(inputs)[:, 0].cpu().numpy()
        middle, half_range = _label_scale(self.training)
        return self.training.fit(middle + half_range * outputs, x.shape[1])


def convolutional(params: Params) -> Any:
    from torch import nn

    first, second, dropout = params["conv1_channels"], params["conv2_channels"], params["dropout"]
    return nn.Sequential(
        nn.Unflatten(1, (1, -1)),
        *(nn.Conv1d(1, first, 7, padding="same"), nn.ReLU(), nn.Dropout(dropout)),
        nn.AvgPool1d(2),
        *(nn.Conv1d(first, second, 5, padding="same"), nn.ReLU(), nn.Dropout(dropout)),
        nn.AdaptiveAvgPool1d(8),
        nn.Flatten(),
        *_head(8 * second, 32, dropout),
    )


def recurrent(params: Params) -> Any:
    from torch import nn

    class MeanState(nn.LSTM):
        def forward(self, inputs: Any) -> Any:
            return super().forward(inputs[..., None])[0].mean(dim=1)

    size, layers, dropout = params["hidden_size"], params["num_layers"], params["dropout"]
    between_layers = dropout if layers > 1 else 0.0
    memory = MeanState(1, size, layers, batch_first=True, dropout=between_layers)
    return nn.Sequential(memory, *_head(size, size, dropout))


def _head(inputs: int, hidden: int, dropout: float) -> list[Any]:
    from torch import nn

    return [nn.Linear(inputs, hidden), nn.ReLU(), nn.Dropout(dropout), nn.Linear(hidden, 1)]


def network_learner(method: str, architecture: Architecture) -> Learner:
    def train(series: Sequence[Vector], labels: Vector, **params: Any) -> Network:
        import torch

        training = Training.of(method, params, series, labels)
        middle, half_range = _label_scale(training)
        inputs = for_each(series, partial(sequences, sequence_length=params["sequence_length"]))
        with torch.random.fork_rng():
            torch.manual_seed(params["random_state"])
            module = architecture(params).to(_device())
            _descend(module, inputs, (labels - middle) / half_range, params)
        return Network(training, module.double().eval())

    def restore(training: Training, content: dict[str, Any]) -> Network:
        import torch

        # The meta device skips allocating random initial weights, which the file's would replace.
        with torch.device("meta"):
            module = architecture(training.params)
        module.load_state_dict(content["weights"], assign=True)
        return Network(training, module.to(_device()).double().eval())

    def load(path: Path, params: Params) -> Network:
        return open_model(path, method, params, _read, restore)

    return Learner(train=train, save=_save, load=load, suffix=".pt", requires=("torch", "nn"))


def _label_scale(training: Training) -> tuple[float, float]:
    """Labels are mapped to [-1, 1], so an untrained network's output, near 0, is in the middle."""
    low, high = training.lowest_label, training.highest_label
    return (low + high) / 2, (high - low) / 2


def _device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    # The workflow decides how many cores are busy; one thread also makes sums repeatable.
    torch.set_num_threads(1)
    return "cpu"


def _descend(module: Any, inputs: Batch, labels: Vector, params: Params) -> None:
    import torch

    x, y = (torch.as_tensor(a, dtype=torch.float32, device=_device()) for a in (inputs, labels))
    optimiser = torch.optim.Adam(
        module.parameters(), lr=params["learning_rate"], weight_decay=params["weight_decay"]
    )
    for _ in range(params["epochs"]):
        for batch in torch.randperm(len(x)).split(params["batch_size"]):
            optimiser.zero_grad()
            torch.nn.functional.mse_loss(module(x[batch])[:, 0], y[batch]).backward()
            optimiser.step()


def _save(model: Network, path: Path) -> None:
    import torch

    weights = {name: tensor.cpu() for name, tensor in model.module.state_dict().items()}
    # Given a path, torch writes the file's name into it, and equal models would differ.
    with path.open("wb") as file:
        torch.save(model.training.stamp() | {"weights": weights}, file)


def _read(path: Path) -> dict[str, Any]:
    import torch

    with path.open("rb") as file:
        return torch.load(file, map_location="cpu", weights_only=True)
