"""`multifractal`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lrdbench.core.arrays import Lengths, Vector
from lrdbench.core.errors import InputError
from lrdbench.estimators.api import estimate

_CURVES = ("q", "h", "alpha", "f", "scales")


@dataclass(frozen=True, eq=False)
class Multifractal:
    """What `multifractal` returns. ``h``, ``alpha`` and ``f`` have a value for each ``q``."""

    q: Vector = field(repr=False)
    h: Vector = field(repr=False)
    alpha: Vector = field(repr=False)
    f: Vector = field(repr=False)
    scales: Lengths = field(repr=False)
    c2: float
    width: float
    pvalue: float
    # For h, alpha, f, c2 and width: the surrogates' 5%, 50% and 95% points, along the first axis.
    surrogate_quantiles: Mapping[str, np.ndarray] = field(repr=False)
    warnings: tuple[str, ...]
    notes: tuple[str, ...] = field(repr=False)


def multifractal(
    x: Any,
    *,
    q: Any = None,
    scales: Any = None,
    surrogates: int = 99,
    seed: int | None = 0,
    **params: Any,
) -> Multifractal:
    """Estimate the multifractal spectrum by MFDFA, and test whether its width is real.

    Parameters
    ----------
    x
        One series of at least 256 values.
    q
        The orders of the moments, from -20 to 20. By default, -4 to 4 in steps of 1/2.
    scales
        The window lengths, in increasing order. By default, 16 to n/4.
    surrogates
        The number of IAAFT surrogates. With 0 there is no test, and ``pvalue`` is NaN.
    seed
        The seed of the surrogates. None draws a new one.
    **params
        ``min_scale``, ``max_scale``, ``detrend_order`` and ``both_ends`` as for DFA, and ``kind``,
        ``na_values`` and ``sampling_rate`` as for `estimate`.

    Returns
    -------
    Multifractal
        For each of ``q``, the exponent ``h`` and the point ``alpha``, ``f`` of the singularity
        spectrum; the log-cumulant ``c2``; the spectrum's ``width`` between q = -4 and 4; and the
        ``pvalue`` of that width among surrogates with the same values and linear dependence.
        ``warnings`` are codes, each with a sentence in ``notes``. A series that cannot be analysed
        raises `InputError`.

    Examples
    --------
    >>> from lrdbench import multifractal, simulate
    >>> x = simulate("MRW", n=4096, H=0.5, lambda2=0.1, seed=1)
    >>> multifractal(x).pvalue
    0.01
    """
    if q is not None:
        params["q"] = [q] if np.isscalar(q) else q
    fit = estimate(x, "MultifractalTest", scales=scales, surrogates=surrogates, seed=seed, **params)
    if fit.point is None:
        reason = str(fit.failure_reason)
        raise InputError(reason.partition(": ")[2] or reason)
    found = fit.diagnostics
    return Multifractal(
        **{name: np.array(found[name]) for name in _CURVES},
        c2=found["c2"],
        width=found["width"],
        pvalue=fit.point if found["surrogates"] else math.nan,
        surrogate_quantiles={
            name.removeprefix("surrogate_"): np.array(values)
            for name, values in found.items()
            if name.startswith("surrogate_")
        },
        warnings=fit.warnings,
        notes=fit.notes,
    )
