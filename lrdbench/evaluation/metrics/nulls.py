"""How often long memory is reported where there is none."""

from functools import partial

import numpy as np

from lrdbench.core.estimands import Estimand, convert
from lrdbench.core.metric_traits import Topic
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.registry import SYNTHETIC, metric
from lrdbench.evaluation.terms import Grid, Terms

null_metric = partial(
    metric,
    topic=Topic.FALSE_CALLS,
    headline=True,
    unit="1",
    modes=SYNTHETIC,
    requires_truth=True,
    null_policy="skip_non_null_truth",
)


@null_metric("persistence_exceedance_rate", symbol="PersistenceExceedance")
@null_metric("false_positive_lrd_rate", symbol="FPR", words="false positive LRD rate")
def exceedance(
    fits: Fits, *, threshold: float | None = None, null_max: float | None = None
) -> Terms:
    """The share of valid estimates at or above `threshold`, where the truth is at most `null_max`.

    By default these are H = 0.6 and H = 0.5, converted for estimators of d (0.1 and 0) and of
    beta (0.2 and 0). A value that you give is not converted: each estimator meets it on its own
    scale. A timescale has no such defaults and takes 0.6 and 0.5 as they are. This is a
    threshold on a point estimate, not a test with a stated size. `false_positive_lrd_rate` and
    `persistence_exceedance_rate` are one metric under two names.
    """
    is_null = fits.truth <= _on_each_scale(fits, null_max, default_h=0.5)
    return Terms(fits.point >= _on_each_scale(fits, threshold, default_h=0.6), is_null & fits.valid)


def _on_each_scale(fits: Fits, given: float | None, default_h: float) -> Grid:
    if given is not None:
        return np.array(given)
    scales = [estimand if estimand.is_memory else Estimand.H for estimand in fits.estimands]
    # Rounded as truths are, so that H = 0.6 is d = 0.1.
    return np.array([round(convert(default_h, Estimand.H, scale), 14) for scale in scales])
