"""Fit a batch: screen it, time the kernel, add intervals, and turn every failure into a row."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch, Mask, Vector
from lrdbench.core.errors import exception_reason
from lrdbench.core.estimands import Estimand, Kind, convert, convert_spread
from lrdbench.estimators.checks.fits import check_fits
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.intervals.registry import INTERVALS, Fitted
from lrdbench.estimators.registry import Fit, TooShort, Unfittable
from lrdbench.numerics.rows import chunks, extremes

# Squares of series outside this range of amplitudes lose digits or overflow.
_AMPLITUDES = (1e-100, 1e100)
# An interval this narrow is an artefact of draws piled up at a bound.
_LEAST_WIDTH = 1e-5

Rows = np.ndarray


@dataclass
class Estimates:
    """The results for a batch, on the scale of the estimator's estimand."""

    size: int
    levels: tuple[float, ...]
    point: Vector = field(init=False)
    stderr: Vector = field(init=False)
    runtime_seconds: Vector = field(init=False)
    interval_seconds: Vector = field(init=False)
    low: Batch = field(init=False)
    high: Batch = field(init=False)
    # The lowest value of each series, and below that the highest.
    extremes: Batch = field(init=False)
    # Those of `Estimator.columns`, NaN where a row has no value.
    columns: dict[str, Vector] = field(default_factory=dict)
    # These three are by row, and hold only the rows that have any.
    failures: dict[int, str] = field(default_factory=dict)
    warnings: dict[int, list[str]] = field(default_factory=dict)
    diagnostics: dict[int, dict[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.point, self.stderr = np.full((2, self.size), np.nan)
        self.extremes = np.full((2, self.size), np.nan)
        self.runtime_seconds, self.interval_seconds = np.zeros((2, self.size))
        self.low, self.high = np.full((2, self.size, len(self.levels)), np.nan)

    @classmethod
    def blank(cls, estimator: Estimator, size: int) -> "Estimates":
        columns = {name: np.full(size, np.nan) for name in estimator.columns}
        return cls(size, estimator.shared.ci_levels, columns)

    def fail(self, rows: Rows, reason: str) -> None:
        self.failures.update(dict.fromkeys(rows.tolist(), reason))

    def warn(self, rows: Rows, warnings: Mapping[str, Mask]) -> None:
        for warning, mask in warnings.items():
            for row in rows[mask].tolist():
                self.warnings.setdefault(row, []).append(warning)


def fit_batch(
    estimator: Estimator,
    x: Batch,
    *,
    kind: Kind,
    seeds: Sequence[int],
    diagnostics: bool = False,
    curves: bool = False,
    table: Any = None,
) -> Estimates:
    """Never raises for a bad series. ``table`` is a calibration table made beforehand."""
    kind = estimator.kind_of(kind)
    out = Estimates.blank(estimator, len(x))
    at_once = estimator.method.starts_a_process
    for piece in chunks(len(x), 1 if at_once else x.shape[1]):
        rows = _screen(estimator, x, np.arange(piece.start, piece.stop), kind, out)
        if rows.size:
            whole = rows.size == piece.stop - piece.start
            fit = _fit_points(estimator, x[piece] if whole else x[rows], rows, kind, seeds, out)
            if fit and diagnostics:
                _describe(fit, rows, out, curves)
    rows = np.flatnonzero(~np.isnan(out.point))
    if estimator.method.caller and estimator.shared.ci_method == "block_bootstrap":
        out.warn(rows, {"own_interval_not_used": np.isfinite(out.low[rows]).sum(axis=1) > 0})
    if rows.size and estimator.has_intervals:
        _add_intervals(estimator, x, rows, kind, seeds, table, out)
    else:
        out.low[:] = out.high[:] = np.nan
    _convert(estimator, out)
    if diagnostics:
        check_fits(estimator, x, kind, out)
    return out


def _insufficient(estimator: Estimator, why: str) -> str:
    return f"insufficient_signal_for_{estimator.method.tag or estimator.method.name.lower()}: {why}"


def _too_short(estimator: Estimator, needed: int, n: int) -> str:
    return _insufficient(estimator, f"needs at least {needed} points, got {n}")


def _screen(estimator: Estimator, x: Batch, rows: Rows, kind: Kind, out: Estimates) -> Rows:
    """Fail the rows that no estimator can use, and return the rest."""
    block = x[rows[0] : rows[-1] + 1]
    if block.shape[1] < 2:
        return rows  # `Estimator.apply` knows what length is needed
    with np.errstate(all="ignore"):
        low, high = out.extremes[:, rows] = extremes(block)
        flat = high == low
        if kind is Kind.PATH:
            rounding = 8 * np.finfo(float).eps * np.maximum(high, -low)
            # The first few steps clear nearly every row, which spares a pass over the rest.
            flat = np.ptp(np.diff(block[:, :8], axis=1), axis=1) <= rounding
            flat[flat] = np.ptp(np.diff(block[flat], axis=1), axis=1) <= rounding[flat]
        in_range = (high - low >= _AMPLITUDES[0]) & (high - low <= _AMPLITUDES[1])
    finite = np.isfinite(high) & np.isfinite(low)
    usable = finite & ~flat & in_range
    if not usable.all():
        shape = "a straight line" if kind is Kind.PATH else "constant"
        for mask, why in (
            (~in_range, "the series must span between {:g} and {:g}".format(*_AMPLITUDES)),
            (flat, f"the series is {shape}; it needs to vary"),
            (~finite, "the series has missing or infinite values; all need to be finite"),
        ):
            out.fail(rows[mask], _insufficient(estimator, why))
    return rows[usable]


def _fit_points(
    estimator: Estimator, x: Batch, rows: Rows, kind: Kind, seeds: Sequence[int], out: Estimates
) -> Fit | None:
    started = time.process_time()
    try:
        fit = estimator.apply(x, kind, [seeds[r] for r in rows] if estimator.method.seeded else ())
    except TooShort as short:
        out.fail(rows, _too_short(estimator, short.needed, x.shape[1]))
        return None
    except Unfittable as refusal:
        out.fail(rows, str(refusal))
        return None
    except Exception as error:
        if rows.size == 1:
            out.fail(rows, exception_reason(error))
        else:  # only the rows that cause it should fail
            for index in range(rows.size):
                alone = slice(index, index + 1)
                _fit_points(estimator, x[alone], rows[alone], kind, seeds, out)
        return None
    out.runtime_seconds[rows] = (time.process_time() - started) / rows.size
    valid = np.isfinite(fit.point)
    out.point[rows] = np.where(valid, fit.point, np.nan)
    if fit.stderr is not None:
        out.stderr[rows] = np.where(valid, fit.stderr, np.nan)
    if fit.interval is not None:
        for bounds, own in zip((out.low, out.high), fit.interval(out.levels), strict=True):
            bounds[rows] = np.where(valid[:, None], own, np.nan)
    for name, values in fit.columns.items():
        out.columns[name][rows] = np.where(valid, values, np.nan)
    out.diagnostics.update({int(rows[index]): dict(d) for index, d in fit.details.items()})
    for index in np.flatnonzero(~valid).tolist():
        reason = fit.failure.get(index) if isinstance(fit.failure, Mapping) else fit.failure
        fallback = _insufficient(estimator, "too few usable points remain to give a finite value")
        out.failures[int(rows[index])] = reason or fallback
    out.warn(rows, {name: mask & valid for name, mask in fit.warnings.items()})
    if estimator.method.estimand.is_memory:
        hurst = convert(fit.point, estimator.method.estimand, Estimand.H)
        out.warn(rows, {"estimate_outside_nominal_hurst_range": valid & (abs(hurst - 0.5) > 0.5)})
    return fit


def _describe(fit: Fit, rows: Rows, out: Estimates, curves: bool) -> None:
    with np.errstate(all="ignore"):
        scaling = fit.scaling() if curves and fit.scaling else None
    by_row = [(k, v.tolist()) for k, v in fit.diagnostics.items() if isinstance(v, np.ndarray)]
    for index, row in enumerate(rows.tolist()):
        found = out.diagnostics[row] = {**fit.diagnostics, **fit.details.get(index, {})}
        for name, values in by_row:
            found[name] = values[index]
        if scaling:
            used = np.ones(scaling.x.size, dtype=bool) if scaling.used is None else scaling.used
            found["scaling"] = {
                "x": scaling.x.tolist(),
                "y": scaling.y[index].tolist(),
                "used": used.tolist(),
                "weights": None if scaling.weights is None else scaling.weights.tolist(),
                "x_label": scaling.x_label,
                "y_label": scaling.y_label,
            }


def _add_intervals(
    estimator: Estimator,
    x: Batch,
    rows: Rows,
    kind: Kind,
    seeds: Sequence[int],
    table: Any,
    out: Estimates,
) -> None:
    started = time.process_time()
    fitted = Fitted(
        estimator=estimator,
        x=x if rows.size == len(x) else x[rows],
        kind=kind,
        seeds=[seeds[row] for row in rows],
        point=out.point[rows],
        stderr=out.stderr[rows],
        low=out.low[rows],
        high=out.high[rows],
        table=table,
    )
    bounds = INTERVALS[estimator.shared.ci_method].function(fitted)
    out.interval_seconds[rows] = (time.process_time() - started) / rows.size
    degenerate = bounds.high - bounds.low < _LEAST_WIDTH
    out.low[rows] = np.where(degenerate, np.nan, bounds.low)
    out.high[rows] = np.where(degenerate, np.nan, bounds.high)
    dropped = np.count_nonzero(degenerate, axis=1) > 0
    out.warn(rows, {**bounds.warnings, "interval_of_zero_width_dropped": dropped})
    for name, values in bounds.columns.items():
        out.columns[name][rows] = values


def _convert(estimator: Estimator, out: Estimates) -> None:
    for values in (out.point, out.low, out.high):
        values[...] = convert(values, *estimator.scales)
    out.stderr[...] = convert_spread(out.stderr, *estimator.scales)
