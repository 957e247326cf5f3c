"""The shifts, trend, cycles and outliers that were found, as the report and a manifest need them.

Sizes are in standard deviations of the cleaned series. Positions count the rows of the series as
given, from 0.
"""

from typing import Any

import numpy as np

from lrdbench.diagnosis.assessment import Assessment, View
from lrdbench.diagnosis.clock import Clock
from lrdbench.diagnosis.structure import Part

Feature = dict[str, Any]

_MAX_POSITIONS = 1000
# Smaller cycles are not reported. They stand out where a filter left no power, but bias nothing.
_NEGLIGIBLE = 0.05
# Models fit poorly near a filter's cutoff, which gives false cycles of up to this size there.
_UNMISTAKABLE = 0.5
_TRENDS = {1: "linear", 2: "quadratic", 3: "cubic"}


def features(found: Assessment, clock: Clock) -> list[Feature]:
    view = found.judged
    # A smoothed series is downsampled, so its fastest cycles come from the full resolution.
    fast = _cycles(found.whole, clock) if found.smoothed else []
    fast = [c for c in fast if c["period"] < 2 * view.block and c["size"] > _UNMISTAKABLE]
    shifts, cycles = _shifts(view, clock), _cycles(view, clock)
    return [*shifts, *_trend(view), *cycles, *fast, *_outliers(found, clock)]


def _shifts(view: View, clock: Clock) -> list[Feature]:
    listed = []
    for shift in view.structure.shifts:
        size, slot = float(shift.wave[-1]) / view.relative_sd, round(shift.place * view.block)
        text = (
            f"The level {'rises' if size > 0 else 'falls'} by {abs(size):.3g} standard deviations "
            f"{clock.moment(slot)}."
        )
        position = clock.row(slot)
        listed.append({"kind": "shift", "description": text, "position": position, "size": size})
    return listed


def _trend(view: View) -> list[Feature]:
    degree, trend = view.structure.trend_degree, view.structure.trend / view.relative_sd
    if not degree:
        return []
    text = f"A {_TRENDS[degree]} trend spans {np.ptp(trend):.3g} standard deviations."
    size = float(np.copysign(trend.std(), trend[-1] - trend[0]))
    return [{"kind": "trend", "description": text, "order": degree, "size": size}]


def _cycles(view: View, clock: Clock) -> list[Feature]:
    listed = []
    for family in _harmonic_families(view.structure.sinusoids, view.structure.n):
        size = float(np.sqrt(2) * np.std(sum(part.wave for part in family))) / view.relative_sd
        if size < _NEGLIGIBLE:
            continue
        # A cycle whose strength varies is found as several sinusoids of nearly one period.
        multiples = [round(part.place / family[0].place) for part in family]
        fundamental = max(family[: multiples.count(1)], key=lambda part: part.wave.std())
        period = view.block / fundamental.place
        text = f"A cycle of {clock.length(period)}"
        if harmonics := len(set(multiples)) - 1:
            text += f", with {harmonics} harmonic{'s' * (harmonics > 1)},"
        text += f" has an amplitude of {size:.3g} standard deviations."
        listed.append({"kind": "cycle", "description": text, "period": period, "size": size})
    return listed


def _harmonic_families(sinusoids: tuple[Part, ...], n: int) -> list[list[Part]]:
    families: list[list[Part]] = []
    for part in sorted(sinusoids, key=lambda part: part.place):
        for family in families:
            multiple = round(part.place / family[0].place)
            # Allow about one Fourier frequency, plus the fundamental's error times the multiple.
            if abs(part.place - multiple * family[0].place) * n < 1.2 + 0.05 * multiple:
                family.append(part)
                break
        else:
            families.append([part])
    return families


def _outliers(found: Assessment, clock: Clock) -> list[Feature]:
    if not (count := found.prepared.spike_positions.size):
        return []
    sizes = abs(found.prepared.spike_sizes) / found.whole.relative_sd
    subject = "1 point lies" if count == 1 else f"{count:,} points lie"
    text = (
        f"{subject} far from the running median, by {'up to ' * (count > 1)}{sizes.max():.3g} "
        "standard deviations."
    )
    largest = np.sort(found.prepared.spike_positions[np.argsort(-sizes)[:_MAX_POSITIONS]])
    return [
        {
            "kind": "outliers",
            "description": text,
            "positions": [clock.row(slot) for slot in largest],
            "count": count,
            "size": float(np.median(sizes)),
        }
    ]
