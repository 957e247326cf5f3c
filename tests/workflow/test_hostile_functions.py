"""Whatever a user's function does to its process, the run ends and says what failed."""

import sys
import time
from pathlib import Path

import psutil
import pytest
from campaigns import grid, numbers, study
from in_process import run_jobs

from lrdbench import BenchmarkRunner, load_manifest

MINE = """
import ctypes, os, subprocess, time
import numpy as np

def leaves(x): os._exit(0)
def leaves_in_c(x): ctypes.CDLL(None).exit(0)
def interrupts(x): raise KeyboardInterrupt
def closes(x): raise GeneratorExit
def wanders(x):
    os.chdir("/")
    return 0.5
def sometimes(x): return 0.5 if x[0] > 0 else 1 // 0

def waits_for_a_child(x):
    child = subprocess.Popen(["sleep", "600"])
    open("child", "w").write(str(child.pid))
    child.wait()

CALLS = []
def hangs_later(x):
    CALLS.append(1)
    time.sleep(600 if len(CALLS) > 300 else 0)
    return x.mean()

def misbehave(how):
    time.sleep(600) if how == "hang" else ctypes.string_at(0)

def process(n, rng, H, how, share):
    if rng.random() < share:
        misbehave(how)
    return rng.standard_normal(n)

def step(x, how): misbehave(how)

def metric(fits, how):
    return misbehave(how) if fits["truth"].iloc[0] > 0.6 else fits["point"].mean()

def noisy(x, rng): return 0.5 + np.corrcoef(x[1:], x[:-1])[0, 1] + 0.01 * rng.random()
"""
CALIBRATED = {"ci_method": "calibrated", "calibration_draws": 100}


def mine(name, **params):
    return {"name": name, "function": f"mine.py:{name}", "params": {"n_bootstrap": 0} | params}


@pytest.fixture(autouse=True)
def here(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    Path("mine.py").write_text(MINE)


def test_each_estimator_with_failures_gets_a_line_however_the_run_is_started(bench):
    names = ["leaves", "leaves_in_c", "interrupts", "closes", "wanders"]
    manifest = study(estimators=[*map(mine, names), "RS"])
    done = bench.lrdbench("run", bench.write(manifest), status=1)
    assert "error=every fit of closes failed" in done.err
    assert Path(done.pairs["html_report"]).exists()
    lines = [line for line in done.err.splitlines() if line.startswith("warning=")]
    crashed = "worker_crashed: the process ended with exit code 0"
    assert lines == [
        f"warning=leaves: 4 of 4 fits failed with {crashed}",
        f"warning=leaves_in_c: 4 of 4 fits failed with {crashed}",
        "warning=interrupts: 4 of 4 fits failed with exception:KeyboardInterrupt:",
        "warning=closes: 4 of 4 fits failed with exception:GeneratorExit:",
    ]
    assert numbers(bench.latest()).query("estimator_name == 'wanders'")["valid"].all()

    manifest = study(source=grid(replicates=5), estimators=[mine("sometimes")])
    with pytest.warns(UserWarning, match="fits failed with exception:ZeroDivisionError") as caught:
        failed = (~BenchmarkRunner().run(manifest).estimates["valid"]).sum()
    assert str(caught[0].message).startswith(f"sometimes: {failed} of 10 ")
    all_stored = bench.snakemake(manifest)
    assert all_stored.jobs == {}
    assert f"warning={caught[0].message}" in all_stored.err


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"estimators": [mine("closes")]}, "every fit of closes failed"),
        (
            {"metrics": [{"name": "mine", "function": "mine.py:closes"}]},
            "the metric mine has no value",
        ),
        (
            {"preprocessing": {"operators": [{"name": "Step", "function": "mine.py:closes"}]}},
            "no series from mine.py:closes could be fitted",
        ),
    ],
)
def test_a_part_that_never_worked_fails_the_run_after_its_report(bench, changes, error):
    assert f"error={error}\n" in bench.snakemake(study(**changes), status=1).err
    assert (bench.latest() / "html/report.html").exists()
    assert bench.snakemake(study(**changes), status=1).jobs == {}


CAUSES = {
    "hang": "timeout: not done in time (fit_timeout)",
    "crash": "worker_crashed: the process ended with SIGSEGV",
}
QUICKLY = {"fit_timeout": 1}


def generated(replicates, **params):
    source = grid(replicates, family="Process", H=0.5, **params)
    source["generators"][0]["function"] = "mine.py:process"
    return source


@pytest.mark.parametrize("how", CAUSES)
def test_a_generator_or_step_that_hangs_or_crashes_costs_its_own_records(how):
    source = generated(6, how=how, share=0.4)
    reasons = run_jobs(study(source=source, execution=QUICKLY)).estimates["failure_reason"]
    assert set(reasons) == {"", f"record_failed: Process: {CAUSES[how]}"}

    steps = {"operators": [{"name": "Step", "function": "mine.py:step", "params": {"how": how}}]}
    manifest = study(source=grid(1, H=0.5), mode="stress_test", contamination=steps)
    reasons = run_jobs(manifest | {"execution": QUICKLY}).estimates["failure_reason"]
    assert reasons.tolist() == ["", f"record_failed: Step: {CAUSES[how]}"]


def test_a_generator_that_always_crashes_is_given_up():
    manifest = load_manifest(study(source=generated(2000, how="crash", share=1)))
    assert len(manifest.cells[0].draw(range(2000)).failures) == 2000


@pytest.mark.parametrize("how", CAUSES)
def test_a_metric_that_hangs_or_crashes_costs_its_own_value(bench, how):
    metrics = ["bias", {"name": "mine", "function": "mine.py:metric", "how": how}]
    done = bench.lrdbench("run", bench.write(study(metrics=metrics, execution=QUICKLY)))
    assert "the metric mine has no value for 1 of 2 " in done.err and CAUSES[how] in done.err


def test_a_script_with_no_main_guard_is_not_run_again_by_the_process_that_tries_a_step(bench):
    steps = {"operators": [{"name": "Step", "function": "mine.py:closes"}]}
    name = bench.write(study(mode="stress_test", contamination=steps))
    bench.write(f"import lrdbench\nprint('ran')\nlrdbench.load_manifest('{name}')\n", "script.py")
    assert bench.call([sys.executable, "script.py"]).out == "ran\n"


COMMAND = {"name": "Waits", "command": ["sh", "-c", "echo $$ > child; exec sleep 600"]}


@pytest.mark.parametrize("estimator", [mine("waits_for_a_child"), COMMAND])
def test_a_timeout_ends_what_the_code_started(estimator):
    manifest = study(source=grid(replicates=1, H=0.5), estimators=[estimator])
    done = run_jobs(manifest | {"execution": {"fit_timeout": 1}})
    assert done.estimates["failure_reason"][0].startswith("timeout")
    child, deadline = int(Path("child").read_text()), time.monotonic() + 30
    with pytest.raises(psutil.NoSuchProcess):
        while psutil.Process(child).status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
        raise psutil.NoSuchProcess(child)


def test_a_hang_deep_in_a_calibration_table_is_ended():
    estimators = [mine("hangs_later", ci_method="calibrated")]
    done = run_jobs(study(estimators=estimators, execution={"fit_timeout": 1}))
    assert set(done.estimates["failure_reason"]) == {
        "timeout: not done in time (fit_timeout), in making the calibration table"
    }


def test_a_timeout_does_not_change_a_calibration_table():
    def bounds(**execution):
        manifest = study(estimators=[mine("noisy", **CALIBRATED)], execution=execution)
        done = run_jobs(manifest)
        assert done.tables == 1
        return done.estimates[["ci_low", "ci_high"]].dropna()

    paced = bounds(fit_timeout=60, estimate_cache_dir="other")
    assert len(paced) and paced.equals(bounds())
