"""The workflow as a Snakemake user meets it: its config, modules, reports and other flags."""

import zipfile
from pathlib import Path

import pipeline_example
import pytest
import yaml
from campaigns import BIN, SNAKEMAKE, grid, numbers, observed, study

import lrdbench

MODULE = """
module {name}:
    snakefile: lrdbench.SNAKEFILE
    config: {config!r}
use rule * from {name} as {name}_*
"""
USER = """
import lrdbench
rule all:
    input: "both.txt"
rule make:
    input: "seed.txt"
    output: "data/{name}.csv"
    run:
        x = lrdbench.simulate("fGn", n=256, H=0.7, seed=int(Path(input[0]).read_text()))
        Path(output[0]).write_text("\\n".join(map(str, ["x", *x])))
"""
BOTH = """
rule both:
    input: rules.a_result.output, rules.b_result.output
    output: "both.txt"
    shell: "readlink {input} > {output}"
"""


def pipeline(bench, a, b, *flags, more="", status=0):
    """Snakemake's stock settings, but for threads, which make the test quick."""
    modules = (
        MODULE.format(name=name, config=config) for name, config in zip("ab", (a, b), strict=True)
    )
    bench.write("".join([USER, *modules, more, BOTH]), "Snakefile")
    return bench.call([BIN / "snakemake", "-c2", "--force-use-threads", *flags], status)


def stored_manifest(folder):
    return yaml.safe_load(Path(folder, "manifest/benchmark_manifest.yaml").read_text())


def test_config_files_and_overrides_are_merged_alike_by_both_commands(bench):
    first = bench.write(study(seeds={"global_seed": 1}))
    second = bench.write("execution: {fit_timeout: 1e2}\nmetrics: [rmse]", "more.yaml")
    change = ["--config", "seeds={global_seed: 3}"]
    done = bench.call([*SNAKEMAKE, "--configfile", first, second, *change])
    folder = bench.latest()
    assert f"html_report={folder}/html/report.html" == done.err.splitlines()[-1]
    wanted = study(seeds={"global_seed": 3}, metrics=["rmse"], execution={"fit_timeout": 100.0})
    assert stored_manifest(folder) == wanted
    assert (bench.folder / "reports/latest/study").resolve() == folder
    again = bench.lrdbench("run", first, "--", "--configfile", second, *change)
    assert again.pairs["run_id"] == folder.name and not again.jobs
    plain = bench.run(study(seeds={"global_seed": 1}))
    assert not set(numbers(plain)["point"]) & set(numbers(folder)["point"])
    assert (bench.folder / "reports/latest/study").resolve() == plain


def test_an_override_is_checked_like_the_manifest(bench):
    done = bench.snakemake(study(), "--config", "seeds={global_sed: 3}", status=2)
    assert "--config: seeds.global_sed" in done.err and "global_seed" in done.err


def test_snakemakes_own_flags_pass_through_run(bench):
    name = bench.write(study())
    graph = bench.lrdbench("run", name, "--", "--rulegraph").out
    assert graph.startswith("digraph") and graph.rstrip().endswith("}")
    assert not bench.lrdbench("run", name, "--", "--until", "collect").pairs
    assert not bench.lrdbench("run", name, "-n", "--", "--cores=1").pairs.get("html_report")
    elsewhere = bench.lrdbench("run", name, "--", "--directory", "there").pairs
    assert Path(elsewhere["result_store"]).parent == bench.folder / "there/reports"
    assert (bench.folder / elsewhere["html_report"]).is_file()


def test_two_modules_follow_their_data_and_then_have_nothing_to_do(bench):
    bench.write("1", "seed.txt")
    simulated = study(precision={"metric": "bias", "mcse": 0.1, "max_replicates": 12})
    recorded = observed({"path": "data/x.csv"}, manifest_id="mine", name="Mine")
    pipeline(bench, simulated, recorded)
    links = [bench.folder / "reports/latest" / name for name in ("study", "mine")]
    first = [link.resolve() for link in links]
    for link in links:
        bench.lrdbench("validate-output", link)
    assert not pipeline(bench, simulated, recorded).jobs
    assert not (bench.folder / "reports/.set-aside").exists()
    assert bench.snakemake(simulated).fits == 0  # the shared store has them

    bench.write("2", "seed.txt")
    jobs = pipeline(bench, simulated, recorded).jobs
    assert jobs["b_result"] and jobs["both"] and not any(rule.startswith("a_") for rule in jobs)
    assert links[1].resolve() != first[1]
    bench.write("1", "seed.txt")
    assert pipeline(bench, simulated, recorded).jobs["both"]
    assert (bench.folder / "both.txt").read_text().split() == [f"../{f.name}" for f in first]
    bench.lrdbench("validate-output", first[1])


def test_the_files_of_a_glob_are_named_to_the_checkpoint(bench):
    bench.write("1", "seed.txt")
    recorded = observed({"path": "data/*.csv"}, manifest_id="mine", name="Mine")
    more = 'use rule data from b as b_data with:\n    input: "data/p.csv", "data/q.csv"\n'
    pipeline(bench, study(), recorded, "--", "b_result", more=more)
    assert list(numbers(bench.folder / "reports/latest/mine")["record_id"]) == ["p", "q"]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (study(manifest_id="other", source=grid(3)), "its own name and its own manifest_id"),
        (study(manifest_id="other", name="Other", estimators=["GHP"]), "config: estimators[0]"),
    ],
)
def test_a_modules_faults_are_named_and_leave_no_lock(bench, second, message):
    assert message in pipeline(bench, study(), second, status=2).err
    assert not list(bench.folder.glob(".snakemake/locks/*"))


def test_an_earlier_run_is_never_made_again(bench):
    earlier = bench.run(study())
    wanted = earlier.relative_to(bench.folder) / "html/report.html"
    bench.snakemake(study(source=grid(3)), "--force", "--", wanted, status=2)
    bench.lrdbench("validate-output", earlier)


def test_snakemakes_report_holds_the_results(bench):
    board = {"name": "best", "component_metrics": ["bias"], "weights": {"bias": 1}}
    manifest = study(leaderboards=[board], report={})
    figures = [path.name for path in bench.run(manifest).glob("figures/*.png")]
    done = bench.snakemake(manifest, "--report", "report.zip")
    assert "warning" not in done.err.lower()
    with zipfile.ZipFile(bench.folder / "report.zip") as packed:
        names = {Path(name).name for name in packed.namelist()}
        page = packed.read("report/report.html").decode()
    assert figures and names >= {"leaderboard.csv", "per_stratum_metrics.csv", *figures}
    assert "ranks and scores" in page


def test_a_storage_plugin_leaves_the_results_on_the_shared_disk(bench):
    storage = ["--default-storage-provider=fs", f"--default-storage-prefix={bench.folder}/far"]
    refused = bench.snakemake(study(), *storage, "--shared-fs-usage", "none", status=2)
    assert "file system" in refused.err and not (bench.folder / "reports").exists()
    bench.snakemake(study(), *storage)
    assert len(lrdbench.load_run(bench.folder / "reports/latest/study").estimates) == 4


@pytest.mark.extras
def test_the_example_runs_under_stock_settings(bench):
    bench.cold = True
    pipeline_example.run_and_check(bench)
