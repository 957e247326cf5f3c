import numpy as np
import pytest
from evaluation.studies import NAN, OUTLIERS, TREND, board, fgn, intervals, stressed, study
from pytest import approx

from lrdbench.core.errors import InputError
from lrdbench.evaluation.leaderboards import rank_by
from lrdbench.manifest.settings import Leaderboard

HIT, MISS = (0, 1), (2, 3)


def standings(table, column="rank"):
    return dict(zip(table.estimator_name, table[column], strict=True))


def ranked(cells, points, weights, metrics=None, **arguments):
    case = study(
        cells, points, metrics or list(weights), leaderboards=[board(weights)], **arguments
    )
    return case.leaderboards


def test_ties_share_the_mean_rank_and_a_missing_value_comes_last():
    points = {"D": [NAN], "C": [0.8], "B": [0.4], "A": [0.6]}
    table = ranked([fgn(0.5, 1)], points, {"mae": 0.7, "validity_rate": 0.3})
    assert table.estimator_name.tolist() == ["A", "B", "C", "D"]
    assert table["rank"].tolist() == [1, 1, 3, 4]
    assert table.score.tolist() == [1.65, 1.65, 2.7, 4.7]
    assert table.metric__mae.tolist() == approx([0.1, 0.1, 0.3, NAN], nan_ok=True)
    assert table[["rank_low", "rank_high", "share_first"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("best_primary_metric", [1, 2]), ("runtime", [2, 1]), ("none", [1, 1])],
)
def test_equal_scores_go_to_the_tie_break(rule, expected):
    # In binary, 0.1 + 0.2 * 2 + ... would separate these scores.
    weights = {"mae": 0.1, "rmse": 0.2, "runtime": 0.3, "validity_rate": 0.4}
    case = study(
        [fgn(0.5, 1)],
        {"A": [0.6], "B": [0.7]},
        list(weights),
        columns={"runtime_seconds": {"A": [2], "B": [1]}},
        leaderboards=[board(weights, tie_break_rule=rule)],
    )
    assert standings(case.leaderboards) == dict(zip("AB", expected, strict=True))


def test_bias_ranks_by_its_size_in_each_stratum():
    points = {"Low": [-0.15, 0.05], "Cancels": [0.7, 0.5], "Small": [0.51, 0.71]}
    table = ranked([fgn(0.5, 1), fgn(0.7, 1)], points, {"bias": 1})
    assert standings(table) == {"Small": 1, "Cancels": 2, "Low": 3}
    assert table.metric__bias.tolist() == approx([0.01, 0, -0.65])
    assert table.loss__bias.tolist() == approx([0.01, 0.2, 0.65])


@pytest.mark.parametrize("component", ["coverage", "coverage_error"])
def test_coverage_ranks_by_its_distance_from_the_level(component):
    hits = {"Wide": 10, "Right": 8, "Over": 9, "Under": 7}
    table = ranked(
        [fgn(0.5, 10)],
        {name: [0.5] * 10 for name in [*hits, "Bare"]},
        {component: 1},
        [{"name": "coverage", "levels": [0.8]}],
        columns=intervals(0.8, **{k: [HIT] * v + [MISS] * (10 - v) for k, v in hits.items()}),
    )
    assert standings(table) == {"Right": 1, "Over": 2, "Under": 2, "Wide": 4, "Bare": 5}
    assert standings(table, "score")["Bare"] == 6


def test_levels_are_averaged_after_their_distances_are_taken():
    columns = intervals(0.25, A=[HIT, MISS]) | intervals(0.75, A=[HIT, MISS])
    metrics = [{"name": "coverage", "levels": [0.25, 0.75, 0.9]}]
    table = ranked([fgn(0.5, 2)], {"A": [0.5] * 2}, {"coverage": 1}, metrics, columns=columns)
    assert (table.metric__coverage[0], table.loss__coverage[0]) == (0.5, 0.25)


def test_a_board_may_mix_estimands_and_use_a_labelled_metric():
    points = {"H": [0.5, 0.5, 0.7, 0.7], "Good": [0, 0.1, 0.8, 0.9], "Bad": [1, 0.1, 0.8, 0]}
    table = ranked(
        [fgn(0.5, 2), fgn(0.7, 2)],
        points,
        {"balanced_accuracy:strict": 1},
        [{"name": "balanced_accuracy", "threshold": 0.75, "label": "strict"}],
        estimands={"Good": "class", "Bad": "class"},
    )
    assert standings(table, "score") == {"Good": 1, "Bad": 2, "H": 4}
    assert table["metric__balanced_accuracy:strict"].tolist() == approx([1, 0.5, NAN], nan_ok=True)


def test_share_of_first_places_follows_the_exact_bootstrap_distribution():
    # A wins unless the first of three units is drawn at least twice: a chance of 20/27.
    # Copies must not count as further units.
    points = {"A": [0.8, 0.5, 0.5] * 3, "B": [0.65] * 9, "C": [2] * 9}
    table = ranked(stressed(0.5, 3, (OUTLIERS, TREND)), points, {"mae": 1})
    # The standard error with 1,000 resamples is 0.014.
    assert table.share_first.tolist() == approx([20 / 27, 7 / 27, 0], abs=0.045)
    assert table.share_first.sum() == approx(1)
    assert table[["rank_low", "rank_high"]].to_numpy().tolist() == [[1, 2], [1, 2], [3, 3]]


def test_estimators_are_compared_on_the_same_resampled_series():
    x = np.random.default_rng(0).uniform(0.5, 1, 30)
    table = ranked([fgn(0.5, 30)], {"A": x, "Twin": x, "B": x + 1e-4}, {"rmse": 1})
    assert standings(table, "share_first") == {"A": 0.5, "Twin": 0.5, "B": 0}
    assert standings(table, "rank_high") == {"A": 1, "Twin": 1, "B": 3}


def test_boards_are_named_and_an_ad_hoc_one_equals_a_declared_one():
    boards = [board({"mae": 1}), board({"validity_rate": 1}, name="safe")]
    case = study(
        [fgn(0.5, 2)],
        {"A": [0.5, NAN], "B": [0.6, 0.7]},
        ["mae", "validity_rate"],
        leaderboards=boards,
    )
    table = case.leaderboards
    assert table.leaderboard.tolist() == ["leaderboard_1"] * 2 + ["safe"] * 2
    assert table.estimator_name.tolist() == ["B", "A", "B", "A"]
    assert table.metric__mae[2:].isna().all()
    again = rank_by(case.evidence, case.manifest, Leaderboard(**boards[0]))
    assert again.share_first.tolist() == table.share_first[:2].tolist()


def test_a_component_that_cannot_rank_is_refused():
    with pytest.raises(InputError, match="signed_estimate_drift cannot rank"):
        ranked(stressed(0.5, 1), {"A": [0.5, 0.6]}, {"signed_estimate_drift": 1})
    with pytest.raises(InputError, match="coverage is not among"):
        ranked([fgn(0.5, 1)], {"A": [0.5]}, {"coverage_error": 1}, ["mae"])


def test_a_broken_tie_decides_the_rank_but_is_no_win():
    """A always has the lower MAE and B the lower bias, so their scores tie in every resample."""
    noise = np.tile([-1.0, 1.0], 200)
    points = {"A": 0.55 + 0.01 * noise, "B": 0.5 + 0.1 * noise, "C": 0.9 + 0.01 * noise}
    weights = {"mae": 0.5, "bias": 0.5}
    table = study([fgn(0.5, 400)], points, [*weights], leaderboards=[board(weights)]).leaderboards
    assert standings(table, "rank") == {"A": 1, "B": 2, "C": 3}
    assert standings(table, "tied") == {"A": True, "B": True, "C": False}
    assert standings(table, "share_first") == {"A": 0.5, "B": 0.5, "C": 0}
    assert table.share_outright.tolist() == [0, 0, 0]
    assert table[["rank_low", "rank_high"]].to_numpy().tolist() == [[1, 2], [1, 2], [3, 3]]
