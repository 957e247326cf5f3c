"""The example of docs/tutorials/a-methods-paper.md, run as that page tells."""

import shutil
from pathlib import Path

from campaigns import ROOT, SNAKEMAKE, Bench, assert_same_numbers

import lrdbench

PAPER = ROOT / "examples" / "paper"


def test_the_study_reaches_its_precision_and_repeats_from_a_copy_of_its_folder(tmp_path):
    author, reader = Bench(tmp_path / "author"), Bench(tmp_path / "reader")
    shutil.copytree(PAPER, author.folder)
    author.call([*SNAKEMAKE, "--configfile=estimation.yaml"])
    run = lrdbench.load_run(author.latest())
    rows = run.metrics.aggregate.query("stratum >= 0")
    assert rows.query("metric_name == 'bias'")["mcse"].max() < 0.012
    assert rows.query("metric_name == 'large_errors'")["mcse"].notna().all()
    assert run.fits["valid"].all() and set(run.fits["m_power"]) == {0.5, 0.6, 0.7}

    assert (run.path / "latex/table_accuracy.tex").read_text().count(r"\caption") == 1
    assert (run.path / "figures/bandwidth.pdf").is_file()
    assert not lrdbench.load_manifest(PAPER / "estimation.yaml").warnings

    shutil.copytree(run.path, reader.folder / "sent")
    shutil.rmtree(author.folder)
    again = Path(reader.lrdbench("run", "sent").pairs["result_store"])
    assert_same_numbers(reader.folder / "sent", again)


def test_the_tests_power_rises_with_the_memory(bench):
    folder = bench.lrdbench("run", PAPER / "test.yaml").pairs["result_store"]
    rows = lrdbench.load_run(folder).metrics.aggregate
    chosen = "stratum >= 0 and metric_name == 'rejection_rate' and estimator_name == 'PooledTest'"
    rates = rows.query(chosen).sort_values("d")["value"]
    assert len(rates) == 4 and rates.is_monotonic_increasing and rates.iloc[-1] > rates.iloc[0]
