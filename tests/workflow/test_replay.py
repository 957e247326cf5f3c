"""Two versions of a user's code are never pooled, even when no key can tell them apart."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from campaigns import Bench, grid, numbers, study
from in_process import run_jobs

from lrdbench import BenchmarkRunner, InputError, load_run

# Each reads a file that the manifest does not name.
MINE = """
import os
import numpy as np

def hidden(name="weights"):
    return float(open(name).read())

def memory(x):
    open("calls", "a").write("x")
    return 0.5 + np.corrcoef(x[1:], x[:-1])[0, 1] + hidden()

def fails_when_high(x):
    if x.std() > 5 and hidden() == 0:
        raise ValueError("too high")
    return 0.5

def careless(x):
    return np.random.default_rng().random()

AT_IMPORT = np.random.default_rng().random()

def careless_once(x):
    return AT_IMPORT

def needs_a_module(x):
    import importlib
    importlib.invalidate_caches()
    if not os.path.exists("installed"):
        raise importlib.metadata.PackageNotFoundError("helper")
    return 0.5 + np.corrcoef(x[1:], x[:-1])[0, 1]

def process(n, rng, H):
    return np.convolve(rng.standard_normal(n + 1), [1, hidden()], "valid")

def late(x):
    return 0.5 + hidden() * (x.size > 256)

def late_interval(x):
    from lrdbench import Estimate
    return Estimate(0.5, ci=(0.4, 0.1 + late(x)))

def late_process(n, rng, H):
    return rng.standard_normal(n) + hidden() * (n > 256)

def score(fits):
    return fits["point"].mean() + hidden() * (fits["truth"].iloc[0] > 0.6)

SEEN, BY_LENGTH = [], {}

def smoothed(x):
    SEEN.append(x[1:] @ x[:-1] / (x @ x))
    return np.mean(SEEN[-2:])

def cached(x):
    return BY_LENGTH.setdefault(x.size, x[1:] @ x[:-1] / (x @ x))

def caches_rightly(x):
    return BY_LENGTH.setdefault(x.size, np.hanning(x.size)) @ x

def across_rows(x):
    return x.var(axis=1) / x.var()

SHARED = np.random.default_rng(1)

def seeded_once(n, H): return SHARED.standard_normal(n)
def fixed_seed(n, H): return np.random.default_rng(1).standard_normal(n)
def few_seeds(n, seed, H): return np.random.default_rng(seed % 50).standard_normal(n)
def unseeded(n, H): return np.random.default_rng().standard_normal(n)
def rare_events(n, rng, H): return 1.0 * (np.arange(n) == rng.integers(5))

def shift(x):
    return x + hidden() * np.arange(len(x))
"""
CALIBRATED = {"ci_method": "calibrated", "calibration_draws": 100}


def mine(function="memory", **params):
    return {
        "name": "Mine",
        "function": f"mine.py:{function}",
        "params": {"n_bootstrap": 0} | params,
    }


@pytest.fixture
def here(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    Path("mine.py").write_text(MINE)
    Path("weights").write_text("0")
    return bench


def generated(function, replicates=2, **params):
    source = grid(replicates, family="Mine", **params)
    source["generators"][0]["function"] = f"mine.py:{function}"
    return source


def points(outcome):
    return outcome.estimates["point"].to_numpy()


def test_adding_replicates_after_a_hidden_change_redoes_fits_and_tables(here):
    def manifest(replicates):
        return study(source=grid(replicates), estimators=[mine(**CALIBRATED), "RS"])

    before = run_jobs(manifest(2)).estimates.query("estimator_name == 'Mine'")
    Path("weights").write_text("0.25")
    Path("calls").unlink()
    assert BenchmarkRunner().preview(manifest(3))["n_fits_stored"] == 8
    assert not Path("calls").exists()

    grown = run_jobs(manifest(3))
    assert (grown.fits, grown.tables) == (6 + 2, 1)
    (warning,) = grown.warnings
    assert warning.startswith("Mine has changed")
    both = before.merge(grown.estimates, on=["record_id", "estimator_name"])
    np.testing.assert_allclose(both["point_y"], both["point_x"] + 0.25)
    unpooled = run_jobs(manifest(3) | {"execution": {"estimate_cache_dir": "other"}}).estimates
    np.testing.assert_array_equal(grown.estimates["ci_low"], unpooled["ci_low"])


@pytest.mark.parametrize("function", ["smoothed", "cached", "across_rows"])
def test_an_estimator_that_keeps_state_stops_the_first_run(here, function):
    entry = mine(function) | {"batched": function == "across_rows"}
    with pytest.raises(InputError, match="Mine keeps state"):
        run_jobs(study(estimators=[entry]))


@pytest.mark.parametrize(
    ("function", "replicates", "cause"),
    [
        ("seeded_once", 1, "mine.py:seeded_once keeps state"),
        ("fixed_seed", 2, "Mine repeats its series: replicates 0 and 1"),
        ("few_seeds", 60, "Mine repeats its series"),
    ],
)
def test_a_generator_that_repeats_itself_stops_the_first_run(here, function, replicates, cause):
    with pytest.raises(InputError, match=cause):
        run_jobs(study(source=generated(function, replicates)))


def test_a_harmless_cache_and_series_that_are_equal_by_chance_pass(here):
    source = generated("rare_events", 10, H=0.5)
    assert run_jobs(study(source=source, estimators=[mine("caches_rightly")])).warnings == []


def test_an_unseeded_generator_is_refused_only_where_its_series_are_drawn_twice(here):
    manifest = study(source=generated("unseeded"))
    assert "is not reproducible" in run_jobs(manifest).warnings[0]
    copies = {
        "mode": "stress_test",
        "contamination": {"operators": [{"name": "Shift", "function": "mine.py:shift"}]},
    }
    with pytest.raises(InputError, match="its copies"):
        run_jobs(manifest | copies)


@pytest.mark.parametrize("part", ["late", "late_interval", "late_process"])
def test_a_change_that_touches_only_the_last_stratum_is_found(here, part):
    lengths = {"H": 0.5, "n": [128, 200, 256, 300]}
    manifest = study(source=generated("late_process", **lengths))
    if part != "late_process":
        manifest = study(source=grid(**lengths), estimators=[mine(part)])
    run_jobs(manifest)
    Path("weights").write_text("0.25")
    again = run_jobs(manifest)
    assert again.fits == 8 and "has changed" in again.warnings[0]


def test_a_metric_is_replayed(here):
    def value(folder):
        return load_run(folder).metrics.aggregate.query("metric_name == 'score'").value.max()

    manifest = study(metrics=[{"name": "score", "function": "mine.py:score"}])
    first = here.run(manifest)
    assert here.snakemake(manifest).jobs == {}
    Path("weights").write_text("10")
    assert "the metric score has changed" in here.snakemake(manifest).err
    assert value(first) < 2 < value(here.latest())


def test_an_unchanged_function_is_called_once_a_stratum_and_keeps_its_fits(here):
    run_jobs(study(estimators=[mine()]))
    Path("calls").unlink()
    shutil.rmtree("reports/.store/records")
    again = run_jobs(study(estimators=[mine()]))
    assert (again.fits, again.warnings, Path("calls").read_text()) == (0, [], "xx")


def test_a_stored_table_is_checked_when_no_fit_is_stored(here):
    run_jobs(study(estimators=[mine(**CALIBRATED)]))
    assert run_jobs(study(estimators=[mine(**CALIBRATED, ci_levels=[0.9])])).tables == 0
    Path("weights").write_text("0.25")
    assert run_jobs(study(estimators=[mine(**CALIBRATED, ci_levels=[0.8])])).tables == 1


def test_versions_that_two_campaigns_stored_are_not_pooled_by_a_third(here):
    run_jobs(study(source=grid(H=0.8), estimators=[mine()]))
    Path("weights").write_text("10")
    assert run_jobs(study(source=grid(H=0.5), estimators=[mine()])).warnings == []
    assert (points(run_jobs(study(estimators=[mine()]))) > 10).all()


def test_a_failure_that_a_hidden_change_has_mended_is_redone(here):
    manifest = study(source=grid(sigma=[1, 10]), estimators=[mine("fails_when_high")])
    assert np.isnan(points(run_jobs(manifest))).sum() == 4
    Path("weights").write_text("1")
    assert points(run_jobs(manifest)).tolist() == [0.5] * 8


@pytest.mark.parametrize("function", ["careless", "careless_once"])
def test_a_function_that_is_not_reproducible_is_named_and_keeps_its_fits(here, function):
    first, again = (run_jobs(study(estimators=[mine(function)])) for _ in range(2))
    assert again.warnings[0].startswith("Mine is not reproducible")
    np.testing.assert_array_equal(points(again), points(first))


@pytest.mark.parametrize("params", [{}, CALIBRATED])
def test_what_the_environment_broke_is_tried_again_and_destroys_nothing(here, params):
    manifest = study(estimators=[mine("needs_a_module", **params)])
    reasons = run_jobs(manifest).estimates["failure_reason"]
    assert reasons.str.startswith("exception:PackageNotFoundError").all()
    Path("installed").touch()
    mended = run_jobs(manifest)
    assert mended.estimates["valid"].all()
    assert mended.estimates["ci_low"].notna().any() == bool(params)
    Path("installed").unlink()
    broken = run_jobs(manifest)
    assert "could not be checked" in broken.warnings[0]
    np.testing.assert_array_equal(points(broken), points(mended))


def test_a_command_is_replayed(here):
    Path("mine.sh").write_text('echo point > "$2"; sed "s/.*/$(cat weights)/" "$1" >> "$2"')
    manifest = study(estimators=[{"name": "Shell", "command": ["sh", "mine.sh"]}])
    assert points(run_jobs(manifest)).tolist() == [0] * 4
    Path("weights").write_text("0.75")
    assert points(run_jobs(manifest)).tolist() == [0.75] * 4


def test_a_changed_generator_redoes_the_fits_of_other_campaigns_too(here):
    source = generated("process")
    other = run_jobs(study(source=source, estimators=["RS"]))
    Path("weights").write_text("0.9")
    assert "mine.py:process has changed" in run_jobs(study(source=source)).warnings[0]
    again = run_jobs(study(source=source, estimators=["RS"]))
    assert (again.fits, again.warnings) == (4, [])
    assert points(again).mean() > points(other).mean()


def test_a_changed_step_redoes_only_its_own_records(here):
    operators = [{"name": "Shift", "function": "mine.py:shift"}]
    manifest = study(mode="stress_test", contamination={"operators": operators})
    run_jobs(manifest)
    Path("weights").write_text("1")
    assert run_jobs(manifest).fits == 4


def test_a_redone_result_gets_a_new_folder_and_the_old_one_stays(here: Bench):
    first, second = (study(name=name, estimators=[mine()]) for name in ("first", "second"))
    folders = here.run(first), here.run(second)
    Path("weights").write_text("10")
    with pytest.warns(UserWarning, match="Mine has changed"):
        redone = BenchmarkRunner().run(first)
    assert (redone.estimates["point"] > 10).all() and redone.run_id == f"{folders[0].name}-2"
    # The store is up to date by now, and only this folder is not.
    assert here.snakemake(second).fits == 0
    metrics = load_run(here.latest()).metrics.aggregate
    assert (metrics.query("metric_name == 'bias'").value > 9).all()
    assert here.run(first) == redone.path
    for folder in folders:
        assert (numbers(folder)["point"] < 2).all()
        here.lrdbench("validate-output", folder)


def test_forcerun_remakes_calibration_tables(here):
    manifest = study(estimators=[{"name": "GPH", "params": CALIBRATED}])
    run_jobs(manifest)
    done = here.snakemake(manifest, "--forcerun", "fit")
    assert (done.fits, done.jobs["calibrate"]) == (4, 1)


def test_without_cache_read_a_finished_run_is_not_reused(here):
    manifest = study(estimators=[mine("careless")], execution={"cache_read": False})
    first = numbers(here.run(manifest))["point"]
    assert BenchmarkRunner().preview(manifest)["n_fits_stored"] == 0
    assert here.snakemake(manifest).fits == 4
    assert (numbers(here.latest())["point"] != first).all()
