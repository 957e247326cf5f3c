"""The rule `diagnose`: whether each record has long memory."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from lrdbench.campaign.jobs.stage import (
    SECONDS_TO_READ_A_SAMPLE,
    RecordStage,
    StoredRecords,
    locate,
    read_batches,
    write_shard,
)
from lrdbench.campaign.planning.fingerprint import code_hash
from lrdbench.core.identity import digest
from lrdbench.core.version import FORMAT_VERSION
from lrdbench.manifest.model import Manifest
from lrdbench.runs import layout
from lrdbench.store import parts
from lrdbench.store.shards import key_columns, strict_json
from lrdbench.store.spans import Span

if TYPE_CHECKING:
    import pandas as pd

    from lrdbench.campaign.engine.workers import Workers
    from lrdbench.campaign.planning.plan import Plan

_SECONDS_A_RECORD = 0.05
_PASSES_OVER_A_SERIES = 20


def diagnose_stages(manifest: Manifest) -> list[DiagnoseStage]:
    return [DiagnoseStage()] if manifest.settings.diagnose else []


class DiagnoseStage(RecordStage):
    def __init__(self) -> None:
        self.folder = f"{parts.DIAGNOSES}/{digest(FORMAT_VERSION, code_hash(diagnose_records))}"

    def seconds(self, n: int) -> float:
        return _SECONDS_A_RECORD + _PASSES_OVER_A_SERIES * n * SECONDS_TO_READ_A_SAMPLE

    def write(self, plan: Plan, workers: Workers, spans: list[Span], output: Path) -> None:
        def compute(task: list[Span]) -> list[pa.Table]:
            return [workers.call(diagnose_records, locate(plan, task))]

        write_shard(plan, spans, compute, output)


def diagnose_records(stored: Sequence[StoredRecords]) -> pa.Table:
    """What a worker does. The stage's key hashes all the code that this reaches."""
    from lrdbench.diagnosis.verdict import diagnose

    spans, results = [], []
    for alike, x in read_batches(stored):
        spans += [records.span for records in alike]
        results += [diagnose(row, kind=alike[0].kind) for row in x]

    def column(name: str, kind: pa.DataType) -> pa.Array:
        return pa.array([getattr(result, name) for result in results], kind)

    return pa.table(
        key_columns(spans)
        | {"n": column("n", pa.int64()), "verdict": column("verdict", pa.string())}
        | {name: column(name, pa.float64()) for name in ("H", "ci_low", "ci_high")}
        | {name: ["|".join(getattr(r, name)) for r in results] for name in ("warnings", "reasons")}
        | {"suggested_transform": column("suggested_transform", pa.string())}
        | {"details_json": [strict_json(result.details) for result in results]}
    )


def export_diagnoses(records: pd.DataFrame, gathered: pa.Table, folder: Path) -> None:
    """Write the run folder's tables, from a row for each of ``records``."""
    from lrdbench.runs.folder import write_csv, write_table

    table = gathered.to_pandas()
    table.insert(0, "record_id", records["record_id"])
    table.insert(1, "series", records["record_id"])
    # Of a column that could not be read, the reader's account is the only true one.
    noted, was_read = records["warnings"], records["n"] > 0
    table = table.assign(
        warnings=(noted + "|" + table["warnings"]).str.strip("|").where(was_read, noted),
        reasons=table["reasons"].where(was_read, noted),
    )
    write_csv(folder / layout.DIAGNOSIS_CSV, table.drop(columns="details_json"))
    write_table(folder / layout.DIAGNOSIS, table)
