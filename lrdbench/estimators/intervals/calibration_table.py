"""An estimator's errors on simulated series, at each H of a grid."""

import json
import math
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Estimand, Kind, convert, convert_spread
from lrdbench.core.identity import derive_seed
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.registry import Fit, Unfittable
from lrdbench.numerics.gaussian import (
    draw_coefficients,
    embedding_amplitudes,
    memory_autocovariance,
    synthesise,
)
from lrdbench.numerics.rows import chunks, partial_sums

# Closer together where estimators bend. Past 1 the series are ARFIMA, up to a random walk.
GRID = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 1.1, 1.3, 1.5])
STATIONARY = int(np.count_nonzero(GRID < 1))
USUAL_COLUMNS = 4

# The default number of draws is what this much work buys at one H, within these limits.
_SECONDS_A_COLUMN, _SECONDS_A_SAMPLE = 0.15, 1e-8
_FEWEST_DRAWS, _FEW, _MOST_DRAWS = 100, 256, 1600
# A random walk has H = 1.5. An estimator that reads less than this on it cannot exceed 1.
_READS_A_WALK, _WALKS = 1.2, 8


def draws_for(estimator: Estimator, n: int) -> int:
    """From the length and the settings alone, so that results do not depend on the machine."""
    shared = estimator.shared
    affordable = int(_SECONDS_A_COLUMN / (estimator.method.cost(n) + _SECONDS_A_SAMPLE * n))
    draws = shared.calibration_draws or min(max(affordable, _FEWEST_DRAWS), _MOST_DRAWS)
    # Each tail needs a few draws beyond it.
    return max(draws, min(math.ceil(4 / (1 - max(shared.ci_levels))), 100_000))


def on_scale_of_h(estimator: Estimator, point: Vector, stderr: Any) -> tuple[Vector, Vector]:
    """Estimates as H, and the unit of their errors: a built-in's standard error, or else 1.

    Errors in units of the standard error hardly depend on the process, so the interval widens
    where the estimator itself finds the series hard.
    """
    method = estimator.method
    scales = method.estimand if method.estimand.is_memory else Estimand.H, Estimand.H
    unit = convert_spread(stderr, *scales) if estimator.is_studentised else 1.0
    return convert(point, *scales), np.broadcast_to(unit, point.shape)


@dataclass(eq=False)
class CalibrationTable:
    """A column is simulated when an estimate first needs it."""

    estimator: Estimator
    n: int
    kind: Kind
    columns: dict[int, Vector] = field(default_factory=dict)
    _few: dict[float, Vector] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if gaps := self.estimator.gaps:
            self.estimator = replace(self.estimator, gaps=gaps.typical())

    def few_estimates(self, hurst: float) -> Vector:
        """Enough for their mean. Tables of one length fit the same series, with gaps or not."""
        if hurst not in self._few:
            self._few[hurst] = self._simulate(hurst, min(draws_for(self.estimator, self.n), _FEW))[
                0
            ]
        return self._few[hurst]

    @cached_property
    def exceeds_one(self) -> bool:
        """Whether the estimator can report an H above 1."""
        if STATIONARY in self.columns:
            return bool(np.isfinite(self.columns[STATIONARY]).any())
        estimates, _ = self._simulate(GRID[-1], _WALKS)
        return bool(np.count_nonzero(estimates > _READS_A_WALK) > 0)

    def errors(self, index: int) -> Vector:
        """(estimate - H) / unit at ``GRID[index]``, sorted, with NaN for the fits that failed."""
        if index not in self.columns:
            estimates, units = self._simulate(GRID[index], draws_for(self.estimator, self.n))
            with np.errstate(all="ignore"):
                errors = (estimates - GRID[index]) / units
            self.columns[index] = np.sort(np.where(np.isfinite(errors), errors, np.nan))
        return self.columns[index]

    def whole(self) -> Batch:
        """Every column, to be stored; NaN past the range of the estimator."""
        table = np.full((draws_for(self.estimator, self.n), GRID.size), np.nan)
        for index in range(GRID.size if self.exceeds_one else STATIONARY):
            table[:, index] = self.errors(index)
        return table

    def _simulate(self, hurst: float, draws: int) -> Batch:
        """Every H has the same random numbers, so that quantiles are smooth in H."""
        model = "arfima" if hurst > 1 else self.estimator.calibration_model
        steps = self.n - (self.kind is Kind.PATH)
        amplitudes = embedding_amplitudes(partial(memory_autocovariance, model, hurst % 1), steps)
        half = amplitudes.size - 1
        rng = np.random.default_rng(derive_seed("calibration", steps))
        found = np.empty((2, draws))
        # Either half of a circulant series is an exact draw, so one transform gives two.
        for pairs in chunks(-(-draws // 2), half // 2):
            coefficients = draw_coefficients([rng] * (pairs.stop - pairs.start), half + 1)
            rows = range(2 * pairs.start, min(2 * pairs.stop, draws))
            x = synthesise(coefficients, amplitudes, 2 * half).reshape(-1, half)
            x = x[: len(rows), :steps].cumsum(axis=1) if hurst > 1 else x[: len(rows), :steps]
            x = x[:, self.estimator.gaps.observed] if self.estimator.gaps else x
            x = partial_sums(x, centre=False) if self.kind is Kind.PATH else x
            found[:, rows.start : rows.stop] = self._fit(x, rows)
        return found

    def _fit(self, x: Batch, seeds: range) -> Batch:
        try:
            fit = self.estimator.apply(x, self.kind, seeds)
        except Exception as error:  # only the rows that cause it should fail, as in a real fit
            if len(x) > 1 and not isinstance(error, Unfittable):
                return np.hstack([self._fit(x[i : i + 1], seeds[i : i + 1]) for i in range(len(x))])
            fit = Fit(np.full(len(x), np.nan), np.nan)
        return np.array(on_scale_of_h(self.estimator, fit.point, fit.stderr))


@dataclass(frozen=True)
class _Keyed:
    """An estimator that equals any other with the same sampling distribution."""

    key: tuple[Any, ...]
    estimator: Estimator = field(compare=False)


def memoised_table(estimator: Estimator, n: int, kind: Kind) -> CalibrationTable:
    method, shared = estimator.method, estimator.shared
    model_file = Path(shared.model_path).stat() if shared.model_path else None
    try:
        key = (
            # A user's function is wrapped anew for each call.
            (method.caller or method).function,
            method.takes,
            method.estimand,
            json.dumps(estimator.params, sort_keys=True, default=np.ndarray.tolist),
            model_file and (shared.model_path, model_file.st_ino, model_file.st_mtime_ns),
            estimator.calibration_model,
            draws_for(estimator, n),
            estimator.gaps and (estimator.gaps.signature, estimator.gaps.closed),
        )
        hash(key)
    except TypeError:  # a plug-in or a parameter that cannot be told from another
        return CalibrationTable(estimator, n, kind)
    return _remembered(_Keyed(key, estimator), n, kind)


@lru_cache(maxsize=256)
def _remembered(keyed: _Keyed, n: int, kind: Kind) -> CalibrationTable:
    return CalibrationTable(keyed.estimator, n, kind)
