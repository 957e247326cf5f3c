"""`estimate` and `estimate_batch`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lrdbench.core.arguments import one_of, shown, whole_number
from lrdbench.core.arrays import Batch, as_series
from lrdbench.core.durations import has_unit
from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.missing_codes import mask_missing_codes_by_row
from lrdbench.core.parameters import Params
from lrdbench.core.results import INTERVAL_BASIS
from lrdbench.core.times import Times, checked_rate
from lrdbench.estimators.checks.explanation import warnings_with_notes
from lrdbench.estimators.checks.notes import note
from lrdbench.estimators.configured import Estimator, configure
from lrdbench.estimators.estimates import Estimates
from lrdbench.estimators.fitting import fit_batch
from lrdbench.estimators.gaps import is_even
from lrdbench.estimators.plugins import find_method, wrap
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.estimators.result import EstimateResult
from lrdbench.numerics.fills import without_fills

if TYPE_CHECKING:
    import pandas as pd

# A field of `EstimateResult` -> its value for each series.
Columns = dict[str, Any]
_OBJECTS = ("warnings", "diagnostics", "intervals", "notes")


def estimate(
    x: Any,
    estimator: str | Callable[..., float],
    *,
    seed: int | None = 0,
    kind: str | None = None,
    estimand: str | None = None,
    na_values: Any = None,
    **params: Any,
) -> EstimateResult:
    """Estimate the memory of one series, and say what may be wrong with the estimate.

    Parameters
    ----------
    x
        The series: a list, an array or a pandas Series. NaN is a gap, and an index is time.
    estimator
        An estimator's name, or your own ``f(x, **params)``: it returns a number or an `Estimate`.
    seed
        The seed of the resampling. None draws a new one.
    kind
        ``"noise"`` for a stationary series such as returns, or ``"path"`` for a running sum
        such as log prices. By default it is noise, and a random walk is refused by the estimators
        that cannot report an H above 1.
    estimand
        The scale of the result: ``"H"`` (the default), ``"d"`` or ``"beta"``.
    na_values
        The numbers that stand for a gap. By default, usual codes such as -9999 are found, and so
        are gaps that were filled with a line or a constant; ``[]`` takes every value as it is.
    **params
        The estimator's parameters and those of its interval, as in a manifest. A scale may be a
        duration, such as ``"2s"``, if x has a time index or you give ``sampling_rate`` in Hz.

    Returns
    -------
    EstimateResult
        A series that cannot be fitted gives ``valid=False`` and a reason. A bad argument raises
        `InputError`.

    Examples
    --------
    >>> from lrdbench import estimate, simulate
    >>> x = simulate("fGn", n=4096, H=0.7, seed=1)
    >>> round(estimate(x, "WhittleFGN").point, 1)
    0.7
    """
    values = as_series(x)
    if (
        isinstance(estimator, str)
        and estimator in ESTIMATORS
        and any(map(has_unit, params.values()))
    ):
        params["sampling_rate"] = Times.of(x, values.size, params.get("sampling_rate")).rate
    fitter = _Fitter.of(estimator, seed, kind, estimand, na_values, params)
    columns = fitter.fit(values[None], fitter.times_of(x, values.size), curves=True)
    return EstimateResult(**{name: _plain(column[0]) for name, column in columns.items()})


def estimate_batch(
    x: Any,
    estimator: str | Callable[..., float],
    *,
    seed: int | None = 0,
    kind: str | None = None,
    estimand: str | None = None,
    na_values: Any = None,
    **params: Any,
) -> pd.DataFrame:
    """Fit many series, each as `estimate` would with the same arguments.

    Parameters
    ----------
    x
        A table with one series per **row**, or a list or a mapping of series of any lengths.
        For a DataFrame whose columns are the series, pass ``frame.T``.
    estimator, seed, kind, estimand, na_values, **params
        As for `estimate`.

    Returns
    -------
    pandas.DataFrame
        A row for each series, under its name if it has one. The columns are the fields of
        `EstimateResult`; an absent number is NaN.

    Examples
    --------
    >>> from lrdbench import estimate_batch, simulate
    >>> many = simulate("fGn", n=1024, H=0.7, seed=1, size=100)
    >>> round(float(estimate_batch(many, "WhittleFGN", n_bootstrap=0)["point"].mean()), 1)
    0.7
    """
    import pandas as pd

    from lrdbench.estimators.batches import by_length

    fitter = _Fitter.of(estimator, seed, kind, estimand, na_values, params)
    batches = by_length(x, fitter.times_of)
    fitted = list(map(fitter.fit, batches.series, batches.times))
    for columns in fitted:
        for name in _OBJECTS:  # which spares pandas looking for their type
            columns[name] = np.fromiter(columns[name], object, len(columns[name]))
        for name in ("failure_reason", "ci_basis"):
            columns[name] = pd.Series(columns[name], dtype=object)
    table, *others = map(pd.DataFrame, fitted)
    if others:
        order = np.argsort(batches.positions)
        table = pd.concat([table, *others]).take(order).reset_index(drop=True)
    return table if batches.index is None else table.set_axis(batches.index)


@dataclass(frozen=True)
class _Fitter:
    """The checked arguments of `estimate`."""

    estimator: Estimator
    seed: int
    kind: Kind | None
    na_values: Any

    @classmethod
    def of(
        cls,
        estimator: str | Callable[..., float],
        seed: int | None,
        kind: str | None,
        estimand: str | None,
        na_values: Any,
        params: Params,
    ) -> _Fitter:
        declared = None if kind is None else Kind(one_of("kind", kind, Kind))
        seed = whole_number(
            "seed", np.random.default_rng().integers(2**63) if seed is None else seed
        )
        target = None if estimand is None else Estimand.parse(estimand)
        if callable(estimator):
            name = getattr(estimator, "__name__", "function")
            method: Any = wrap(estimator, name, target or Estimand.H)
        elif isinstance(estimator, str):
            method = find_method(estimator)
        else:
            raise InputError(f"estimator must be a name or a function, not {shown(estimator)}")
        given = dict(params)
        rate = None if method.caller else checked_rate(given.pop("sampling_rate", None))
        configured = configure(method, given, target, rate)
        _ = configured.shared.model_path and configured.model  # a bad model file is a bad argument
        return cls(configured, seed, declared, na_values)

    def times_of(self, x: Any, n: int) -> Times | None:
        """None where they make no difference. Numbers that go up and down are labels."""
        times = Times.of(x, n)
        if times.stamps is None:
            return None
        steps = np.diff(times.stamps)
        if times.unit == "time" and (steps > 0).any() and (steps < 0).any():
            return None
        return times if self.estimator.takes_times or not is_even(times) else None

    def fit(self, x: Batch, times: Times | None, curves: bool = False) -> Columns:
        x, codes = mask_missing_codes_by_row(x, self.na_values)
        x, fills = (
            without_fills(x) if self.na_values is None or np.size(self.na_values) else (x, {})
        )
        kind = self.kind or Kind.NOISE
        out = fit_batch(
            self.estimator,
            x,
            kind=kind,
            seeds=[self.seed] * len(x),
            times=times,
            diagnostics=True,
            curves=curves,
            kind_given=self.kind is not None,
        )
        notes = warnings_with_notes(self.estimator, x.shape[1], kind, out)
        for row, count in fills.items():
            said = f"{note('filled_gaps')} They hold {count:,} values; na_values=[] keeps them."
            notes[row] = {"filled_gaps": said, **notes.get(row, {})}
        for row, said in codes.items():
            notes[row] = {"missing_code": said, **notes.get(row, {})}
        return _columns(out, self.estimator.estimand, notes)


def _columns(out: Estimates, estimand: Estimand, notes: dict[int, dict[str, str]]) -> Columns:
    rows = range(out.size)
    low = high = np.full(out.size, np.nan)
    if 0.95 in out.levels:
        low, high = (bound[:, out.levels.index(0.95)] for bound in (out.low, out.high))
    diagnostics = [out.diagnostics.get(row, {}) for row in rows]
    for name, values in out.columns.items():
        for row in np.flatnonzero(np.isfinite(values)) if name != "point_corrected" else ():
            diagnostics[row][name] = float(values[row])
    intervals: list[dict[float, tuple[float, float]]] = [{} for _ in rows]
    for row, level in np.argwhere(np.isfinite(out.low)):
        intervals[row][out.levels[level]] = float(out.low[row, level]), float(out.high[row, level])
    bases = [found.pop(INTERVAL_BASIS, None) for found in diagnostics]
    return {
        "point": out.point,
        "ci_low": low,
        "ci_high": high,
        "stderr": out.stderr,
        "valid": ~np.isnan(out.point),
        "failure_reason": [out.failures.get(row) for row in rows],
        "warnings": [tuple(notes[row]) if row in notes else () for row in rows],
        "diagnostics": diagnostics,
        "point_corrected": out.columns["point_corrected"],
        "intervals": intervals,
        "estimand": [estimand.symbol] * out.size,
        "notes": [tuple(notes[row].values()) if row in notes else () for row in rows],
        "ci_basis": bases,
    }


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return None if np.isnan(value) else value.item()
    return value
