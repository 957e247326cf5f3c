"""Imported once by the process that workers are forked from, so that each starts at once."""

# ruff: noqa: E402
import gc

from lrdbench.campaign.workers.forkserver import collect_garbage_rarely

collect_garbage_rarely()

import scipy.fft  # noqa: F401

from lrdbench.campaign.jobs import aggregate, bootstrap, collect, export_records, seal, tabulate  # noqa: F401
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.numerics.compiled import load_numba

ESTIMATORS.names()
load_numba()
gc.freeze()  # so that workers neither scan nor copy what is loaded
