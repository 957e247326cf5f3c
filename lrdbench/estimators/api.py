"""`estimate` and `estimate_batch`."""

from __future__ import annotations

import numbers
import warnings
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from lrdbench.core.arrays import Batch, as_batch, as_series
from lrdbench.core.errors import InputError, unknown
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.parameters import Params
from lrdbench.estimators.configured import configure
from lrdbench.estimators.fitting import Estimates, fit_batch
from lrdbench.estimators.plugins import find_method, wrap

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class EstimateResult:
    """One fit. What is absent is None; ``ci_low`` and ``ci_high`` are the 95% interval."""

    point: float | None
    ci_low: float | None
    ci_high: float | None
    stderr: float | None
    valid: bool
    failure_reason: str | None
    warnings: tuple[str, ...]
    diagnostics: dict[str, Any]
    point_corrected: float | None
    # Level -> (low, high), for each of ``ci_levels`` that has an interval.
    intervals: dict[float, tuple[float, float]]

    def __repr__(self) -> str:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        del values["diagnostics"], values["intervals"]
        shown = (f"{key}={value!r}" for key, value in values.items() if value not in (None, ()))
        return f"EstimateResult({', '.join(shown)})"


def estimate(
    x: Any,
    estimator: str | Callable[..., float],
    *,
    seed: int | None = 0,
    kind: str = "noise",
    estimand: str | None = None,
    **params: Any,
) -> EstimateResult:
    """Fit one series with a named estimator, or with your own ``f(x, **params) -> float``.

    ``params`` are the manifest's. ``kind`` says whether x is ``"noise"`` or a ``"path"``;
    ``estimand`` is ``"H"`` by default, or ``"d"`` or ``"beta"``. A bad parameter raises
    `InputError`; a series that cannot be fitted gives a result with ``valid`` false.
    """
    out = _fit(as_series(x)[None], estimator, seed, kind, estimand, params, curves=True)
    row = {name: values[0] for name, values in _columns(out).items()}
    return EstimateResult(**{name: _plain(value) for name, value in row.items()})


def estimate_batch(
    x: Any,
    estimator: str | Callable[..., float],
    *,
    seed: int | None = 0,
    kind: str = "noise",
    estimand: str | None = None,
    **params: Any,
) -> pd.DataFrame:
    """Fit each row of x, as `estimate` would with the same arguments.

    The columns are the fields of `EstimateResult`; an absent number is NaN.
    """
    import pandas as pd

    out = _fit(as_batch(x), estimator, seed, kind, estimand, params, curves=False)
    columns = _columns(out)
    index = x.index if isinstance(x, pd.DataFrame) else None
    columns["failure_reason"] = pd.Series(columns["failure_reason"], index=index, dtype=object)
    return pd.DataFrame(columns, index=index)


def _fit(
    x: Batch,
    estimator: str | Callable[..., float],
    seed: int | None,
    kind: str,
    estimand: str | None,
    params: Params,
    curves: bool,
) -> Estimates:
    if kind not in tuple(Kind):
        raise InputError(unknown("kind", kind, Kind))
    if seed is None:
        seed = int(np.random.default_rng().integers(2**63))
    if not isinstance(seed, numbers.Integral) or seed < 0:
        raise InputError(f"seed must be a whole number from 0 up, not {seed!r}")
    target = None if estimand is None else Estimand.parse(estimand)
    if callable(estimator):
        name = getattr(estimator, "__name__", "function")
        method: Any = wrap(estimator, name, target or Estimand.H)
    else:
        method = find_method(estimator)
    for key in set(params) & set(method.inert):
        warnings.warn(f"{method.name}: {key} has no effect", stacklevel=3)
    configured = configure(method, params, target)
    _ = configured.shared.model_path and configured.model  # a bad model file is a bad argument
    seeds = [int(seed)] * len(x)
    return fit_batch(configured, x, kind=Kind(kind), seeds=seeds, diagnostics=True, curves=curves)


def _columns(out: Estimates) -> dict[str, Any]:
    rows = range(out.size)
    low = high = np.full(out.size, np.nan)
    if 0.95 in out.levels:
        low, high = (bound[:, out.levels.index(0.95)] for bound in (out.low, out.high))
    diagnostics = [out.diagnostics.get(row, {}) for row in rows]
    for row in np.flatnonzero(np.isfinite(out.bootstrap_point_std)):
        diagnostics[row]["bootstrap_point_std"] = float(out.bootstrap_point_std[row])
    intervals: list[dict[float, tuple[float, float]]] = [{} for _ in rows]
    for row, level in np.argwhere(np.isfinite(out.low)):
        intervals[row][out.levels[level]] = float(out.low[row, level]), float(out.high[row, level])
    return {
        "point": out.point,
        "ci_low": low,
        "ci_high": high,
        "stderr": out.stderr,
        "valid": ~np.isnan(out.point),
        "failure_reason": [out.failures.get(row) for row in rows],
        "warnings": [tuple(out.warnings.get(row, ())) for row in rows],
        "diagnostics": diagnostics,
        "point_corrected": out.point_corrected,
        "intervals": intervals,
    }


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return None if np.isnan(value) else value.item()
    return value
