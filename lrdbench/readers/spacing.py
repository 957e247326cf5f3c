"""Whether times are evenly spaced, by the clock, the calendar or a market's working days."""

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.times import calendar_ticks
from lrdbench.numerics.suspicions import Place

_JITTER = 0.05


def spacing_warnings(times: Vector, are_dates: bool, place: Place) -> list[str]:
    """For times that rise."""
    ticks = calendar_ticks(times) if are_dates else times
    steps = np.diff(ticks)
    if np.ptp(steps) == 0:
        return []
    usual = np.median(steps)
    ratios = steps / usual
    # Times that are only rounded stay close to an even grid, and have few sizes of step.
    drift = np.abs(ticks - np.linspace(ticks[0], ticks[-1], ticks.size)).max()
    is_close = drift < usual / 2 or (drift < usual and ratios.max() < 1.6)
    if is_close and np.unique(ratios.round(3)).size <= 2:
        return []
    gaps = ratios > 1.5
    warnings = []
    if gaps.any():
        warnings.append(
            f"time_gaps: time skips ahead in {gaps.sum():,} of {steps.size:,} steps, at most by "
            f"{ratios.max():.3g} usual steps (at {place(int(ratios.argmax()) + 1)}); "
            "the gaps were closed, which shifts every lag that spans one"
        )
    if (np.abs(ratios[~gaps] - 1) > _JITTER).any():
        warnings.append(
            f"uneven_time_steps: steps range from {ratios.min():.3g} to {ratios.max():.3g} times "
            "the usual one; the samples were treated as evenly spaced"
        )
    return warnings
