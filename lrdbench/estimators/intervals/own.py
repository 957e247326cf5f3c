"""The interval that an estimator gives with its estimate."""

import numpy as np

from lrdbench.estimators.intervals.registry import Bounds, Fitted, interval_method
from lrdbench.estimators.registry import Method


def _objection(method: Method) -> str | None:
    return None if method.has_interval else "it has no interval of its own"


@interval_method("own", objection=_objection)
def own(fitted: Fitted) -> Bounds:
    """The estimator's own, such as a credible interval or the `ci` of your `Estimate`."""
    missing = np.isfinite(fitted.high - fitted.low).sum(axis=1) == 0
    return Bounds(fitted.low, fitted.high, warnings={"own_interval_missing": missing})
