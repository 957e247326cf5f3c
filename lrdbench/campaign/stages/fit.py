"""The rules `fit` and `rescale`: one estimator applied to a range of records."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from pydantic_core import to_json

from lrdbench.campaign.stages import calibrate, train
from lrdbench.campaign.stages.job import Context
from lrdbench.campaign.stages.keyed_estimator import KeyedEstimator, plugin_hash
from lrdbench.campaign.stages.retries import retried_reasons
from lrdbench.campaign.stages.stage import (
    SECONDS_TO_READ_A_SAMPLE,
    RecordStage,
    Shape,
    StoredRecords,
    locate,
    read_batches,
    write_shard,
)
from lrdbench.campaign.stages.timing import ranks_on_runtime, time_single_calls
from lrdbench.campaign.workers.pool import Workers
from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Kind
from lrdbench.core.hashing import package_hash, sha256
from lrdbench.core.identity import derive_seeds, digest
from lrdbench.core.results import bound_columns
from lrdbench.core.worker import Worker, WorkerLost
from lrdbench.estimators.estimates import Estimates
from lrdbench.estimators.fitting import fit_batch
from lrdbench.estimators.intervals.calibration_table import USUAL_COLUMNS, draws_for
from lrdbench.estimators.registry import Fit
from lrdbench.evaluation.measurement import metric_of
from lrdbench.manifest.model import Enrolled, Manifest
from lrdbench.numerics.fills import without_fills
from lrdbench.store.record_parts import read_failures
from lrdbench.store.shards import key_columns, text_column
from lrdbench.store.spans import Span, pack

FIT_NUMBERS = ("point", "stderr", "runtime_seconds", "interval_seconds")
FIT_TEXTS = ("failure_reason", "warnings", "diagnostics_json")

_SECONDS_A_FIT = 1e-5
_LONGEST_WARM_UP = 2**14
# A task whose worker crashes or times out is split into this many and tried again, until the record
# that causes it is isolated.
_SPLIT = 8


def with_keys(enrolled: Enrolled, manifest: Manifest) -> KeyedEstimator:
    estimator = enrolled.build()
    method, shared = estimator.method, estimator.shared
    plugin, model_key = plugin_hash(enrolled), train.model_key(enrolled, manifest)
    model = model_key or (sha256(Path(shared.model_path)) if shared.model_path else None)
    traits = method.name, method.takes, method.estimand, shared.input_representation
    written = enrolled.params if enrolled.has_units else None
    point_key = digest(package_hash(), plugin, model, traits, estimator.params, written)
    intervals = shared.model_dump(exclude={"model_path"}), estimator.simulated
    # Timing needs extra calls, which a user's function gets only if a leaderboard ranks on runtime.
    is_timed = not plugin or ranks_on_runtime(manifest)
    return KeyedEstimator(
        enrolled=enrolled,
        point_key=point_key,
        key=digest(point_key, enrolled.name, enrolled.estimand, intervals, is_timed),
        is_timed=is_timed,
        model_key=model_key,
        plugin_hash=plugin,
    )


def _without_intervals(keyed: KeyedEstimator) -> KeyedEstimator:
    return keyed.overridden(ci_method="block_bootstrap", n_bootstrap=0)


@dataclass(eq=False)
class FitStage(RecordStage, rule="fit", kind="fits"):
    folder: str
    keyed: KeyedEstimator
    # What the series are multiplied by.
    rescale: float | None = None

    def __post_init__(self) -> None:
        self.prefers_batches = self.keyed.estimator.method.starts_a_process

    @classmethod
    def stages(cls, manifest: Manifest, estimators: Sequence[KeyedEstimator]) -> list[Self]:
        return [cls(f"{cls.kind}/{keyed.key}", keyed) for keyed in estimators]

    def seconds(self, n: int) -> float:
        n, estimator = max(n, 2), self.keyed.estimator
        calls = 1 + estimator.n_bootstrap * (estimator.ci_method(n) == "block_bootstrap")
        if estimator.ci_method(n) in ("calibrated", "sampling") and not estimator.shared.ci_method:
            calls += USUAL_COLUMNS * draws_for(estimator, n)
        return _SECONDS_A_FIT + n * SECONDS_TO_READ_A_SAMPLE + calls * estimator.method.cost(n)

    def inputs(self, context: Context, spans: list[Span]) -> list[Path]:
        tables = self._tables(context, locate(context, spans)).values()
        return [*super().inputs(context, spans), *tables, *train.model_paths(context, self.keyed)]

    def _tables(self, context: Context, stored: list[StoredRecords]) -> dict[Shape, Path]:
        """The calibration table for each shape that needs one."""
        return {
            (n, kind, rate): context.located[name]
            for n, kind, rate in dict.fromkeys(records.shape for records in stored)
            if n and (name := calibrate.Calibration(self.keyed.at(rate), n, kind).file)
        }

    def write(self, context: Context, workers: Workers, spans: list[Span], output: Path) -> None:
        write_shard(context, spans, lambda task: self._rows(context, workers, task), output)

    def without_resampling(self) -> FitStage:
        """The same estimates from one call per series, with no bootstrap or timing."""
        keyed = replace(self.keyed, is_timed=False)
        if keyed.estimator.takes_own_interval:
            return replace(self, keyed=keyed.overridden(n_bootstrap=0))
        is_own = keyed.estimator.shared.ci_method == "own"
        return replace(self, keyed=keyed if is_own else _without_intervals(keyed))

    def call(
        self,
        worker: Worker,
        stored: list[StoredRecords],
        tables: Mapping[Shape, Path],
        timeout: float | None,
    ) -> pa.Table:
        if not self.keyed.estimator.takes_times:
            stored = [each if each.has_gaps else replace(each, timed=None) for each in stored]
        if timeout:
            worker.call(_warm_up, self.keyed, stored)
        return worker.call(fit_records, self.keyed, stored, tables, self.rescale, timeout=timeout)

    def _rows(self, context: Context, workers: Workers, spans: list[Span]) -> Iterator[pa.Table]:
        keyed, stored = train.with_model(context, self.keyed), locate(context, spans)
        timeout = context.manifest.settings.execution.fit_timeout
        try:
            with workers.borrow() as worker:
                tables = self._tables(context, stored)
                rows = replace(self, keyed=keyed).call(worker, stored, tables, timeout)
        except WorkerLost as loss:
            size = sum(span.size for span in spans)
            if size == 1:
                yield _failed_rows(keyed, spans, str(loss))
            else:
                for fewer in pack(spans, lambda cell: 1, -(-size // _SPLIT)):
                    yield from self._rows(context, workers, fewer)
        else:
            yield rows


class RescaleStage(FitStage, rule="rescale", kind="rescaled"):
    """The second fit that preprocessing_sensitivity needs, in other units and with no interval."""

    @classmethod
    def stages(cls, manifest: Manifest, estimators: Sequence[KeyedEstimator]) -> list[Self]:
        if not any(metric_of(request).needs_rescaled_fit for request in manifest.metrics):
            return []
        factor = 1 + manifest.settings.preprocessing.sensitivity_eps
        return [
            cls(f"{cls.kind}/{digest(keyed.key, factor)}", _without_intervals(keyed), factor)
            for keyed in estimators
        ]


def fit_records(
    keyed: KeyedEstimator,
    stored: Sequence[StoredRecords],
    tables: Mapping[Shape, Path],
    rescale: float | None,
) -> pa.Table:
    """Fit records, in a worker."""
    _warm_up(keyed, stored)
    rows = []
    for alike, x in read_batches(stored):
        first, spans = alike[0], [records.span for records in alike]
        estimator = keyed.at(first.sampling_rate).estimator
        limit = estimator.method.seed_limit or 2**63
        seeds = [
            seed % limit
            for records in alike
            for seed in derive_seeds(
                records.identity, records.span.replicates, estimator.method.name
            )
        ]
        table_path = tables.get(first.shape)
        table = calibrate.read_table(table_path) if table_path else None
        if isinstance(table, str):
            rows.append(_failed_rows(keyed, spans, f"{table}, in making the calibration table"))
            continue
        x, fills = without_fills(x) if first.finds_fills else (x, {})
        estimates = fit_batch(
            estimator,
            x * rescale if rescale else x,
            kind=first.kind,
            seeds=seeds,
            diagnostics=first.observed,
            curves=first.observed,
            kind_given=first.kind_given,
            times=first.timed.draw(range(1)).times if first.timed else None,
            table=table,
        )
        for row in fills:
            estimates.warnings.setdefault(row, []).append("filled_gaps")
        if keyed.is_timed and not rescale and not first.timed:
            time_single_calls(estimator, x, first.kind, seeds, estimates)
        if estimates.failures:  # if the record itself could not be made, report that as the reason
            estimates.failures |= read_failures(first.path, spans)
        rows.append(
            _fit_rows(spans, seeds, estimates, retried_reasons() if estimates.failures else ())
        )
    return pa.concat_tables(rows)


def _warm_up(keyed: KeyedEstimator, stored: Sequence[StoredRecords]) -> None:
    """Load kernels and fill caches, so that neither counts as runtime or towards a timeout."""
    for records in stored:
        _fit_noise(keyed.at(records.sampling_rate), records.n, records.kind, records.observed)


@lru_cache(maxsize=1024)
def _fit_noise(keyed: KeyedEstimator, n: int, kind: Kind, observed: bool) -> None:
    estimator = keyed.estimator.sketch()
    # Warm up our own code around a user's function, without calling the function.
    if keyed.plugin_hash:
        estimator = replace(estimator, method=replace(estimator.method, function=_constant))
    noise = np.random.default_rng(0).standard_normal((1, min(n, _LONGEST_WARM_UP)))
    fit_batch(estimator, noise, kind=kind, seeds=[0], diagnostics=observed)


def _constant(x: Batch, seeds: Sequence[int], /, **params: Any) -> Fit:
    return Fit(np.full(len(x), 0.5))


def _failed_rows(keyed: KeyedEstimator, spans: list[Span], reason: str) -> pa.Table:
    """Invalid rows, for a crashed worker or a failed calibration. The next run retries them."""
    size = sum(span.size for span in spans)
    estimates = Estimates.blank(keyed.estimator, size)
    estimates.fail(np.arange(size), reason)
    return _fit_rows(spans, [0] * size, estimates, retried=(reason,))


def _json(diagnostics: Mapping[str, Any]) -> str:
    """Not `strict_json`, which is slow for curves of hundreds of numbers."""
    return to_json(diagnostics, inf_nan_mode="null", fallback=lambda value: value.tolist()).decode()


def _fit_rows(
    spans: list[Span], seeds: Sequence[int], estimates: Estimates, retried: tuple[str, ...]
) -> pa.Table:
    size = estimates.size
    unsettled = [row for row, why in estimates.failures.items() if why.startswith(retried)]
    columns = key_columns(spans, unsettled)
    columns["seed"] = pa.array(np.array(seeds, dtype=np.int64))
    columns |= {name: pa.array(getattr(estimates, name)) for name in FIT_NUMBERS}
    columns |= {name: pa.array(values) for name, values in estimates.columns.items()}
    for index, level in enumerate(estimates.levels):
        for name, bounds in zip(bound_columns(level), (estimates.low, estimates.high), strict=True):
            columns[name] = pa.array(bounds[:, index])
    texts = (
        estimates.failures,
        {row: "|".join(found) for row, found in estimates.warnings.items()},
        {row: _json(found) for row, found in estimates.diagnostics.items()},
    )
    columns |= {name: text_column(text, size) for name, text in zip(FIT_TEXTS, texts, strict=True)}
    return pa.Table.from_arrays(list(columns.values()), list(columns))
