"""The interval that an estimator gives with its estimate."""

import numpy as np

from lrdbench.estimators.interval_registry import Bounds, interval_method
from lrdbench.estimators.intervals.points import PointEstimates
from lrdbench.estimators.registry import Method


def _objection(method: Method) -> str | None:
    return None if method.has_interval else "it has no interval of its own"


@interval_method("own", basis="the estimator's own, assuming {assumes}", objection=_objection)
def own(points: PointEstimates) -> Bounds:
    """The estimator's own, such as a credible interval or the `ci` of your `Estimate`."""
    missing = np.isfinite(points.high - points.low).sum(axis=1) == 0
    return Bounds(points.low, points.high, warnings={"own_interval_missing": missing})
