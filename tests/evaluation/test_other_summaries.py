"""Medians, spreads, scores and worst cases: by hand, and their errors against repeated studies."""

import numpy as np
import pytest
from evaluation.studies import NAN, board, fgn, intervals, stressed, study
from pytest import approx

RECORDS = {"n_bootstrap": 300, "paired": True, "global_resampling": "records"}


def test_median_absolute_error_is_a_median_in_each_stratum_and_their_mean_overall():
    points = [0.6, 0.3, 5.5, NAN, 0.9, 0.7, 0.8, 0.4, 0.2, NAN, NAN, 0.7]
    case = study([fgn(0.5, 5), fgn(0.7, 7)], {"A": points}, ["median_absolute_error"])
    values = [case.row("median_absolute_error", stratum=at).value for at in (0, 1, -1)]
    assert values == approx([0.3, 0.1, 0.2])
    assert case.row("median_absolute_error", stratum=1).n_missing == 2


def test_empirical_sd_is_the_sample_sd_with_the_textbook_error():
    """For normal estimates the error is SD / sqrt(2 (R - 1)): Morris et al. (2019), table 6."""
    points = np.random.default_rng(0).normal(3.0, 0.1, 4000)
    row = study([fgn(0.5, 4000)], {"A": points}, ["empirical_sd"]).row("empirical_sd", stratum=0)
    assert row.value == approx(points.std(ddof=1))
    assert row.mcse == approx(row.value / np.sqrt(2 * 3999), rel=0.06)
    single = study([fgn(0.5, 2)], {"A": [0.4, NAN]}, ["empirical_sd"])
    assert single.rows("empirical_sd").missing_reason.tolist() == [
        "single_replicate",
        "invalid_point",
    ]


def test_relative_error_of_the_standard_error_ranks_by_its_size():
    points = [0.4, 0.5, 0.6, 9.0] * 2
    stderr = {"A": [0.05] * 3 + [NAN] + [0.15] * 3 + [NAN], "B": [0.1, 0.1, 0.13, NAN] * 2}
    metric = "relative_stderr_error"
    case = study(
        [fgn(0.5, 4), fgn(0.7, 4)],
        {"A": points, "B": points},
        [metric],
        columns={"stderr": stderr},
        leaderboards=[board({metric: 1.0})],
    )
    assert [case.row(metric, stratum=at).value for at in (0, 1, -1)] == approx([-0.5, 0.5, 0])
    assert case.row(metric, "B").value == approx(np.sqrt(0.0369 / 3) / 0.1 - 1)
    assert case.rows(metric).missing_reason.iloc[3] == "missing_stderr"
    assert case.leaderboards.estimator_name.tolist() == ["B", "A"]


def test_interval_score_charges_width_and_misses():
    bounds = intervals(0.9, A=[(0.4, 0.6), (0.55, 0.65), (0.1, 0.4), (NAN, NAN)])
    metrics = [{"name": "interval_score", "levels": [0.9]}]
    case = study([fgn(0.5, 4)], {"A": [0.5] * 4}, metrics, columns=bounds)
    assert case.rows("interval_score").value.tolist() == approx([0.2, 1.1, 2.3, NAN], nan_ok=True)


def test_worst_rmse_pools_a_scenario_over_h_and_not_over_lengths_unless_asked():
    cells = [cell for n in (64, 32) for H in (0.5, 0.7) for cell in stressed(H, 2, n=n)]
    truth = np.repeat([0.5, 0.7, 0.5, 0.7], 4)
    errors = np.repeat([0.0, 0.3, 0.45, 0.4, 0.1, 0.1, 0.1, 0.2], 2)
    metrics = ["worst_rmse", {"name": "worst_rmse", "pool_lengths": True, "label": "all"}]
    case = study(cells, {"A": truth + errors}, metrics)
    assert case.row("worst_rmse").value == approx(np.sqrt((0.09 + 0.16) / 2))
    assert case.row("worst_rmse:all").value == approx(np.sqrt((0.09 + 0.16 + 0.01 + 0.04) / 4))
    assert len(case.aggregate) == 2
    assert case.per_series.empty


def test_errors_match_the_spread_of_repeated_studies():
    """The SD of 300 values is uncertain by 4%; a median's bootstrap error is a few % high."""
    rng, repeats, size = np.random.default_rng(5), 300, 120
    strata = []
    for H in (0.5, 0.7):
        clean = H + 0.05 * rng.standard_t(10, (repeats, size))
        strata += [clean, clean + rng.normal(0.04, 0.03, clean.shape)]
    points = np.hstack(strata)
    points[rng.random(points.shape) < 0.1] = NAN
    named = {str(i): row for i, row in enumerate(points)}
    columns = intervals(**{name: np.c_[row - 0.07, row + 0.07] for name, row in named.items()})
    columns["stderr"] = {name: rng.uniform(0.02, 0.08, 4 * size) for name in named}
    metrics = ["median_absolute_error", "empirical_sd", "relative_stderr_error"]
    metrics += ["interval_score", "worst_rmse"]
    cells = [*stressed(0.5, size), *stressed(0.7, size)]
    table = study(cells, named, metrics, columns=columns).aggregate
    groups = table.assign(variance=table.mcse**2).groupby(["metric_name", "stratum"], observed=True)
    assert (groups.mcse.count() == repeats).all()
    ratio = np.sqrt(groups.variance.mean()) / groups.value.std()
    assert ratio.to_dict() == approx(dict.fromkeys(ratio.index, 1), abs=0.16)


@pytest.mark.parametrize("metric", ["median_absolute_error", "worst_rmse"])
def test_they_get_intervals_paired_differences_and_ranks(metric):
    noise = np.random.default_rng(6).normal(0, 0.1, 400)
    truth = np.repeat([0.5, 0.7], 200)
    points = {"A": truth + noise, "B": truth + 1.02 * noise}
    case = study(
        [fgn(0.5, 200), fgn(0.7, 200)],
        points,
        [metric],
        uncertainty=RECORDS,
        leaderboards=[board({metric: 1.0})],
    )
    rows = case.uncertainty.query("stratum == -1").set_index("estimator_name")
    own, difference = rows.loc["A"], rows.loc["A__minus__B"]
    assert own.ci_high - own.ci_low == approx(2 * 1.96 * case.row(metric).mcse, rel=0.2)
    # B's errors are A's times 1.02 in every resample, so the difference is known almost exactly.
    assert difference.value == approx(-0.02 * own.value)
    assert [difference.ci_low, difference.ci_high] == approx(
        [-0.02 * own.ci_high, -0.02 * own.ci_low]
    )
    assert case.leaderboards.share_first.tolist() == [1, 0]
