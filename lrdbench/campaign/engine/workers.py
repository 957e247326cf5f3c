"""Worker processes, fed from Snakemake's job threads.

In a bare thread a segfault would end the run and a hang would outlast every signal.
"""

import multiprocessing.forkserver
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from typing import Any, TypeVar

import pebble

from lrdbench.campaign.engine.host import make_room_for_sockets
from lrdbench.core.errors import LrdbenchError

T = TypeVar("T")

# Snakemake gives a job one core, so the libraries inside it get one thread.
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)


class WorkerLost(LrdbenchError):
    """A worker crashed or ran out of time. The message serves as a failure reason."""


class Worker:
    """One process, replaced when it is lost. Each has its own pool, so no loss touches another."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("forkserver")
        self._pool = pebble.ProcessPool(1, initializer=_set_up_worker, context=context)

    def call(self, function: Callable[..., T], *args: Any, timeout: float | None = None) -> T:
        try:
            return self._pool.schedule(function, args, timeout=timeout).result()
        except pebble.ProcessExpired as error:
            code = error.exitcode
            cause = signal.Signals(-code).name if code < 0 else f"exit code {code}"
            raise WorkerLost(f"worker_crashed: the process ended with {cause}") from None
        except TimeoutError:
            raise WorkerLost(f"timeout: not done after {timeout:g} s (fit_timeout)") from None
        except MemoryError:
            raise WorkerLost("worker_crashed: out of memory") from None

    def start(self, function: Callable[..., Any], *args: Any) -> None:
        """Call without waiting for the result."""
        self._pool.schedule(function, args)

    def stop(self) -> None:
        self._pool.stop()

    def join(self) -> None:
        self._pool.join()


class Workers:
    """As many workers as there are jobs at once, started when they are first needed."""

    def __init__(self) -> None:
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"), PYTHONSAFEPATH="1")
        # After a kill, Python's resource tracker frees the pools' locks; it need not say so.
        sys.warnoptions.append("ignore:resource_tracker")
        # A new process imports its parent's script, here all of Snakemake, unless it is this.
        sys.modules["__main__"].__spec__ = ModuleSpec("__main__", None)
        multiprocessing.set_forkserver_preload(["lrdbench.campaign.engine.preload"])
        make_room_for_sockets()
        multiprocessing.forkserver.ensure_running()
        # The stages that write the run folder come one after another, and share their imports.
        self.for_run_folder = Worker()
        self._all = [self.for_run_folder]

    @contextmanager
    def borrow(self) -> Iterator[Worker]:
        try:
            worker = self._idle.get_nowait()
        except queue.Empty:
            worker = Worker()
            self._all.append(worker)
        try:
            yield worker
        finally:
            self._idle.put(worker)

    def call(self, function: Callable[..., T], *args: Any) -> T:
        with self.borrow() as worker:
            return worker.call(function, *args)

    def close(self) -> None:
        for worker in self._all:
            worker.stop()
        for worker in self._all:
            worker.join()


def _set_up_worker() -> None:
    os.dup2(2, 1)  # what a plug-in prints must not mix with the key=value lines
    sys.stdout = sys.stderr
    # The default action works inside compiled code too, where a Python handler would wait.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
