"""How many Fourier frequencies a spectral estimator uses: ``m``, or ``m_power``."""

import math
from collections.abc import Callable

from lrdbench.core.parameters import Params
from lrdbench.estimators.registry import require_length


def check_bandwidth(params: Params, *, least: int = 2) -> None:
    """The ``check`` of an estimator whose ``m`` and ``m_power`` both default to None."""
    if params["m"] is not None and params["m_power"] is not None:
        raise ValueError("give m or m_power, not both")
    if params["m"] is not None and params["m"] < least:
        raise ValueError(f"m must be at least {least}")


def power_of(n: int, exponent: float) -> int:
    """floor(n^exponent), where 1024^0.6 is 64 although floating point makes it 63.99..."""
    return math.floor(n**exponent * (1 + 1e-14))


def bandwidth(
    n: int,
    m: int | None,
    m_power: float | None,
    *,
    default: float | Callable[[int], int],
    least: int,
    most: Callable[[int], int] = lambda n: n // 2 - 1,
) -> int:
    """The bandwidth asked for, cut to ``most(n)``. Raises `TooShort` if that is under ``least``.

    ``default`` is an exponent of n, or a function of n.
    """

    def at(length: int) -> int:
        rule = default if m_power is None else m_power
        wanted = m or (rule(length) if callable(rule) else power_of(length, rule))
        return min(wanted, most(length))

    require_length(n, lambda length: at(length) >= least)
    return at(n)
