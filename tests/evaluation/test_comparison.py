"""Two runs paired by record: differences by hand, and their errors against repeated studies."""

import numpy as np
import pytest
from evaluation.studies import NAN, fgn, intervals, study
from pytest import approx

from lrdbench import InputError
from lrdbench.evaluation.comparison import compare_runs
from lrdbench.manifest.outline import outline_of


def compared(a, b):
    return compare_runs(a.run, outline_of(a.manifest), b.run, outline_of(b.manifest))


def row(comparison, metric, stratum=-1, name="A"):
    table = comparison.table
    chosen = (table.metric_name == metric) & (table.stratum == stratum)
    (found,) = table[chosen & (table.estimator_name == name)].itertuples()
    return found


def test_records_pair_by_id_wherever_they_stand_and_only_where_both_have_a_value():
    a = study([fgn(0.3, 2), fgn(0.5, 4)], {"A": [9, 9, 0.6, 0.7, 0.4, NAN], "X": [0] * 6}, ["bias"])
    b = study(
        [fgn(0.5, 5), fgn(0.9, 1)], {"Y": [0] * 6, "A": [0.5, 0.4, 0.3, 7, 8, 9]}, ["bias", "mae"]
    )
    comparison = compared(a, b)
    bias = row(comparison, "bias", stratum=1)
    changes = np.array([-0.1, -0.3, -0.1])
    assert (bias.value_a, bias.value_b, bias.n, bias.H) == approx((0.2 / 3, -0.1, 3, 0.5))
    assert (bias.difference, bias.mcse) == approx((changes.mean(), changes.std(ddof=1) / 3**0.5))
    assert bias.ci_high - bias.difference == approx(4.302653 * bias.mcse)
    assert row(comparison, "mae").difference == approx(0.1 - 0.4 / 3)
    assert set(comparison.table.estimator_name) == {"A"}
    assert [note.rpartition(": ")[2] for note in comparison.notes] == [
        "2 of its 6 records.",
        "X.",
        "2 of its 6 records.",
        "Y.",
    ]


def test_a_change_of_scale_alone_is_no_change():
    points = np.random.default_rng(0).normal(0.7, 0.1, 30)
    bounds, metrics = np.c_[points - 0.1, points + 0.1], ["rmse", "coverage", "ci_width"]
    a = study([fgn(0.7, 30)], {"A": points}, metrics, columns=intervals(A=bounds))
    beta = {"estimands": {"A": "beta"}, "columns": intervals(A=2 * bounds - 1)}
    comparison = compared(a, study([fgn(0.7, 30)], {"A": 2 * points - 1}, metrics, **beta))
    assert comparison.changed == {"A": 0}
    assert comparison.table.difference.abs().max() < 1e-12
    assert set(comparison.table.better) == {""}


def test_better_means_nearer_the_ideal():
    noise = np.random.default_rng(1).normal(0, 0.02, 200)
    metrics = ["bias", "efficiency", "coverage"]

    def run(bias, reach):
        points = 0.7 + bias + noise
        bounds = intervals(A=np.c_[points - reach, points + reach])
        return study([fgn(0.7, 200)], {"A": points}, metrics, columns=bounds)

    worse, better = run(-0.2, 1.0), run(0.0, 0.04)
    for a, b, expected in ((worse, better, "b"), (better, worse, "a")):
        comparison = compared(a, b)
        assert [row(comparison, name).better for name in metrics] == [expected] * 3
        assert row(comparison, "estimate").better == ""


def test_errors_of_differences_match_the_spread_of_repeated_studies():
    rng, repeats, cells = np.random.default_rng(2), 300, [fgn(0.5, 150), fgn(0.7, 150)]
    shared = np.repeat([0.5, 0.7], 150) + rng.normal(0, 0.1, (repeats, 300))
    a, b = (
        study(cells, {str(i): x for i, x in enumerate(points)}, ["rmse", "median_absolute_error"])
        for points in (shared, shared + rng.normal(0.01, 0.05, shared.shape))
    )
    table = compared(a, b).table
    groups = table.assign(variance=table.mcse**2).groupby(["metric_name", "stratum"])
    ratio = np.sqrt(groups.variance.mean()) / groups.difference.std()
    assert ratio.to_dict() == approx(dict.fromkeys(ratio.index, 1), abs=0.16)


def test_runs_that_share_nothing_say_why():
    a = study([fgn(0.5, 2)], {"A": [0.4, 0.6]}, ["bias"])
    with pytest.raises(InputError, match=r"share no record.*global_seed"):
        compared(a, study([fgn(0.6, 2)], {"A": [0.4, 0.6]}, ["bias"]))
    with pytest.raises(InputError, match=r"share no estimator.*first has A; the second B"):
        compared(a, study([fgn(0.5, 2)], {"B": [0.4, 0.6]}, ["bias"]))


def test_a_slower_machine_makes_no_run_worse():
    a, b = (
        study([fgn(0.5, 30)], {"A": [0.5] * 30}, ["runtime"], columns={"runtime_seconds": times})
        for times in ({"A": [1.0] * 30}, {"A": [1.1] * 30})
    )
    runtime = row(compared(a, b), "runtime")
    assert (runtime.difference, runtime.better) == (approx(0.1), "")
    assert np.isnan(runtime.mcse)
