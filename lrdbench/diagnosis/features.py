"""The shifts, trend, cycles and outliers that were found, as the report and a manifest need them.

Sizes are in standard deviations of the cleaned series. Positions count the rows of the series as
given, from 0, and periods are in samples.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.phrases import count
from lrdbench.diagnosis.fitting import SeriesFit
from lrdbench.diagnosis.grid import Grid
from lrdbench.diagnosis.regression import Decomposition

Feature = dict[str, Any]

_MAX_POSITIONS = 1000
# Smaller cycles are not reported. They stand out where there is little power, but bias nothing.
_NEGLIGIBLE = 0.05
_TRENDS = {2: "quadratic", 3: "cubic"}


def features(fit: SeriesFit, grid: Grid) -> list[Feature]:
    return [*_shifts(fit, grid), *_curve(fit), *_cycles(fit, grid), *_outliers(fit, grid)]


def _shifts(fit: SeriesFit, grid: Grid) -> Iterator[Feature]:
    for term, wave in sorted(fit.best.parts("shift"), key=lambda part: part[0].place):
        size = float(wave[-1]) / fit.noise_sd
        chance = float(fit.shares @ [term.place in _steps(each) for each in fit.structures])
        text = (
            f"The level {'rises' if size > 0 else 'falls'} by {abs(size):.3g} standard deviations "
            f"{grid.moment(term.place)}"
        )
        text += ", an offset that you gave" if term.known else ""
        text += f" (probability {chance:.0%})." if chance < 0.95 else "."
        yield {"kind": "shift", "description": text, "position": grid.row(term.place), "size": size}


def _steps(structure: Decomposition) -> list[float]:
    return [term.place for term in structure.terms_of("shift")]


def _curve(fit: SeriesFit) -> Iterator[Feature]:
    parts = fit.best.parts("trend")
    if (degree := len(parts)) > 1:
        trend = np.sum([wave for _, wave in parts], axis=0) / fit.noise_sd
        text = f"A {_TRENDS[degree]} trend spans {np.ptp(trend):.3g} standard deviations."
        size = float(np.copysign(trend.std(), trend[-1] - trend[0]))
        yield {"kind": "trend", "description": text, "order": degree, "size": size}


def _cycles(fit: SeriesFit, grid: Grid) -> Iterator[Feature]:
    for period, harmonics, wave in _harmonic_families(fit.best):
        size = float(np.sqrt(2) * wave.std()) / fit.noise_sd
        text = f"A cycle of {grid.length(period)}"
        if harmonics:
            text += f", with {count(harmonics, 'harmonic')},"
        text += f" has an amplitude of {size:.3g} standard deviations."
        if size >= _NEGLIGIBLE:
            period *= grid.samples or grid.rows.size / grid.size
            yield {"kind": "cycle", "description": text, "period": period, "size": size}


def cycle_periods(structure: Decomposition) -> list[float]:
    """In points: the longest of each cycle, and every one that the user gave."""
    given = [1 / term.place for term in structure.terms_of("cycle") if term.known]
    return sorted({*given, *(period for period, _, _ in _harmonic_families(structure))})[::-1]


def _harmonic_families(structure: Decomposition) -> Iterator[tuple[float, int, Vector]]:
    """Each cycle's period, its number of harmonics, and its value at each point."""
    families: list[list[tuple[int, float, Vector]]] = []
    for term, wave in sorted(structure.parts("cycle"), key=lambda part: part[0].place):
        for family in families:
            multiple = round(term.place / family[0][1])
            # Allow about one Fourier frequency, plus the fundamental's error times the multiple.
            if abs(term.place - multiple * family[0][1]) * structure.n < 1.2 + 0.05 * multiple:
                family.append((multiple, term.place, wave))
                break
        else:
            families.append([(1, term.place, wave)])
    for family in families:
        # A cycle whose strength varies is found as several sinusoids of nearly one period.
        frequency = max((wave.std(), place) for multiple, place, wave in family if multiple == 1)[1]
        multiples, _, waves = zip(*family, strict=True)
        yield 1 / frequency, len(set(multiples)) - 1, np.sum(waves, axis=0)


def _outliers(fit: SeriesFit, grid: Grid) -> Iterator[Feature]:
    if not (count := fit.prepared.spike_positions.size):
        return
    sizes = abs(fit.prepared.spike_sizes) / fit.noise_sd
    subject, most = ("1 point lies", "") if count == 1 else (f"{count:,} points lie", "up to ")
    text = f"{subject} far from the running median, by {most}{sizes.max():.3g} standard deviations."
    largest = np.sort(fit.prepared.spike_positions[np.argsort(-sizes)[:_MAX_POSITIONS]])
    yield {
        "kind": "outliers",
        "description": text,
        "positions": [grid.row(point) for point in largest],
        "count": count,
        "size": float(np.median(sizes)),
    }
