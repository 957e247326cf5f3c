"""Kills, crashes, hangs, full disks and rivals: nothing is lost, and nothing looks finished."""

import os
import resource
import signal
import subprocess
import time

import psutil
import pytest
from campaigns import (
    LRDBENCH,
    SNAKEMAKE,
    Bench,
    assert_same_numbers,
    grid,
    numbers,
    observed,
    study,
)

# Fits wait while the file `hold` exists, after the 8 calls that look for state and one fit.
GATED = """
import os, time
def f(x):
    while os.path.exists("hold") and os.path.exists("passed") and os.path.getsize("passed") > 8:
        time.sleep(0.02)
    open("passed", "a").write("x")
    return float(x[0])
"""
MINE = {"name": "Mine", "function": "mine.py:f", "params": {"n_bootstrap": 0}}
MANIFEST = study(estimators=[MINE])


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("undisturbed"))
    (bench.folder / "mine.py").write_text(GATED)
    return bench.run(MANIFEST)


def start(bench, command):
    return subprocess.Popen(
        command, cwd=bench.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def wait_until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kill_and_check(process, number):
    children = psutil.Process(process.pid).children(recursive=True)
    assert children
    process.send_signal(number)
    _, errors = process.communicate(timeout=60)
    assert process.returncode != 0
    assert "Traceback" not in errors
    wait_until(lambda: all(map(has_ended, children)))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_while_fitting_loses_no_finished_fit(bench, undisturbed, number):
    (bench.folder / "mine.py").write_text(GATED)
    (bench.folder / "hold").touch()
    process = start(bench, [*SNAKEMAKE, "--cores=1", "--configfile", bench.write(MANIFEST)])
    wait_until(bench.shards)
    kill_and_check(process, number)
    assert not list(bench.folder.glob("reports/*/run_summary.json"))
    (bench.folder / "hold").unlink()
    assert bench.snakemake(MANIFEST).fits == 3
    assert_same_numbers(bench.latest(), undisturbed)


def test_a_kill_in_each_later_stage_resumes(bench, undisturbed):
    (bench.folder / "mine.py").write_text(GATED)
    # Snakemake makes a job's output folder just before it starts the job.
    for folder in ("raw/values", "manifest", "raw/scopes", "tables", "html"):
        process = start(bench, [*LRDBENCH, "run", bench.write(MANIFEST)])
        wait_until(lambda folder=folder: any(bench.folder.glob(f"reports/study-*/{folder}")))
        wait_until(lambda pid=process.pid: psutil.Process(pid).children())
        kill_and_check(process, signal.SIGKILL)
    assert bench.snakemake(MANIFEST).fits == 0
    bench.lrdbench("validate-output", bench.latest())
    assert_same_numbers(bench.latest(), undisturbed)
    assert not list(bench.folder.glob("reports/study-*/**/*.partial"))


def test_two_runs_at_once_share_the_work(bench, undisturbed):
    (bench.folder / "mine.py").write_text(GATED)
    names = [bench.write(MANIFEST | {"name": name}, f"{name}.yaml") for name in ("a", "b")]
    for process in [start(bench, [*LRDBENCH, "run", name]) for name in names]:
        out, errors = process.communicate(timeout=600)
        assert process.returncode == 0, errors
        assert_same_numbers(bench.folder / "reports" / out.split()[0].split("=")[1], undisturbed)
    assert (bench.folder / "passed").read_text() == "x" * 14  # 8 checks, 4 fits and 2 replayed


def test_a_bad_fit_is_a_row_and_crashes_and_timeouts_are_tried_again(bench):
    (bench.folder / "mine.py").write_text(
        "import ctypes, os, time\n"
        "def f(x):\n"
        "    print('noise on standard output')\n"
        "    x[1] = 99\n"
        "    if x[0] == 1: raise KeyError('no luck')\n"
        "    if x[0] == 2 and not os.path.exists('mended'): ctypes.string_at(0)\n"
        "    if x[0] == 3 and not os.path.exists('mended'): time.sleep(600)\n"
        "    return x[0] / 10\n"
        "def second(x): return x[1]\n"
    )
    series = [{"values": [first, 0.5, -1]} for first in range(5)]
    manifest = observed(
        estimators=[MINE, MINE | {"name": "Second", "function": "mine.py:second"}],
        execution={"records_per_job": 5, "fit_timeout": 2},
    ) | {"source": {"type": "inline_table", "series": series}}
    done = bench.lrdbench("run", bench.write(manifest))
    assert list(done.pairs) == ["run_id", "result_store", "html_report"]
    assert "noise" not in done.out
    table = numbers(bench.latest())
    mine = table[table["estimator_name"] == "Mine"]
    assert mine["point"].dropna().tolist() == [0, 0.4]
    assert mine["failure_reason"].dropna().tolist() == [
        "exception:KeyError:'no luck'",
        "worker_crashed: the process ended with SIGSEGV",
        "timeout: not done after 2 s (fit_timeout)",
    ]
    assert table[table["estimator_name"] == "Second"]["point"].tolist() == [0.5] * 5

    (bench.folder / "mended").touch()
    assert bench.lrdbench("run", "study.yaml", "-n").pairs["n_fits_stored"] == "8"
    assert bench.snakemake(manifest).fits == 1
    table = numbers(bench.latest()).query("estimator_name == 'Mine'")
    assert table["point"].dropna().tolist() == [0, 0.2, 0.3, 0.4]
    assert bench.snakemake(manifest, "-n").jobs == {}


@pytest.mark.parametrize(("execution", "cores"), [({"max_workers": 1}, 4), ({}, 1)])
def test_max_workers_or_cores_caps_concurrent_fits(bench, execution, cores):
    (bench.folder / "mine.py").write_text(
        "import os, time\n"
        "def f(x):\n"
        "    os.mkdir('busy')\n"
        "    time.sleep(0.3)\n"
        "    os.rmdir('busy')\n"
        "    return float(os.environ['OMP_NUM_THREADS'])\n"
    )
    manifest = study(source=grid(replicates=5), estimators=[MINE], execution=execution)
    bench.snakemake(manifest, f"--cores={cores}")
    assert numbers(bench.latest())["point"].tolist() == [1] * 10


def test_a_write_that_fails_gives_an_error_and_no_finished_file(bench):
    def as_if_the_disk_were_full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    name = bench.write(study(source=grid(n=50_000)))
    failed = bench.lrdbench("run", name, status=1, preexec_fn=as_if_the_disk_were_full)
    assert "reports/.store/records" in failed.err
    assert "File too large" in failed.err
    assert not list(bench.folder.glob("reports/.store/records/*"))
    assert not list(bench.folder.glob("reports/*/run_summary.json"))
    bench.lrdbench("run", name)


@pytest.mark.parametrize("root", ["blocked/reports", "/proc/reports"])
def test_an_unwritable_folder_is_named(bench, root):
    (bench.folder / "blocked").write_text("a file where a folder should be")
    failed = bench.snakemake(study(report={"export_root": root}), status=1)
    assert f"error={os.path.dirname(root)}" in failed.err.replace(f"{bench.folder}/", "")  # noqa: PTH120
