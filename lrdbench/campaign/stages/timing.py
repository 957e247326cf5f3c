"""A fit's runtime, measured in one way however the work was split into jobs.

A series takes far less time in a large batch than alone, and a first call runs on cold caches.
So a few series of each batch are fitted again, singly, and the batch gets their median time.
"""

import time
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Kind
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.estimates import Estimates
from lrdbench.manifest.model import Manifest

_CALLS = 3
# Once calls have taken this long, cold caches no longer matter.
_ENOUGH_SECONDS = 0.005


def ranks_on_runtime(manifest: Manifest) -> bool:
    labels = {request.label for request in manifest.metrics if request.name == "runtime"}
    return any(labels & set(board.component_metrics) for board in manifest.settings.leaderboards)


def time_single_calls(
    estimator: Estimator, x: Batch, kind: Kind, seeds: Sequence[int], estimates: Estimates
) -> None:
    """Replace the runtimes of the valid fits."""
    valid = np.flatnonzero(~np.isnan(estimates.point))
    if not valid.size or np.isnan(x).any():  # a series with gaps is fitted alone anyway
        return
    # A user's first call may include imports; a built-in has been warmed up.
    is_measured = len(x) == 1 and not estimator.method.caller
    if is_measured and estimates.runtime_seconds[0] > _ENOUGH_SECONDS:
        return
    seconds: list[float] = []
    for row in (valid[(2 * call + 1) * valid.size // (2 * _CALLS)] for call in range(_CALLS)):
        if sum(seconds) < _ENOUGH_SECONDS:
            started = _cpu_seconds()
            with suppress(Exception):  # the fit itself has worked; only its time is wanted
                estimator.apply(x[row : row + 1], estimator.kind_of(kind), seeds[row : row + 1])
            seconds.append(_cpu_seconds() - started)
    estimates.runtime_seconds[valid] = sorted(seconds)[(len(seconds) - 1) // 2]


def _cpu_seconds() -> float:
    """Of this process, and of the commands that it has run."""
    import resource  # not on Windows, where a dry run still imports this module

    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
