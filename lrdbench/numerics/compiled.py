"""Numba kernels that cost nothing until they are called.

Importing Numba takes half a second, which planning and dry runs should not pay.
"""

import functools
import hashlib
import pickle
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
}
_LANES_SOURCES = [Path(__file__).with_name(name) for name in ("lanes.py", "lanes_llvm.py")]


class Compiled:
    """A function that is compiled on first use, and cached on disk.

    One kernel may call another. Keep both in one file: Numba's cache does not notice an edit
    to a callee in another.

    Every new install waits for the compiler, so write plain loops. Each NumPy function or array
    expression in a kernel adds up to half a second, and assigning an array to a slice adds two.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self._function = function

    @functools.cached_property
    def dispatcher(self) -> Any:
        import numba

        from lrdbench.numerics import lanes_llvm  # noqa: F401

        try:
            dispatcher = numba.njit(cache=True, **_OPTIONS)(self._function)
        except RuntimeError:  # neither the install nor the user's cache folder is writable
            _announce("no cache folder is writable, so kernels compile anew; set NUMBA_CACHE_DIR")
            return numba.njit(**_OPTIONS)(self._function)
        cache = _KernelCache(Path(dispatcher.stats.cache_path), self._function, numba.__version__)
        dispatcher._cache._cache_file = cache
        return dispatcher

    @property
    def _numba_type_(self) -> Any:
        return self.dispatcher._numba_type_

    def __call__(self, *args: Any) -> Any:
        return self.dispatcher(*args)


def compiled(function: Callable[..., Any]) -> Compiled:
    return Compiled(function)


class _KernelCache:
    """Stands in for Numba's index of a kernel's files, which two processes can corrupt.

    Numba numbers the files, so a process may load what another compiled for another CPU or other
    argument types. Here a file is named by a hash of all that decides its content.
    """

    def __init__(self, folder: Path, function: Callable[..., Any], version: str) -> None:
        source = Path(function.__code__.co_filename)
        self._folder, self._name = folder, f"{source.stem}.{function.__name__}"
        options = sorted(_OPTIONS["fastmath"]), _OPTIONS["nogil"], _OPTIONS["error_model"]
        code = [path.read_bytes() for path in (source, *_LANES_SOURCES)]
        self._origin = repr((code, function.__qualname__, options, version, sys.version))

    def load(self, key: Any) -> Any:
        try:
            return pickle.loads(self._path(key).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            _announce("compiling kernels for this machine; they are cached for later runs")
            return None

    def save(self, key: Any, compiled_code: Any) -> None:
        from numba.core.serialize import dumps

        partial = self._folder / f"{uuid.uuid4().hex}.partial"
        with suppress(OSError):  # a full disk only means compiling again
            try:
                partial.write_bytes(dumps(compiled_code))
                partial.replace(self._path(key))
            finally:
                partial.unlink(missing_ok=True)

    def _path(self, key: Any) -> Path:
        """``key`` holds the argument types, and the CPU with its features."""
        digest = hashlib.sha256(f"{self._origin}{key!r}".encode()).hexdigest()[:20]
        return self._folder / f"{self._name}.{digest}.nbc"


@functools.cache
def _announce(message: str) -> None:
    erase_progress_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(f"{erase_progress_bar}note={message}", file=sys.stderr, flush=True)
