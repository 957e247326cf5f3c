"""`snakemake`, `lrdbench` and `BenchmarkRunner` are one workflow."""

import json
import os
import pty
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from campaigns import LRDBENCH, SNAKEMAKE, grid, numbers, observed, study

import lrdbench

STRESS = study(
    mode="stress_test",
    contamination={"operators": [{"name": "level_shift", "params": {"shift": [1, 2]}}]},
    estimators=["GPH", {"name": "DFA", "variants": [{"name": "a"}, {"name": "b"}]}],
    seeds={"global_seed": 7},
)


def test_every_dry_run_gives_the_same_counts_and_writes_nothing(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    expected = {
        "mode": "stress_test",
        "n_records": 12,
        "n_estimators": 3,
        "n_fit_jobs": 36,
        "n_clean": 4,
        "n_contaminated": 8,
        "global_seed": 7,
        "n_fits_stored": 0,
    }
    printed = {key: str(value) for key, value in expected.items()} | {"dry_run": "completed"}
    by_snakemake = bench.snakemake(STRESS, "-n")
    printed |= {key: by_snakemake.pairs[key] for key in ("disk_needed_mb", "rough_cpu_seconds")}
    assert (by_snakemake.pairs, by_snakemake.fits) == (printed, 36)
    assert bench.lrdbench("run", "study.yaml", "--dry-run").pairs == printed
    assert lrdbench.BenchmarkRunner().preview(STRESS) == expected | {"n_preprocessed": 0}
    assert bench.snakemake(STRESS, "--dag").out.startswith("digraph")
    assert {path.name for path in bench.folder.iterdir()} <= {"study.yaml", ".snakemake"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (study(estimators=["DFAA"]), "did you mean 'DFA'"),
        (observed({"path": "absent.csv"}), "absent.csv"),
        ("name: a\nmode: [\nsource: 1\n  x: y\n", "study.yaml:4: not valid YAML"),
        ("__use_yte__: true\nname: ?open('ran', 'w')\n", "cannot be a template"),
    ],
)
def test_a_bad_manifest_stops_both_commands_alike(bench, text, expected):
    assert expected in bench.snakemake(text, status=2).err
    failed = bench.lrdbench("run", "study.yaml", status=2)
    assert "study.yaml:" in failed.err
    assert failed.out == ""
    assert {path.name for path in bench.folder.iterdir()} <= {"study.yaml", ".snakemake"}


def test_a_missing_manifest_gets_the_nearest_name(bench):
    assert "'smoke_stress_test'" in bench.lrdbench("run", "smoke_stres_test", status=2).err
    assert "absent.yaml" in bench.call([*SNAKEMAKE, "--configfile", "absent.yaml"], 2).err
    assert "--configfile" in bench.call(SNAKEMAKE, 2).err


def test_the_runner_returns_what_load_run_reads_and_any_fit_can_be_replayed(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    board = {"component_metrics": ["bias"], "weights": {"bias": 1}}
    run = lrdbench.BenchmarkRunner().run(STRESS | {"leaderboards": [board]})
    pd.testing.assert_frame_equal(run.estimates, lrdbench.load_run(run.path).estimates)
    assert isinstance(run.metrics, lrdbench.MetricBundle)
    assert len(run.leaderboards) == 3

    records = run.records
    assert records["source_type"].tolist()[:4] == ["synthetic", *["contaminated"] * 2, "synthetic"]
    assert records["clean_record_id"][2] == records["record_id"][0]
    clean, shifted = (np.load(run.path / records["values_path"][row]) for row in (0, 2))
    np.testing.assert_allclose(shifted - clean, np.repeat([0, 2 * clean.std()], 128), atol=1e-12)
    fit = run.estimates.iloc[2 * 3]
    replayed = lrdbench.estimate(shifted, "GPH", ci_method="block_bootstrap", seed=fit.seed)
    assert (fit.point, fit.ci_low) == pytest.approx((replayed.point, replayed.ci_low), abs=1e-12)
    assert {"shift", "H"} <= set(pd.read_csv(run.path / "tables/per_stratum_metrics.csv"))
    assert all(csv.with_suffix(".parquet").exists() for csv in run.path.glob("raw/*.csv"))


def test_unfittable_series_are_invalid_rows_and_names_stay_text(bench):
    noise = np.random.default_rng(0).standard_normal(200).tolist()
    series = {"../x": noise, "=1+1": [1.0, 2.0], "007": [3.0] * 200, "NA": [*noise, float("inf")]}
    listed = [{"record_id": name, "values": values} for name, values in series.items()]
    manifest = observed(metrics=["validity_rate", "preprocessing_sensitivity"], name="../../up")
    folder = bench.run(manifest | {"source": {"type": "inline_table", "series": listed}})
    assert folder.parent == bench.folder / "reports"
    estimates = lrdbench.load_run(folder).estimates
    assert estimates["record_id"].tolist() == list(series)
    assert estimates["valid"].tolist() == [True, False, False, False]
    for reason, cause in zip(
        estimates["failure_reason"][1:], ["64", "constant", "finite"], strict=True
    ):
        assert cause in reason
    assert estimates["point_rescaled"][0] == pytest.approx(estimates["point"][0])
    assert "'=1+1" in (folder / "raw/estimates.csv").read_text()
    assert len(list(folder.glob("raw/values/*.npy"))) == 4


def test_real_series_match_the_reference_through_the_workflow(bench, reference):
    columns = {"nile_minima": "level", "ethernet_traffic": "traffic"}
    series = [
        {"path": str(reference / f"data/{k}.csv"), "value_column": v} for k, v in columns.items()
    ]
    bench.snakemake(observed(*series, estimators=["RS", "DFA", "DMA", "GPH"]))
    expected = pd.read_csv(reference / "peer_points.csv").query("params_json == '{}'")
    both = numbers(bench.latest()).merge(
        expected, left_on=["record_id", "estimator_name"], right_on=["series", "estimator"]
    )
    assert len(both) == 8
    np.testing.assert_allclose(both["point_x"], both["point_y"], rtol=0, atol=1e-9)


def test_past_100000_fits_jobs_take_ranges_and_long_tables_are_parquet_only(bench):
    variants = [{"name": f"m{m}", "params": {"m": m}} for m in range(5, 16)]
    estimator = {"name": "GPH", "params": {"n_bootstrap": 0}, "variants": variants}
    done = bench.snakemake(study(source=grid(replicates=5000, n=64), estimators=[estimator]))
    assert done.fits < 100
    folder = bench.latest()
    assert "per_series" not in (folder / "raw/metrics.csv").read_text()
    assert (
        pd.read_parquet(folder / "raw/metrics.parquet")["scope"] == "per_series"
    ).sum() == 220_000
    values = pd.read_parquet(folder / "raw/values.parquet").set_index("record_id")["values"]
    assert {part.stat().st_nlink for part in (folder / "raw/values.parquet").iterdir()} == {1}
    bench.lrdbench("validate-output", folder)
    counted = pd.read_csv(folder / "tables/failures.csv")
    assert len(counted) == 22 and set(counted["n_metric_rows"]) == {10_000}
    last = numbers(folder).iloc[-1]
    again = lrdbench.estimate(values[last.record_id], "GPH", m=15, n_bootstrap=0)
    assert again.point == pytest.approx(last.point, abs=1e-12)


def test_a_terminal_gets_one_bar_and_validate_output_notices_any_change(bench):
    reader, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    command = [*LRDBENCH, "run", bench.write(study())]
    process = subprocess.Popen(
        command, cwd=bench.folder, stdout=terminal, stderr=terminal, env=environment
    )
    os.close(terminal)
    shown = b""
    with os.fdopen(reader, "rb", buffering=0) as screen, pytest.raises(OSError):
        while True:
            shown += screen.read(4096) or os.read(-1, 0)
    assert process.wait() == 0
    lines = [line for line in shown.decode().split("\n") if "note=" not in line]
    assert "4/4" in lines[0]
    assert len(lines) <= 5
    assert "html_report=" in lines[-2]

    folder = bench.latest()
    assert bench.lrdbench("validate-output", folder).pairs["contract_version"] == "1.1.0"
    with (folder / "raw/estimates.csv").open("a") as stream:
        stream.write("\n")
    (folder / "tables/failures.csv").write_text("estimator_name\n")
    (folder / "html/report.html").unlink()
    errors = bench.lrdbench("validate-output", folder, status=2).err
    for expected in (
        "estimates.csv: its SHA-256",
        "lacks the column invalid_rate",
        "html: missing",
    ):
        assert expected in errors


def test_listings(bench):
    assert bench.lrdbench("--version").out.split() == ["lrdbench", lrdbench.__version__]
    for command, name in [
        ("list-suites", "million_fits"),
        ("list-estimators", "DFA"),
        ("list-metrics", "rmse"),
        ("list-preprocessing", "oracle_gain"),
    ]:
        rows = json.loads(bench.lrdbench(command, "--format", "json").out)
        assert name in [row["name"] for row in rows]
    assert "rmse\t" in bench.lrdbench("list-metrics").out


def test_kernels_and_planning_load_nothing_heavy(bench):
    script = (
        "import sys, lrdbench\n"
        "lrdbench.BenchmarkRunner().preview('learned_vs_classical')\n"
        "print(*{'sklearn', 'torch', 'pandas', 'numba'} & set(sys.modules))\n"
        "lrdbench.estimate(lrdbench.simulate('fGn', n=256, H=0.7), 'DFA')\n"
        "print(*{'snakemake', 'matplotlib', 'seaborn'} & set(sys.modules))\n"
    )
    assert bench.call([sys.executable, "-c", script]).out.split() == []
