"""What the first screen claims, on estimates whose errors are known."""

import numpy as np
import pytest
from evaluation.studies import OUTLIERS, board, fgn, intervals, stressed
from report.report_aids import as_study, said, with_errors

from lrdbench.report.views.findings import first_place
from lrdbench.report.views.ranking import contests
from lrdbench.runs.benchmark_run import BenchmarkRun

CELLS = [fgn(0.5, 200), fgn(0.8, 200)]


def test_a_clear_winner_is_named_with_its_margin():
    signs = np.tile([1, -1], 200)
    truth = np.repeat([0.5, 0.8], 200)
    text = said(as_study(CELLS, {"A": truth + 0.1 * signs, "B": truth + 0.04 * signs}, ["rmse"]))
    assert "B has the lowest RMSE of H. It is 0.0400 averaged over 2 strata" in text
    assert "the gap of 60% is beyond Monte Carlo error" in text


def test_equal_estimators_are_seldom_told_apart():
    """At the 95% level, 5 or more winners in 20 has a chance of 0.3%."""
    leads = []
    for seed in range(20):
        study = with_errors([fgn(0.5, 50)], {"A": 0.1, "B": 0.1}, seed=seed)
        leads.append(first_place(study, *contests(study)).lead)
    assert sum(lead.startswith("No clear winner") for lead in leads) >= 16


def test_a_small_gap_on_the_same_series_is_clear():
    errors = np.random.default_rng(0).normal(0, 0.1, 200)
    study = as_study([fgn(0.5, 200)], {"A": 0.5 + errors, "B": 0.5 + 1.01 * errors}, ["rmse"])
    assert "A has the lowest RMSE" in said(study)


def test_identical_estimators_tie():
    points = np.random.default_rng(0).normal(0.5, 0.1, 200)
    text = said(as_study([fgn(0.5, 200)], {"A": points, "B": points}, ["rmse"]))
    assert "No clear winner: A and B" in text


@pytest.mark.parametrize("replicates", [1, 5])
def test_few_replicates_name_no_winner(replicates):
    study = with_errors(
        [fgn(0.5, replicates)], {"A": 0.001, "B": 1.0}, leaderboards=[board({"rmse": 1})]
    )
    text = said(study)
    assert "Too few replicates to name a best estimator" in text
    assert "there are too few replicates to say" in text
    assert "beyond Monte Carlo error" not in text


def test_failing_on_the_hard_stratum_does_not_win():
    study = with_errors(CELLS, {"Shirker": [0.02, np.nan], "A": [0.02, 0.1], "B": [0.02, 0.3]})
    text = said(study)
    assert "A has the lowest RMSE" in text
    assert "Ranked lower for lacking a value on more series: Shirker (50%)" in text
    assert "200 of 1,200 fits failed: Shirker (50%)" in text
    assert "Shirker †0.0" in said(study, "accuracy")
    assert "insufficient_signal_for_a 200 50% fGn, H=0.8, n=64" in said(study, "failures")


def test_estimands_are_ranked_apart():
    settings = {"estimands": {"C": "beta"}, "leaderboards": [board({"rmse": 1}, name="all")]}
    text = said(with_errors(CELLS, {"A": 0.1, "B": 0.2, "C": 0.01}, **settings))
    assert "A has the lowest RMSE of H" in text
    assert "C: RMSE of beta" in text


def test_an_error_in_beta_is_ranked_as_half_that_error_in_h():
    points = {"H": [0.6] * 2, "Beta": [0.15] * 2}
    settings = {"estimands": {"Beta": "beta"}, "leaderboards": [board({"rmse": 1})]}
    made = as_study([fgn(0.5, 2)], points, ["rmse"], **settings)
    assert list(made.run.leaderboards["loss__rmse"]) == pytest.approx([0.075, 0.1])
    assert "Beta: RMSE of beta 0.150" in said(made)


def test_paired_differences_between_unlike_units_are_not_shown():
    settings = {"estimands": {"C": "beta"}, "uncertainty": {"paired": True, "n_bootstrap": 20}}
    rows = with_errors(CELLS, {"A": 0.1, "B": 0.2, "C": 0.1}, **settings).uncertainty
    assert set(rows["estimator_a"] + rows["estimator_b"]) == {"", "AB"}


def test_low_coverage_is_called_out():
    hit, miss = (0.4, 0.6), (0.6, 0.7)
    columns = intervals(A=[hit] * 95 + [miss] * 5, B=[hit] * 60 + [miss] * 40)
    points = {"A": [0.5] * 100, "B": [0.5] * 100}
    text = said(as_study([fgn(0.5, 100)], points, ["coverage"], columns=columns))
    assert "short of 95% for B (60%, 100 series)." in text


def test_the_worst_stratum_is_named():
    text = said(with_errors(CELLS, {"A": [0.3, 0.01], "B": [0.01, 0.3]}))
    worst = text.partition("Where each does worst")[2]
    assert worst.index("A 0.") < worst.index("H=0.5") < worst.index("B 0.") < worst.index("H=0.8")


def test_the_pooled_error_is_exact_over_sources_and_a_bound_over_copies():
    study = with_errors(
        stressed(0.5, 50, [OUTLIERS]) + stressed(0.8, 50, [OUTLIERS]), {"A": 0.1}, ["mae"]
    )
    losses = (study.fits("point").eval("point - truth")).abs().to_numpy().reshape(4, 50)
    clean = study.pooled("mae", study.design.treatments).iloc[0]
    assert clean["value"] == pytest.approx(losses[[0, 2]].mean())
    assert clean["mcse"] == pytest.approx(
        np.sqrt(losses[[0, 2]].var(axis=1, ddof=1).sum() / 50) / 2
    )
    everything = study.pooled("mae", study.design.table[["n"]]).iloc[0]
    assert everything["mcse"] >= study.overall("mae")["mcse"].iloc[0]


def test_a_benchmark_run_is_ranked_and_no_fit_to_the_data_is_claimed():
    benchmark = with_errors(CELLS, {"A": 0.2, "B": 0.05}, leaderboards=[board({"rmse": 1})])
    benchmark_run = BenchmarkRun(benchmark.outline, benchmark.run, "../../other/html/report.html")
    text = said(with_errors([fgn(0.5, 2)], {"A": 0.1}), "suited", benchmark_run=benchmark_run)
    assert "B ranks first, by more than Monte Carlo error" in text
    assert "from the run “study”, on simulated fGn series" in text
    assert "fitted" not in text and "these data" not in text


def test_a_long_error_keeps_its_last_line():
    made = as_study([fgn(0.5, 2)], {"A": [0.5, np.nan]}, ["rmse"])
    made.run.estimates["failure_reason"] = "command_failed: " + "in call " * 60 + "no package zoo"
    assert "no package zoo" in said(made)
