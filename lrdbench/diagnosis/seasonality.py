"""Seasonal autoregression: each value is correlated with the one a season before.

Its spectrum has evenly spaced peaks, and the one at frequency zero looks like long memory. An ARMA
model of low order cannot fit such peaks, so the season is filtered out before models are compared.
"""

from dataclasses import dataclass

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.diagnosis.bands import binned
from lrdbench.diagnosis.models import BACKGROUND, fit
from lrdbench.diagnosis.regression import inverse
from lrdbench.diagnosis.structure import Structure
from lrdbench.numerics.spectra import fourier_frequencies

_SHORTEST_LAG, _FEWEST_SEASONS = 3, 8
_STANDARD_ERRORS = 4.5
_ROUNDS = 6


@dataclass(frozen=True)
class Season:
    lag: int
    coefficient: float
    # The periodogram of x(t) - coefficient x(t - lag).
    power: Vector


def find_season(structure: Structure) -> Season | None:
    """A season at the lag where the whitened series is most correlated, if that is significant."""
    n = structure.n
    covariance = inverse(structure.power / structure.noise, n)
    lag = _SHORTEST_LAG + int(np.argmax(covariance[_SHORTEST_LAG : n // _FEWEST_SEASONS]))
    if covariance[lag] / covariance[0] < _STANDARD_ERRORS * np.sqrt(structure.inflation / n):
        return None
    cosine, noise = np.cos(lag * fourier_frequencies(n, n // 2)), structure.noise
    # Whittle's likelihood is maximised over the coefficient and the rest of the spectrum in turn.
    for _ in range(_ROUNDS):
        coefficient = float(np.average(cosine, weights=structure.power / noise))
        power = structure.power * (1 + coefficient**2 - 2 * coefficient * cosine)
        band = binned(power, n, structure.kept)
        noise = band.at_ordinates(fit(BACKGROUND, band).spectrum)
    return Season(lag, coefficient, power)
