"""Imported once by the process that workers are forked from, so that each starts at once."""

# ruff: noqa: E402
import gc

gc.disable()  # garbage collection would only scan modules that stay loaded

import numpy as np
import pyarrow.parquet  # noqa: F401
import scipy.fft  # noqa: F401

from lrdbench.campaign.jobs import run_folder  # noqa: F401
from lrdbench.core.arrays import read_only
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.numerics.rows import partial_sums

ESTIMATORS.names()
partial_sums(read_only(np.zeros((1, 2))), centre=True)  # the first kernel sets Numba up
gc.enable()
gc.freeze()  # so that workers neither scan nor copy what is loaded
