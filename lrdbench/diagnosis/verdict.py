"""The public function `diagnose`, and its result."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lrdbench.core.arguments import one_of, shown
from lrdbench.core.arrays import Vector, as_series
from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Kind
from lrdbench.core.missing_codes import mask_missing_codes
from lrdbench.core.phrases import count
from lrdbench.core.times import Times
from lrdbench.diagnosis import details, wording
from lrdbench.diagnosis.fitting import LEAST_COSINES, MIN_LENGTH, NoNoise, SeriesFit, fit_series
from lrdbench.diagnosis.grid import Grid, MostlyGaps
from lrdbench.diagnosis.level import Level
from lrdbench.diagnosis.memory import Memory
from lrdbench.diagnosis.structure import Known

if TYPE_CHECKING:
    import pandas as pd

_CLEARLY_STEADIER = 10.0
# The series must be this many times as long as the shortest period.
_LEAST_PERIODS = 24


@dataclass(frozen=True)
class Diagnosis:
    """What `diagnose` returns: whether a series has long memory, how much, and how surely.

    A value that does not apply is None. Attributes can also be read by key, as ``result["d"]``.

    Attributes
    ----------
    series, n
        The name of the series, and its length.
    verdict
        ``long_memory``, ``short_memory``, ``antipersistent``, ``nonstationary`` or
        ``inconclusive``. It is about the longest periods.
    probabilities
        The probability of each of the first four verdicts. They add up to 1.
    d, d_low, d_high
        The memory of the series as given at its longest periods, with its 95% interval: 0 for
        none, above 1/2 if nonstationary, 1 for a random walk. If inconclusive, only the interval.
    ranges
        A DataFrame of ``d``, ``d_low`` and ``d_high`` for each range of periods that the series
        shows, from ``shortest`` to ``longest``. The last row is the verdict's.
    H, ci_low, ci_high
        d + 1/2, with its interval; None if inconclusive. For a nonstationary series or a path
        they are d - 1/2, and describe its increments.
    suggested_transform
        ``diff`` or ``log_return``, given only if the series is close to a random walk or beyond.
    reasons, warnings
        Sentences on why this is the verdict, and on what to bear in mind.
    details
        The spectrum and its slope, the scales used, the shifts, cycles and outliers that were
        found, the trend and the mean, and a sentence for a methods section.

    Examples
    --------
    >>> import lrdbench
    >>> result = lrdbench.diagnose(lrdbench.simulate("fGn", n=2048, H=0.8, seed=1))
    >>> result.verdict, result["n"]
    ('long_memory', 2048)
    """

    series: str
    n: int
    verdict: str
    H: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    warnings: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    suggested_transform: str | None = None
    details: dict[str, Any] = field(default_factory=dict, repr=False, hash=False)
    d: float | None = None
    d_low: float | None = None
    d_high: float | None = None
    probabilities: dict[str, float] = field(default_factory=dict, hash=False)

    @property
    def ranges(self) -> pd.DataFrame:
        import pandas as pd

        columns = ["shortest", "longest", "d", "d_low", "d_high"]
        return pd.DataFrame(self.details.get("ranges", []), columns=columns, dtype=float)

    def keys(self) -> list[str]:
        return [entry.name for entry in fields(self)]

    def __getitem__(self, key: str) -> Any:
        if key not in self:
            raise KeyError(key)
        return getattr(self, key)

    def __contains__(self, key: object) -> bool:
        return key in (*self.keys(), "ranges")


class _CannotJudge(Exception):
    """The message is the reason for the verdict ``inconclusive``."""


def diagnose(
    x: Any,
    *,
    kind: str = "noise",
    series: str = "series",
    min_scale: float | str | None = None,
    max_scale: float | str | None = None,
    offsets: Any = (),
    periods: Any = (),
    clean: bool = True,
    sampling_rate: float | None = None,
    na_values: Any = None,
) -> Diagnosis:
    """Say whether x has long memory, how much, and how sure that is.

    Parameters
    ----------
    x
        The series. NaN marks a gap. The index of a pandas Series gives the times.
    kind
        With ``"path"``, the verdict and H are of the increments of x.
    series
        A label. A pandas Series brings its own name.
    min_scale, max_scale
        The shortest and longest periods to use: samples, or a time such as ``"2s"`` or ``"30d"``.
    offsets
        The times of known steps: dates, values of a numeric index, or else positions.
    periods
        The periods of known cycles: a time such as ``"1y"``, units of a numeric index, or samples.
    clean
        Whether to search for outliers, skew, filled gaps, shifts, curved trends and cycles.
    sampling_rate
        Samples per second, for a series whose index has no times.
    na_values
        Numbers that stand for a missing value. By default, codes such as -9999 are found; ``[]``
        keeps them.

    Returns
    -------
    Diagnosis
        A series that is too short or constant is ``inconclusive``, with the reason.

    Examples
    --------
    >>> import lrdbench
    >>> lrdbench.diagnose(lrdbench.simulate("fGn", n=2048, H=0.8, seed=1)).verdict
    'long_memory'
    """
    is_path = one_of("kind", kind, Kind) == Kind.PATH
    if not isinstance(clean, bool | np.bool_):
        raise InputError(f"clean must be True or False, not {shown(clean)}")
    values, coded = mask_missing_codes(as_series(x), na_values)
    unnamed = isinstance(series, str) and series == "series"
    if unnamed and getattr(x, "ndim", 0) == 1 and getattr(x, "name", None) is not None:
        series = str(x.name)
    said = [f"missing_code: {coded}"] if coded else []
    times = Times.of(x, values.size, sampling_rate)
    if not np.all(np.diff(np.sort(times.values)) > 0):
        said.append("Some times are missing or repeated, so the values were taken in order.")
        times = Times.of(None, values.size, sampling_rate)
    try:
        _check_values(values, MIN_LENGTH + is_path)
        grid = Grid.of(values, times, fills=bool(clean))
        places, outside = grid.offsets(offsets)
        known, placed = Known(places, grid.periods(periods)), grid.place(values)
        shortest, longest = _scales(grid, min_scale, max_scale)
        fit = levels = _fitted(placed, known, grid, clean)
        if is_path:
            steps = np.diff(placed / np.nanmax(abs(placed)), prepend=np.nan)
            steps[places] = np.nan
            fit = _fitted(steps[1:], replace(known, offsets=()), grid, clean)
        memory = _between(fit, shortest, longest)
    except (_CannotJudge, MostlyGaps) as error:
        reason = f"{str(error)[0].upper()}{str(error)[1:]}."
        return Diagnosis(
            series, values.size, "inconclusive", None, None, None, (*said, reason), (reason,)
        )
    said += [wording.offsets_outside(outside)] if outside else []
    found = Diagnosis(
        series,
        values.size,
        memory.verdict,
        warnings=(*said, *wording.cautions(memory, grid)),
        reasons=tuple(wording.reasons(memory, grid, is_path)),
        suggested_transform=_transform(memory, placed, is_path),
        details=details.describe(memory, grid, is_path)
        | details.trend_and_mean(Level(levels.as_measured()), grid),
        probabilities=memory.probabilities,
    )
    d, low, high = memory.ranges[-1][2:]
    found = replace(found, d_low=low + is_path, d_high=high + is_path)
    if found.verdict == "inconclusive":
        return found
    half = -0.5 if found.verdict == "nonstationary" else 0.5
    return replace(found, d=d + is_path, H=d + half, ci_low=low + half, ci_high=high + half)


def _check_values(x: Vector, needed: int) -> None:
    if bad := int(np.count_nonzero(np.isinf(x))):
        raise _CannotJudge(
            f"the series has infinite values ({bad:,} of {x.size:,}); mark a gap with NaN"
        )
    present = x[~np.isnan(x)]
    if present.size < needed:
        raise _CannotJudge(
            f"the series has {count(present.size, 'point')}; a diagnosis "
            f"needs at least {needed}, and about 2,000 to find long memory reliably"
        )
    if present.min() == present.max():
        raise _CannotJudge("the series is constant; it needs to vary")


def _fitted(x: Vector, known: Known, grid: Grid, clean: bool) -> SeriesFit:
    if np.count_nonzero(~np.isnan(x)) < MIN_LENGTH // 2 + 2 * len(known.offsets):
        raise _CannotJudge("too few values are left on an even grid of times, or beside each other")
    try:
        return fit_series(x, grid, known, clean=clean)
    except NoNoise:
        raise _CannotJudge(
            "the series is only steps, a trend or cycles; it needs a random part"
        ) from None


def _scales(grid: Grid, min_scale: Any, max_scale: Any) -> tuple[float, float]:
    """In points."""
    shortest, longest = 2.0, math.inf
    if min_scale is not None:
        shortest = max(2, grid.scale("min_scale", min_scale, grid.scale_unit))
    if max_scale is not None:
        longest = grid.scale("max_scale", max_scale, grid.scale_unit)
    if longest < 2 * shortest:
        raise InputError(
            f"max_scale must be at least {grid.length(2 * shortest)}: twice the shortest"
        )
    if grid.size < _LEAST_PERIODS * shortest:
        raise _CannotJudge(
            f"the series is too short for that smallest scale; it needs {_LEAST_PERIODS} times "
            f"that length, so the most is {grid.length(grid.size // _LEAST_PERIODS)}"
        )
    return shortest, longest


def _between(fit: SeriesFit, shortest: float, longest: float) -> Memory:
    cosines = 2 * fit.best.n * (1 + 1e-9)
    first = max(fit.passband[0], int(cosines / longest) if longest < fit.best.n else 1)
    last = min(fit.passband[1], int(cosines / shortest))
    if last - first < LEAST_COSINES:
        raise _CannotJudge("a filter has emptied the periods between min_scale and max_scale")
    return Memory(fit, first, last, named=longest < fit.best.n)


def _transform(memory: Memory, x: Vector, is_path: bool) -> str | None:
    """Differencing helps if d is nearer 1 than 1/2, and is not buried in noise."""
    shortest, longest = memory.ranges[0], memory.ranges[-1]
    if memory.verdict != "nonstationary" or longest.d < 0.75 or shortest.d < 0.5:
        return None
    return "log_return" if not is_path and _moves_in_proportion(x) else "diff"


def _moves_in_proportion(x: Vector) -> bool:
    """Whether to suggest log returns: yes for a positive series, unless differences are steadier.

    The test is the Box-Cox likelihood ratio for Laplace increments, so one crash cannot decide it.
    """
    x = x[~np.isnan(x)]
    if x.min() <= 0:
        return False
    plain, logged = np.diff(x / x.max()), np.diff(np.log(x))
    plain_size, logged_size = (np.mean(abs(y - np.median(y))) for y in (plain, logged))
    if not plain_size or not logged_size:
        return bool(plain_size)
    level = np.mean(np.log(x[1:])) - np.log(x.max())
    return bool(2 * plain.size * (np.log(logged_size / plain_size) + level) < _CLEARLY_STEADIER)
