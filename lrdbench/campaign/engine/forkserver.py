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
    """Start the process early, so that it loads the workers' libraries in the background."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"), PYTHONSAFEPATH="1")
    # A new process imports its parent's main script, which here would import all of Snakemake.
    # Multiprocessing skips that when the script's spec is named "__main__".
    sys.modules["__main__"].__spec__ = ModuleSpec("__main__", None)
    multiprocessing.set_forkserver_preload(["lrdbench.campaign.engine.preload"])
    make_room_for_sockets()
    multiprocessing.forkserver.ensure_running()
    atexit.register(_stop_if_unused)


def _stop_if_unused() -> None:
    """Kill the fork server at exit, or it would keep our output open until it has loaded."""
    pid = getattr(multiprocessing.forkserver._forkserver, "_forkserver_pid", None)
    if pid and not multiprocessing.active_children():
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL)
