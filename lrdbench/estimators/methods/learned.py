"""Estimators that are trained on simulated series.

Their parameters shape the training. A kernel only asks its model, which remembers them.
"""

from typing import Annotated, Any, Literal

from pydantic import Field

from lrdbench.core.arrays import Batch
from lrdbench.core.parameters import NonNegative, Positive
from lrdbench.estimators.learning.networks import Network, convolutional, network_learner, recurrent
from lrdbench.estimators.learning.regressors import (
    Regressor,
    fit_forest,
    fit_support_vectors,
    regressor_learner,
)
from lrdbench.estimators.registry import Fit, estimator

Seed = Annotated[int, Field(ge=0, lt=2**32)]
Lag = Annotated[int, Field(ge=1, le=256)]
Width = Annotated[int, Field(ge=1, le=1024)]
Many = Annotated[int, Field(ge=1, le=10_000)]
SequenceLength = Annotated[int, Field(ge=8, le=16_384)]
Dropout = Annotated[float, Field(ge=0, lt=1)]

_LEARNED: dict[str, Any] = {"family": "data_driven", "n_bootstrap": 0}
_ON_FEATURES = _LEARNED | {
    "tag": "data_driven_features",
    "min_length": 16,
    "cost": lambda n: 1e-4 + 1e-7 * n,
}
_ON_SEQUENCES = _LEARNED | {
    "tag": "data_driven_sequence",
    "min_length": 8,
    "cost": lambda n: 1e-3 + 1e-8 * n,
}


@estimator(
    "MLRandomForest",
    cites="breiman2001",
    learner=regressor_learner("MLRandomForest", fit_forest),
    **_ON_FEATURES,
)
def random_forest(
    x: Batch,
    model: Regressor,
    *,
    n_estimators: Many = 100,
    max_depth: Many | None = None,
    min_samples_leaf: Many = 1,
    max_lag: Lag = 16,
    n_jobs: Literal[-1] | Width = 1,
    random_state: Seed = 0,
) -> Fit:
    """A random forest (Breiman 2001) that predicts H from summary features.

    The features describe the standardised series: its length; the mean and spread of its absolute
    values and of its steps; seven quantiles; autocorrelations up to `max_lag`; the variance between
    and within blocks of 8 to 128 samples; and the share of power in four low-frequency bands.
    `n_estimators`, `max_depth`, `min_samples_leaf` and `n_jobs` are scikit-learn's, and
    `random_state` seeds the forest and the hold-out split.

    The model comes from the manifest's `ml_training` block or from `model_path`; in the second case
    only `max_lag` matters, and must be the model's own. A forest averages training labels, so it
    never leaves their range and cannot warn that the truth has. That flatters it when test truths
    lie at the ends of the range. It reads short-range correlation as memory unless it was trained
    on some, and warns of series longer or shorter than any that it saw. Trained on a coarse
    grid of H, it snaps to the grid: it then seems to beat the Cramer-Rao bound on those values,
    `validation_mae` included, and errs between them. Test it off the grid.
    """
    return model.predict(x)


@estimator(
    "MLSVR",
    cites="smola2004",
    learner=regressor_learner("MLSVR", fit_support_vectors),
    **_ON_FEATURES,
)
def support_vectors(
    x: Batch,
    model: Regressor,
    *,
    C: Positive = 10.0,
    epsilon: NonNegative = 0.03,
    kernel: Literal["rbf", "linear", "poly", "sigmoid"] = "rbf",
    gamma: Literal["scale", "auto"] | Positive = "scale",
    max_lag: Lag = 16,
    random_state: Seed = 0,
) -> Fit:
    """Support vector regression of H on the features of `MLRandomForest`, each standardised.

    `C`, `epsilon`, `kernel` and `gamma` are scikit-learn's; `random_state` seeds the hold-out
    split. Predictions are clipped to the range of the training labels, with a warning, which
    flatters the estimator when test truths lie at its ends. With the `rbf` kernel, any series
    unlike the training set gets about the same middling answer.
    """
    return model.predict(x)


@estimator(
    "MLCNN", cites="lecun1998", learner=network_learner("MLCNN", convolutional), **_ON_SEQUENCES
)
def convolutional_network(
    x: Batch,
    model: Network,
    *,
    sequence_length: SequenceLength = 256,
    conv1_channels: Width = 16,
    conv2_channels: Width = 32,
    dropout: Dropout = 0.2,
    epochs: Many = 8,
    batch_size: Many = 16,
    learning_rate: Positive = 0.001,
    weight_decay: NonNegative = 1e-4,
    random_state: Seed = 0,
) -> Fit:
    """A convolutional network that predicts H from the series itself; needs the `nn` extra.

    The series is brought to `sequence_length` and standardised: a longer one by block means, with
    any remainder unused, and a shorter one by linear interpolation. Convolutions of width 7
    (`conv1_channels`) and 5 (`conv2_channels`), each followed by average pooling, feed a dense
    layer of 32. Adam minimises the squared error for `epochs` passes, on a CUDA GPU if there is
    one. On the CPU, `random_state` makes training repeatable.

    Predictions are clipped to the range of the training labels, with a warning. Block means
    discard the high frequencies, so a series longer than `sequence_length` gains little precision;
    interpolation adds correlation, so a shorter one reads high unless its length was trained on.
    With `model_path`, only `sequence_length` matters, and must be the model's own.
    """
    return model.predict(x)


@estimator(
    "MLLSTM", cites="hochreiter1997", learner=network_learner("MLLSTM", recurrent), **_ON_SEQUENCES
)
def recurrent_network(
    x: Batch,
    model: Network,
    *,
    sequence_length: SequenceLength = 256,
    hidden_size: Width = 32,
    num_layers: Annotated[int, Field(ge=1, le=8)] = 1,
    dropout: Dropout = 0.2,
    epochs: Many = 8,
    batch_size: Many = 16,
    learning_rate: Positive = 0.001,
    weight_decay: NonNegative = 1e-4,
    random_state: Seed = 0,
) -> Fit:
    """A long short-term memory network that predicts H; needs the `nn` extra.

    `num_layers` LSTM layers of `hidden_size` read the sequence, and their output, averaged over
    time, feeds one dense layer of the same size. Input, training, clipping and weak points are
    those of `MLCNN`. It learns more slowly: after only a few hundred optimiser steps it may still
    predict about the middle of the range for everything, which `train_mae` shows.
    """
    return model.predict(x)
