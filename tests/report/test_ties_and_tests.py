"""What the report says of tied scores, and of hypothesis tests."""

import numpy as np
from evaluation.studies import board, fgn
from report.report_aids import as_study, said
from scipy.special import ndtr

from lrdbench.core.estimands import Null


def test_a_tie_that_the_first_metric_breaks_is_shown_as_a_tie():
    noise = np.tile([-1.0, 1.0], 200)
    points = {"A": 0.55 + 0.01 * noise, "B": 0.5 + 0.1 * noise}
    weights = {"mae": 0.5, "bias": 0.5}
    text = said(as_study([fgn(0.5, 400)], points, [*weights], leaderboards=[board(weights)]))
    assert "A and B tie for first place; only the tie-break rule puts A ahead" in text
    assert "1 tie A 1\N{EN DASH}2 50% 0%" in text


def summary_of_tests(cells, shifts, **settings):
    z = np.random.default_rng(0).normal(size=800) + np.repeat(shifts, 400)
    points = {"Valid": ndtr(-z), "Liberal": ndtr(-z - 1)}
    nulls = dict.fromkeys(points, Null.SHORT_MEMORY)
    boards = [board({"rejection_rate": 1.0})]
    return said(
        as_study(
            cells, points, ["rejection_rate"], estimands=nulls, leaderboards=boards, **settings
        )
    )


def test_a_liberal_test_is_named_and_does_not_win():
    uncertainty = {"paired": True, "n_bootstrap": 20}
    text = summary_of_tests([fgn(0.5, 400), fgn(0.7, 400)], [0, 2], uncertainty=uncertainty)
    assert "Size is near alpha or below it for Valid." in text
    assert "rejected too often by Liberal" in text
    assert "Valid is first in 100%" in text


def test_without_a_null_stratum_no_test_is_ranked():
    text = summary_of_tests([fgn(0.6, 400), fgn(0.7, 400)], [1, 2])
    assert "their size is unknown" in text
    assert "ranks nothing" in text
