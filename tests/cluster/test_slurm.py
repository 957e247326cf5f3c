"""Run by `make test-slurm`, which starts the daemons."""

import re
import subprocess
from pathlib import Path

import pipeline_example
import pytest
from campaigns import ROOT, SNAKEMAKE, Bench, assert_same_numbers, grid, study

pytestmark = pytest.mark.slurm

PAPER = ROOT / "examples" / "paper" / "estimation.yaml"
MANIFEST = study(
    mode="stress_test",
    source=grid(replicates=20),
    contamination={"operators": [{"name": "level_shift", "params": {"shift": 1}}]},
    estimators=["DFA", {"name": "GPH", "params": {"ci_method": "calibrated"}}],
    metrics=["rmse", "coverage", "estimate_drift"],
)


PROFILES = {
    "slurm": ["--workflow-profile=slurm", "--slurm-init-seconds-before-status-checks=2"],
    "cluster-generic": ["--workflow-profile=cluster-generic"],
}


def completed_jobs():
    listing = ["squeue", "--noheader", "--states=COMPLETED", "--format=%m %l"]
    return subprocess.run(listing, capture_output=True, text=True, check=True).stdout.splitlines()


@pytest.fixture
def bench(tmp_path):
    """Cluster jobs start new interpreters, so the command that submits them does too."""
    return Bench(tmp_path, cold=True)


@pytest.fixture(scope="module")
def local_run(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("local")).run(MANIFEST)


def test_the_slurm_profile_gives_the_local_numbers(bench, local_run):
    before = len(completed_jobs())
    done = bench.snakemake(MANIFEST, *PROFILES["slurm"])
    assert done.fits == 2  # a job an estimator, not one a record
    assert len(completed_jobs()) - before == sum(done.jobs.values()) - 2  # all, result
    assert not any("UNLIMITED" in job for job in completed_jobs())
    assert_same_numbers(bench.latest(), local_run)
    bench.lrdbench("validate-output", bench.latest())


def test_the_generic_profile_gives_the_local_numbers(bench, local_run):
    before = len(completed_jobs())
    bench.lrdbench("run", bench.write(MANIFEST), "--profile=cluster-generic")
    assert len(completed_jobs()) > before
    assert_same_numbers(bench.latest(), local_run)


def test_a_users_pipeline_runs_on_the_slurm_profile(bench):
    before = len(completed_jobs())
    profile = f"--workflow-profile={ROOT / 'profiles' / 'slurm'}"
    pipeline_example.run_and_check(bench, profile, *PROFILES["slurm"][1:])
    assert len(completed_jobs()) > before


@pytest.fixture(scope="module")
def local_paper(tmp_path_factory):
    done = Bench(tmp_path_factory.mktemp("paper")).lrdbench("run", PAPER)
    return Path(done.pairs["result_store"])


@pytest.mark.parametrize("profile", PROFILES)
def test_users_code_and_precision_give_the_local_numbers(bench, local_paper, profile):
    bench.call([*SNAKEMAKE, f"--configfile={PAPER}", *PROFILES[profile]])
    assert (bench.latest() / "raw/precision/round_2.json").exists()
    assert_same_numbers(bench.latest(), local_paper)
    bench.lrdbench("validate-output", bench.latest())


@pytest.mark.parametrize("profile", PROFILES)
def test_the_error_of_a_failed_job_names_a_log_with_the_cause(bench, profile):
    (bench.folder / "mine.py").write_text(
        "import os\n"
        "if 'SLURM_JOB_ID' in os.environ: raise ImportError('not on this node')\n"
        "def f(x): return 0.5\n"
    )
    manifest = study(estimators=[{"name": "Mine", "function": "mine.py:f"}])
    done = bench.snakemake(manifest, *PROFILES[profile], "--retries=0", status=1)
    logs = re.findall(r"/\S+/(?:job-)?\d+\.log", done.out + done.err)
    assert logs and "not on this node" in (bench.folder / logs[0]).read_text()
