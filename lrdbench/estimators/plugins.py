"""Users' own estimators, as the same `Method` that a built-in is."""

import importlib.metadata
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from lrdbench.core.arrays import Batch
from lrdbench.core.errors import InputError, unknown
from lrdbench.core.estimands import Estimand, Kind, Null, Role
from lrdbench.core.parameters import Params
from lrdbench.core.plugins.calling import (
    SEED_LIMIT,
    Caller,
    failure_of,
    next_global_draws,
    seed_globally,
)
from lrdbench.core.plugins.loading import UserFunction
from lrdbench.estimators.registry import ESTIMATORS, Fit, Method
from lrdbench.estimators.user_estimates import UserEstimates

ENTRY_POINT_GROUP = "lrdbench.estimators"


def wrap(
    function: Callable[..., Any] | Caller,
    name: str,
    estimand: Estimand = Estimand.H,
    takes: Kind = Kind.NOISE,
    *,
    batched: bool = False,
    null_hypothesis: Null | None = None,
) -> Method:
    """Make a method of a function of one series or, if ``batched``, of a series a row."""
    caller = function if isinstance(function, Caller) else Caller(function)
    caller = replace(caller, supplied=(*caller.supplied, "t"))

    def kernel(x: Batch, seeds: Sequence[int], /, **params: Any) -> Fit:
        out = UserEstimates(len(x), estimand.role)
        with caller.session():
            if not (batched and len(x) > 1 and _fit_together(caller, x, params, out)):
                for row, seed in enumerate(seeds):
                    series = x[row : row + 1] if batched else x[row]
                    try:
                        out.add(range(row, row + 1), caller(series.copy(), seed, params))
                    except BaseException as error:
                        out.failures[row] = failure_of(error)
        return out.fit()

    return Method(
        name=name,
        function=kernel,
        caller=caller,
        family="plugin",
        estimand=estimand,
        takes=takes,
        null_hypothesis=null_hypothesis,
        batched=batched,
        seeded=True,
        seed_limit=SEED_LIMIT if "seed" in caller.keys else None,
        has_stderr=True,
        has_interval=True,
        n_bootstrap=0 if estimand.role is Role.P_VALUE else 200,
        cost=(lambda n: 3e-8 * n) if batched else (lambda n: 1e-6 * n),
    )


def _fit_together(caller: Caller, x: Batch, params: Params, out: UserEstimates) -> bool:
    """False if the rows must go one by one: to find those that fail, or to give each its seed."""
    if caller.wants("rng", params) or caller.wants("seed", params):
        return False
    try:
        value = caller(x.copy(), 0, params)
        after = next_global_draws()
        seed_globally(0)
        if after != next_global_draws():
            return False
        out.add(range(len(x)), value)
    except BaseException as error:
        failure_of(error)
        return False
    return True


@cache
def installed() -> dict[str, str]:
    """Name -> ``module:function`` of estimators that packages register. Built-in names win."""
    points = importlib.metadata.entry_points(group=ENTRY_POINT_GROUP)
    return {point.name: point.value for point in points if point.name not in ESTIMATORS}


def find_method(name: str) -> Method:
    """A built-in estimator, or one that an installed package registers."""
    if name in ESTIMATORS:
        return ESTIMATORS[name]
    if name not in installed():
        raise InputError(unknown("estimator", name, [*ESTIMATORS.names(), *installed()]))
    return wrap(UserFunction.find(installed()[name], Path.cwd()).load(), name)
