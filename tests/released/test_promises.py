"""Programs keep working, and stored data keeps opening. Each release wrote its own archive."""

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
FIRST = ["trained", "observed", "generators", "operators"]
STUDIES = {"0.1.0": FIRST, "0.2.0": [*FIRST, "networks", "torch", "paper", "subjects"]}

every_release = pytest.mark.parametrize("released", STUDIES, indirect=True)


def cases(pairs):
    params = [pytest.param(*p, marks=[pytest.mark.extras] * ("torch" in p)) for p in pairs]
    return pytest.mark.parametrize(("released", "name"), params, indirect=["released"])


@pytest.fixture
def released(bench, request):
    with tarfile.open(HERE / f"{request.param}.tar.xz") as packed:
        packed.extractall(bench.folder, filter="data")
    return json.loads((bench.folder / "release.json").read_text())


def folder_of(bench, released, name):
    return bench.folder / "reports" / released["runs"][name]


@every_release
def test_a_released_program_prints_the_same(bench, released):
    printed = bench.call([sys.executable, HERE / "program.py"]).out
    now, then = (np.array(text.split(), float) for text in (printed, released["printed"]))
    np.testing.assert_allclose(now, then, atol=1e-7)


@every_release
def test_a_seed_gives_the_same_series(released):
    for draw in released["draws"]:
        x = lrdbench.simulate(draw["family"], seed=1, **draw["params"])
        np.testing.assert_allclose(x, draw["values"], atol=1e-10, err_msg=draw["family"])


@cases((release, name) for release, names in STUDIES.items() for name in names)
def test_a_released_run_folder_opens_whole(bench, released, name):
    folder = folder_of(bench, released, name)
    bench.lrdbench("validate-output", folder)
    run = lrdbench.load_run(folder)
    written = pd.read_csv(folder / "raw/estimates.csv")
    np.testing.assert_allclose(run.estimates["point"], written["point"])
    assert len(run.metrics.aggregate) and len(run.metrics.per_series) and run.environment
    assert (run.diagnosis is not None) == (name in ("observed", "subjects"))
    assert bool(run.training) == (name in ("trained", "networks", "torch"))
    assert bool(len(run.leaderboards)) == (name == "trained")


@cases([("0.1.0", "observed"), ("0.2.0", "paper"), ("0.2.0", "subjects")])
def test_a_released_run_folder_gets_a_new_report(bench, released, name):
    folder = folder_of(bench, released, name)
    before = lrdbench.load_run(folder).estimates
    bench.lrdbench("report", folder)
    bench.lrdbench("validate-output", folder)
    pd.testing.assert_frame_equal(lrdbench.load_run(folder).estimates, before)


@cases([*(("0.1.0", name) for name in FIRST), ("0.2.0", "paper"), ("0.2.0", "subjects")])
def test_a_released_study_repeats_in_its_old_store(bench, released, name):
    old = lrdbench.load_run(folder_of(bench, released, name))
    new = lrdbench.load_run(bench.lrdbench("run", f"{name}.yaml").pairs["result_store"])
    assert list(new.records["record_id"]) == list(old.records["record_id"])
    for now, then in zip(new.records["values_path"], old.records["values_path"], strict=True):
        np.testing.assert_allclose(np.load(new.path / now), np.load(old.path / then), atol=1e-10)
    # Gaps were closed up, and the shipped network has been trained again.
    whole = ~new.estimates["warnings"].astype(str).str.contains("gaps_")
    whole &= new.estimates["estimator_name"] != "NeuralPosterior"
    now, then = (run.estimates.loc[whole, "point"] for run in (new, old))
    np.testing.assert_allclose(now, then, atol=1e-7)
    assert list(new.estimates["valid"]) == list(old.estimates["valid"])
    # Calibrated intervals have changed, and a recording gets the bootstrap only if it asks.
    now, then = (run.estimates["bootstrap_point_std"].notna() for run in (new, old))
    same = whole & (now == then) & new.estimates["point_corrected"].isna()
    now, then = (run.estimates.loc[same, ["ci_low", "ci_high"]] for run in (new, old))
    np.testing.assert_allclose(now, then, atol=1e-7)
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


@every_release
def test_cleaning_a_released_store_keeps_what_its_runs_use(bench, released):
    before = set(bench.folder.glob("reports/.store/**/*.*"))
    assert bench.lrdbench("clean").pairs["kept_runs"] == str(len(released["runs"]))
    assert before <= set(bench.folder.glob("reports/.store/**/*.*"))


@cases([("0.1.0", "trained"), *(("0.2.0", name) for name in ("trained", "networks", "torch"))])
def test_a_released_model_gives_the_same_estimates(bench, released, name):
    old = lrdbench.load_run(folder_of(bench, released, name))
    x = np.array([np.load(old.path / name) for name in old.records["values_path"]])
    assert old.training["models"]
    for estimator, model in old.training["models"].items():
        params = {"model_path": str(old.path / model["path"])}
        expected = old.estimates.query("estimator_name == @estimator")["point"]
        found = lrdbench.estimate_batch(x, estimator, **params)["point"]
        np.testing.assert_allclose(found, expected, rtol=1e-6 if name == "torch" else 1e-7)
        lrdbench.load_manifest(study(estimators=[{"name": estimator, "params": params}]))
