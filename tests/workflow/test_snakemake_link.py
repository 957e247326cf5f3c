"""Each undocumented use of Snakemake, on a Snakefile of its own."""

import json
import sys

import pytest
from campaigns import BIN

SNAKEFILE = """
import json
from lrdbench.campaign.engine.snakemake_link import Engine
engine = Engine(workflow)

def observe(wildcards):
    names = "is_main is_dry_run executes submits_to_cluster forces_jobs command_line_config"
    seen = {name: getattr(engine, name) for name in names.split()}
    seen["files"] = [file.name for file in engine.config_files]
    with open("seen.jsonl", "a") as log:
        print(json.dumps(seen), file=log)
    return []

rule work:
    input: observe
    output: "done"
    run: open(output[0], "w").close()
"""
CAPPED = """
from lrdbench.campaign.engine.snakemake_link import Engine
Engine(workflow).cap("slots", 1)

rule all:
    input: "a.done", "b.done"

rule alone:
    output: "{name}.done"
    resources: slots=1
    shell: "mkdir busy; sleep 0.3; rmdir busy; touch {output}"
"""
PLAIN = {
    "is_main": True,
    "is_dry_run": False,
    "executes": True,
    "submits_to_cluster": False,
    "forces_jobs": False,
    "command_line_config": {},
    "files": ["c.yaml"],
}
CLUSTER = ["--executor=cluster-generic", "--cluster-generic-submit-cmd=sh -c 'sh $0; echo 1'"]


def observe(bench, *flags):
    bench.write(SNAKEFILE, "Snakefile")
    config = bench.write({"key": 1}, "c.yaml")
    bench.call([BIN / "snakemake", "--cores=1", f"--configfile={config}", *flags])
    return list(map(json.loads, (bench.folder / "seen.jsonl").read_text().splitlines()))


@pytest.mark.parametrize(
    ("flags", "differences"),
    [
        (["-n"], {"is_dry_run": True, "executes": False}),
        (["--dag"], {"executes": False}),
        (
            ["-n", "--forcerun", "work"],
            {"is_dry_run": True, "executes": False, "forces_jobs": True},
        ),
    ],
)
def test_inspections(bench, flags, differences):
    assert observe(bench, *flags)[0] == PLAIN | differences


def test_a_real_run(bench):
    seen = observe(bench, "--force-use-threads", "--config", "extra=text")
    assert seen[0] == PLAIN | {"command_line_config": {"extra": "text"}}


def test_a_cap_keeps_jobs_apart(bench):
    bench.write(CAPPED, "Snakefile")
    assert bench.call([BIN / "snakemake", "--cores=2"]).jobs == {"all": 1, "alone": 2}


def test_the_rate_limit_can_be_lifted(bench):
    bench.write(CAPPED + "onstart:\n    Engine(workflow).lift_rate_limit()\n", "Snakefile")
    done = bench.call([BIN / "snakemake", "--cores=2", "--max-jobs-per-timespan=1/20s"])
    assert done.jobs == {"all": 1, "alone": 2}
    assert "rate limit" not in done.err


def test_a_cluster_and_its_job(bench):
    seen = observe(bench, *CLUSTER, "--jobs=1", "--seconds-between-status-checks=1")
    assert seen[0] == PLAIN | {"submits_to_cluster": True}
    assert not all(each["is_main"] for each in seen)


def test_running_in_process_shows_errors_and_nothing_else(bench):
    bench.write('rule a:\n    output: "a"\n    shell: "touch a"\n', "Snakefile")
    script = (
        "from lrdbench.campaign.engine.snakemake_link import run_snakemake\n"
        "print(*(run_snakemake(['-c1', t], errors_only=True) for t in ('a', 'absent')))"
    )
    done = bench.call([sys.executable, "-c", script])
    assert done.out.split() == ["0", "1"]
    assert "absent" in done.err
    assert "Building DAG" not in done.err
