"""Imported once by the process that workers are forked from, so that each starts at once."""

# ruff: noqa: E402
import atexit
import gc
import os

from lrdbench.campaign.workers.forkserver import collect_garbage_rarely

collect_garbage_rarely()

import numba
import scipy.fft  # noqa: F401

from lrdbench.campaign.jobs import aggregate, bootstrap, collect, export_records, seal, tabulate  # noqa: F401
from lrdbench.estimators.registry import ESTIMATORS

ESTIMATORS.names()
numba.njit(lambda: None)()  # Numba sets itself up on first use, which each worker would repeat
gc.freeze()  # so that workers neither scan nor copy what is loaded
# Taking these modules apart would hold the command's output open for another second.
atexit.register(os._exit, 0)
