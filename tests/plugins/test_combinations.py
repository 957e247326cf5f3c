"""Users' code and steps, where they meet each other."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest
from campaigns import observed, study

import lrdbench
from lrdbench.campaign.jobs.compare_with_noise import _stand_in
from lrdbench.campaign.stages.train import model_key
from lrdbench.core.plugins.loading import UserFunction
from lrdbench.evaluation.strata import scenarios
from lrdbench.runs.record_tables import record_tables

MINE = """
import numpy as np
import neighbour

def process(n, rng, hurst, beta=0.8):
    return rng.standard_normal(n)

def blur(x, d=1, level=1):
    return x

def trim(x):
    return x[10:]

def dropouts(x, rng):
    return x[rng.random(x.size) > 0.2]

def twice(x):
    return neighbour.TWO * x
"""
FGN = {"family": "fGn", "params": {"H": 0.7, "n": 400}}
DRIFTING = {"family": "NonstationaryLRD", "params": {"H": 0.7, "n": 400, "case": "lrd_drift"}}


@pytest.fixture
def load(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "neighbour.py").write_text("TWO = 2")

    def loaded(generator, *corrections, **changes):
        source = {"type": "generator_grid", "generators": [generator]}
        changes["preprocessing"] = {"operators": list(corrections)}
        return lrdbench.load_manifest(study(source=source, **changes), base_dir=tmp_path)

    return loaded


def own(name, **params):
    return {"name": name.title(), "function": f"mine.py:{name}", "params": params}


def strata_of(manifest):
    return record_tables(manifest.cells, "")["strata"]


def test_the_parameter_of_a_step_is_taken_for_neither_the_window_nor_the_truth(load):
    windowed = FGN | {"transform": [{"name": "window", "params": {"length": 200}}]}
    rolling = {"name": "rolling_zscore", "params": {"window": 50}}
    strata = strata_of(load(windowed, rolling, own("blur", d=3)))
    assert strata["window"].tolist() == [1, 1, 1, 2, 2, 2]
    assert (strata["preprocessing_window"][1], strata["preprocessing_d"][2]) == (50, 3)
    assert "d" not in strata


def test_scenarios_pool_what_sets_the_truth_whatever_its_name(load):
    params = {"n": 100, "hurst": [0.5, 0.8], "beta": [0.1, 0.9]}
    entry = {"family": "P", "function": "mine.py:process", "params": params}
    assert scenarios(strata_of(load(entry | {"truth": {"H": "hurst"}}))).tolist() == [0, 1, 0, 1]


def test_a_table_can_choose_a_parameter_named_level(load):
    table = {"metric": "bias", "rows": ["level"], "columns": "nominal", "where": {"level": 2}}
    assert load(FGN, own("blur", level=[2, 3]), report={"tables": [table]}).cells


def test_an_oracle_is_not_applied_to_a_series_that_its_parts_no_longer_describe(load):
    with pytest.raises(lrdbench.ManifestError, match="after diff"):
        load(DRIFTING | {"transform": ["diff"]}, {"name": "oracle_drift"})
    _, corrected = load(DRIFTING | {"transform": [own("trim")]}, {"name": "oracle_drift"}).cells
    assert "lost the drift" in corrected.draw(range(1)).failures[0]


def test_a_step_of_random_length_is_refused_before_the_run(load):
    with pytest.raises(lrdbench.ManifestError, match="need one length"):
        load(FGN, own("dropouts"))


def test_a_new_process_can_import_a_function_of_the_users_file(load, tmp_path):
    caller = UserFunction.find("mine.py:twice", tmp_path).load()
    with caller.session(), ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(caller.function, 21).result() == 42


def test_files_with_one_column_name_get_random_numbers_of_their_own(tmp_path):
    x = np.random.default_rng(0).standard_normal((2, 300))
    for name, values in zip("ab", x, strict=True):
        pd.DataFrame({"v": values}).to_csv(tmp_path / f"{name}.csv", index=False)
    noisy = {"path": "*.csv", "transform": [{"name": "white_noise", "params": {"scale": 1}}]}
    cells = lrdbench.load_manifest(observed(noisy), base_dir=tmp_path).cells
    added = np.concatenate([cell.values(range(1)) for cell in cells]) - x
    assert abs(np.corrcoef(added)[0, 1]) < 0.2


def test_months_that_begin_in_local_time_keep_their_season():
    months = pd.date_range("1990-01-01", periods=120, freq="MS", tz="Europe/London")
    season = pd.Series(months.month.to_numpy(float), months)
    np.testing.assert_allclose(lrdbench.transform(season, "anomalies"), 0, atol=1e-12)


def test_a_period_is_counted_in_dates_whatever_rate_is_stated():
    months = pd.date_range("1990-01-01", periods=120, freq="MS")
    season = pd.Series(months.month.to_numpy(float), months)
    left = lrdbench.transform(season, "anomalies", period=12, sampling_rate=12)
    np.testing.assert_allclose(left, 0, atol=1e-12)


def test_another_truth_for_the_same_training_series_trains_another_model(load):
    def key(truth):
        source = {"type": "generator_grid", "generators": [FGN | {"truth": {"H": truth}}]}
        training = {"enabled": True, "source": source}
        manifest = load(FGN, estimators=["MLRandomForest"], ml_training=training)
        return model_key(manifest.estimators[0], manifest)

    assert key(0.6) == key(0.6) != key(0.7)


def test_the_white_noise_reference_is_as_long_as_an_aggregated_recording(tmp_path):
    np.save(tmp_path / "x.npy", np.random.default_rng(0).standard_normal(1000))
    blocks = {"path": "x.npy", "transform": [{"name": "aggregate", "params": {"block": 10}}]}
    (cell,) = lrdbench.load_manifest(observed(blocks), base_dir=tmp_path).cells
    assert _stand_in(cell, 1, 0).spec.n == cell.spec.n == 100


@pytest.mark.parametrize("offset", [0, 1 / 24])
def test_decimal_years_are_a_calendar(tmp_path, offset):
    years, season = 1650 + offset + np.arange(1200) / 12, np.arange(1200) % 12 * 7 % 12 + 0.5
    pd.DataFrame({"year": years.round(3), "v": season}).to_csv(tmp_path / "x.csv", index=False)
    entry = {"path": "x.csv", "transform": "anomalies"}
    (cell,) = lrdbench.load_manifest(observed(entry), base_dir=tmp_path).cells
    np.testing.assert_allclose(cell.values(range(1)), 0, atol=1e-12)


def test_a_metric_that_precision_or_a_table_names_need_not_be_listed(load):
    rule, table = {"metric": "bias", "mcse": 0.01}, {"metric": ["rmse", "mae"]}
    manifest = load(FGN, metrics=["mae"], precision=rule, report={"tables": [table]})
    assert [request.label for request in manifest.metrics] == ["mae", "bias", "rmse"]
