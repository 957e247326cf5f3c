"""Missing values, as unknowns of the regression.

Closing a gap would change the distance between values, and the phase of a season. So each missing
value is set to its best linear prediction, which adds least to the deviance. A prediction carries
no information, so the likelihood discounts each ordinate by the share that the gaps take from it.
"""

from dataclasses import replace

import numpy as np
import scipy

from lrdbench.core.arrays import Mask, Vector
from lrdbench.diagnosis.bands import binned
from lrdbench.diagnosis.regression import Regression, inverse, transform

_ROUNDS, _MAX_ITERATIONS, _TOLERANCE = 2, 60, 1e-3
# That share is estimated on random series (probes). A long series needs fewer of them.
_PROBED_POINTS, _MAX_PROBES = 16384, 4


def bridged(x: Vector) -> Vector:
    """Fill each gap with a straight line, as a first guess."""
    missing = np.isnan(x)
    if not missing.any():
        return x
    return np.interp(np.arange(x.size), np.flatnonzero(~missing), x[~missing])


def refilled(state: Regression, missing: Mask) -> Regression:
    """Predict the missing values and fit the noise spectrum, in turn."""
    if not missing.any():
        return state
    state = replace(state, observed=_observed_share(state, missing))
    for _ in range(_ROUNDS):
        target = state.target - _part_in_gaps(state.residual, state, missing)
        state = replace(state, target=target).refitted(afresh=False)
    return state


def _part_in_gaps(coefficients: np.ndarray, state: Regression, missing: Mask) -> np.ndarray:
    """The part of a DFT that values at the missing positions can explain, by least squares."""
    n, places = state.n, np.flatnonzero(missing)
    # The circulant precision matrix, embedded in a length at which the FFT is fast.
    size = scipy.fft.next_fast_len(2 * n, real=True)
    column = inverse(1 / state.noise, n) / np.sqrt(n)
    gain = scipy.fft.rfft(np.concatenate([column, np.zeros(size - 2 * n), column])).real

    def spread(values: Vector, length: int) -> np.ndarray:
        return np.bincount(places, values, length)

    def weighted(values: Vector) -> Vector:
        return scipy.fft.irfft(gain * scipy.fft.rfft(spread(values, size)), size)[places]

    normal = scipy.sparse.linalg.LinearOperator((places.size,) * 2, weighted, dtype=float)
    score = inverse(coefficients / state.noise, n)[places]
    values, _ = scipy.sparse.linalg.cg(normal, score, rtol=_TOLERANCE, maxiter=_MAX_ITERATIONS)
    return transform(spread(values, n))


def _observed_share(state: Regression, missing: Mask) -> Vector:
    rng = np.random.default_rng(0)
    probes = int(np.clip(_PROBED_POINTS // state.n, 1, _MAX_PROBES))
    lost = np.zeros(state.noise.size)
    for phases in rng.random((probes, lost.size)):
        probe = np.sqrt(state.noise) * np.exp(2j * np.pi * phases)
        lost += abs(_part_in_gaps(probe, state, missing)) ** 2 / state.noise / probes
    band = binned(lost + 1e-12, state.n)
    return np.clip(1 - band.at_ordinates(band.power), 0.05, 1)
