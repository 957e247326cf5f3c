"""The verdict of `diagnose` as a discriminator, so that it is judged beside the others."""

from contextlib import suppress

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Estimand
from lrdbench.diagnosis.assessment import MIN_LENGTH, NoNoise, assess
from lrdbench.estimators.registry import Fit, estimator

# The margin, in deviance, that scores 0.75.
_WIDTH = 5.0


@estimator(
    "DiagnosisDiscriminator",
    cites="fox1986 beran1994",
    family="discrimination",
    estimand=Estimand.CLASS,
    tag="diagnosis",
    min_length=MIN_LENGTH,
    n_bootstrap=0,
    cost=lambda n: 0.02 + 4e-6 * n,
)
def diagnosis_discriminator(x: Batch) -> Fit:
    """The evidence for long memory that `lrdbench.diagnose` finds.

    Shifts, trends, cycles and outliers are removed, and fractional, short-memory and
    nonstationary models are compared by penalised Whittle likelihood. If `long_memory` wins by a
    margin of u in deviance (negative if it loses), the score is (1 + u / (5 + abs(u))) / 2. So it
    is at least 0.5 exactly when that is the verdict. It is not a calibrated probability.

    It needs about 2,000 points to find H = 0.8 reliably, and can take a sum of AR(1) series with
    widely spread timescales for long memory.
    """
    margin = np.full(len(x), np.nan)
    for row, series in enumerate(x):
        with suppress(NoNoise):
            margin[row] = assess(series).margin
    return Fit(
        (1 + margin / (_WIDTH + abs(margin))) / 2,
        diagnostics={"margin": margin},
        failure="insufficient_signal_for_diagnosis: the series needs a random part",
    )
