"""A process that runs calls, so that a segfault or a hang costs one call and not the run."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from importlib.machinery import ModuleSpec
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from lrdbench.core.errors import LrdbenchError

T = TypeVar("T")

_SECONDS_TO_EXIT = 5
_THREADED = ("OMP", "OPENBLAS", "MKL", "NUMBA")
_ENVIRONMENT = {
    # Snakemake gives a job one core, so the libraries inside it get one thread.
    **{f"{library}_NUM_THREADS": "1" for library in _THREADED},
    "VECLIB_MAXIMUM_THREADS": "1",
    # So that a random.py in the working directory is not taken for Python's.
    "PYTHONSAFEPATH": "1",
    # Arrow's own allocator keeps what it frees from NumPy, which adds a half to a worker's memory.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}
_STARTING = threading.Lock()


class WorkerLost(LrdbenchError):
    """A worker crashed, ran out of time or lacked something. The message is a failure reason."""


class Worker:
    """One process, started when it is first needed and again after it is lost.

    Ready-made process pools do not suit: some cannot end a call, and others wait for ever on a
    process that exits with status 0.
    """

    def __init__(self, start_method: str = "forkserver") -> None:
        self._start_method = start_method
        self._one_call = threading.Lock()
        self._process: BaseProcess | None = None
        self._stopped = False

    def call(self, function: Callable[..., T], *args: Any, timeout: float | None = None) -> T:
        with self._one_call:
            answer = self._ask(pickle.dumps((function, args)), timeout)
        result, error = pickle.loads(answer)
        if error:
            raise error
        return result

    def start(self, function: Callable[..., Any], *args: Any) -> None:
        """Call in the background, ignoring the result and any error."""

        def call() -> None:
            with suppress(Exception):
                self.call(function, *args)

        threading.Thread(target=call, daemon=True).start()

    def stop(self) -> None:
        if not self._stopped:  # kill only once, since the process id may later be reused
            self._stopped = True
            self._kill()

    def _ask(self, task: bytes, timeout: float | None) -> bytes:
        process = self._running()
        in_time = True
        with suppress(EOFError, OSError):  # the pipe closed, as it does when the process ends
            self._pipe.send_bytes(task)
            ready = wait([self._pipe, process.sentinel], timeout)
            in_time = bool(ready)
            if self._pipe in ready:
                return self._pipe.recv_bytes()
        process.join(_SECONDS_TO_EXIT if in_time else 0)
        self._kill()
        process.join()
        self._process, code = None, process.exitcode or 0
        if not in_time:
            raise WorkerLost(f"timeout: not done after {timeout:g} s (fit_timeout)")
        if code == -signal.SIGALRM:
            raise WorkerLost("timeout: not done in time (fit_timeout)")
        names = {-number: number.name for number in signal.Signals}
        cause = names.get(code, f"exit code {code}")
        raise WorkerLost(f"worker_crashed: the process ended with {cause}")

    def _running(self) -> BaseProcess:
        if self._process is None or not self._process.is_alive():
            context: Any = multiprocessing.get_context(self._start_method)
            self._pipe, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,))
            with theirs, starting_processes():
                process.start()
            self._process = process
        if self._stopped:
            self._kill()
        return self._process

    def _kill(self) -> None:
        if (process := self._process) and process.pid:
            process.kill()
            with suppress(OSError):  # nothing is left of its group
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def starting_processes() -> Iterator[None]:
    """Set what a new process inherits, and then put this one's own settings back."""
    main = sys.modules["__main__"]
    with _STARTING:
        spec, before = getattr(main, "__spec__", None), {k: os.getenv(k) for k in _ENVIRONMENT}
        # A new process runs its parent's main script again, unless its spec has this name. That
        # would import all of Snakemake, or repeat a user's script.
        main.__spec__ = ModuleSpec("__main__", None)
        os.environ.update(_ENVIRONMENT)
        try:
            yield
        finally:
            main.__spec__ = spec
            for name, value in before.items():
                if value is None:
                    del os.environ[name]
                else:
                    os.environ[name] = value


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Limit the time of one step of a long call, inside a worker.

    The alarm signal ends the process, even while it runs compiled code.
    """
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, seconds or 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _serve(pipe: Connection) -> None:
    """A worker's main loop: receive a task, run it, and send back the answer."""
    # Start a process group, so that Ctrl-C does not reach the worker, and any process that a
    # plug-in starts is killed along with it.
    os.setpgid(0, 0)
    os.environ.pop("PYTHONSAFEPATH", None)  # a user's script must find its neighbours
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # a terminal may stop such a group from writing
    os.dup2(2, 1)  # what a plug-in prints must not mix with the key=value lines
    sys.stdout = sys.stderr
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            task = pipe.recv_bytes()
            pipe.send_bytes(_answer(task))


def _answer(task: bytes) -> bytes:
    """Run a task, and return ``(result, None)`` or ``(None, error)``, pickled."""
    try:
        function, args = pickle.loads(task)
        with chdir("."):
            return pickle.dumps((function(*args), None))
    except MemoryError:
        return pickle.dumps((None, WorkerLost("worker_crashed: out of memory")))
    except (LrdbenchError, OSError) as error:
        return pickle.dumps((None, error))
    except BaseException:  # a bug of ours; send its traceback, since the exception may not pickle
        return pickle.dumps((None, RuntimeError(traceback.format_exc())))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os.killpg(0, signal.SIGKILL)
