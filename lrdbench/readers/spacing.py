"""Whether times are evenly spaced, by the clock, the calendar or a market's working days."""

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.durations import DAY
from lrdbench.numerics.suspicions import Place

_JITTER = 0.05
# A market closes for up to this many working days in a row, and for this share of them in all.
_LONGEST_HOLIDAY, _HOLIDAY_SHARE = 4, 0.08


def spacing_warnings(times: Vector, are_dates: bool, place: Place) -> list[str]:
    """For times that rise."""
    ticks = _calendar_ticks(times) if are_dates else times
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


def _calendar_ticks(seconds: Vector) -> Vector:
    """Months, and trading days, are even steps although their lengths differ."""
    shortest = np.diff(seconds).min()
    if shortest < 23 * 3600:
        return seconds
    # A date near midnight is that of a zone east or west of Greenwich; rounding brings it back.
    days = np.floor((seconds - seconds[0] % DAY) / DAY + 0.5).astype(np.int64)
    if shortest >= 26 * DAY:
        for shift in (0, 1):
            months = (days + shift).astype("datetime64[D]").astype("datetime64[M]")
            if np.diff(months.astype(np.int64)).min() > 0:
                return months.astype(np.float64)
    working = np.bincount(days % 7, minlength=7) > 0
    if working.sum() not in (5, 6) or np.median(np.diff(days)) > 1:
        return seconds
    ticks = days // 7 * working.sum() + np.cumsum(working)[days % 7]
    closed = np.diff(ticks) - 1
    holidays = np.where(closed <= _LONGEST_HOLIDAY, closed, 0)
    if holidays.sum() <= _HOLIDAY_SHARE * ticks.size + _LONGEST_HOLIDAY:
        ticks[1:] -= np.cumsum(holidays)
    return ticks.astype(np.float64)
