"""Contrasts between conditions against SciPy's t tests, and their coverage by simulation."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from lrdbench.core.results import Evidence
from lrdbench.evaluation.contrasts import contrasts, difference


def evidence(series, **others):
    """``series`` has a (subject, condition, estimate) for each; ``others`` are more estimators."""
    table = pd.DataFrame(series, columns=["subject", "condition", "A"]).assign(**others)
    chains = table.pop("chain") if "chain" in table else [None] * len(table)
    points = table.iloc[:, 2:]
    estimates = {
        "estimator_name": np.tile(points.columns, len(table)),
        "target_estimand": ["p_value" if name == "P" else "hurst_scaling_proxy" for name in points]
        * len(table),
        "point": points.to_numpy(float).ravel(),
    }
    noted = [json.dumps({"transform": chain}) for chain in chains]
    return Evidence(
        strata=table.iloc[:, :2],
        records=pd.DataFrame({"stratum": table.index, "annotations_json": noted}),
        truths=pd.DataFrame(),
        estimates=pd.DataFrame(estimates),
    )


def channels(subjects, condition, values):
    """Three series for each subject, whose mean is its value, and a fit that failed."""
    pairs = zip(subjects, values, strict=True)
    return [(s, condition, value + d) for s, value in pairs for d in (-0.1, 0.04, 0.06, np.nan)]


A, B = np.random.default_rng(0).normal(0.7, 0.05, (2, 6))


@pytest.mark.parametrize(
    ("subjects", "design", "test"),
    [
        ("abcdef", "paired", stats.ttest_rel(B, A)),
        ("uvwxyz", "unpaired", stats.ttest_ind(B, A, equal_var=False)),
    ],
)
def test_it_is_the_t_test_on_the_means_of_subjects(subjects, design, test):
    series = channels("abcdef", "rest", A) + channels(subjects, "task", B)[::-1]
    (row,) = contrasts(evidence(series, P=0.5)).itertuples()
    assert (row.condition_a, row.condition_b, row.design, row.note) == ("rest", "task", design, "")
    assert (row.difference, row.p_value, row.df) == approx(((B - A).mean(), test.pvalue, test.df))
    assert (row.ci_low, row.ci_high) == approx(tuple(test.confidence_interval()))
    assert (row.n_subjects_a, row.n_estimates_a) == (6, 18)


def test_subjects_without_a_partner_on_one_side_leave_the_pairs_alone():
    (row,) = contrasts(
        evidence(channels(range(6), "rest", A) + channels(range(5), "task", B[:5]))
    ).itertuples()
    assert row.p_value == approx(stats.ttest_rel(B[:5], A[:5]).pvalue)
    assert (row.n_paired, row.note) == (5, "Subjects in only one condition are left out: 1.")


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [
        ("a", "abcdef", "only one subject in rest."),
        ("a", "a", "only one subject in rest and task."),
        ([None] * 6, [None] * 6, "without subject labels"),
    ],
)
def test_without_two_subjects_a_group_there_is_no_interval_but_a_reason(first, second, why):
    a, b = A[: len(first)], B[: len(second)]
    table = contrasts(evidence(channels(first, "rest", a) + channels(second, "task", b)))
    assert table[["stderr", "ci_low", "ci_high", "p_value"]].isna().all(axis=None)
    assert table.difference[0] == approx(b.mean() - a.mean())
    assert why in table.note[0]


def test_every_pair_of_three_conditions_with_holms_adjustment():
    groups = {1: A, 2: B, 3: B + np.linspace(0.05, 0.06, 6)}
    table = contrasts(evidence([s for c, x in groups.items() for s in channels("abcdef", c, x)]))
    assert list(table.condition_a + table.condition_b) == ["12", "13", "23"]
    ordered = table.sort_values("p_value")
    assert list(ordered.p_holm) == approx(list((ordered.p_value * [3, 2, 1]).cummax().clip(0, 1)))


def test_two_transforms_of_a_recording_are_not_averaged():
    series = channels("abcdef", "rest", A) + channels("abcdef", "task", B)
    doubled = [(subject, condition, 2 * value) for subject, condition, value in series]
    table = contrasts(evidence(series + doubled, chain=["alpha"] * 48 + ["beta"] * 48))
    found = dict(zip(table.pipeline, table.difference / (B - A).mean(), strict=True))
    assert found == approx({"alpha": 1, "beta": 2})


@pytest.mark.parametrize(
    ("both", "only_a", "only_b"), [(5, 0, 0), (0, 4, 9), (6, 5, 3), (12, 1, 1), (2, 6, 6)]
)
def test_intervals_cover_with_any_overlap(both, only_a, only_b):
    """Subjects differ as much as their repeated values do. The error of a coverage is 0.009."""
    rng, everyone = np.random.default_rng(both), pd.RangeIndex(both + only_a + only_b)
    in_a, in_b = everyone[: both + only_a], everyone[only_a:]
    covered = []
    for _ in range(600):
        level = pd.Series(rng.normal(size=len(everyone)))
        a = level[in_a] + rng.normal(0, 0.7, len(in_a))
        b = level[in_b] + rng.normal(0.5, 1.2, len(in_b))
        found = difference(a, b)
        t = (found.mean_b - found.mean_a - 0.5) / np.sqrt(found.variance)
        covered.append(abs(t) <= stats.t.ppf(0.975, found.df))
    assert np.mean(covered) == approx(0.95, abs=0.03)
