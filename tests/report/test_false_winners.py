"""Nothing is called best for failing, for rejecting too often, or for being measured otherwise."""

import numpy as np
import pytest
from evaluation.studies import NAN, board, fgn, intervals, stressed, study
from evaluation.test_comparison import compared, row
from evaluation.test_user_metrics import CODE, load, measured  # noqa: F401
from report.report_aids import as_study, said
from report.test_paper_tables import with_grids
from scipy.special import ndtr

from lrdbench.core.estimands import Null
from lrdbench.report.score import placing

ERRORS = np.random.default_rng(0).normal(0, 0.1, 400)


def shirking(errors, share):
    """Fails wherever its error would be among the largest."""
    return np.where(abs(errors) > np.quantile(abs(errors), 1 - share), NAN, errors)


def ranks(case):
    return dict(zip(case.leaderboards.estimator_name, case.leaderboards["rank"], strict=True))


@pytest.mark.parametrize("share", [0.005, 0.03, 0.37])
@pytest.mark.parametrize(
    "metric",
    [
        *("rmse", "bias", "median_absolute_error", "worst_rmse", "efficiency", "coverage"),
        *("interval_score", "false_positive_lrd_rate", "estimate_drift", "runtime"),
    ],
)
def test_a_copy_that_fails_never_ranks_above_its_original(metric, share):
    points = {"Copy": 0.53 + shirking(ERRORS, share), "GPH": 0.53 + ERRORS}
    columns = intervals(**{name: np.c_[x - 0.1, x + 0.1] for name, x in points.items()})
    columns["runtime_seconds"] = {name: np.isfinite(x) * 1.0 for name, x in points.items()}
    cells, boards = stressed(0.5, 200), [board({metric: 1})]
    case = study(cells, points, [metric], columns=columns, leaderboards=boards)
    assert ranks(case) == {"GPH": 1, "Copy": 2 if share > 0.01 else 1}


def test_one_failure_does_not_cost_a_better_estimator_its_place():
    points = {"Good": np.r_[NAN, 0.5 + ERRORS[1:]], "Poor": 0.5 + 2 * ERRORS}
    case = study([fgn(0.5, 400)], points, ["rmse"], leaderboards=[board({"rmse": 1})])
    assert ranks(case) == {"Good": 1, "Poor": 2}
    assert case.leaderboards["loss__rmse"][1] == pytest.approx(2 * np.mean(ERRORS[1:] ** 2) ** 0.5)


def test_the_summary_and_the_tables_name_no_failing_winner():
    points = {"Copy": 0.5 + shirking(ERRORS, 0.37), "GPH": 0.5 + ERRORS, "RS": 0.5 + 2 * ERRORS}
    made = as_study([fgn(0.5, 400)], points, ["rmse"])
    text = said(made)
    assert "GPH has the lowest RMSE" in text and "more series: Copy (37%)" in text
    assert "Copy †0.0" in said(made, "accuracy")


def test_a_score_gives_no_scenario_to_one_that_fails_there():
    points = {"Mine": 0.5 + shirking(ERRORS, 0.37), "GPH": 0.5 + ERRORS}
    metrics = ["rmse", "bias", "coverage", "interval_score", "validity_rate"]
    case = study([fgn(0.5, 400)], points, metrics, leaderboards=[board({"rmse": 1})])
    case.evidence.strata["scenario"] = "clean"
    case.evidence.estimates["failure_reason"] = "too hard"
    text = " ".join(placing(case.run, "Mine"))
    assert "alone it ranks 2" in text and "wins in no scenario" in text and "within" not in text


def test_a_run_that_fails_more_is_not_the_better_one():
    a = study([fgn(0.5, 400)], {"A": 0.5 + ERRORS}, ["rmse"])
    b = study([fgn(0.5, 400)], {"A": 0.5 + shirking(2 * ERRORS[::-1], 0.8)}, ["rmse"])
    rmse = row(compared(a, b), "rmse")
    assert rmse.ci_high < 0 and rmse.better == ""


@pytest.mark.parametrize(
    ("excess", "expected"), [(0, "T did best at m = 1"), (2, "T holds its size at no setting")]
)
def test_the_best_setting_of_a_test_holds_its_size(excess, expected):
    z = np.random.default_rng(0).normal(size=800)
    signal = np.repeat([0, 1], 400)
    points = {"T::m=1.0": ndtr(-z - signal - excess), "T::m=2.0": ndtr(-z - 3 * signal - 2)}
    nulls = dict.fromkeys(points, Null.SHORT_MEMORY)
    made = as_study([fgn(0.5, 400), fgn(0.7, 400)], points, ["rejection_rate"], estimands=nulls)
    text = said(with_grids(made)).replace("is best", "did best")
    assert expected in text and "m = 2 (6" in text


SIGNED = CODE + "\ndef lean(fits, shift=0.0):\n    return fits['error'].median() + shift\n"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [({"ideal": 0}, [2, 1]), ({"maximise": False}, [1, 2]), ({}, [1, 1])],
)
def test_a_signed_metric_ranks_only_in_a_stated_direction(load, tmp_path, keys, expected):  # noqa: F811
    (tmp_path / "mine.py").write_text(SIGNED)
    points = {"Far": [0.206] * 4, "Near": [0.49] * 4}
    loaded = load({"name": "lean", "resamples": 20, **keys})
    case = measured(loaded, [fgn(0.5, 4)], points, leaderboards=[board({"lean": 1})])
    assert ranks(case) == dict(zip(points, expected, strict=True))


@pytest.mark.parametrize("change", ["parameter", "code", "nothing"])
def test_runs_are_compared_only_on_a_metric_that_they_define_alike(load, tmp_path, change):  # noqa: F811
    def run(code, bias, **params):
        (tmp_path / "mine.py").write_text(code)
        loaded = load({"name": "lean", "resamples": 20, "ideal": 0, **params})
        case = measured(loaded, [fgn(0.5, 400)], {"A": 0.5 + bias + ERRORS})
        assert len(case.aggregate)  # measured before the code changes
        return case

    a = run(SIGNED, -0.3, shift=0.0)
    code = SIGNED.replace("+ shift", "+ shift + 0.1") if change == "code" else SIGNED
    comparison = compared(a, run(code, -0.2, shift=0.1 * (change == "parameter")))
    if change == "nothing":
        assert row(comparison, "lean").better == "b"
    else:
        assert "lean" not in set(comparison.table.metric_name)
        assert "define them differently: lean" in comparison.notes[-1]
