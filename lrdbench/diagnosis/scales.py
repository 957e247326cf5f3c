"""Which frequencies to use. Memory is a property of the lowest, so they decide any disagreement."""

import numpy as np

from lrdbench.diagnosis.comparison import Comparison, compare
from lrdbench.diagnosis.memory import Reading, read_memory
from lrdbench.diagnosis.structure import Structure

LEAST_ORDINATES = 24
_NARROWING = 3
# The critical value of `_misfit`, a chi-square with two degrees of freedom, at the 0.4% level.
_LOW_MISFIT = 11.0


def widest_fitting(structure: Structure, widest: Comparison) -> Comparison:
    """``widest`` if some model fits its band; otherwise halve the band until one does."""
    current, settled = widest, widest.adequate
    # The first band to pass often does so only because a biased d absorbs the misfit, so halve it
    # once more.
    while not settled and current.band.m >= 2 * LEAST_ORDINATES:
        wider, current = current, compare(structure, current.band.m // 2)
        settled = wider.adequate and current.adequate
    return current


def checked_below(structure: Structure, reading: Reading) -> tuple[Reading, Reading | None]:
    """Check a reading against ever lower frequencies.

    Returns the reading to report, and the lower band's reading if that gives another verdict.
    """
    m = reading.comparison.band.m
    while (m := m // _NARROWING) >= LEAST_ORDINATES:
        misfits = _misfit(structure, reading, m) > _LOW_MISFIT
        # Check a fit with AR terms too: they may explain the low frequencies, and d the high ones.
        if not (misfits or (reading.chosen.model.p and not reading.holds(0))):
            continue
        lower = read_memory(compare(structure, m))
        # Memory that fades counts even if the intervals overlap, as the misfit has excluded chance.
        fades = misfits and lower.holds(0) and max(lower.d, 0) < reading.low / 2
        if fades or lower.contradicts(reading):
            if lower.verdict != reading.verdict:
                return reading, lower
            reading = lower if misfits else reading
    return reading, None


def _misfit(structure: Structure, reading: Reading, m: int) -> float:
    """The score test of another level and slope of the spectrum at the lowest m frequencies."""
    expected = reading.comparison.band.at_ordinates(reading.chosen.spectrum)[:m]
    kept = structure.kept[:m]
    terms = np.stack([np.ones(m), np.log(np.arange(1, m + 1))])
    score = terms @ (structure.power[:m] / expected - kept)
    return float(score @ np.linalg.solve(terms * kept @ terms.T, score)) / structure.inflation
