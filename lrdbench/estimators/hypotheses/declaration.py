"""A test is an estimator of a p-value that declares its null hypothesis and keeps its statistic."""

from functools import partial
from typing import Any

from lrdbench.core.arrays import Vector
from lrdbench.core.estimands import Estimand
from lrdbench.estimators.registry import Fit, estimator

STATISTIC = "statistic"

hypothesis_test = partial(
    estimator, family="test", estimand=Estimand.P_VALUE, columns=(STATISTIC,), n_bootstrap=0
)


def outcome(statistic: Vector, p_value: Vector, **diagnostics: Any) -> Fit:
    return Fit(p_value, diagnostics=diagnostics, columns={STATISTIC: statistic})
