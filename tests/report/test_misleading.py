"""A number says what it is an error of, which strata it mixes and how many series it is from."""

import re

import numpy as np
import pytest
from evaluation.studies import fgn, intervals, stressed
from report.report_aids import as_study, said, with_errors

from lrdbench.report.figures.registry import FIGURES
from lrdbench.report.latex.tables import latex_files

Z = 1.96


@pytest.fixture(scope="module")
def alike_strata():
    """Both strata have errors of +-0.1 and no bias, so resampling the strata shows nothing."""
    errors = np.tile([0.1, -0.1], 100)
    truth = np.repeat([0.5, 0.8], 100)
    settings = {"uncertainty": {"n_bootstrap": 2000, "paired": True}}
    points = {"A": truth + errors, "B": truth - errors}
    return as_study([fgn(0.5, 100), fgn(0.8, 100)], points, ["bias"], **settings)


def test_the_first_interval_is_the_monte_carlo_one(alike_strata):
    rows = alike_strata.uncertainty.set_index("estimator")
    error = 0.1 / np.sqrt(200)
    assert rows.loc["A", "high"] == pytest.approx(Z * error, rel=0.1)
    assert rows.loc["A__minus__B", "high"] == pytest.approx(2 * Z * error, rel=0.1)
    assert rows["design_high"].abs().max() < 1e-12
    drawn = FIGURES["benchmark_uncertainty_intervals"].function(alike_strata).subcharts[0]
    assert list(drawn.rows["high"]) == list(rows.loc[["A", "B"], "high"])

    latex = latex_files(alike_strata)["latex/benchmark_uncertainty.tex"]
    page = said(alike_strata, "uncertainty")
    assert "Value Monte Carlo interval Interval over strata" in page
    assert re.search(r"Value & .*Monte Carlo.* & .*Interval over", latex)
    assert "it is not a Monte Carlo error" in page and "it is not a Monte Carlo error" in latex


def test_coverage_on_clean_and_contaminated_series_is_told_apart():
    hit, miss = (0.4, 0.6), (0.6, 0.7)
    columns = intervals(A=[hit] * 95 + [miss] * 5 + [hit] * 20 + [miss] * 80)
    study = as_study(stressed(0.5, 100), {"A": [0.55] * 200}, ["coverage", "mae"], columns=columns)
    text = said(study)
    assert "Coverage on clean series: averaged over 1 clean stratum, 95% intervals hold" in text
    assert "under-cover on contaminated series. Mean coverage over 1 contaminated stratum" in text
    assert "A (20%, 100 series)" in text and "57" not in text
    mixed = "over 1 clean and 1 contaminated strata"
    assert mixed in text and mixed in said(study, "calibration")
    assert mixed in latex_files(study)["latex/metrics_summary.tex"]


def test_a_rate_of_one_class_stands_beside_that_class_s_count():
    cells = [fgn(0.5, 200), fgn(0.7, 200), fgn(0.9, 200)]
    scores = {"A": [0.9] * 20 + [0.1] * 180 + [0.9] * 300 + [0.1] * 100}
    metrics = ["roc_auc", "true_positive_rate", "false_positive_rate"]
    study = as_study(cells, scores, metrics, estimands={"A": "class"})
    row = r"A \S+ ± \S+ 0.750 ± 0.018 \(of 400\) 0.100 ± 0.021 \(of 200\) 600"
    assert re.search(row, said(study, "discrimination"))
    alone = as_study(cells, scores, metrics[2:], estimands={"A": "class"})
    assert "Series A 0.100 ± 0.021 200" in said(alone, "discrimination")
    assert "from 200 to 600 series" in latex_files(study)["latex/metrics_summary.tex"]


def test_coverage_counts_the_intervals_and_not_the_fits():
    columns = intervals(A=[(0.4, 0.6)] * 30 + [(np.nan, np.nan)] * 70)
    metrics = ["coverage", "ci_availability"]
    text = said(as_study([fgn(0.5, 100)], {"A": [0.5] * 100}, metrics, columns=columns), None)
    assert "A 1.00 (of 30) 0.300 ± 0.046 100" in text


def test_a_mean_over_groups_counts_a_series_and_its_copies_once():
    study = with_errors(stressed(0.5, 30) + stressed(0.8, 20), {"A": 0.1}, ["mae"])
    assert list(study.pooled("mae", study.design.kinds)["n"]) == [50, 50]
    assert list(study.pooled("mae", study.design.table[["n"]])["n"]) == [50]
