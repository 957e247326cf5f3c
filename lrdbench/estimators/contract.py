"""What every estimator owes its users, as checks that run on built-in ones and on plug-ins."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Kind, Role
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.estimates import Estimates
from lrdbench.estimators.fitting import fit_batch
from lrdbench.estimators.registry import AT_BOUND
from lrdbench.estimators.user_estimates import OWN_LEVEL
from lrdbench.numerics.gaussian import fgn_autocovariance, stationary_gaussian

_LENGTH = 2048
_TOO_FEW = 3
_ROWS = 3
_UNITS = (1e-13, 1e-4, 1e12)
_OFFSET = 1e6
# Room for an optimiser's last step, and for the digits that the offset takes from the data.
_INVARIANCE = 1e-5
_BATCHING = 1e-12
_RECOVERY_ROWS = 32
_RECOVERY_H = (0.3, 0.8)
# Wide enough for the known biases of sound methods: this looks for a wrong scale or input kind.
_RECOVERY = 0.15
_SPREAD_ROWS = 100
# A hundred estimates give their spread to 7%, so chance alone never comes near this factor.
_SPREAD_FACTOR = 2
_NORMAL_95_WIDTH = 3.92


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


class _Breach(Exception):
    """A check has failed; the message says how."""


def check_contract(estimator: Estimator) -> list[Check]:
    """Run every check that applies to the estimand, on seeded simulations.

    Interval settings and ``input_representation`` are set aside: each check chooses its own.
    """
    plain = {"ci_method": "block_bootstrap", "n_bootstrap": 0, "input_representation": None}
    estimator = replace(
        estimator,
        params={**estimator.params, **estimator.method.contract_params},
        shared=estimator.shared.model_copy(update=plain | {"bootstrap_block_len": 0}),
        estimand=estimator.estimand.common_scale,
    )
    checks: dict[str, Callable[[Estimator], str]] = {
        "repeatable": _repeatable,
        "input untouched": _input_untouched,
        "unchanged by offset": _offset,
        "unchanged by units": _units,
        "batch equals one at a time": _batching,
        "short input refused": _short,
        "constant input refused": _constant,
    }
    if estimator.estimand.is_memory:
        checks["recovers H on fGn"] = partial(_recovers, kind=Kind.NOISE)
        checks["recovers H on fBm"] = partial(_recovers, kind=Kind.PATH)
    if estimator.estimand.role is Role.VALUE:  # a score or a p-value may saturate
        checks["never clips silently"] = _clipping
        if estimator.method.caller:
            checks["stated error matches the spread"] = _stated_error
    results = []
    for name, check in checks.items():
        try:
            results.append(Check(name, True, check(estimator)))
        except _Breach as breach:
            results.append(Check(name, False, str(breach)))
    return results


def _simulate(kind: Kind, H: float, rows: int, n: int) -> Batch:
    rngs = np.random.default_rng(0).spawn(rows)
    noise = stationary_gaussian(rngs, partial(fgn_autocovariance, H), n)
    return noise.cumsum(axis=1) if kind is Kind.PATH else noise


def _fit(estimator: Estimator, x: Batch, kind: Kind | None = None) -> Estimates:
    return fit_batch(estimator, x, kind=kind or estimator.method.takes, seeds=[0] * len(x))


def _points(estimator: Estimator, x: Batch, what: str = "a simulated series") -> Vector:
    out = _fit(estimator, x)
    if out.failures:
        raise _Breach(f"no estimate for {what}: {next(iter(out.failures.values()))}")
    return out.point


def _refusal(estimator: Estimator, n: int) -> tuple[str | None, int | None]:
    """Why a series of length n is refused, and the length that the reason asks for."""
    reason = _fit(estimator, _simulate(estimator.method.takes, 0.8, 1, n)).failures.get(0)
    stated = re.search(r"at least (\d{1,7})\b", reason or "")
    return reason, int(stated[1]) if stated else None


def _ample_length(estimator: Estimator) -> int:
    return max(_LENGTH, 2 * (_refusal(estimator, _TOO_FEW)[1] or 0))


def _sample(estimator: Estimator) -> Batch:
    return _simulate(estimator.method.takes, 0.8, _ROWS, _ample_length(estimator))


def _agree(expected: Vector, found: Vector, tolerance: float, what: str) -> float:
    change = float(np.max(abs(found - expected) / np.maximum(1, abs(expected))))
    if not change <= tolerance:
        raise _Breach(f"{what} changed an estimate by {change:.2g}; the limit is {tolerance:g}")
    return change


def _repeatable(estimator: Estimator) -> str:
    x = _sample(estimator)
    _agree(_points(estimator, x), _points(estimator, x), 0, "fitting the same series again")
    resampling = replace(estimator, shared=estimator.shared.model_copy(update={"n_bootstrap": 5}))
    first, second = (_fit(resampling, x[:1]).columns["bootstrap_point_std"] for _ in range(2))
    if not np.array_equal(first, second, equal_nan=True):
        raise _Breach("resampling again with the same seed gave other estimates")
    return "the same series and seed give the same result"


def _input_untouched(estimator: Estimator) -> str:
    x = _sample(estimator)[:1]
    given = x.copy()
    _points(estimator, given)
    if caller := estimator.method.caller:  # in a fit, the function only ever sees a copy
        with np.errstate(all="ignore"), caller.session():
            caller(given if estimator.method.batched else given[0], 0, estimator.params)
    if not np.array_equal(x, given):
        raise _Breach("it writes to the series that it is given")
    return "the series is as it was"


def _offset(estimator: Estimator) -> str:
    x, what = _sample(estimator), f"adding {_OFFSET:g}"
    shifted = _points(estimator, x + _OFFSET, f"a series after {what}")
    change = _agree(_points(estimator, x), shifted, _INVARIANCE, what)
    return f"{what} changes an estimate by {change:.1g}"


def _units(estimator: Estimator) -> str:
    x = _sample(estimator)
    expected, change = _points(estimator, x), 0.0
    for unit in _UNITS:
        what = f"multiplying by {unit:g}"
        scaled = _points(estimator, x * unit, f"a series after {what}")
        change = max(change, _agree(expected, scaled, _INVARIANCE, what))
    return f"units from {_UNITS[0]:g} to {_UNITS[-1]:g} change an estimate by {change:.1g}"


def _batching(estimator: Estimator) -> str:
    x = _sample(estimator)
    alone = [_points(estimator, series[None])[0] for series in x[::-1]]
    change = _agree(_points(estimator, x), np.array(alone[::-1]), _BATCHING, "fitting it alone")
    return f"fitting a series alone changes its estimate by {change:.1g}"


def _short(estimator: Estimator) -> str:
    reason, needed = _refusal(estimator, _TOO_FEW)
    advice = 'raise ValueError("needs at least N points")'
    if reason is None:
        raise _Breach(f"it gives an estimate from {_TOO_FEW} points; {advice}")
    if needed is None:
        if not estimator.method.caller:
            raise _Breach(f"the refusal does not say what length is needed: {reason}")
        return f"{_TOO_FEW} points are refused; to tell users how many it takes, {advice}"
    if _refusal(estimator, max(needed - 1, 1))[1] != needed:
        raise _Breach(f"it asks for {needed} points, but not of a series with one fewer")
    # So short a series may well lack what is estimated, so one success is enough.
    out = _fit(estimator, _simulate(estimator.method.takes, 0.95, 16, needed))
    if len(out.failures) == out.size:
        raise _Breach(f"it asks for {needed} points, then refuses them: {out.failures[0]}")
    return f"it asks for {needed} points, and that is enough"


def _constant(estimator: Estimator) -> str:
    reason = _fit(estimator, np.full((1, _ample_length(estimator)), 0.1)).failures.get(0)
    if reason is None:
        raise _Breach("it gives an estimate for a constant series")
    return reason


def _recovers(estimator: Estimator, kind: Kind) -> str:
    n, means = _ample_length(estimator), []
    for H in _RECOVERY_H:
        out = _fit(estimator, _simulate(kind, H, _RECOVERY_ROWS, n), kind)
        if out.failures:
            reason = next(iter(out.failures.values()))
            raise _Breach(f"{len(out.failures)} of {out.size} fits at H = {H} failed: {reason}")
        means.append(out.point.mean())
    detail = ", ".join(f"{m:.3f} at H = {H}" for m, H in zip(means, _RECOVERY_H, strict=True))
    if not np.allclose(means, _RECOVERY_H, rtol=0, atol=_RECOVERY):
        raise _Breach(
            f"mean {detail}: more than {_RECOVERY} out. It is declared to take "
            f"{estimator.method.takes} and return {estimator.method.estimand.symbol}; is that so?"
        )
    return f"mean {detail} (n = {n})"


def _stated_error(estimator: Estimator) -> str:
    """Its standard error, and the one that its interval implies, against the true one."""
    kind, n = estimator.method.takes, _ample_length(estimator)
    fit = estimator.apply(_simulate(kind, 0.7, _SPREAD_ROWS, n), kind, range(_SPREAD_ROWS))
    errors = {} if fit.stderr is None else {"stderr": np.asarray(fit.stderr)}
    if fit.interval:
        low, high = fit.interval([OWN_LEVEL])
        errors["ci"] = (high - low)[:, 0] / _NORMAL_95_WIDTH
    valid = np.isfinite(fit.point)
    stated = {
        name: float(np.median(values[known]))
        for name, values in errors.items()
        if (known := valid & np.isfinite(values)).sum() > 1
    }
    if not stated:
        return "it states no standard error or interval"
    spread = float(fit.point[valid].std(ddof=1))
    said = " and ".join(f"{error:.2g} by its {name}" for name, error in stated.items())
    detail = f"the standard error is {said}; on fGn of {n} points, estimates spread by {spread:.2g}"
    if not all(spread / _SPREAD_FACTOR <= e <= spread * _SPREAD_FACTOR for e in stated.values()):
        raise _Breach(detail)
    return detail


def _clipping(estimator: Estimator) -> str:
    """Far outside the usual range, a clip shows as one extreme value for unrelated series."""
    x = _simulate(estimator.method.takes, 0.5, 8, _ample_length(estimator) + 2)
    extremes = np.diff(x, 2), np.diff(x), x.cumsum(axis=1), x.cumsum(axis=1).cumsum(axis=1)
    for series in extremes:
        out = _fit(estimator, series)
        for edge in (np.fmin.reduce(out.point), np.fmax.reduce(out.point)):
            tied = np.flatnonzero(np.isclose(out.point, edge, rtol=1e-12, atol=0)).tolist()
            if sum(AT_BOUND not in out.warnings.get(row, ()) for row in tied) >= 3:
                raise _Breach(
                    f"{len(tied)} unrelated series all gave {edge:.6g}, with no warning; "
                    "return the value as it is, or NaN"
                )
    return "series far outside the usual range give distinct values, a warning or no estimate"
