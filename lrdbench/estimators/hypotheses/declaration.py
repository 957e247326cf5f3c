"""A test is an estimator of a p-value that declares its null hypothesis and keeps its statistic."""

from functools import partial
from typing import Any

from lrdbench.core.arrays import Vector
from lrdbench.core.estimands import Estimand, Null
from lrdbench.core.parameters import Params
from lrdbench.estimators.registry import Fit, Method, estimator

STATISTIC = "statistic"

hypothesis_test = partial(
    estimator, family="test", estimand=Estimand.P_VALUE, columns=(STATISTIC,), n_bootstrap=0
)


def null_of(method: Method, params: Params) -> Null | None:
    """A built-in test's parameter ``d``, once checked, replaces its usual null."""
    usual = method.null_hypothesis
    return Null.of_d(float(params["d"])) if usual and "d" in params else usual


def outcome(statistic: Vector, p_value: Vector, **diagnostics: Any) -> Fit:
    return Fit(p_value, diagnostics=diagnostics, columns={STATISTIC: statistic})
