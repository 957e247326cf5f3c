"""Imported once by the process that workers are forked from, so that each starts at once."""

# ruff: noqa: E402
import gc

from lrdbench.campaign.workers.forkserver import collect_garbage_rarely

collect_garbage_rarely()

import scipy.fft  # noqa: F401

from lrdbench.campaign.jobs import collect as exports  # noqa: F401
from lrdbench.campaign.jobs import (
    results,  # noqa: F401
    run_folder,  # noqa: F401
)
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.numerics.compiled import load_numba
from lrdbench.runs import seal  # noqa: F401

ESTIMATORS.names()
load_numba()
gc.freeze()  # so that workers neither scan nor copy what is loaded
