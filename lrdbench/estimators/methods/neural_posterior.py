"""A network, trained on simulations, that returns a posterior for H."""

from typing import Annotated

from pydantic import Field

from lrdbench.core.arrays import Batch
from lrdbench.core.parameters import NonNegative, Positive
from lrdbench.estimators.learning.posterior.features import SHORTEST
from lrdbench.estimators.learning.posterior.model import NAME, SHIPPED, PosteriorModel, load, save
from lrdbench.estimators.learning.posterior.training import train
from lrdbench.estimators.registry import Fit, Learner, estimator


@estimator(
    NAME,
    cites="papamakarios2016",
    family="data_driven",
    tag="neural_posterior",
    min_length=SHORTEST,
    has_stderr=True,
    has_interval=True,
    assumes="a series like those that it was trained on",
    n_bootstrap=0,
    cost=lambda n: 1e-4 + 4e-7 * n,
    learner=Learner(
        train=train,
        save=save,
        load=load,
        suffix=".npz",
        requires=("torch", "nn"),
        streams=True,
        shipped=SHIPPED,
    ),
)
def neural_posterior(
    x: Batch,
    model: PosteriorModel,
    *,
    pretrained: bool = False,
    width: Annotated[int, Field(ge=8, le=1024)] = 128,
    blocks: Annotated[int, Field(ge=1, le=8)] = 3,
    epochs: Annotated[int, Field(ge=1, le=10_000)] = 7,
    batch_size: Annotated[int, Field(ge=1, le=100_000)] = 1024,
    learning_rate: Positive = 0.005,
    weight_decay: NonNegative = 0.15,
    random_state: Annotated[int, Field(ge=0, lt=2**32)] = 0,
) -> Fit:
    """The posterior mean of H from a trained network, for when you do not know what is in the data.

    The network reads the spectrum of the series before and after spikes, cycles, shifts and a trend
    are taken out, with the shape of its distribution, and returns a mixture of three normal
    densities. The standard error is that posterior's standard deviation, and the default interval
    (`ci_method: own`) its central credible interval. It comes trained, and runs without torch.

    The prior is the generators `RandomProcess`, `DistortedProcess` and `fGn`, with H uniform from
    0.02 to 0.98 and 128 to 16,384 points. A longer series is cut into windows of that length and
    their answers are averaged, so its interval is no narrower than theirs, and no scale beyond them
    is seen.

    An estimate is pulled towards the middle of the range, the more so the less the series says.
    `WhittleFGN` is better when the series is known to be fGn. The diagnostic `doubt` is the
    network's chance that the series is not from its prior. Above 0.5 the fit is invalid, with the
    reason `memory_outside_training_range`, as for a random walk, or `unlike_training_series`. A
    structure that imitates another H can mislead it without either.

    With `ml_training` enabled it is trained anew, which needs the `nn` extra, unless `pretrained`
    is true. The other parameters shape that training: `blocks` gated residual layers of `width`,
    fitted by AdamW. `model_path` loads the result.
    """
    return model.predict(x)
