"""What a change reruns, by Snakemake's own count of jobs."""

import os
import shutil

import numpy as np
import pytest
from campaigns import Bench, assert_same_numbers, grid, numbers, observed, study

import lrdbench

GPH = {"name": "GPH", "params": {"n_bootstrap": 20}}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("finished"))
    first = bench.snakemake(study())
    assert first.fits == 4
    assert len(bench.shards()) == 4
    return bench


@pytest.fixture
def bench(finished, tmp_path):
    """A copy of a finished campaign, without Snakemake's own bookkeeping."""
    shutil.copytree(finished.folder / "reports", tmp_path / "reports", symlinks=True)
    return Bench(tmp_path)


def test_the_same_manifest_runs_nothing_even_after_touch(bench):
    bench.write(study())
    for path in (bench.folder / "study.yaml", *(bench.folder / "reports/.store").rglob("*")):
        os.utime(path)
    assert bench.snakemake(study()).jobs == {}


def test_growing_a_campaign_fits_only_what_is_new_and_keeps_the_old_numbers(bench):
    before = numbers(bench.latest())
    grown = study(source=grid(replicates=3, H=[0.3, 0.5, 0.8]), estimators=["RS", GPH])
    assert bench.snakemake(grown).fits == 9 * 2 - 4
    after = numbers(bench.latest()).merge(before[["record_id", "estimator_name"]])
    assert after.equals(before)


@pytest.mark.parametrize(
    ("changes", "fits"),
    [
        ({"estimators": [GPH, "RS"]}, 4),
        ({"source": grid(H=[0.5, 0.8, 0.9])}, 2),
        ({"source": grid(replicates=3)}, 2),
        ({"metrics": ["rmse", "coverage"], "report": {"formats": ["latex"]}}, 0),
        ({"manifest_id": "other", "source": grid(H=[0.8, 0.5], n=256.0, sigma=1)}, 0),
        ({"estimators": [{"name": "GPH", "params": {"n_bootstrap": 20, "m": 20}}]}, 4),
        ({"seeds": {"global_seed": 1}}, 4),
    ],
)
def test_a_dry_run_shows_the_fits_that_a_change_needs(bench, changes, fits):
    planned = bench.snakemake(study(**changes), "-n")
    assert planned.fits == fits
    assert planned.jobs["report"] == 1
    assert int(planned.pairs["n_fit_jobs"]) - int(planned.pairs["n_fits_stored"]) == fits


def test_losing_the_records_refits_nothing(bench):
    shutil.rmtree(bench.folder / "reports/.store/records")
    done = bench.snakemake(study(metrics=["rmse"]))
    assert (done.fits, done.jobs["materialise"]) == (0, 1)


def test_a_run_folder_stands_without_its_store(bench):
    shutil.rmtree(bench.folder / "reports/.store")
    assert bench.snakemake(study()).jobs == {}
    moved = bench.latest().rename(bench.folder / "elsewhere")
    bench.lrdbench("validate-output", moved)
    run = lrdbench.load_run(moved)
    assert np.load(moved / run.records["values_path"][0]).shape == (256,)


def test_forcerun_refits_and_reports_again(bench, finished):
    done = bench.snakemake(study(), "--forcerun", "fit", "--cores", "1")
    assert (done.fits, done.jobs["report"]) == (4, 1)
    assert_same_numbers(bench.latest(), finished.latest())
    bench.lrdbench("validate-output", bench.latest())


def test_a_truncated_shard_is_made_again(bench, finished):
    shard = bench.shards()[0]
    shard.write_bytes(shard.read_bytes()[:200])
    assert bench.snakemake(study()).fits == 1
    assert shard.stat().st_size > 200
    assert_same_numbers(bench.latest(), finished.latest())


def test_damage_inside_a_shard_never_becomes_a_number(bench, finished):
    shard = bench.shards()[0]
    point = numbers(bench.latest())["point"].to_numpy()
    content = shard.read_bytes()
    near = [value.tobytes()[3:] for value in point if value.tobytes()[3:] in content]
    shard.write_bytes(content.replace(near[0], b"\x01" * 5))
    assert "damaged" in bench.snakemake(study(name="Again"), status=1).err
    assert bench.snakemake(study(name="Again")).fits == 1
    assert_same_numbers(bench.latest(), finished.latest())


def test_numbers_do_not_depend_on_the_split_into_jobs(bench, finished):
    execution = {"records_per_job": 3, "cache_read": False, "cache_write": False}
    assert bench.snakemake(study(execution=execution)).fits == 2
    assert_same_numbers(bench.latest(), finished.latest())


@pytest.mark.parametrize(("read", "write"), [(True, False), (False, True)])
def test_cache_switches(bench, read, write):
    (bench.folder / "reports/.store").rename(bench.folder / "cache")
    execution = {"estimate_cache_dir": "cache", "cache_read": read, "cache_write": write}
    done = bench.snakemake(study(source=grid(replicates=3), execution=execution))
    assert done.fits == (2 if read else 6)
    assert len(list(bench.folder.glob("cache/fits/*/*.parquet"))) == (6 if write else 4)


def test_clean_removes_only_what_no_kept_run_uses(bench):
    old = bench.latest()
    bench.run(study(source=grid(H=[0.8, 0.9])))
    assert bench.lrdbench("clean").pairs["removed_files"] == "0"
    shutil.rmtree(old)
    assert bench.lrdbench("clean", "--dry-run").pairs["kept_runs"] == "1"
    assert len(bench.shards()) == 6
    bench.lrdbench("clean")
    assert len(bench.shards()) == 4
    assert bench.lrdbench("run", "study.yaml", "-n").pairs["n_fits_stored"] == "4"


def test_edits_to_a_csv_or_a_plugin_refit_exactly_what_they_affect(bench):
    def write_series(name, seed):
        values = np.random.default_rng(seed).standard_normal(200)
        np.savetxt(bench.folder / name, values, header="value", comments="")

    write_series("a.csv", 1)
    write_series("b.csv", 2)
    plugin = bench.folder / "mine.py"
    plugin.write_text("def f(x):\n    return 0.25\n")
    mine = {"name": "Mine", "function": "mine.py:f", "params": {"n_bootstrap": 0}}
    manifest = observed({"path": "a.csv"}, {"path": "b.csv"}, estimators=[GPH, "RS", mine])
    assert bench.snakemake(manifest).fits == 6
    for path in (plugin, bench.folder / "a.csv"):
        os.utime(path)
    assert bench.snakemake(manifest, "-n").jobs == {}
    write_series("b.csv", 3)
    assert bench.snakemake(manifest, "-n").fits == 3
    write_series("b.csv", 2)
    plugin.write_text("def f(x):\n    return 0.75\n")
    assert bench.snakemake(manifest).fits == 2
    assert numbers(bench.latest()).query("estimator_name == 'Mine'")["point"].tolist() == [0.75] * 2


def test_training_is_a_rule_whose_changes_refit_only_learned_estimators(bench):
    def trained(H):
        training = {"enabled": True, "source": grid(replicates=10, H=H), "validation_fraction": 0.2}
        return study(estimators=[GPH, "MLSVR"], ml_training=training)

    first = bench.snakemake(trained([0.5, 0.8]))
    assert (first.jobs["train"], first.fits) == (1, 4)
    folder = bench.latest()
    assert "ml_models/MLSVR.skops" in (folder / "raw/artefacts.csv").read_text()
    again = bench.snakemake(trained([0.3, 0.5, 0.8]), "-n")
    assert (again.jobs["train"], again.fits) == (1, 4)

    reuse = {"name": "MLSVR", "params": {"model_path": str(folder / "ml_models/MLSVR.skops")}}
    assert "train" not in bench.snakemake(study(estimators=[GPH, reuse])).jobs
    assert_same_numbers(bench.latest(), folder)


def test_a_calibration_table_is_one_job_and_matches_the_library(bench):
    params = {"ci_method": "calibrated", "calibration_draws": 200}
    done = bench.snakemake(study(estimators=[{"name": "GPH", "params": params}]))
    assert done.jobs["calibrate"] == 1
    run = lrdbench.load_run(bench.latest())
    direct = lrdbench.estimate(np.load(run.path / run.records["values_path"][0]), "GPH", **params)
    row = run.estimates.iloc[0]
    assert (row.ci_low, row.ci_high) == pytest.approx((direct.ci_low, direct.ci_high), abs=1e-12)
