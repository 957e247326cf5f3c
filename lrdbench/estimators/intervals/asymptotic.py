"""Normal intervals from an estimator's own standard error."""

from statistics import NormalDist

import numpy as np

from lrdbench.estimators.interval_registry import Bounds, interval_method
from lrdbench.estimators.intervals.points import PointEstimates
from lrdbench.estimators.registry import Method


def _objection(method: Method) -> str | None:
    if method.has_stderr:
        return None
    return "there is no standard error to make it from; use calibrated or block_bootstrap"


@interval_method(
    "asymptotic", basis="from the standard error, assuming {assumes}", objection=_objection
)
def asymptotic(points: PointEstimates) -> Bounds:
    """The estimate, plus or minus a normal quantile times its standard error."""
    quantiles = [NormalDist().inv_cdf((1 + q) / 2) for q in points.estimator.shared.ci_levels]
    point, half_width = points.point[:, None], np.outer(points.stderr, quantiles)
    warnings = {"standard_error_missing": np.isnan(points.stderr)}
    return Bounds(point - half_width, point + half_width, warnings=warnings)
