"""Run examples/pipeline as its user would."""

import shutil

from campaigns import BIN, ROOT

import lrdbench


def run_and_check(bench, *flags):
    shutil.copytree(ROOT / "examples" / "pipeline", bench.folder, dirs_exist_ok=True)
    command = [BIN / "snakemake", "--cores=2", "--sdm=conda", *flags]
    assert bench.call(command).jobs["figure"] == 1
    assert (bench.folder / "results/figure.png").read_bytes().startswith(b"\x89PNG")
    again = bench.call(command)
    assert "Nothing to be done" in again.out + again.err
    links = [bench.folder / "results/latest" / name for name in ("simulation", "recordings")]
    for link in links:
        bench.lrdbench("validate-output", link)
    simulated, recorded = (lrdbench.load_run(link).estimates for link in links)
    assert simulated["valid"].all() and simulated["estimator_name"].nunique() == 2
    points = recorded.pivot(index="estimator_name", columns="record_id", values="point")
    assert (points["flow_north"] < points["flow_south"]).all()
