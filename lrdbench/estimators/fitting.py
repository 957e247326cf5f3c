"""Fit a batch: screen it, time the kernel, add intervals, and turn every failure into a row."""

import time
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.core.errors import exception_reason
from lrdbench.core.estimands import Estimand, Kind, convert, convert_spread
from lrdbench.core.results import INTERVAL_BASIS
from lrdbench.core.times import Times
from lrdbench.estimators.checks.fits import check_fits
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.estimates import Estimates, Rows
from lrdbench.estimators.gap_treatment import treated
from lrdbench.estimators.interval_registry import INTERVALS
from lrdbench.estimators.intervals.points import PointEstimates
from lrdbench.estimators.registry import Fit, TooShort, Unfittable
from lrdbench.numerics.rows import chunks, extremes

# Squares of series outside this range of amplitudes lose digits or overflow.
_AMPLITUDES = (1e-100, 1e100)
# An interval this narrow is an artefact of draws piled up at a bound.
_LEAST_WIDTH = 1e-5


def fit_batch(
    estimator: Estimator,
    x: Batch,
    *,
    kind: Kind,
    seeds: Sequence[int],
    times: Times | None = None,
    diagnostics: bool = False,
    curves: bool = False,
    kind_given: bool = True,
    table: Batch | None = None,
) -> Estimates:
    """Never raises for a bad series. NaN is a gap, and every row is at the same ``times``.

    ``diagnostics`` are for series that somebody will read one by one, and bring the checks.
    ``table`` is a calibration table made beforehand, for complete series.
    """
    kind = estimator.kind_of(kind)
    kind_given |= estimator.shared.input_representation is not None
    fit = partial(
        _fit_alike, kind=kind, kind_given=kind_given, diagnostics=diagnostics, curves=curves
    )
    if times is None:
        out = fit(estimator, x, seeds, table)
        # Complete rows, the usual case, are spared a search for gaps.
        left = [row for row in out.failures if np.isnan(x[row]).any()]
    else:
        out, left = Estimates.blank(estimator, len(x)), list(range(len(x)))
    for row in left:
        rows = np.array([row])
        try:
            placed, values, rounded = treated(estimator, x[row], times, kind)
        except Unfittable as refusal:
            out.fail(rows, str(refusal))
            continue
        out.put(rows, fit(placed, values[None], [seeds[row]], None))
        out.warn(rows, {"uneven_times_rounded": rounded & ~np.isnan(out.point[rows])})
    return out


def _fit_alike(
    estimator: Estimator,
    x: Batch,
    seeds: Sequence[int],
    table: Batch | None,
    *,
    kind: Kind,
    kind_given: bool,
    diagnostics: bool,
    curves: bool,
) -> Estimates:
    out = Estimates.blank(estimator, len(x))
    at_once = estimator.method.starts_a_process
    for piece in chunks(len(x), 1 if at_once else x.shape[1]):
        rows = _screen(estimator, x, np.arange(piece.start, piece.stop), kind, out)
        if rows.size:
            whole = rows.size == piece.stop - piece.start
            fit = _fit_points(estimator, x[piece] if whole else x[rows], rows, kind, seeds, out)
            if fit and diagnostics:
                _describe(fit, rows, out, curves)
    if diagnostics:
        check_fits(estimator, x, kind, kind_given, out)
    for name, rows in _interval_methods(estimator, x.shape[1], out).items():
        if name is None:
            out.low[rows] = out.high[rows] = np.nan
        elif rows.size:
            _add_intervals(name, estimator, x, rows, kind, seeds, table, out)
            if diagnostics:
                _explain_intervals(name, estimator, rows, out)
    _convert(estimator, out)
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
        low, high = extremes(block)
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
            (~finite, "the series has infinite values; all need to be finite"),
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


def _interval_methods(estimator: Estimator, n: int, out: Estimates) -> dict[str | None, Rows]:
    """The valid rows by their method. What a user's function returns is its default interval."""
    left = ~np.isnan(out.point)
    found: dict[str | None, Rows] = {}
    if estimator.takes_own_interval:
        returned = {
            "own": np.isfinite(out.high - out.low).any(axis=1),
            "asymptotic": out.stderr >= 0,
        }
        for name, has_it in returned.items():
            found[name], left = np.flatnonzero(left & has_it), left & ~has_it
    return found | {estimator.ci_method(n): np.flatnonzero(left)}


def _explain_intervals(name: str, estimator: Estimator, rows: Rows, out: Estimates) -> None:
    basis = estimator.interval_basis(name)
    for row in rows[np.isfinite(out.low[rows]).any(axis=1)].tolist():
        out.diagnostics.setdefault(row, {})[INTERVAL_BASIS] = basis
    level = int(np.argmin(abs(np.array(out.levels) - 0.95)))
    point = out.point[rows]
    outside = (point < out.low[rows, level]) | (point > out.high[rows, level])
    out.warn(rows, {"interval_excludes_point": outside})


def _add_intervals(
    name: str,
    estimator: Estimator,
    x: Batch,
    rows: Rows,
    kind: Kind,
    seeds: Sequence[int],
    table: Batch | None,
    out: Estimates,
) -> None:
    started = time.process_time()
    points = PointEstimates(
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
    bounds = INTERVALS[name].function(points)
    out.interval_seconds[rows] = (time.process_time() - started) / rows.size
    degenerate = bounds.high - bounds.low < _LEAST_WIDTH
    out.low[rows] = np.where(degenerate, np.nan, bounds.low)
    out.high[rows] = np.where(degenerate, np.nan, bounds.high)
    dropped = np.count_nonzero(degenerate, axis=1) > 0
    out.warn(rows, {**bounds.warnings, "interval_of_zero_width_dropped": dropped})
    for column, values in bounds.columns.items():
        out.columns[column][rows] = values


def _convert(estimator: Estimator, out: Estimates) -> None:
    for values in (out.point, out.low, out.high):
        values[...] = convert(values, *estimator.scales)
    out.stderr[...] = convert_spread(out.stderr, *estimator.scales)
