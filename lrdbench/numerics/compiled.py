"""Numba kernels that cost nothing until they are called.

Importing Numba takes half a second, which planning and dry runs should not pay.
"""

import fcntl
import functools
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
}

_this_thread = threading.local()


class Compiled:
    """A function that is compiled on first use, and cached on disk.

    One kernel may call another. Keep both in one file: Numba's cache does not notice an edit
    to a callee in another.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self._function = function

    @functools.cached_property
    def dispatcher(self) -> Any:
        import numba

        try:
            dispatcher = numba.njit(cache=True, **_OPTIONS)(self._function)
        except RuntimeError:  # neither the install nor the user's cache folder is writable
            _announce("no cache folder is writable, so kernels compile anew; set NUMBA_CACHE_DIR")
            dispatcher = numba.njit(**_OPTIONS)(self._function)
        dispatcher.compile = _taking_turns()(dispatcher.compile)
        return dispatcher

    @property
    def _numba_type_(self) -> Any:
        return self.dispatcher._numba_type_

    def __call__(self, *args: Any) -> Any:
        return self.dispatcher(*args)


def compiled(function: Callable[..., Any]) -> Compiled:
    return Compiled(function)


@contextmanager
def _taking_turns() -> Iterator[None]:
    """Of workers that start together, one compiles a kernel and the others load it."""
    from numba.core import event
    from numba.core.compiler_lock import global_compiler_lock

    class Announcer(event.Listener):
        def on_start(self, _: Any) -> None:
            _announce("compiling kernels for this machine; they are cached for later runs")

        def on_end(self, _: Any) -> None:
            pass

    if getattr(_this_thread, "has_turn", False):  # a kernel that another one calls
        yield
        return
    # This file serves as the lock, since even a read-only install has it.
    with global_compiler_lock, Path(__file__).open("rb") as lock:
        with suppress(OSError):  # without it the work is only repeated: the cache is atomic
            fcntl.flock(lock, fcntl.LOCK_EX)
        _this_thread.has_turn = True
        try:
            with event.install_listener("numba:compile", Announcer()):
                yield
        finally:
            _this_thread.has_turn = False


@functools.cache
def _announce(message: str) -> None:
    erase_progress_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(f"{erase_progress_bar}note={message}", file=sys.stderr, flush=True)
