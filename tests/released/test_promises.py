"""Programs keep working, and stored data keeps opening. Release 0.1.0 wrote the archive."""

import json
import shutil
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from campaigns import study

import lrdbench

HERE = Path(__file__).parent
STUDIES = ["trained", "observed", "generators", "operators"]


@pytest.fixture
def released(bench):
    with tarfile.open(HERE / "0.1.0.tar.xz") as packed:
        packed.extractall(bench.folder, filter="data")
    return json.loads((bench.folder / "release.json").read_text())


def folder_of(bench, released, name):
    return bench.folder / "reports" / released["runs"][name]


def test_a_released_program_prints_the_same(bench, released):
    printed = bench.call([sys.executable, HERE / "program.py"]).out
    now, then = (np.array(text.split(), float) for text in (printed, released["printed"]))
    np.testing.assert_allclose(now, then, atol=1e-7)


def test_a_seed_gives_the_same_series(released):
    for draw in released["draws"]:
        x = lrdbench.simulate(draw["family"], seed=1, **draw["params"])
        np.testing.assert_allclose(x, draw["values"], atol=1e-10, err_msg=draw["family"])


@pytest.mark.parametrize("name", STUDIES)
def test_a_released_run_folder_opens_whole(bench, released, name):
    folder = folder_of(bench, released, name)
    bench.lrdbench("validate-output", folder)
    run = lrdbench.load_run(folder)
    written = pd.read_csv(folder / "raw/estimates.csv")
    np.testing.assert_allclose(run.estimates["point"], written["point"])
    assert len(run.metrics.aggregate) and len(run.metrics.per_series) and run.environment
    assert (run.diagnosis is not None) == (name == "observed")
    assert bool(run.training) == bool(len(run.leaderboards)) == (name == "trained")


@pytest.mark.parametrize("name", STUDIES)
def test_a_released_study_repeats_in_its_old_store(bench, released, name):
    old = lrdbench.load_run(folder_of(bench, released, name))
    new = lrdbench.load_run(bench.lrdbench("run", f"{name}.yaml").pairs["result_store"])
    assert list(new.records["record_id"]) == list(old.records["record_id"])
    for now, then in zip(new.records["values_path"], old.records["values_path"], strict=True):
        np.testing.assert_allclose(np.load(new.path / now), np.load(old.path / then), atol=1e-10)
    numbers = ["point", "ci_low", "ci_high"]
    np.testing.assert_allclose(new.estimates[numbers], old.estimates[numbers], atol=1e-7)
    pd.testing.assert_frame_equal(new.truths, old.truths, check_categorical=False)
    kept = old.strata.columns.drop("source_path", errors="ignore")
    pd.testing.assert_frame_equal(new.strata[kept], old.strata[kept])
    for table in ("records", "estimates", "leaderboards"):
        assert set(getattr(old, table)) <= set(getattr(new, table))
    if name == "trained":  # once no run uses them, the models of both releases can be cleaned away
        for run in (old, new):
            shutil.rmtree(run.path)
        bench.lrdbench("clean")
        assert not list(bench.folder.glob("reports/.store/models/*"))


def test_cleaning_a_released_store_keeps_what_its_runs_use(bench, released):
    before = set(bench.folder.glob("reports/.store/**/*.*"))
    assert bench.lrdbench("clean").pairs["kept_runs"] == str(len(STUDIES))
    assert before <= set(bench.folder.glob("reports/.store/**/*.*"))


def test_a_released_model_gives_the_same_estimates(bench, released):
    old = lrdbench.load_run(folder_of(bench, released, "trained"))
    params = {"model_path": str(old.path / old.training["models"]["MLRandomForest"]["path"])}
    expected = old.estimates.query("estimator_name == 'MLRandomForest'")["point"]
    x = np.array([np.load(old.path / name) for name in old.records["values_path"]])
    np.testing.assert_allclose(
        lrdbench.estimate_batch(x, "MLRandomForest", **params)["point"], expected
    )
    lrdbench.load_manifest(study(estimators=[{"name": "MLRandomForest", "params": params}]))
