"""The process that workers are forked from. This imports little, so that it can start first."""

import atexit
import multiprocessing.forkserver
import os
import signal
import sys
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec

from lrdbench.campaign.engine.host import make_room_for_sockets

# Snakemake gives a job one core, so the libraries inside it get one thread.
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)


@cache
def start_forkserver() -> None:
    """It loads the workers' libraries while this process goes on."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"), PYTHONSAFEPATH="1")
    # A new process imports its parent's script, here all of Snakemake, unless it is this.
    sys.modules["__main__"].__spec__ = ModuleSpec("__main__", None)
    multiprocessing.set_forkserver_preload(["lrdbench.campaign.engine.preload"])
    make_room_for_sockets()
    multiprocessing.forkserver.ensure_running()
    atexit.register(_stop_if_unused)


def _stop_if_unused() -> None:
    """It would otherwise finish loading first, and hold our output's pipe open until then."""
    pid = getattr(multiprocessing.forkserver._forkserver, "_forkserver_pid", None)
    if pid and not multiprocessing.active_children():
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL)
