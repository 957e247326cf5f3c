"""Find the frequency above which a series has been smoothed or oversampled.

The power of a series' increments rises with frequency, or stays level, until a low-pass filter cuts
it down. So any such filter leaves a hump in their spectrum. Only the frequencies below its top, the
*crest*, say anything about memory.
"""

import numpy as np
import scipy

from lrdbench.core.arrays import Vector
from lrdbench.diagnosis.gaps import bridged
from lrdbench.diagnosis.regression import transform
from lrdbench.diagnosis.structure import Structure

_LOWEST_CREST, _STEP = 10, 1.12
# Ranges of frequency, as multiples of the crest's.
_BELOW, _CREST, _ABOVE = (0.0, 0.35), (0.7, 1.3), ((1.7, 2.3), (2.5, 4.0), (4.0, 7.0))
# A crest is this many times as high as the power below and above it, by this many standard errors.
_RISE, _FALL, _STANDARD_ERRORS = 1.5, 3.0, 2.0


def find_crest(structure: Structure) -> int | None:
    """The Fourier frequency at the top of the lowest hump, if there is one."""
    size = structure.power.size
    steps = np.diff(structure.levelled)
    periodogram = abs(transform(np.append(steps - steps.mean(), 0))) ** 2
    power, count = (np.append(0, np.cumsum(v)) for v in (periodogram, structure.kept))
    crests = _LOWEST_CREST * _STEP ** np.arange(np.log(size / _LOWEST_CREST) / np.log(_STEP))

    def level(span: tuple[float, float]) -> tuple[Vector, Vector]:
        """The log of the mean power and its variance, which is huge past the last frequency."""
        start, stop = (np.minimum(np.round(end * crests).astype(int), size) for end in span)
        ordinates = np.maximum(count[stop] - count[start], 1e-12)
        return np.log((power[stop] - power[start]) / ordinates + 1e-300), 1 / ordinates

    top, top_variance = level(_CREST)

    def drop(span: tuple[float, float]) -> Vector:
        side, variance = level(span)
        error = np.sqrt(variance + top_variance)
        return top - side - _STANDARD_ERRORS * error

    humps = (drop(_BELOW) > np.log(_RISE)) & (np.max([*map(drop, _ABOVE)], axis=0) > np.log(_FALL))
    if not humps.any():
        return None
    # The test passes on the way up to a crest too, so climb from the first place that passes.
    at = int(np.argmax(humps))
    while (higher := at + int(np.argmax(top[at : at + 5]))) != at:
        at = higher
    return round(crests[at])


def resampled(x: Vector, size: int) -> Vector:
    """Downsample x to ``size`` points, leaving the frequencies that remain unchanged."""
    slow = scipy.fft.idct(scipy.fft.dct(bridged(x))[:size]) * size / x.size
    starts = np.arange(size) * x.size // size
    lost = np.add.reduceat(np.isnan(x), starts, dtype=int) / np.diff(starts, append=x.size)
    return np.where(lost > 0.5, np.nan, slow)
