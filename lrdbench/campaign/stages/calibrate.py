"""The rule `calibrate`: one estimator's sampling distribution, for series of one shape."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from lrdbench.campaign.stages import train
from lrdbench.campaign.stages.job import Context, Cost, Job
from lrdbench.campaign.stages.keyed_estimator import KeyedEstimator
from lrdbench.campaign.stages.retries import retried_reasons
from lrdbench.campaign.workers.pool import Workers
from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Kind
from lrdbench.core.identity import digest
from lrdbench.core.worker import WorkerLost, time_limit
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.fitting import fit_batch
from lrdbench.estimators.intervals.calibration_table import GRID, CalibrationTable, draws_for
from lrdbench.estimators.registry import Fit
from lrdbench.store import parts

_MOST_TIMEOUTS_A_BLOCK = 4
_SECONDS_TO_DRAW_A_SAMPLE = 4e-8


@dataclass(frozen=True)
class Calibration(Job):
    """The table that one estimator needs for series of one length and kind."""

    keyed: KeyedEstimator
    n: int
    kind: Kind

    @property
    def file(self) -> str | None:
        """Its name in a store; None unless it was asked for. A default interval needs no job."""
        estimator = self.keyed.estimator
        shared = estimator.shared
        if shared.ci_method != "calibrated" or self.n < 2:
            return None
        settings = estimator.calibration_model, draws_for(estimator, self.n)
        key = digest(
            self.keyed.point_key, estimator.params, settings, self.n, estimator.kind_of(self.kind)
        )
        return f"{parts.CALIBRATION}/{key}.parquet"

    def inputs(self, context: Context) -> list[Path]:
        return train.model_paths(context, self.keyed)

    def cost(self, context: Context) -> Cost:
        estimator = self.keyed.estimator
        draws = GRID.size * draws_for(estimator, self.n)
        return Cost(draws * (estimator.method.cost(self.n) + _SECONDS_TO_DRAW_A_SAMPLE * self.n))

    def run(self, context: Context, workers: Workers, output: Path) -> None:
        keyed, writer = train.with_model(context, self.keyed), context.writer
        timeout = context.manifest.settings.execution.fit_timeout
        # A user's function has its own time limits, in `_paced`, so it gets no overall one.
        draws = 0 if keyed.plugin_hash else draws_for(keyed.estimator, self.n)
        limit = (timeout or 0) * draws or None
        try:
            with workers.borrow() as worker:
                trained = replace(self, keyed=keyed)
                worker.call(calibrate, trained, timeout, output, writer, timeout=limit)
        except WorkerLost as loss:
            # A table with no rows: its fits fail for this reason, and the next run tries again.
            with parts.writing_part(output, writer) as part:
                part.write(pa.schema([]).empty_table())
                part.footer.unsettled, part.footer.failure = 1, str(loss)


def calibrate(calibration: Calibration, timeout: float | None, output: Path, writer: str) -> None:
    """Simulate the table and write it. This runs in a worker."""
    estimator = calibration.keyed.estimator
    point = trial(calibration, timeout) if calibration.keyed.plugin_hash else None
    if calibration.keyed.plugin_hash and timeout:
        estimator = _paced(estimator, timeout)
    table = CalibrationTable(estimator, calibration.n, estimator.kind_of(calibration.kind)).whole()
    with parts.writing_part(output, writer, use_dictionary=False) as part:
        part.write(pa.table({"row": pa.array(list(table), pa.list_(pa.float64()))}))
        part.footer.trial = point


def trial(calibration: Calibration, timeout: float | None) -> float:
    """The estimate for one fixed series. A later run repeats it to detect a changed estimator."""
    estimator = calibration.keyed.overridden(ci_method="block_bootstrap", n_bootstrap=0).estimator
    x = np.random.default_rng(0).standard_normal((1, calibration.n))
    x = x.cumsum(axis=1) if estimator.kind_of(calibration.kind) is Kind.PATH else x
    with time_limit(timeout):
        estimates = fit_batch(estimator, x, kind=calibration.kind, seeds=[0])
    if (reason := estimates.failures.get(0, "")).startswith(retried_reasons()):
        raise WorkerLost(reason)
    return float(estimates.point[0])


def _paced(estimator: Estimator, timeout: float) -> Estimator:
    """The same estimator, called on blocks of series under a time limit, to catch a hang.

    The blocks are resized so that each takes about ``timeout`` at most.
    """
    kernel, block = estimator.method.function, 1

    def in_blocks(x: Batch, seeds: Sequence[int], /, **params: Any) -> Fit:
        nonlocal block
        points, start = np.empty(len(x)), 0
        while start < len(x):
            rows, began = slice(start, start + block), time.monotonic()
            with time_limit(timeout * min(block, _MOST_TIMEOUTS_A_BLOCK)):
                points[rows] = kernel(x[rows], seeds[rows], **params).point
            seconds, start = time.monotonic() - began, rows.stop
            if seconds > timeout:
                block = max(block // 2, 1)
            elif seconds < timeout / 2 and rows.stop < len(x):
                block *= 2
        return Fit(points)

    return replace(estimator, method=replace(estimator.method, function=in_blocks))


@lru_cache(maxsize=8)
def read_table(path: Path) -> np.ndarray | str:
    """The table, or the reason that it could not be made."""
    with parts.reading_part(path) as part:
        if (footer := parts.footer_of(part.metadata)).unsettled:
            return footer.failure
        rows = part.read().column(0).combine_chunks()
    return rows.values.to_numpy().reshape(len(rows), -1)


def is_whole(table: Path) -> bool:
    footer = parts.read_footer(table)
    return footer is not None and not footer.unsettled
