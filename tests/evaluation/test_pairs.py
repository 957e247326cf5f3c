"""Stress and correction pairs, on cases worked out on paper."""

import numpy as np
import pytest
from evaluation.studies import NAN, OUTLIERS, correction, fgn, intervals, stressed, study
from pytest import approx

from lrdbench.core.errors import InputError
from lrdbench.evaluation.registry import METRICS
from lrdbench.records.cells import Cell

HIT, MISS, NONE = (0, 1), (2, 3), (NAN, NAN)
EXPECTED = {
    "estimate_drift": [0.2, 0.1, 0.1, NAN, NAN],
    "absolute_estimate_drift": [0.2, 0.1, 0.1, NAN, NAN],
    "signed_estimate_drift": [0.2, 0.1, -0.1, NAN, NAN],
    "absolute_error_inflation": [0.2, -0.1, 0.1, NAN, NAN],
    "relative_degradation_ratio": [3, 0.5, NAN, NAN, NAN],
    "validity_collapse": [0, 0, 0, 1, 0],
    "coverage_collapse": [1, 0, NAN, NAN, NAN],
    "coverage_loss_rate": [1, 0, NAN, NAN, NAN],
    "net_coverage_loss": [1, -1, NAN, NAN, NAN],
}


@pytest.fixture(scope="module")
def stress():
    points = [0.6, 0.3, 0.5, 0.9, NAN, 0.8, 0.4, 0.4, NAN, 0.7]
    return study(
        stressed(0.5, 5),
        {"A": points, "tau": points},
        [*EXPECTED, "paired_mae_ratio"],
        estimands={"tau": "tau"},
        columns=intervals(A=[HIT, MISS, HIT, HIT, HIT, MISS, HIT, NONE, HIT, HIT]),
    )


@pytest.mark.parametrize("metric", EXPECTED)
def test_every_stress_pair_gives_a_row(stress, metric):
    rows, records = stress.rows(metric), stress.evidence.records.record_id.tolist()
    assert rows.value.tolist() == approx(EXPECTED[metric], nan_ok=True)
    assert rows.record_id.tolist() == records[5:]
    assert rows.paired_record_id.tolist() == records[:5]
    assert stress.row(metric).value == approx(np.nanmean(EXPECTED[metric]))


def test_a_null_pair_says_why(stress):
    reasons = stress.rows("relative_degradation_ratio").missing_reason.tolist()
    assert reasons == ["", "", "near_zero_clean_error", "invalid_point_pair", "invalid_point_pair"]
    reasons = stress.rows("net_coverage_loss").missing_reason.tolist()
    assert reasons[2:4] == ["missing_interval_pair", "invalid_point_pair"]
    assert stress.rows("paired_mae_ratio", "tau").missing_reason.iloc[0] == "missing_target_truth"


def test_paired_mae_ratio_uses_complete_pairs(stress):
    rows, row = stress.rows("paired_mae_ratio"), stress.row("paired_mae_ratio")
    assert rows.value.isna().all()
    assert rows.clean_absolute_error.tolist() == approx([0.1, 0.2, 0, NAN, NAN], nan_ok=True)
    assert (row.value, row.numerator_mae, row.denominator_mae) == approx((5 / 3, 0.5 / 3, 0.1))
    assert (row.n_included, row.n_missing) == (3, 2)


def test_the_global_ratio_is_a_ratio_of_means_and_keeps_a_stratum_without_clean_error():
    case = study(
        [*stressed(0.5, 1), *stressed(0.7, 1)], {"A": [0.5, 0.6, 0.8, 1]}, ["paired_mae_ratio"]
    )
    assert np.isnan(case.row("paired_mae_ratio", stratum=1).value)
    assert case.row("paired_mae_ratio", stratum=3).value == approx(3)
    assert case.row("paired_mae_ratio").value == approx(4)


def test_a_corrected_copy_pairs_with_the_clean_record_under_the_same_correction():
    origin, detrend = fgn(0.5, 1).source, correction("polynomial_detrend")
    cells = [Cell(origin, step, fix) for fix in (None, detrend) for step in (None, OUTLIERS)]
    case = study(cells, {"A": [0.5, 0.9, 0.4, 0.6]}, ["estimate_drift", "correction_drift"])
    assert case.rows("estimate_drift").value.tolist() == approx([0.4, 0.2])
    assert case.rows("correction_drift").value.tolist() == approx([0.1, 0.3])


def corrected(metrics, include_raw=True):
    raw = fgn(0.5, 3)
    names = ("polynomial_detrend", "oracle_drift", "oracle_gain")
    cells = [raw, *(Cell(raw.source, None, correction(name)) for name in names)]
    points = [0.9, 0.5, NAN, 0.7, 0.6, 0.8, 0.55, 0.3, NAN, 0.5, 0.5, 0.5]
    skip = 0 if include_raw else 1
    return study(cells[skip:], {"A": points[3 * skip :]}, metrics)


def test_an_unusable_correction_pair_gives_no_row():
    case = corrected(["correction_drift", "correction_degradation_ratio"])
    assert case.rows("correction_drift").query("stratum == 1").value.tolist() == approx([0.2, 0.1])
    assert case.rows("correction_degradation_ratio").value.tolist() == approx([0.5, 0.125, 0])
    assert corrected(["correction_drift"], include_raw=False).aggregate.empty


@pytest.mark.parametrize("include_raw", [True, False])
def test_oracle_gap_follows_its_filters(include_raw):
    gap = {"name": "oracle_gap"}
    case = corrected(
        [
            gap | {"label": "drift", "oracle_operator": "oracle_drift"},
            gap
            | {
                "label": "gain",
                "oracle_target": correction("oracle_gain").operator.correction_target,
            },
            gap | {"label": "none", "empirical_operator": "rolling_zscore"},
        ],
        include_raw,
    )
    assert case.rows("oracle_gap:drift").value.tolist() == approx([0.15, -0.1])
    assert case.rows("oracle_gap:gain").value.tolist() == approx([0.2, 0.1, 0.3])
    assert case.rows("oracle_gap:none").empty


def test_among_oracles_the_smallest_record_id_is_used():
    case = corrected(["oracle_gap"])
    ids = case.evidence.records.record_id.tolist()
    chosen = case.rows("oracle_gap").paired_record_id.tolist()[:2]
    assert chosen == [min(ids[6], ids[9]), min(ids[7], ids[10])]


def test_a_misspelt_filter_is_refused():
    with pytest.raises(InputError, match="did you mean 'oracle_drift'"):
        METRICS["oracle_gap"].resolve({"oracle_operator": "oracle_drif"})
