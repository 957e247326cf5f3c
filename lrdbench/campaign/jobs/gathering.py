"""Merge a stage's shards (its result files) into one table, with a row for each record."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrdbench.campaign.planning.plan import Plan
from lrdbench.campaign.stages.fit import FIT_NUMBERS, FitStage, RescaleStage
from lrdbench.campaign.stages.stage import RecordStage
from lrdbench.core.errors import LrdbenchError
from lrdbench.core.results import bound_columns
from lrdbench.core.shareable import without_folders
from lrdbench.core.text_dtype import TEXT_DTYPE
from lrdbench.estimators.interval_registry import interval_columns
from lrdbench.manifest.model import Manifest
from lrdbench.records.sources import Observed
from lrdbench.runs.record_tables import Order
from lrdbench.store.parts import reading_part


def gather_stages(plan: Plan) -> dict[RecordStage, pa.Table]:
    campaign = plan.campaign
    keys, order = list(campaign.cells), Order.of(campaign.manifest.cells)
    return {stage: gather(plan.paths([stage]), keys, order) for stage in campaign.result_stages}


def gather(shards: Sequence[Path], cell_keys: Sequence[str], order: Order) -> pa.Table:
    """One row per record, in the run's order.

    Shards may overlap, and may hold other campaigns' records. A settled (final) row is preferred to
    one that is due to be retried.
    """
    table = pa.concat_tables(map(_read, shards)).combine_chunks()
    cell = pc.index_in(table["cell"], pa.array(cell_keys)).fill_null(-1).to_numpy()
    replicate = table["replicate"].to_numpy()
    sources = np.diff(order.first[:: order.copies], append=order.size) // order.copies
    wanted = np.flatnonzero((cell >= 0) & (replicate < np.repeat(sources, order.copies)[cell]))
    source_row = np.full(order.size, -1)
    settled = table["settled"].to_numpy()[wanted] == 1
    for rows in (wanted[~settled], wanted[settled]):
        source_row[order.rows(cell[rows], replicate[rows])] = rows
    if (source_row < 0).any():
        raise LrdbenchError("the store lacks some of this run's results; run the command again")
    return table.take(source_row).drop_columns(["cell", "replicate", "settled"])


def _read(path: Path) -> pa.Table:
    with reading_part(path) as part:
        return part.read(use_threads=False)


def estimates_table(
    manifest: Manifest,
    records: pd.DataFrame,
    rows: Mapping[RecordStage, pa.Table],
) -> pd.DataFrame:
    fits = [table for stage, table in rows.items() if type(stage) is FitStage]
    rescaled = [table for stage, table in rows.items() if type(stage) is RescaleStage]
    enrolled = manifest.estimators
    record = np.repeat(np.arange(len(records), dtype=np.int32), len(enrolled))
    estimator = np.tile(np.arange(len(enrolled), dtype=np.int32), len(records))

    def numbers(name: str, tables: Sequence[pa.Table] = fits) -> np.ndarray:
        absent = np.full(len(records), np.nan)
        columns = [t[name].to_numpy() if name in t.column_names else absent for t in tables]
        return np.ravel(columns, order="F")

    def texts(name: str) -> pa.Array:
        chunks = [chunk for t in fits for chunk in t[name].chunks]
        stacked = pa.chunked_array(chunks, pa.string()).cast(pa.large_string()).combine_chunks()
        return stacked.take(estimator.astype(np.int64) * len(records) + record)

    number = {name: numbers(name) for name in FIT_NUMBERS}
    text = {
        name: texts(name).dictionary_encode().to_pandas().array
        for name in ("failure_reason", "warnings")
    }
    if isinstance(manifest.cells[0].source, Observed):
        _add_reading_notes(manifest, records["stratum"].to_numpy()[record], text)
    levels = sorted({level for each in enrolled for level in each.ci_levels})
    return pd.DataFrame(
        {
            "record_id": pd.Categorical.from_codes(record, records["record_id"]),
            "estimator_name": pd.Categorical.from_codes(estimator, [e.name for e in enrolled]),
            "point": number["point"],
            "ci_low": numbers(bound_columns(0.95)[0]),
            "ci_high": numbers(bound_columns(0.95)[1]),
            "stderr": number["stderr"],
            "valid": ~np.isnan(number["point"]),
            "runtime_seconds": number["runtime_seconds"],
            "failure_reason": _shareable(text["failure_reason"]),
            "warnings": _shareable(text["warnings"]),
            "target_estimand": pd.Categorical([e.estimand.value for e in enrolled])[estimator],
            "interval_seconds": number["interval_seconds"],
            **{name: numbers(name) for name in interval_columns()},
            "seed": numbers("seed"),
            "diagnostics_json": pd.array(texts("diagnostics_json"), TEXT_DTYPE),
            **{name: numbers(name) for level in levels for name in bound_columns(level)},
            **{
                name: numbers(name)
                for each in enrolled
                if not each.code
                for name in each.method.columns
            },
            **({"point_rescaled": numbers("point", rescaled)} if rescaled else {}),
        },
        copy=False,
    )


def _add_reading_notes(manifest: Manifest, stratum: np.ndarray, text: dict) -> None:
    """Add the reader's warnings and errors to the fits' own.

    They are not stored with the fits, because a fit's key does not cover them.
    """
    series = [cell.source.series for cell in manifest.cells if isinstance(cell.source, Observed)]
    noted = np.array(["|".join(each.warnings) for each in series], dtype=object)[stratum]
    unusable = np.array([each.unusable or "" for each in series], dtype=object)[stratum]
    joined = pd.Series(noted + "|" + np.asarray(text["warnings"], dtype=object), dtype=TEXT_DTYPE)
    text["warnings"] = pd.Categorical(joined.str.strip("|"))
    reasons = np.where(unusable != "", "unusable_series: " + unusable, text["failure_reason"])
    text["failure_reason"] = pd.Categorical(reasons)


def _shareable(text: pd.Categorical) -> pd.Categorical:
    codes, labels = text.categories.map(without_folders).factorize()
    return pd.Categorical.from_codes(np.append(codes, -1)[text.codes], labels.astype(TEXT_DTYPE))
