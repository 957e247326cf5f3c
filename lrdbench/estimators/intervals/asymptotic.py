"""Normal intervals from an estimator's own standard error."""

from statistics import NormalDist

import numpy as np

from lrdbench.estimators.intervals.registry import Bounds, Fitted, interval_method
from lrdbench.estimators.registry import Method


def _objection(method: Method) -> str | None:
    if method.has_stderr:
        return None
    return "there is no standard error to make it from; use block_bootstrap or calibrated"


@interval_method("asymptotic", objection=_objection)
def asymptotic(fitted: Fitted) -> Bounds:
    """The estimate, plus or minus a normal quantile times its standard error."""
    quantiles = [NormalDist().inv_cdf((1 + q) / 2) for q in fitted.estimator.shared.ci_levels]
    point, half_width = fitted.point[:, None], np.outer(fitted.stderr, quantiles)
    warnings = {"standard_error_missing": np.isnan(fitted.stderr)}
    return Bounds(point - half_width, point + half_width, warnings=warnings)
