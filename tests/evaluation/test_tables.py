"""The tables as they are stored: Parquet between rules, and CSV for people."""

import csv
import io
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from evaluation.studies import NAN, OUTLIERS, board, correction, fgn, intervals, study
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from lrdbench.core.estimands import Mode
from lrdbench.core.results import MetricBundle
from lrdbench.evaluation.registry import METRICS
from lrdbench.evaluation.strata import with_strata
from lrdbench.records.cells import Cell
from lrdbench.runs.csv_tables import COUNTED_COLUMNS, csv_tables
from lrdbench.runs.csv_text import csv_bytes

M = "estimator_name,metric_name,value"
LONG = f"scope,record_id,{M},stratum_json,metadata_json"
LEADING = {
    "tables/size_and_power.csv": "estimator_name,null_hypothesis,alpha,measures,rejection_rate",
    "raw/metrics.csv": LONG,
    "raw/leaderboards.csv": "estimator_name,rank,score,components_json",
    "tables/run_summary.csv": "run_id,manifest_id,benchmark_name,mode",
    "tables/estimator_metadata.csv": "estimator_name,family,target_estimand,supports_ci,"
    "supports_diagnostics,assumptions_json,params_json,version",
    "tables/per_stratum_metrics.csv": f"{M},stratum_json,metadata_json",
    "tables/leaderboard.csv": "estimator_name,rank,score",
    "tables/failure_map.csv": "estimator_name,stratum_json",
    "tables/failures.csv": "estimator_name,stratum_json,n_metric_rows,n_missing_values,"
    "n_missing_uncertainty,n_validity_observations,n_invalid_estimates,invalid_rate,"
    "missing_value_rate",
    "tables/uncertainty_calibration.csv": f"{M},nominal",
    "tables/benchmark_uncertainty.csv": f"{M},uncertainty_type,aggregation,nominal,ci_low,ci_high,"
    "stratum_json,metadata_json",
    "tables/estimator_disagreement.csv": LONG,
    "tables/scale_window_sensitivity.csv": LONG,
    "tables/stress_metrics.csv": f"record_id,{M},stratum_json,contamination_operator,"
    "clean_record_id,nominal",
    "tables/correction_metrics.csv": f"record_id,{M},stratum_json,preprocessing_operator,"
    "preprocessing_kind,correction_target,raw_record_id,oracle_record_id,oracle_operator",
}
NAMES = ["007", "NA", "=1+1", "A::x", 'A::é,"y"']


@pytest.fixture(scope="module")
def full():
    origin = fgn(0.5, 3).source
    fixes = (None, correction("polynomial_detrend"), correction("oracle_drift"))
    points = dict(zip(NAMES, np.random.default_rng(0).random((5, 18)), strict=True))
    points["007"][0] = NAN
    return study(
        [Cell(origin, step, fix) for fix in fixes for step in (None, OUTLIERS)],
        points,
        [metric.name for metric in METRICS if Mode.STRESS_TEST in metric.modes],
        columns=intervals(NA=[(0.4, 0.7)] * 18),
        uncertainty={"paired": True, "n_bootstrap": 20},
        leaderboards=[board({"mae": 0.5, "coverage": 0.5})],
    )


@pytest.fixture(scope="module")
def empty():
    return study([fgn(0.5, 1)], {"A": [0.5]}, ["estimate_drift"], mode="stress_test")


def stored(table):
    return pd.read_parquet(io.BytesIO(table.to_parquet()))


def files(case):
    """Through Parquet, as in a campaign."""
    run = case.run
    metrics = MetricBundle(*map(stored, vars(run.metrics).values()))
    run = replace(run, metrics=metrics, leaderboards=stored(run.leaderboards))
    return {path: csv_bytes(frame) for path, frame in csv_tables(run, case.manifest)}


def parse(content):
    return list(csv.DictReader(io.StringIO(content.decode(), newline="")))


@pytest.fixture(scope="module")
def written(full):
    return {path: parse(content) for path, content in files(full).items()}


def find(rows, **wanted):
    return next(row for row in rows if wanted.items() <= row.items())


@pytest.mark.parametrize("name", ["per_series", "aggregate", "uncertainty", "leaderboards"])
def test_tables_survive_parquet_and_are_typed_when_empty(full, empty, name):
    table, nothing = getattr(full, name), getattr(empty, name)
    pd.testing.assert_frame_equal(stored(table), table, check_categorical=False)
    assert set(NAMES) <= set(stored(table).estimator_name)
    assert nothing.empty
    assert stored(nothing).dtypes.astype(str).equals(table[nothing.columns].dtypes.astype(str))


def test_strata_columns_keep_their_types_and_are_empty_on_global_rows():
    strata = pd.DataFrame({"series_length": [64, 128], "H": [0.5, NAN], "subject": ["007", None]})
    table = with_strata(pd.DataFrame({"stratum": [1, -1, 0]}, index=[7, 8, 9]), strata)
    assert csv_bytes(table) == b'stratum,series_length,H,subject\n1,128,,\n-1,,,\n0,64,0.5,"007"\n'
    assert table.subject.dtype == "category"


def test_files_start_with_the_contracts_columns_even_when_empty(full, empty):
    for case, absent in (
        (full, set()),
        (empty, {"raw/leaderboards.csv", "tables/size_and_power.csv"}),
    ):
        contents = files(case)
        assert contents.keys() == LEADING.keys() - absent
        for path, content in contents.items():
            header, leading = content.decode().split("\n")[0].split(","), LEADING[path].split(",")
            assert header[: len(leading)] == leading
            assert len(set(header)) == len(header)


def test_raw_metrics_hold_every_row_with_valid_json(full, written):
    rows, tables = written["raw/metrics.csv"], (full.per_series, full.aggregate, full.uncertainty)
    scopes = np.repeat(["per_series", "aggregate", "uncertainty"], list(map(len, tables)))
    assert [row["scope"] for row in rows] == scopes.tolist()
    values = np.concatenate([table.value for table in tables])
    np.testing.assert_array_equal([float(row["value"] or "nan") for row in rows], values)
    for row in rows:
        stratum, metadata = json.loads(row["stratum_json"]), json.loads(row["metadata_json"])
        assert list(metadata) == sorted(metadata)
        assert dict(metadata.get("stratum_key", [["level", "balanced_global"]])) == stratum
        assert bool(row["record_id"]) == (row["scope"] == "per_series")
    clean = find(rows, metric_name="bias")["stratum_json"]
    assert clean == '{"H": 0.5, "n": 64, "process_family": "fGn"}'


def test_metadata(written):
    def metadata(**wanted):
        return json.loads(find(written["raw/metrics.csv"], **wanted)["metadata_json"])

    assert metadata(metric_name="mae", estimator_name="007")["missing_reason"] == "invalid_point"
    assert metadata(metric_name="coverage", estimator_name="007")["missing_ci"] is True
    assert metadata(metric_name="estimate_drift", estimator_name="007")["pair_available"] is False
    assert metadata(metric_name="paired_mae_ratio", estimator_name="NA")["aggregation_components"]
    ratio = metadata(metric_name="paired_mae_ratio", scope="aggregate")
    assert ratio.keys() >= {"numerator_mae", "denominator_mae", "denominator_epsilon"}
    overall = metadata(metric_name="mae", stratum_json='{"level": "balanced_global"}')
    assert overall == {
        "aggregation": "mean_over_strata",
        **{"n_attempted": 18, "n_included": 17, "n_missing": 1},
        **{"n_strata_attempted": 6, "n_strata_included": 6},
    }
    paired = metadata(estimator_name="007__minus__NA")
    assert paired.items() >= {"n_pairs": 2, "n_bootstrap": 20, "estimator_a": "007"}.items()


def test_failures_and_the_failure_map():
    points = {"A": [0.6, 0.6, NAN, 0.6]}
    bounds = intervals(A=[(0, 1), (NAN, NAN), (0, 1), (2, 3)])
    contents = files(
        study([fgn(0.5, 4)], points, ["mae", "coverage", "validity_rate"], columns=bounds)
    )
    (failures,), (wide,) = (parse(contents[f"tables/{n}.csv"]) for n in ("failures", "failure_map"))
    assert list(failures.values())[2:9] == ["12", "3", "2", "4", "1", "0.25", "0.25"]
    assert (wide["stratum__n"], wide["metric__coverage__nominal_0.95"]) == ("64", "0.5")
    assert float(wide["metric__mae"]) == approx(0.1)


def test_pair_tables_name_both_records(full, written):
    ids = full.evidence.records.record_id
    stress = find(written["tables/stress_metrics.csv"], record_id=ids[9])
    assert (stress["clean_record_id"], stress["contamination_operator"]) == (ids[6], "outliers")
    rows = written["tables/correction_metrics.csv"]
    gap = find(rows, record_id=ids[7], metric_name="oracle_gap")
    assert (gap["raw_record_id"], gap["oracle_record_id"]) == (ids[1], ids[13])
    assert (gap["oracle_operator"], gap["preprocessing_kind"]) == ("oracle_drift", "empirical")
    drift = find(rows, record_id=ids[7], metric_name="correction_drift")
    assert (drift["raw_record_id"], drift["oracle_record_id"]) == (ids[1], "")


def test_a_large_run_leaves_out_per_record_rows_only(full, written):
    per_series = full.run.metrics.per_series
    run = replace(full.run, metrics=replace(full.run.metrics, per_series=per_series[:0]))
    counted = stored(per_series)[COUNTED_COLUMNS]
    slices = (counted[start : start + 100] for start in range(0, len(counted), 100))
    tables = dict(csv_tables(run, full.manifest, unlisted=slices))
    assert len(counted) > 200 and tables.keys() == written.keys()
    for path, frame in tables.items():
        assert parse(csv_bytes(frame)) == [row for row in written[path] if not row.get("record_id")]


def test_names_stay_text_and_formulas_are_disarmed(written):
    names = {row["estimator_name"] for row in written["tables/leaderboard.csv"]}
    assert names == {*NAMES, "'=1+1"} - {"=1+1"}
    text = ["@SUM(A1)", "+cmd", "-1+1", " =1", "\tx", "-0.5", "a=b", None]
    frame = pd.DataFrame({"=h": text, "x": -1.0, "flag": True})
    rows = parse(csv_bytes(frame))
    assert [row["'=h"] for row in rows] == [*(f"'{t}" for t in text[:5]), "-0.5", "a=b", ""]
    assert csv_bytes(frame[-1:], header=False) == b',-1,"True"\n'


@given(st.lists(st.tuples(st.floats(), st.text(st.characters(codec="utf-8", min_codepoint=1)))))
def test_floats_and_text_come_back_as_they_were(rows):
    numbers, texts = [x for x, _ in rows], [f"x{text}" for _, text in rows]
    frame = pd.DataFrame({"x": numbers, "text": texts, "coded": pd.Categorical(texts)})
    back = parse(csv_bytes(frame))
    np.testing.assert_array_equal([float(row["x"] or "nan") for row in back], numbers)
    assert [row["text"] for row in back] == [row["coded"] for row in back] == texts


def test_a_long_table_is_read_back_by_pandas():
    index = np.arange(45_000)
    frame = pd.DataFrame({"i": index, "even": index % 2 == 0, "x": index / 4, "s": "a,b"})
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(csv_bytes(frame))), frame)


def test_every_metric_is_documented_and_listing_them_is_light():
    assert all(metric.doc and metric.symbol for metric in METRICS)
    code = (
        "import sys; from lrdbench.evaluation.registry import METRICS; "
        "[m.schema for m in METRICS]; sys.exit(bool({'pandas', 'numba'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
