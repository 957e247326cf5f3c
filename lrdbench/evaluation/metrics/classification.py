"""How well the scores of ``lrd_class`` estimators separate long memory from its look-alikes."""

from collections.abc import Callable
from functools import partial
from itertools import compress

import numpy as np

from lrdbench.core.estimands import Mode, Role
from lrdbench.core.metric_traits import Topic
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.registry import metric
from lrdbench.evaluation.terms import Grid, Rule, Terms

class_metric = partial(
    metric,
    topic=Topic.CLASSIFICATION,
    has_record_rows=False,
    by_stratum=False,
    unit="1",
    modes=(Mode.GROUND_TRUTH,),
    requires_truth=True,
    roles=(Role.SCORE,),
)

_SUM_OF_CLASS_MEANS = Rule(
    combine=lambda parts: parts[0] / parts[1] + parts[2] / parts[3],
    pooled=True,
    across="pooled_over_records",
)


def _pooled(fits: Fits, credit: Callable[[Grid, Grid, Grid], Grid]) -> Terms:
    """The mean of ``credit(score, positive, negative)`` on positives, plus that on negatives."""
    score, label = fits.point[:, fits.is_classifier], fits.truth[:, fits.is_classifier]
    scored = np.isfinite(score)
    positive, negative = scored & (label >= 0.5), scored & (label < 0.5)
    earned = credit(score, positive, negative)
    parts = {
        "positive_credit": np.where(positive, earned, 0),
        "positive": positive,
        "negative_credit": np.where(negative, earned, 0),
        "negative": negative,
    }
    return Terms(
        score,
        np.isfinite(label),
        names=list(compress(fits.names, fits.is_classifier)),
        rule=_SUM_OF_CLASS_MEANS,
        parts=parts,
        totals={"n_scored": (positive | negative).sum(axis=0), "n_positive": positive.sum(axis=0)},
    )


def _share_below(scores: Grid, others: Grid) -> Grid:
    others = np.sort(others)
    twice = np.searchsorted(others, scores, "left") + np.searchsorted(others, scores, "right")
    return twice / (2 * others.size)


def _placements(score: Grid, positive: Grid, negative: Grid) -> Grid:
    """For each record, the share of the other class's records that it is ranked correctly with.

    Either class's mean is the AUC. The negatives' shares are centred, so that they add their
    sampling error to the sum and nothing to its value.
    """
    credit = np.zeros(score.shape)
    for own, high, low, out in zip(score.T, positive.T, negative.T, credit.T, strict=True):
        if high.any() and low.any():
            out[high] = _share_below(own[high], own[low])
            out[low] = 1 - _share_below(own[low], own[high]) - out[high].mean()
    return credit


@class_metric(
    "roc_auc",
    symbol="AUC",
    words="ROC AUC",
    order=1,
    headline=True,
    maximise=True,
    aggregation_rule="rank_auc",
)
def roc_auc(fits: Fits, *, threshold: float = 0.5) -> Terms:
    """The share of positive-negative pairs of records in which the positive scores higher.

    Ties count one half, and 0.5 is chance. `threshold` is recorded and has no effect. Like every
    classification metric it pools all valid fits on labelled records, so it weights records and
    not strata, has only a global row, and is null if either class is absent.
    """
    return _pooled(fits, _placements)


@class_metric(
    "true_positive_rate", symbol="TPR", order=3, maximise=True, aggregation_rule="tpr_at_threshold"
)
def true_positive_rate(fits: Fits, *, threshold: float = 0.5) -> Terms:
    """The share of long-memory records that score at least `threshold`, pooled over strata."""
    return _pooled(fits, lambda score, positive, _: positive & (score >= threshold))


@class_metric("false_positive_rate", symbol="FPRc", aggregation_rule="fpr_at_threshold")
def false_positive_rate(fits: Fits, *, threshold: float = 0.5) -> Terms:
    """The share of records without long memory that score at least `threshold`, pooled."""
    return _pooled(fits, lambda score, _, negative: negative & (score >= threshold))


@class_metric(
    "balanced_accuracy",
    symbol="BAcc",
    order=2,
    headline=True,
    maximise=True,
    aggregation_rule="balanced_accuracy",
)
def balanced_accuracy(fits: Fits, *, threshold: float = 0.5) -> Terms:
    """The mean of the true positive and the true negative rate at `threshold`; 0.5 is chance."""
    return _pooled(fits, lambda score, positive, _: ((score >= threshold) == positive) / 2)
