"""A user's function of a stratum's fits, as the same kind of metric that a built-in is."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lrdbench.core.identity import derive_seed
from lrdbench.core.parameters import Params
from lrdbench.core.plugins.calling import as_numbers, failure_of
from lrdbench.core.plugins.isolation import isolated
from lrdbench.core.plugins.loading import UserFunction
from lrdbench.core.results import bound_columns
from lrdbench.core.worker import WorkerLost
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.registry import Metric
from lrdbench.evaluation.terms import Grid, Resample, Rule, Terms, distance
from lrdbench.manifest.model import Manifest, MetricRequest

if TYPE_CHECKING:
    import pandas as pd


def user_metric(request: MetricRequest) -> Metric:
    """Wrap a user's function as a metric. The code is needed only to compute it."""
    return Metric(
        name=request.name,
        function=partial(_terms, request),
        maximise=bool(request.maximise),
        ideal=request.ideal,
        roles=request.roles,
        has_record_rows=False,
    )


def _terms(request: MetricRequest, fits: Fits, level: float = 0.95, /, **params: object) -> Terms:
    assert isinstance(fits.manifest, Manifest), "an outline has no code"
    table = fits.table
    if request.levels:
        bounds = (fits.column(name).ravel() for name in bound_columns(level))
        table = table.assign(**dict(zip(("ci_low", "ci_high"), bounds, strict=True)))
    calls = _Calls(fits.manifest.metric_code[request.label], params, fits, table, request)
    return Terms(
        fits.point,
        rule=Rule(within="function_of_stratum"),
        statistics=[partial(calls.statistic, column) for column in range(len(fits.names))],
        loss=None
        if request.ideal is None
        else Rule(transform=partial(distance, target=request.ideal)),
        most_draws=request.resamples,
        failures=calls.failures,
    )


@dataclass(frozen=True, eq=False)
class _Calls:
    code: UserFunction
    params: Params
    fits: Fits
    table: pd.DataFrame
    request: MetricRequest
    # (stratum, column) -> why the function failed on those fits as they are.
    failures: dict[tuple[int, int], str] = field(default_factory=dict)

    def statistic(self, column: int, resample: Resample, _: Resample | None) -> Grid:
        fits, first = self.fits, resample.records[0]
        place, values = (int(fits.stratum[first]), column), np.full(len(resample.weights), np.nan)
        if place in self.failures:
            return values
        frame = _plain(self.table.take(resample.records * len(fits.names) + column))
        identity = self.request.label, fits.record_ids[first], fits.names[column]
        try:
            values, reason = isolated(
                self.code, _values, frame, resample.weights, identity, self.params
            )
        except WorkerLost as loss:
            reason = str(loss)
        if resample.is_observed and not np.isfinite(values[0]):
            self.failures[place] = reason or f"not_finite: the function returned {values[0]}"
        return values


def _values(
    call: Callable[..., Any],
    frame: pd.DataFrame,
    draws: Grid,
    identity: tuple[str, ...],
    params: Params,
) -> tuple[Grid, str]:
    """The metric of each draw of the fits, and the last reason for a failure."""
    values, reason = np.full(len(draws), np.nan), ""
    for draw, weights in enumerate(draws):
        drawn = frame.take(np.repeat(np.arange(len(frame)), weights))
        drawn.index = range(len(drawn))
        seed = derive_seed(*identity, zlib.crc32(weights.tobytes()))
        try:
            if len(drawn):
                values[draw] = _number(call(drawn, seed, params), len(drawn))
        except BaseException as error:
            reason = failure_of(error)
    return values, reason


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """With NumPy columns only, whose rows pandas copies several times faster."""
    import pandas as pd

    return pd.DataFrame(
        {
            name: pd.Series(values, dtype=values.dtype)
            for name, values in ((name, column.to_numpy()) for name, column in frame.items())
        }
    )


def _number(returned: object, fits: int) -> float:
    """One number, or the mean of one for each fit."""
    what = "a number, or one for each fit"
    values = as_numbers(returned, what, switches=True)
    if values.shape not in ((), (1,), (fits,)):
        raise TypeError(f"the function must return {what}, not an array of shape {values.shape}")
    known = values[~np.isnan(values)]
    return float(known.mean()) if known.size else np.nan
