"""Disagreement and classification, on cases worked out on paper."""

import numpy as np
import pytest
from evaluation.studies import NAN, fgn, study
from pytest import approx
from sklearn.metrics import roc_auc_score

DISAGREEMENT = [
    "cross_estimator_dispersion",
    "pairwise_estimator_disagreement",
    "family_level_disagreement",
]
CLASSIFICATION = ["roc_auc", "true_positive_rate", "false_positive_rate", "balanced_accuracy"]


def values(case, metric):
    rows = case.per_series[case.per_series.metric_name == metric]
    return {
        name: list(group.round(10))
        for name, group in rows.groupby("estimator_name", observed=True).value
    }


def mixed(metrics):
    # On the H scale the first record has 0.4, 0.6 and 0.8.
    points = {"Z": [0.4, 0.5, 0.5], "B": [0.1, NAN, NAN], "C": [0.6, 0.2, NAN]}
    return study(
        [fgn(0.5, 3)],
        points,
        metrics,
        estimands={"B": "d", "C": "beta"},
        families={"C": "spectral"},
    )


def test_disagreement_is_measured_on_the_h_scale():
    case = mixed(DISAGREEMENT)
    dispersion = values(case, "cross_estimator_dispersion")
    assert dispersion == {"__all_estimators__": approx([(0.08 / 3) ** 0.5, 0.05])}
    pairs = values(case, "pairwise_estimator_disagreement")
    assert pairs == {"Z__vs__B": [0.2], "Z__vs__C": [0.4, 0.1], "B__vs__C": [0.2]}
    families = values(case, "family_level_disagreement")
    assert families == {"family:temporal": [0.2], "family:spectral__vs__temporal": [0.3, 0.1]}


def test_the_smallest_minimum_applies():
    strict = [{"name": name, "min_estimators": 3} for name in DISAGREEMENT]
    assert values(mixed(strict), "family_level_disagreement") == {
        "family:spectral__vs__temporal": [0.3]
    }
    assert len(mixed([strict[0], DISAGREEMENT[1]]).rows(DISAGREEMENT[0], "__all_estimators__")) == 2


def test_memory_timescale_and_class_are_never_compared():
    points = {"A": [0.5], "B": [0.7], "T": [9.0], "C": [0.0], "D": [1.0]}
    estimands = {"T": "tau", "C": "class", "D": "class"}
    case = study([fgn(0.5, 1)], points, DISAGREEMENT, estimands=estimands)
    assert values(case, DISAGREEMENT[0]) == {
        "__all_estimators__": [0.1],
        "__all_estimators__:lrd_class": [0.5],
    }
    assert values(case, DISAGREEMENT[1]) == {"A__vs__B": [0.2], "C__vs__D": [1.0]}


def test_variants_are_compared_under_their_base_name():
    points = {"A::x": [0.4, 0.5], "A::y": [0.6, NAN], "A::z": [0.8, NAN], "B": [0.1, 0.1]}
    case = study([fgn(0.5, 2)], points, ["parameter_variant_sensitivity", "max_variant_drift"])
    assert values(case, "parameter_variant_sensitivity") == {"A": approx([(0.08 / 3) ** 0.5])}
    assert values(case, "max_variant_drift") == {"A": [0.4]}


def test_one_estimator_has_nothing_to_disagree_with():
    case = study(
        [fgn(0.5, 2)],
        {"A": [0.4, 0.5]},
        [*DISAGREEMENT, "max_variant_drift"],
        uncertainty={"paired": True},
    )
    assert case.per_series.empty and case.aggregate.empty and case.uncertainty.empty


def classify(cells, scores, metrics=CLASSIFICATION):
    return study(cells, {"A": scores, "H": scores}, metrics, estimands={"A": "class"})


@pytest.mark.parametrize(
    ("metric", "expected"), list(zip(CLASSIFICATION, [4.5 / 6, 2 / 3, 1 / 2, 7 / 12], strict=True))
)
def test_classification_pools_records(metric, expected):
    case = classify([fgn(0.5, 3), fgn(0.7, 1), fgn(0.9, 2)], [0.1, 0.5, NAN, 0.9, 0.5, 0.3])
    row = case.row(metric)
    assert row.value == approx(expected)
    assert (row.n_scored, row.n_positive, row.n_missing, row.n) == (5, 3, 1, 5)
    assert case.per_series.empty
    assert len(case.aggregate) == len(CLASSIFICATION)


def test_classification_is_null_without_both_classes():
    aggregate = classify([fgn(0.7, 2)], [0.9, 0.1]).aggregate
    assert len(aggregate) == 4
    assert aggregate[["value", "mcse"]].isna().all(axis=None)


def test_auc_is_scikit_learns_and_its_error_is_delongs():
    rng = np.random.default_rng(1)
    low, high = rng.normal(0, 1, 30).round(1), rng.normal(1, 1, 20).round(1)
    row = classify([fgn(0.5, 30), fgn(0.7, 20)], [*low, *high]).row("roc_auc")
    assert row.value == approx(roc_auc_score([0] * 30 + [1] * 20, [*low, *high]))
    wins = (np.sign(high[:, None] - low) + 1) / 2
    assert row.mcse == approx(
        np.sqrt(wins.mean(1).var(ddof=1) / 20 + wins.mean(0).var(ddof=1) / 30)
    )
