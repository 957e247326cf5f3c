"""The diagnosis as estimators, so that the benchmark judges it like any other."""

from collections.abc import Iterator, Sequence

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Estimand
from lrdbench.core.times import Times
from lrdbench.diagnosis.fitting import MIN_LENGTH, NoNoise, fit_series
from lrdbench.diagnosis.grid import Grid, MostlyGaps
from lrdbench.diagnosis.memory import Memory
from lrdbench.diagnosis.structure import Known
from lrdbench.estimators.registry import Fit, estimator

_NO_NOISE = "insufficient_signal_for_diagnosis: the series needs a random part"
_SPARSE = (
    "gaps: the values are so sparse that they would be averaged, which moves d by more than 0.03; "
    "WhittleFGN fits them at their true times"
)
_EMPTIED = (
    "insufficient_signal_for_diagnosis: the longest periods are nearly empty, as after a high-pass "
    "filter; diagnose gives d for the others"
)
# A posterior is kept as its quantiles at these shares.
_SHARES = np.linspace(0, 1, 401)


def _cost(n: int) -> float:
    return 0.03 + 4e-6 * n


def _memories(x: Batch, failures: dict[int, str]) -> Iterator[tuple[int, Memory]]:
    """The rows that have a posterior for their longest periods. The others go in ``failures``."""
    for row, series in enumerate(x):
        try:
            grid = Grid.of(series, Times(range(series.size)))
            if grid.thinning and np.isnan(series).any():
                raise MostlyGaps
            fit = fit_series(grid.place(series), grid, Known())
        except (NoNoise, MostlyGaps) as error:
            failures[row] = _NO_NOISE if isinstance(error, NoNoise) else _SPARSE
            continue
        if (memory := Memory(fit, *fit.passband)).emptied:
            failures[row] = _EMPTIED
        else:
            yield row, memory


@estimator(
    "SpectralPosterior",
    cites="fox1986 beran1994",
    family="spectral",
    estimand=Estimand.D,
    tag="diagnosis",
    min_length=MIN_LENGTH,
    has_stderr=True,
    has_interval=True,
    assumes="a power law at the longest periods, under the prior of the diagnosis",
    n_bootstrap=0,
    cost=_cost,
    has_gap_form=lambda params, _: True,
    models_gaps=True,
)
def spectral_posterior(x: Batch) -> Fit:
    """The d of `lrdbench.diagnose`: the memory at the longest periods, from a posterior.

    The series is modelled as a line, shifts and cycles, plus noise whose spectrum is a power law
    times a short-range shape. The estimate is the mean of the posterior's central 60%. The
    interval (`ci_method: own`) is the central credible one, and allows for not knowing the shape
    or the shifts. The standard error is the posterior's standard deviation. d may be anywhere from
    -1/2 to about 2; a series whose longest periods a filter has emptied gets no number.

    The prior has a peak at d = 0, so weak memory in a short series is pulled towards none.
    `WhittleFGN` is better when the series is known to be fGn.
    """
    point, quantiles = np.full(len(x), np.nan), np.full((len(x), _SHARES.size), np.nan)
    failures: dict[int, str] = {}
    for row, memory in _memories(x, failures):
        point[row] = memory.posterior.summary(memory.d)[0]
        quantiles[row] = memory.posterior.quantile(memory.d, _SHARES.tolist())

    def at(shares: Batch) -> Batch:
        return np.array([np.interp(shares, _SHARES, row) for row in quantiles])

    def interval(levels: Sequence[float]) -> tuple[Batch, Batch]:
        return at((1 - np.array(levels)) / 2), at((1 + np.array(levels)) / 2)

    stderr = quantiles[:, 1:-1].std(axis=1)
    return Fit(point, stderr, interval=interval, failure=failures)


@estimator(
    "DiagnosisDiscriminator",
    cites="fox1986 beran1994",
    family="discrimination",
    estimand=Estimand.CLASS,
    tag="diagnosis",
    min_length=MIN_LENGTH,
    n_bootstrap=0,
    cost=_cost,
    has_gap_form=lambda params, _: True,
    models_gaps=True,
)
def diagnosis_discriminator(x: Batch) -> Fit:
    """The probability of long memory that `lrdbench.diagnose` finds.

    It is the posterior probability that d lies between 0.05 and 1/2 at the longest periods, under
    the model of `SpectralPosterior`. It takes about 2,000 points to find H = 0.7 reliably.
    """
    chance = np.full(len(x), np.nan)
    failures: dict[int, str] = {}
    for row, memory in _memories(x, failures):
        chance[row] = memory.probabilities["long_memory"]
    return Fit(chance, failure=failures)
