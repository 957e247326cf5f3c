"""``precision`` against estimators whose Monte Carlo errors are known exactly."""

import shutil

import numpy as np
import pandas as pd
import pytest
from campaigns import Bench, assert_same_numbers, grid, observed, study

import lrdbench
from lrdbench.campaign.jobs.precision import replicates_needed
from lrdbench.manifest.precision import Precision

# The first point of a series is normal, with the standard deviation sigma.
MINE = "def first(x):\n    return 0.5 + x[0]\n"
RULE = {"metric": "bias", "mcse": 0.01, "max_replicates": 1500}
STUDY = study(
    mode="stress_test",
    source=grid(replicates=20, H=0.5, n=32, sigma=[0.01, 0.15, 1.0]),
    contamination={"operators": [{"name": "white_noise", "params": {"scale": 1.0}}]},
    estimators=[{"name": "First", "function": "mine.py:first", "params": {"n_bootstrap": 0}}],
    precision=RULE,
    execution={"records_per_job": 500},
)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("precision"))
    (bench.folder / "mine.py").write_text(MINE)
    return bench, bench.snakemake(STUDY)


def test_each_stratum_gets_the_replicates_that_theory_asks_for(finished):
    bench, done = finished
    folder = bench.latest()
    table = pd.read_csv(folder / "tables/precision.csv")
    # The noisy copy has twice the variance, so it needs 2 (0.15 / 0.01)² = 450, and so its source.
    middle = table["replicates"][2]
    assert 0.8 * 450 < middle < 1.5 * 450
    assert table["replicates"].tolist() == [20, 20, middle, middle, 1500, 1500]
    assert table["outcome"].tolist() == ["met"] * 4 + ["cap_hit"] * 2
    assert table.loc[0, ["metric_name", "target_mcse", "max_replicates"]].tolist() == [
        *RULE.values()
    ]

    bias = lrdbench.load_run(folder).metrics.aggregate.query("metric_name == 'bias' & stratum >= 0")
    assert bias["n"].tolist() == table["replicates"].tolist()
    np.testing.assert_allclose(bias["mcse"], table["mcse"])
    assert table["mcse"][4] == pytest.approx(1 / np.sqrt(1500), rel=0.1)
    for text in (done.err, (folder / "html/report.html").read_text()):
        assert "The cap of 1,500 was hit in 2 of 6" in text
    assert "sigma=1" in done.err
    bench.lrdbench("validate-output", folder)


def test_a_rerun_does_nothing_and_a_copy_of_the_folder_repeats_it(finished, tmp_path):
    bench, _ = finished
    again = bench.snakemake(STUDY)
    assert again.jobs == {}
    assert "The cap of 1,500" in again.err
    shutil.copytree(bench.latest(), tmp_path / "copy")
    repeated = Bench(tmp_path).lrdbench("run", "copy").pairs["result_store"]
    assert_same_numbers(tmp_path / repeated, bench.latest())


def test_a_dry_run_gives_the_pilot_and_the_cap(bench):
    (bench.folder / "mine.py").write_text(MINE)
    planned = bench.snakemake(STUDY, "-n")
    assert (planned.pairs["n_fit_jobs"], planned.pairs["n_fit_jobs_at_most"]) == ("120", "9000")
    assert planned.jobs["precision"] == 1


@pytest.mark.parametrize(
    ("replicates", "mcse", "expected"),
    [(100, 0.01, 100), (100, 0.02, 441), (100, 5.0, 1000), (1000, 0.02, 1500), (1, np.nan, 10)],
)
def test_the_rule(replicates, mcse, expected):
    assert replicates_needed(replicates, mcse, Precision(**RULE)) == pytest.approx(expected, abs=1)


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (study(precision=RULE | {"metric": "rsme"}), "unknown metric 'rsme'"),
        (study(precision=RULE, source=grid(replicates=2000)), "below the pilot's 2,000"),
        (study(precision=RULE | {"mcse": 0}), "precision.mcse"),
        (study(precision=RULE | {"metric": "runtime"}, metrics=["runtime"]), "runtime varies"),
        (observed({"path": "absent.csv"}, precision=RULE), "is for simulated series"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(manifest, message):
    with pytest.raises(lrdbench.ManifestError, match=message):
        lrdbench.load_manifest(manifest)
