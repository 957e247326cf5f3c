"""The trend and the mean of a series, with intervals that allow for its memory."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lrdbench.core.arguments import shown
from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError
from lrdbench.diagnosis.inference_error import ErrorLaw, error_law
from lrdbench.diagnosis.inference_models import MAX_BLOCKS
from lrdbench.diagnosis.inference_series import LEAST_VALUES, Regression, regress, timed_series

# If d > 1/2 is more probable than the first, the mean gets a warning; than the second, no bounds.
_DOUBT, _NO_MEAN = 0.2, 0.8
# Coverage was measured from this many values up.
_MEASURED_FROM = 500


@dataclass(frozen=True)
class TrendTest:
    """What `trend_test` returns. The slope and its bounds are per ``unit``."""

    slope: float
    ci_low: float
    ci_high: float
    pvalue: float
    unit: str
    # The periods of the cycles that were fitted with the trend, in ``unit``.
    periods: tuple[float, ...]
    # Each is ``code: a plain sentence``.
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class MeanInterval:
    """What `mean_interval` returns."""

    mean: float
    ci_low: float
    ci_high: float
    effective_n: float
    periods: tuple[float, ...]
    warnings: tuple[str, ...]


def trend_test(x: Any, *, level: float = 0.95) -> TrendTest:
    """Test for a linear trend, allowing for short or long memory of unknown strength.

    Parameters
    ----------
    x
        One series of at least 20 values. NaN marks a gap. The index of a pandas Series gives the
        times: dates, durations or numbers.
    level
        The coverage of the interval.

    Returns
    -------
    TrendTest
        The least-squares ``slope``, its interval ``ci_low`` to ``ci_high``, and the two-sided
        ``pvalue`` of no trend. The slope is per ``unit``: a year for dates, a second for durations,
        one unit of a numeric index, and otherwise a sample. Clear cycles are fitted beside the
        trend, and listed in ``periods``.

    Examples
    --------
    >>> import lrdbench
    >>> x = lrdbench.simulate("fGn", n=2000, H=0.8, seed=1)
    >>> lrdbench.trend_test(x).pvalue > 0.05
    True
    """
    regression, coefficients, _, law = _fit(x, level, trend=True)
    rise, half_width, span = (
        float(coefficients[1]),
        law.half_width(level),
        float(regression.series.times[-1]),
    )
    return TrendTest(
        slope=rise / span,
        ci_low=(rise - half_width) / span,
        ci_high=(rise + half_width) / span,
        pvalue=law.pvalue(rise),
        unit=regression.series.unit,
        periods=tuple(1 / frequency for frequency in regression.frequencies),
        warnings=_cautions(regression),
    )


def mean_interval(x: Any, *, level: float = 0.95) -> MeanInterval:
    """Estimate the long-run mean, allowing for short or long memory of unknown strength.

    Parameters
    ----------
    x, level
        As for `trend_test`.

    Returns
    -------
    MeanInterval
        The ``mean``, its interval ``ci_low`` to ``ci_high``, and ``effective_n``: the number of
        independent values that would give the mean as precisely. Clear cycles are fitted beside
        the mean, and listed in ``periods``. A series that is plainly not stationary has no
        long-run mean: the bounds are then infinite, and ``warnings`` says why.

    Examples
    --------
    >>> import lrdbench
    >>> x = lrdbench.simulate("fGn", n=2000, H=0.8, seed=1)
    >>> lrdbench.mean_interval(x).effective_n < 100
    True
    """
    regression, coefficients, residuals, law = _fit(x, level, trend=False)
    mean, half_width = float(coefficients[0]), law.half_width(level)
    # The series' variance is that of the residuals plus that of the mean; hence the 1.
    effective_n = 1 + float(np.mean((residuals / law.median_scale) ** 2))
    warnings = _cautions(regression)
    if law.nonstationary > _NO_MEAN:
        half_width, effective_n = math.inf, 1.0
        warnings += (
            "no_stationary_mean: the series wanders or trends, so it has no long-run mean to "
            "give an interval for",
        )
    elif law.nonstationary > _DOUBT:
        warnings += (
            "mean_assumes_stationarity: the series may wander or trend; the interval holds only "
            "if it does not",
        )
    periods = tuple(1 / frequency for frequency in regression.frequencies)
    return MeanInterval(mean, mean - half_width, mean + half_width, effective_n, periods, warnings)


def _fit(x: Any, level: float, *, trend: bool) -> tuple[Regression, Vector, Vector, ErrorLaw]:
    if not isinstance(level, float | np.floating) or not 0.01 <= level <= 0.9999:
        raise InputError(f"level must be from 0.01 to 0.9999, such as 0.95; got {shown(level)}")
    series = timed_series(x)
    if not np.ptp(series.values):
        raise InputError("the series is constant; it needs to vary")
    regression, coefficients, residuals = regress(series, trend=trend)
    spread = np.abs(residuals).max()
    if spread <= 1e-13 * np.abs(series.values).max():
        raise InputError("the series is an exact line or cycle, so there is no noise to judge by")

    width = int(series.slots[-1]) // MAX_BLOCKS + 1
    blocks = series.slots // width
    counts = np.bincount(blocks)
    occupied = counts > 0
    if occupied.sum() < LEAST_VALUES:
        raise InputError("the series is nearly all gaps; analyse its stretches one at a time")
    # A cycle shorter than about two blocks averages out of the block means, so it is left out.
    slow = tuple(f for f in regression.frequencies if f * width * series.step < 0.45)
    centres = np.bincount(blocks, series.times)[occupied] / counts[occupied]
    design = replace(regression, frequencies=slow).design(centres)
    sums = np.bincount(blocks, residuals)[occupied] / spread
    law = error_law(width, counts, design, sums, int(trend))
    return regression, coefficients, residuals, replace(law, scales=law.scales * spread)


def _cautions(regression: Regression) -> tuple[str, ...]:
    n = regression.series.values.size
    if n >= _MEASURED_FROM:
        return ()
    return (f"short_series: {n} values say little about memory, so the interval may be too narrow",)
