"""Numba kernels that cost nothing until they are called.

Importing Numba takes half a second, which planning and dry runs should not pay.
"""

import functools
from collections.abc import Callable
from typing import Any

# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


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

        options = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": _FAST_MATH}
        return numba.njit(**options)(self._function)

    @property
    def _numba_type_(self) -> Any:
        return self.dispatcher._numba_type_

    def __call__(self, *args: Any) -> Any:
        return self.dispatcher(*args)


def compiled(function: Callable[..., Any]) -> Compiled:
    return Compiled(function)
