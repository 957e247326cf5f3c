"""The CSV files of a run that are made from its metrics. ``docs/outputs.md`` lists the columns."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from lrdbench.core.estimands import Mode
from lrdbench.core.results import GLOBAL, Run
from lrdbench.core.shareable import without_folders
from lrdbench.core.text_dtype import TEXT_DTYPE
from lrdbench.evaluation.contrasts import contrasts, has_conditions
from lrdbench.evaluation.leaderboards import board_names
from lrdbench.evaluation.metrics.intervals import MISSING_CI
from lrdbench.evaluation.strata import with_strata
from lrdbench.manifest.model import Enrolled, Manifest
from lrdbench.runs import layout
from lrdbench.runs.csv_metrics import MetricRows
from lrdbench.runs.csv_rejections import size_and_power

COUNTED_COLUMNS = ["stratum", "estimator_name", "metric_name", "value", "missing_reason"]
_M = ["estimator_name", "metric_name", "value"]
_PAIR = ["stratum", "estimator_name"]
_JSON = ["stratum_json", "metadata_json"]


def csv_tables(
    run: Run, manifest: Manifest, unlisted: Iterable[pd.DataFrame] = ()
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each file's path in the run folder, and its content.

    A large run's per-record rows are only counted, so they come as slices in ``unlisted``.
    """
    per_series, aggregate, uncertainty = (
        table.drop(columns=run.strata.columns, errors="ignore").reset_index(drop=True)
        for table in (run.metrics.per_series, run.metrics.aggregate, run.metrics.uncertainty)
    )
    writer = MetricRows(run.strata, manifest)
    yield "tables/run_summary.csv", _run_summary(run, manifest)
    yield "tables/estimator_metadata.csv", _metadata(manifest.estimators)
    yield from _leaderboards(run.leaderboards, manifest)
    yield "tables/failures.csv", _failures(unlisted, per_series, writer)
    yield "tables/failure_map.csv", _failure_map(aggregate, writer)
    if any(request.name == "rejection_rate" for request in manifest.metrics):
        yield "tables/size_and_power.csv", size_and_power(aggregate, run.strata, manifest)
    if has_conditions(run):
        yield layout.CONTRASTS, contrasts(run)
    if manifest.mode is Mode.STRESS_TEST:
        yield "tables/stress_metrics.csv", _stress(per_series, writer)
    yield "tables/correction_metrics.csv", _corrections(per_series, writer, run)

    long = writer.long_form(per_series, aggregate, uncertainty)
    yield "raw/metrics.csv", long
    end = len(per_series) + len(aggregate)
    measured, intervals = long.iloc[:end], long.iloc[end:].reset_index(drop=True)
    for name in ("estimator_disagreement", "scale_window_sensitivity"):
        yield f"tables/{name}.csv", measured[writer.listed_in(name, measured)]

    summaries = measured.iloc[len(per_series) :].reset_index(drop=True)
    summaries = with_strata(summaries.assign(stratum=aggregate["stratum"]), run.strata)
    extras = ["mcse", "n", *run.strata]
    yield "tables/per_stratum_metrics.csv", summaries[[*_M, *_JSON, "nominal", *extras]]
    calibration = summaries[writer.listed_in("uncertainty_calibration", summaries)]
    yield (
        "tables/uncertainty_calibration.csv",
        calibration[[*_M, "nominal", "stratum_json", *extras]],
    )
    intervals = uncertainty.assign(**{key: intervals[key] for key in _JSON})
    leading = [*_M, "uncertainty_type", "aggregation", "nominal", "ci_low", "ci_high", *_JSON]
    trailing = ["metric_nominal", "n", "mc_low", "mc_high"]
    yield "tables/benchmark_uncertainty.csv", intervals[[*leading, *trailing]]


def _run_summary(run: Run, manifest: Manifest) -> pd.DataFrame:
    row = [run.run_id, manifest.manifest_id, manifest.name, manifest.mode.value]
    return pd.DataFrame([row], columns=["run_id", "manifest_id", "benchmark_name", "mode"])


def _metadata(estimators: Iterable[Enrolled]) -> pd.DataFrame:
    def row(estimator: Enrolled) -> list[Any]:
        entry, assumed = estimator.entry, estimator.entry.assumptions
        return [
            estimator.name,
            estimator.family,
            estimator.estimand.value,
            bool(estimator.ci_levels) if entry.supports_ci is None else entry.supports_ci,
            entry.supports_diagnostics,
            json.dumps([assumed] if isinstance(assumed, str) else assumed),
            without_folders(json.dumps(dict(estimator.params), sort_keys=True, default=str)),
            entry.version or "",
        ]

    columns = ["estimator_name", "family", "target_estimand", "supports_ci", "supports_diagnostics"]
    columns += ["assumptions_json", "params_json", "version"]
    return pd.DataFrame(map(row, estimators), columns=columns)


def _leaderboards(table: pd.DataFrame, manifest: Manifest) -> Iterator[tuple[str, pd.DataFrame]]:
    leading = ["estimator_name", "rank", "score"]
    first = [*leading, *(key for key in table if key.startswith("metric__"))]
    yield "tables/leaderboard.csv", table[[*first, *(key for key in table if key not in first)]]
    if boards := manifest.settings.leaderboards:
        labels = dict(zip(board_names(boards), (b.component_metrics for b in boards), strict=True))

        def components(row: dict[Any, Any]) -> str:
            values = {label: row[f"metric__{label}"] for label in labels[row["leaderboard"]]}
            return json.dumps(
                {k: None if pd.isna(v) else v for k, v in values.items()}, sort_keys=True
            )

        table = table.assign(components_json=[components(row) for row in table.to_dict("records")])
        extras = ["leaderboard", "rank_low", "rank_high", "share_first", "tied", "share_outright"]
        yield "raw/leaderboards.csv", table[[*leading, "components_json", *extras]]


def _by_name_and_stratum(
    numbers: pd.DataFrame, writer: MetricRows
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Of rows by `_PAIR`: the name with its stratum, the numbers, and the stratum's keys."""
    pairs = numbers.index.to_frame(index=False)
    names = pairs[["estimator_name"]].assign(stratum_json=writer.stratum_json(pairs))
    keys = with_strata(pairs[["stratum"]], writer.keys[sorted(writer.keys)].add_prefix("stratum__"))
    return names, numbers.reset_index(drop=True), keys.drop(columns="stratum")


def _failures(
    unlisted: Iterable[pd.DataFrame], listed: pd.DataFrame, writer: MetricRows
) -> pd.DataFrame:
    counts = pd.concat([*map(_tally, unlisted)] or [_tally(listed)])
    counts = counts.groupby(_PAIR, observed=True).sum()
    counts["invalid_rate"] = counts["n_invalid_estimates"] / counts["n_validity_observations"]
    counts["missing_value_rate"] = counts["n_missing_values"] / counts["n_metric_rows"]
    return pd.concat(_by_name_and_stratum(counts, writer), axis=1)


def _tally(rows: pd.DataFrame) -> pd.DataFrame:
    validity = rows["metric_name"] == "validity_rate"
    counted = rows[_PAIR].assign(
        n_metric_rows=True,
        n_missing_values=rows["missing_reason"] != "",
        n_missing_uncertainty=rows["missing_reason"] == MISSING_CI,
        n_validity_observations=validity,
        n_invalid_estimates=validity & (rows["value"] == 0),
    )
    return counted.groupby(_PAIR, observed=True).sum()


def _failure_map(aggregate: pd.DataFrame, writer: MetricRows) -> pd.DataFrame:
    rows = aggregate[aggregate["stratum"] != GLOBAL]
    headers = [
        f"metric__{name}" + ("" if np.isnan(level) else f"__nominal_{level}")
        for name, level in zip(rows["metric_name"], rows["nominal"], strict=True)
    ]
    wide = rows.assign(header=headers).pivot(index=_PAIR, columns="header", values="value")
    names, values, keys = _by_name_and_stratum(wide[list(dict.fromkeys(headers))], writer)
    return pd.concat([names, keys, values], axis=1)


def _pair_rows(
    per_series: pd.DataFrame, writer: MetricRows, table: str, keys: list[str]
) -> pd.DataFrame:
    rows = per_series[writer.listed_in(table, per_series)]
    rows = rows.assign(stratum_json=writer.stratum_json(rows))
    return with_strata(rows, writer.keys.reindex(columns=keys))


def _stress(per_series: pd.DataFrame, writer: MetricRows) -> pd.DataFrame:
    rows = _pair_rows(per_series, writer, "stress_metrics", ["contamination_operator"])
    rows = rows.rename(columns={"paired_record_id": "clean_record_id"})
    return rows[
        ["record_id", *_M, "stratum_json", "contamination_operator", "clean_record_id", "nominal"]
    ]


def _corrections(per_series: pd.DataFrame, writer: MetricRows, run: Run) -> pd.DataFrame:
    keys = ["preprocessing_operator", "preprocessing_kind", "correction_target"]
    rows = _pair_rows(per_series, writer, "correction_metrics", keys)
    pairs = dict.fromkeys(("raw_record_id", "oracle_record_id", "oracle_operator"), "")
    if len(rows):
        records = run.records.set_index("record_id")
        raw = records["raw_record_id"].reindex(rows["record_id"]).astype(TEXT_DTYPE).array
        # A correction is compared with its input or with an oracle's correction of that.
        partner = rows["paired_record_id"].astype(TEXT_DTYPE)
        oracle = partner.where(partner != raw)
        operator = records["stratum"].map(writer.keys["preprocessing_operator"]).reindex(oracle)
        pairs = dict(zip(pairs, (raw, oracle, operator.array), strict=True))
    return rows[["record_id", *_M, "stratum_json", *keys]].assign(**pairs)
