"""Which frequencies to use. Memory is a property of the lowest, so they decide any disagreement."""

import numpy as np

from lrdbench.diagnosis.comparison import Comparison, compare
from lrdbench.diagnosis.memory import Reading, read_memory
from lrdbench.diagnosis.structure import Structure

LEAST_ORDINATES = 24
_NARROWING = 3
# Of a chi-square with two degrees of freedom: exceeded by chance 4 times in 1,000.
_LOW_MISFIT = 11.0


def widest_fitting(structure: Structure, widest: Comparison) -> Comparison:
    """That band if some model fits it, and otherwise a narrower one."""
    current, settled = widest, widest.adequate
    # The widest band that passes does so narrowly, with d making up for what is wrong; so the
    # band is halved once more.
    while not settled and current.band.m >= 2 * LEAST_ORDINATES:
        wider, current = current, compare(structure, current.band.m // 2)
        settled = wider.adequate and current.adequate
    return current


def checked_below(structure: Structure, reading: Reading) -> tuple[Reading, Reading | None]:
    """The reading to report, and one of lower frequencies if that has another verdict."""
    m = reading.comparison.band.m
    while (m := m // _NARROWING) >= LEAST_ORDINATES:
        misfits = _misfit(structure, reading, m) > _LOW_MISFIT
        # Autoregression can bend the low frequencies to fit, and leave d to the high ones.
        if not (misfits or (reading.chosen.model.p and not reading.holds(0))):
            continue
        lower = read_memory(compare(structure, m))
        # Few frequencies give a wide interval, but the misfit has already ruled out chance.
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
