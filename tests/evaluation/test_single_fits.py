"""Metrics of single fits, on cases worked out on paper."""

import numpy as np
import pytest
from evaluation.studies import NAN, fgn, intervals, source, stressed, study
from pytest import approx

from lrdbench.numerics.information import cramer_rao_variance
from lrdbench.records.cells import Cell


@pytest.fixture(scope="module")
def errors():
    # Errors: +0.1, -0.3 and a failure at H = 0.5; +0.2, +0.2 at H = 0.7.
    points = {"A": [0.6, 0.2, NAN, 0.9, 0.9], "Broken": [NAN] * 5}
    return study([fgn(0.5, 3), fgn(0.7, 2)], points, ["bias", "mae", "rmse", "validity_rate"])


@pytest.mark.parametrize(
    ("metric", "first", "second"),
    [("bias", -0.1, 0.2), ("mae", 0.2, 0.2), ("rmse", 0.05**0.5, 0.2), ("validity_rate", 2 / 3, 1)],
)
def test_strata_have_equal_weight_whatever_their_size(errors, metric, first, second):
    assert errors.row(metric, stratum=0).value == approx(first)
    assert errors.row(metric, stratum=1).value == approx(second)
    assert errors.row(metric).value == approx((first + second) / 2)


def test_a_failed_fit_is_a_counted_null(errors):
    rows = errors.rows("rmse")
    assert rows.value.tolist() == approx([0.01, 0.09, NAN, 0.04, 0.04], nan_ok=True)
    assert rows.missing_reason.tolist() == ["", "", "invalid_point", "", ""]
    row = errors.row("rmse")
    assert (row.n_attempted, row.n_included, row.n_missing, row.n) == (5, 4, 1, 4)
    broken = errors.row("rmse", "Broken")
    assert np.isnan([broken.value, broken.mcse]).all()
    assert (broken.n_missing, broken.n_strata_attempted, broken.n_strata_included) == (5, 2, 0)


def test_an_error_that_overflows_is_a_null_with_a_reason():
    case = study([fgn(0.5, 2)], {"A": [1e200, 0.6]}, ["rmse"])
    assert case.rows("rmse").missing_reason.tolist() == ["not_finite", ""]
    assert case.row("rmse").value == approx(0.1)


def test_each_estimator_meets_the_truth_on_its_own_scale():
    points = {"A": [0.8], "d": [0.3], "beta": [0.6], "tau": [5.0], "class": [1.0]}
    estimands = {name: name for name in list(points)[1:]}
    case = study([fgn(0.7, 1)], points, ["bias", "validity_rate"], estimands=estimands)
    bias = case.per_series.query("metric_name == 'bias'").set_index("estimator_name").value
    assert bias.to_dict() == approx({"A": 0.1, "d": 0.1, "beta": 0.2})
    assert case.row("validity_rate", "class").value == 1


def test_intervals():
    # Holds 0.5 at its bound; misses; reversed; unbounded; on a failed fit; holds.
    bounds = [(0.5, 0.6), (0.6, 0.9), (0.6, 0.4), (0, np.inf), (0, 1), (0.3, 0.5)]
    case = study(
        [fgn(0.5, 6)],
        {"A": [0.5, 0.7, 0.5, 0.5, NAN, 0.4], "Bare": [0.5] * 6},
        ["coverage", "coverage_error", "ci_width", "ci_availability"],
        columns=intervals(A=bounds),
    )
    assert case.rows("coverage").value.tolist() == approx([1, 0, NAN, NAN, NAN, 1], nan_ok=True)
    assert case.row("coverage").value == approx(2 / 3)
    assert case.row("coverage_error").value == approx(0.95 - 2 / 3)
    assert case.rows("coverage_error").empty
    assert case.row("ci_width").value == approx(0.2)
    assert case.row("ci_availability").value == 0.5
    assert case.row("ci_availability", "Bare").value == 0
    assert np.isnan(case.row("coverage_error", "Bare").value)
    assert set(case.rows("ci_width", "Bare").missing_reason) == {"missing_ci"}


def test_coverage_error_takes_the_levels_of_coverage_and_does_not_cancel():
    hit, miss = (0, 1), (2, 3)
    case = study(
        [fgn(0.5, 2), fgn(0.7, 2)],
        {"A": [0.5] * 4},
        [{"name": "coverage", "levels": [0.5, 0.95]}, "coverage_error"],
        columns=intervals(0.5, A=[hit, hit, miss, miss]),
    )
    rows = case.aggregate.query("stratum == -1").set_index(["metric_name", "nominal"]).value
    assert rows["coverage", 0.5] == 0.5
    assert rows["coverage_error", 0.5] == 0.5
    assert np.isnan(rows["coverage_error", 0.95])
    assert len(rows) == 4


def test_default_thresholds_convert_and_given_ones_do_not():
    h = np.array([0.6, 0.59, NAN, 0.9])
    points = {"A": h, "d": [0.1, 0.09, NAN, 0.4], "beta": [0.2, 0.18, NAN, 0.8]}
    given = {"name": "false_positive_lrd_rate", "threshold": 0.15, "null_max": 0.2, "label": "x"}
    case = study(
        [fgn(0.5, 3), fgn(0.7, 1)],
        points,
        ["false_positive_lrd_rate", given],
        estimands={"d": "d", "beta": "beta"},
    )
    for name in points:
        assert case.rows("false_positive_lrd_rate", name).value.tolist() == [1, 0]
    assert case.rows("false_positive_lrd_rate:x", "d").value.tolist() == [0, 0, 1]
    assert case.rows("false_positive_lrd_rate:x", "A").empty


def test_truth_free_metrics():
    case = study(
        [fgn(0.5, 3)],
        {"A": [0.5, 0.6, NAN]},
        ["runtime", "instability", "preprocessing_sensitivity"],
        mode="observational",
        preprocessing={"sensitivity_eps": 0.01},
        columns={
            "runtime_seconds": {"A": [1, 2, NAN]},
            "bootstrap_point_std": {"A": [0.1, NAN, NAN]},
            "point_rescaled": {"A": [0.48, NAN, 0.5]},
        },
    )
    assert case.rows("runtime").value.tolist() == [1, 2, 0]
    assert case.rows("instability").value.tolist() == [0.1]
    rows = case.rows("preprocessing_sensitivity")
    assert rows.value.tolist() == approx([2, NAN], nan_ok=True)
    assert rows.missing_reason.tolist() == ["", "missing_alt"]


def test_efficiency_is_the_same_on_every_scale_and_only_where_the_bound_holds():
    cells = [
        *stressed(0.7, 2),
        Cell(source(2, "ARFIMA", d=0.2)),
        Cell(source(2, "ARFIMA", d=0.2, phi=0.5)),
        Cell(source(2, "fBm", H=0.7)),
    ]
    h = np.tile([0.8, 0.4], 5)
    points = {"A": h, "beta": 2 * h - 1}
    case = study(cells, points, ["efficiency"], estimands={"beta": "beta"})
    assert set(case.per_series.stratum) == {0, 2, 4}
    for name in points:
        for stratum, model in ((0, "fgn"), (2, "arfima")):
            expected = cramer_rao_variance(model, 0.7, 64) / 0.05
            assert case.row("efficiency", name, stratum).value == approx(expected)
