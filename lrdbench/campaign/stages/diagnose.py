"""The rule `diagnose`: whether each record has long memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pyarrow as pa

from lrdbench.campaign.stages.job import Context
from lrdbench.campaign.stages.keyed_estimator import KeyedEstimator
from lrdbench.campaign.stages.stage import (
    RecordStage,
    StoredRecords,
    locate,
    read_batches,
    write_shard,
)
from lrdbench.campaign.workers.pool import Workers
from lrdbench.core.errors import InputError
from lrdbench.core.hashing import package_hash
from lrdbench.core.identity import digest
from lrdbench.manifest.model import Manifest
from lrdbench.manifest.settings import diagnose_options
from lrdbench.runs import layout
from lrdbench.store.shards import key_columns, strict_json
from lrdbench.store.spans import Span

if TYPE_CHECKING:
    import pandas as pd

    from lrdbench.records.cells import Cell

_SECONDS_A_RECORD = 0.05
_SECONDS_A_SAMPLE = 5e-6


class DiagnoseStage(RecordStage, rule="diagnose", kind="diagnoses"):
    def __init__(self, options: Mapping[str, Any]) -> None:
        self.options = options
        key = digest(package_hash(), options)
        self.folder = f"{self.kind}/{key}"

    @classmethod
    def stages(cls, manifest: Manifest, estimators: Sequence[KeyedEstimator]) -> list[Self]:
        settings = manifest.settings.diagnose
        return [cls(diagnose_options(settings))] if settings else []

    def seconds(self, n: int) -> float:
        return _SECONDS_A_RECORD + n * _SECONDS_A_SAMPLE

    def write(self, context: Context, workers: Workers, spans: list[Span], output: Path) -> None:
        def compute(task: list[Span]) -> list[pa.Table]:
            stored = locate(context, task)
            # The store holds values only, and the diagnosis needs the times of a recording too.
            recordings = {
                each.span: context.cells[each.span.cell]
                for each in stored
                if each.observed and each.n
            }
            return [workers.call(diagnose_records, stored, recordings, self.options)]

        write_shard(context, spans, compute, output)

    def export(self, records: pd.DataFrame, rows: pa.Table, folder: Path) -> None:
        from lrdbench.runs.folder import write_csv, write_table

        table = rows.to_pandas()
        table.insert(0, "record_id", records["record_id"])
        table.insert(1, "series", records["record_id"])
        # For a column that could not be read, give the reader's reason in place of the diagnosis's.
        noted, was_read = records["warnings"], records["n"] > 0
        table = table.assign(
            warnings=(noted + "|" + table["warnings"]).str.strip("|").where(was_read, noted),
            reasons=table["reasons"].where(was_read, noted),
        )
        write_csv(folder / layout.DIAGNOSIS_CSV, table.drop(columns="details_json"))
        write_table(folder / layout.DIAGNOSIS, table)


def diagnose_records(
    stored: Sequence[StoredRecords], recordings: Mapping[Span, Cell], options: Mapping[str, Any]
) -> pa.Table:
    """Diagnose records, in a worker. The stage's key hashes all the code that this can call."""
    from lrdbench.diagnosis.verdict import Diagnosis, diagnose

    def judged(x: Any, kind: str, rate: float | None) -> Diagnosis:
        try:
            # The reader has settled which values are missing.
            return diagnose(x, kind=kind, sampling_rate=rate, na_values=[], **options)
        except InputError as error:  # a setting that does not suit this series
            reason = (f"{error}.",)
            return Diagnosis("", len(x), "inconclusive", warnings=reason, reasons=reason)

    spans, results = [], []
    for alike, x in read_batches([each for each in stored if each.span not in recordings]):
        kind, rate = alike[0].kind, alike[0].sampling_rate
        spans += [records.span for records in alike]
        results += [judged(row, kind, rate) for row in x]
    for span, cell in recordings.items():
        series, spec = cell.timed(), cell.spec
        spans.append(span)
        results.append(judged(series, spec.kind, spec.sampling_rate))

    def column(name: str, kind: pa.DataType) -> pa.Array:
        return pa.array([getattr(result, name) for result in results], kind)

    return pa.table(
        key_columns(spans)
        | {"n": column("n", pa.int64()), "verdict": column("verdict", pa.string())}
        | {name: column(name, pa.float64()) for name in ("H", "ci_low", "ci_high")}
        | {name: ["|".join(getattr(r, name)) for r in results] for name in ("warnings", "reasons")}
        | {"suggested_transform": column("suggested_transform", pa.string())}
        | {name: column(name, pa.float64()) for name in ("d", "d_low", "d_high")}
        | {"probability": pa.array([r.details.get("probability") for r in results], pa.float64())}
        | {"periods": [r.details.get("scales", {}).get("text", "") for r in results]}
        | {"details_json": [strict_json(result.details) for result in results]}
    )
