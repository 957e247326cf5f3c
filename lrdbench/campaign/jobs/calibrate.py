"""The rule `calibrate`: one estimator's sampling distribution, for series of one shape."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from lrdbench.campaign.engine.workers import WorkerLost, Workers
from lrdbench.campaign.jobs import train
from lrdbench.campaign.jobs.keyed_estimator import KeyedEstimator
from lrdbench.campaign.jobs.stage import Cost
from lrdbench.campaign.planning.fingerprint import code_hash
from lrdbench.core.estimands import Kind
from lrdbench.core.identity import digest
from lrdbench.store import parts

if TYPE_CHECKING:
    from lrdbench.campaign.planning.plan import Plan

_VALUES_OF_H = 30
_SECONDS_TO_DRAW_A_SAMPLE = 4e-8


@dataclass(frozen=True)
class Calibration:
    """The table that one estimator needs for series of one length and kind."""

    keyed: KeyedEstimator
    n: int
    kind: Kind

    @property
    def file(self) -> str | None:
        """Its name in a store; None if the estimator needs no table."""
        estimator = self.keyed.estimator
        shared = estimator.shared
        if shared.ci_method != "calibrated" or self.n < 2:
            return None
        settings = shared.calibration_model, shared.calibration_draws, code_hash(calibrate)
        key = digest(
            self.keyed.point_key, estimator.params, settings, self.n, estimator.kind_of(self.kind)
        )
        return f"{parts.CALIBRATION}/{key}.parquet"


def _calibration_of(plan: Plan, output: Path) -> Calibration:
    return plan.campaign.calibrations[f"{parts.CALIBRATION}/{output.name}"]


def inputs(plan: Plan, output: Path) -> list[Path]:
    return train.model_paths(plan, _calibration_of(plan, output).keyed)


def cost(plan: Plan, output: Path) -> Cost:
    calibration = _calibration_of(plan, output)
    estimator, n = calibration.keyed.estimator, calibration.n
    draws = _VALUES_OF_H * estimator.shared.calibration_draws
    return Cost(draws * (estimator.method.cost(n) + _SECONDS_TO_DRAW_A_SAMPLE * n))


def run(plan: Plan, workers: Workers, output: Path) -> None:
    calibration = _calibration_of(plan, output)
    keyed = train.with_model(plan, calibration.keyed)
    timeout = plan.campaign.manifest.settings.execution.fit_timeout
    limit = timeout and timeout * keyed.estimator.shared.calibration_draws
    try:
        with workers.borrow() as worker:
            worker.call(calibrate, keyed, calibration.n, calibration.kind, output, timeout=limit)
    except WorkerLost:
        _write_table(None, output)


def calibrate(keyed: KeyedEstimator, n: int, kind: Kind, output: Path) -> None:
    from lrdbench.estimators.intervals.calibrated import make_table

    estimator = keyed.estimator
    _write_table(make_table(estimator, n, estimator.kind_of(kind)), output)


def _write_table(table: np.ndarray | None, output: Path) -> None:
    """None stands for a table whose worker was lost; the next run makes it again."""
    with parts.writing_part(output, use_dictionary=False) as part:
        rows = [] if table is None else list(table)
        part.write(pa.table({"row": pa.array(rows, pa.list_(pa.float64()))}))
        part.footer.unsettled = int(table is None)


@lru_cache(maxsize=8)
def read_table(path: Path) -> np.ndarray | None:
    with parts.reading_part(path) as part:
        if parts.footer_of(part.metadata).unsettled:
            return None
        rows = part.read().column(0).combine_chunks()
    return rows.values.to_numpy().reshape(len(rows), -1) if len(rows) else np.empty((0, 0))


def is_whole(table: Path) -> bool:
    footer = parts.read_footer(table)
    return footer is not None and not footer.unsettled
