"""Departures from the usual value for the time of year."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Vector
from lrdbench.core.durations import DAY, YEAR
from lrdbench.core.times import Times, rate_of_times
from lrdbench.records.draws import Draw
from lrdbench.records.registry import Streams, transform
from lrdbench.records.steps.transforms import Samples

# Values and which of them are known -> the season's value at every sample.
Season = Callable[[Vector, np.ndarray], Vector]

_DAILY_HARMONICS = 4
# Days.
_TURN_OF_MONTH = 4


@transform(
    "anomalies", allows_gaps=True, wants_gaps=True, ignores_level=True, dates_unless=("period",)
)
def anomalies(
    draw: Draw,
    rngs: Streams,
    *,
    variance: bool = False,
    period: Samples | None = None,
    harmonics: Annotated[int, Field(ge=1, le=26)] = 6,
) -> Draw:
    """Removes the season: the usual value for each date, taken before any gap is closed.

    Monthly and quarterly values lose the mean of their calendar month. Finer ones lose a fit of
    `harmonics` waves of the year, and values within a day lose the daily cycle too. A series needs
    two years for its year to be removed. One without dates or decimal years needs `period`, and
    loses the mean of each place in that cycle. With `variance: true`, the result is also divided
    by its seasonal standard deviation.
    """
    try:
        season = _by_place(_positions(draw) % period) if period else _calendar(draw, harmonics)
        if period and np.ptp(_positions(draw)) + 1 < 2 * period:
            raise ValueError(f"the series must span two periods of {period:,} samples")
    except ValueError as error:
        reason = f"record_failed: anomalies: {error}"
        return Draw(draw.values, failures=dict.fromkeys(range(len(draw.values)), reason))
    out = np.full(draw.values.shape, np.nan)
    for x, row in zip(draw.values, out, strict=True):
        if (known := np.isfinite(x)).any():
            row[:] = x - season(x, known)
            if variance and (usual := np.mean(row[known] ** 2)):
                # A fit of waves can dip below zero where the spread is least.
                row /= np.sqrt(np.maximum(season(row**2, known), usual / 1000))
    return Draw(out)


def _positions(draw: Draw) -> np.ndarray:
    """Steps from the first sample, counting those that are absent."""
    clock = draw.times.values
    steps = np.diff(clock[np.isfinite(clock)])
    # Beside dates, a stated rate may be in any unit, such as 12 a year.
    rate = rate_of_times(clock) if draw.times.dated else draw.sampling_rate
    step = 1 / rate if rate else np.median(steps) if steps.size else 1
    return np.rint(np.nan_to_num(clock - np.nanmin(clock)) / step).astype(np.int64)


def _by_place(places: np.ndarray) -> Season:
    def season(x: Vector, known: np.ndarray) -> Vector:
        size = places.max() + 1
        counts = np.maximum(np.bincount(places[known], minlength=size), 1)
        return (np.bincount(places[known], x[known], size) / counts)[places]

    return season


def _dates(times: Times) -> Vector:
    """In seconds from 1970. Climate files often give years as numbers, such as 1958.2027."""
    if times.dated:
        return times.values
    if times.unit == "time" and np.nanmin(times.values) >= 500 and np.nanmax(times.values) <= 2500:
        return (times.values - 1970) * YEAR
    raise ValueError("the series has no dates; name its time_column, or give a period")


def _calendar(draw: Draw, harmonics: int) -> Season:
    seconds = _dates(draw.times)
    dated = seconds[np.isfinite(seconds)]
    step = float(np.median(np.diff(dated))) if dated.size > 1 else YEAR
    has_years = np.ptp(dated) + step >= 2 * YEAR - 2 * DAY
    has_days = step <= DAY / 2 and np.ptp(dated) + step >= 2 * DAY
    if step > 0.6 * YEAR:  # there is no season, only a mean
        return _by_place(np.zeros(seconds.size, dtype=np.int64))
    if not (has_years or has_days):
        raise ValueError("the series must span two years")
    seconds = np.nan_to_num(seconds)
    if step >= 27 * DAY:
        return _by_place(_months(seconds) % 12)
    constant = np.ones((seconds.size, 1))
    year = _waves(seconds / YEAR, min(harmonics, int(YEAR / step / 2)) if has_years else 0)
    day = _waves(seconds / DAY, min(_DAILY_HARMONICS, int(DAY / step / 2)) if has_days else 0)
    # The daily cycle is stronger in some seasons than in others.
    basis = np.hstack([constant, year, day, *(day * wave[:, None] for wave in year.T[:2])])

    def season(x: Vector, known: np.ndarray) -> Vector:
        return basis @ np.linalg.lstsq(basis[known], x[known], rcond=1e-8)[0]

    return season


def _months(seconds: Vector) -> np.ndarray:
    """Stamps at the turn of the month may fall on either side: decimal years and time zones do."""

    def after(days: float) -> np.ndarray:
        moments = (seconds + days * DAY).astype("datetime64[s]")
        return moments.astype("datetime64[M]").astype(np.int64)

    plain, shifted = after(0), after(_TURN_OF_MONTH)
    at_turns = np.mean(shifted != after(-_TURN_OF_MONTH)) > 0.9
    return shifted if at_turns else plain


def _waves(turns: Vector, count: int) -> np.ndarray:
    """The cosine and the sine of each harmonic, side by side."""
    return np.exp(2j * np.pi * np.outer(turns % 1, np.arange(1, count + 1))).view(np.float64)
