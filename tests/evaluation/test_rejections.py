"""Size, power and size-adjusted power: which strata are null, and who may rank first."""

from dataclasses import replace

import numpy as np
import pytest
from campaigns import study as manifest_of
from evaluation.studies import NAN, OUTLIERS, TREND, board, fgn, source, stressed, study
from pytest import approx
from scipy.special import ndtr, ndtri

import lrdbench
from lrdbench.core.estimands import Null
from lrdbench.evaluation.registry import METRICS
from lrdbench.records.cells import Cell
from lrdbench.runs.csv_tables import csv_tables

SHORT, LONG = Null.SHORT_MEMORY, Null.LONG_MEMORY


def of_tests(cells, points, metrics=("rejection_rate",), nulls=None, **settings):
    return study(
        cells, points, metrics, estimands=nulls or dict.fromkeys(points, SHORT), **settings
    )


def size_and_power(case):
    return dict(csv_tables(case.run, case.manifest))["tables/size_and_power.csv"]


def test_each_null_has_its_own_strata():
    no_trend = replace(TREND, params={"order": 1, "strength": 0.0})
    expected = {
        fgn(0.3, 1): ("power", "size"),
        Cell(source(1, "ARFIMA", d=0, phi=0.5)): ("size", "size"),
        Cell(source(1, "MarkovSwitching")): ("size", "power"),
        Cell(source(1, "STOPBREAK")): ("size", "power"),
    }
    for H, short in ((0.5, "size"), (0.8, "power")):
        cells = stressed(H, 1, (OUTLIERS, TREND, no_trend))
        expected |= zip(
            cells, [(short, long) for long in ("size", "size", "power", "size")], strict=True
        )
    p = [0.5] * len(expected)
    table = size_and_power(of_tests([*expected], {"S": p, "L": p}, nulls={"S": SHORT, "L": LONG}))
    assert table.measures.tolist() == [word for pair in expected.values() for word in pair]
    assert table.null_hypothesis.tolist()[:2] == ["short_memory", "long_memory"]


def test_a_null_may_be_any_value_of_d(tmp_path):
    (tmp_path / "mine.py").write_text("def pvalue(x):\n    return 0.5\n")
    own = {"function": "mine.py:pvalue", "target_estimand": "p_value"}
    tests = [
        {"name": "Third", "null_hypothesis": {"d": 0.3}, **own},
        {"name": "Unit", "null_hypothesis": {"d": 1}, **own},
        {"name": "UnitOfPath", "null_hypothesis": {"d": 1}, "takes": "path", **own},
        {"name": "LobatoRobinson", "params": {"d": 0.3}},
    ]
    stated = manifest_of(estimators=tests, metrics=["rejection_rate"])
    enrolled = lrdbench.load_manifest(stated, base_dir=tmp_path).estimators
    nulls = {each.name: each.null_hypothesis for each in enrolled}
    cells = [fgn(0.5, 1), fgn(0.8, 1), Cell(source(1, "NonstationaryARFIMA", d=1.0))]
    table = size_and_power(of_tests(cells, dict.fromkeys(nulls, [0.5] * 3), nulls=nulls))
    sizes = table[table.measures == "size"]
    cell_of = dict(zip(sizes.estimator_name, sizes.index // len(nulls), strict=True))
    assert len(sizes) == 4
    assert cell_of == {"Third": 1, "Unit": 2, "UnitOfPath": 0, "LobatoRobinson": 1}


def test_rates_at_several_alphas_leave_out_failed_fits():
    p = [0.005, 0.05, 0.3, 0.9, NAN, 0.001, 0.002, 0.02, 0.06, 0.7]
    metrics = [{"name": "rejection_rate", "alpha": [0.01, 0.05]}]
    table = size_and_power(of_tests([fgn(0.5, 5), fgn(0.7, 5)], {"A": p}, metrics))
    assert table[["alpha", "H", "measures", "rejection_rate", "n"]].to_numpy().tolist() == [
        [0.01, 0.5, "size", 0.25, 4],
        [0.01, 0.7, "power", 0.4, 5],
        [0.05, 0.5, "size", 0.5, 4],
        [0.05, 0.7, "power", 0.6, 5],
    ]
    assert table.mcse[0] == approx(np.sqrt(0.25 * 0.75 / 3))
    assert table.size_adjusted_power.isna().all()  # four null p-values give no 5% critical value


def test_size_adjusted_power_and_its_error_match_theory():
    """A one-sided z test with a shift of 2, whose statistic is inflated by half."""
    repeats, size = 300, 400
    z = np.random.default_rng(0).normal(size=(repeats, 3 * size)) + np.repeat([0, 2, 2], size)
    cells = [fgn(0.5, size), fgn(0.7, size), fgn(0.7, size, n=128)]
    table = size_and_power(of_tests(cells, {str(i): ndtr(-1.5 * row) for i, row in enumerate(z)}))
    matched = table.query("H == 0.7 and series_length == 64")
    assert matched.rejection_rate.mean() == approx(ndtr(2 - ndtri(0.95) / 1.5), abs=0.005)
    assert matched.size_adjusted_power.mean() == approx(ndtr(2 - ndtri(0.95)), abs=0.01)
    error = np.sqrt(np.mean(matched.size_adjusted_mcse**2))
    assert error == approx(matched.size_adjusted_power.std(), rel=0.16)
    assert table.drop(matched.index).size_adjusted_power.isna().all()


def test_a_contaminated_alternative_is_matched_with_its_clean_series():
    """The fifth smallest of 99 clean p-values is 0.005, and 50 of the others are below it."""
    p = [*np.arange(1, 100) / 1000, *np.linspace(0.00005, 0.00985, 99)]
    case = of_tests(stressed(0.7, 99, (TREND,)), {"A": p}, nulls={"A": LONG})
    assert case.row("size_adjusted_power", stratum=1).value == approx(50 / 99)


@pytest.mark.parametrize("metric", ["rejection_rate", "size_adjusted_power", "empirical_size"])
def test_rejecting_too_often_never_ranks_first(metric):
    z = np.random.default_rng(1).normal(size=4000) + np.repeat([0, 1.5], 2000)
    noisy = 0.9 * z + np.random.default_rng(2).normal(0, 0.44, 4000)
    points = {"always": 0 * z, "liberal": ndtr(-noisy - 1), "never": 0 * z + 1, "valid": ndtr(-z)}
    case = of_tests([fgn(0.5, 2000), fgn(0.7, 2000)], points, leaderboards=[board({metric: 1.0})])
    assert case.row("empirical_power", "liberal").value > case.row("empirical_power", "valid").value
    assert case.row("size_adjusted_power", "always").value == approx(0.05)
    assert case.leaderboards.query("rank == 1").estimator_name.tolist() == ["valid"]


@pytest.mark.parametrize("mode", ["stress_test", "observational"])
def test_metrics_of_values_and_of_p_values_keep_apart(mode):
    metrics = [metric.name for metric in METRICS if mode in metric.modes]
    points = {name: np.linspace(0.1, 0.9, 8) for name in ("H1", "H2", "P1", "P2")}
    cells, nulls = [*stressed(0.5, 2), *stressed(0.7, 2)], {"P1": SHORT, "P2": SHORT}
    table = study(cells, points, metrics, estimands=nulls, mode=mode).aggregate
    of_tests = set(table.metric_name[table.estimator_name.str.contains("P[12]|p_value")])
    of_values = set(table.metric_name[table.estimator_name.str.contains("H[12]")])
    assert of_tests & of_values == {"validity_rate", "runtime"}
    assert "rejection_rate" in of_tests


def test_users_code_is_judged_by_its_truth_unless_the_manifest_says_more(tmp_path):
    (tmp_path / "mine.py").write_text("def make(n, rng, d):\n    return rng.normal(size=n)\n")
    entry = {"family": "Mine", "function": "mine.py:make", "params": {"n": 64, "d": [0, 0.2]}}
    manifest = manifest_of(source={"type": "generator_grid", "generators": [entry]})
    cells = lrdbench.load_manifest(manifest, base_dir=tmp_path).cells
    for stated, expected in (
        ({}, ["power", "size"]),
        ({"Mine": False}, ["size", "size"]),
        ({"Mine": True}, ["power", "power"]),
    ):
        metrics = [{"name": "rejection_rate", "shifts_mean": stated}]
        table = size_and_power(of_tests(cells, {"A": [0.5, 0.5]}, metrics, nulls={"A": LONG}))
        assert table.measures.tolist() == expected
