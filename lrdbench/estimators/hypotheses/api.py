"""`run_test` and `qu_test`."""

import warnings
from dataclasses import dataclass, field
from typing import Any

from lrdbench.core.arguments import one_of
from lrdbench.core.errors import InputError
from lrdbench.estimators.api import estimate
from lrdbench.estimators.hypotheses.declaration import STATISTIC, null_of
from lrdbench.estimators.registry import ESTIMATORS


@dataclass(frozen=True)
class HypothesisResult:
    """What `run_test` returns.

    Attributes
    ----------
    statistic
        The test statistic.
    pvalue
        Its p-value. A small one is evidence against ``null_hypothesis``.
    null_hypothesis
        What was tested, such as ``"short_memory"``, ``"long_memory"`` or ``"d=1"``.
    diagnostics
        What the test chose or estimated, such as ``lags``, ``m`` or ``d``.
    warnings, notes
        Codes for what may be wrong with the series, and a sentence for each.

    Examples
    --------
    >>> from lrdbench import run_test, simulate
    >>> result = run_test(simulate("fGn", n=4096, H=0.9, seed=1), "VS", lags=10)
    >>> result.null_hypothesis, result.pvalue < 0.01
    ('short_memory', True)
    """

    statistic: float
    pvalue: float
    null_hypothesis: str
    diagnostics: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def run_test(x: Any, name: str, **params: Any) -> HypothesisResult:
    """Test one series for short memory, for a given d, or for true long memory.

    Parameters
    ----------
    x
        The series: a list, an array or a pandas Series.
    name
        ``"Lo"``, ``"KPSS"``, ``"VS"`` or ``"LobatoRobinson"``, whose null hypothesis is short
        memory; or ``"Qu"``, whose null is long memory without level shifts or trends.
        ``"LobatoRobinson"`` takes another null as ``d``, such as ``d=1`` for a unit root.
    **params
        The test's parameters, as in a manifest, and ``kind`` and ``na_values`` as for `estimate`.

    Returns
    -------
    HypothesisResult
        ``statistic`` and ``pvalue``, with ``null_hypothesis``, ``diagnostics``, ``warnings`` and
        ``notes``. A bad argument, or a series that cannot be tested, raises `InputError`.

    Examples
    --------
    >>> from lrdbench import run_test, simulate
    >>> x = simulate("fGn", n=4096, H=0.9, seed=1)
    >>> run_test(x, "VS", lags=10).pvalue < 0.01
    True
    """
    tests = [method.name for method in ESTIMATORS if method.null_hypothesis]
    fit = estimate(x, one_of("test", name, tests), **params)
    if fit.point is None:
        reason = str(fit.failure_reason)
        raise InputError(f"{name}: {reason.partition(': ')[2] or reason}")
    diagnostics = dict(fit.diagnostics)
    statistic = diagnostics.pop(STATISTIC)
    null = str(null_of(ESTIMATORS[name], params))
    return HypothesisResult(statistic, fit.point, null, diagnostics, fit.warnings, fit.notes)


@dataclass(frozen=True)
class QuTest:
    """A small ``pvalue`` speaks against true long memory. ``d`` is the local Whittle estimate."""

    statistic: float
    pvalue: float
    d: float
    m: int
    epsilon: float


def qu_test(
    x: Any, *, m: int | None = None, epsilon: float | None = None, na_values: Any = None
) -> QuTest:
    """Test whether the low frequencies of a stationary series follow a single power law.

    This is Qu's test. They do under true long memory, and under short memory (d = 0), but not
    when level shifts or a trend only imitate long memory. The statistic is the largest partial
    sum of the local Whittle score. There is no prewhitening, so strong short-range dependence
    also causes rejections; ``run_test(x, "Qu", prewhiten=True)`` allows for it.

    Parameters
    ----------
    x
        The series: a list, an array or a pandas Series.
    m
        How many of the lowest frequencies to use; ⌊n^0.7⌋ by default.
    epsilon
        The shortest partial sum, as a share of ``m``. By default 0.02, and 0.05 below 500 points.
    na_values
        As for `estimate`. A code that is taken for a gap is named in a warning.

    Returns
    -------
    QuTest
        ``statistic`` and ``pvalue``, the local Whittle estimate ``d``, and the ``m`` and
        ``epsilon`` that were used. A small p-value is evidence against true long memory. It comes
        from 50,000 seeded draws of the limiting process, and is never below 1/50,001. A series
        that cannot be tested raises `InputError`.

    Examples
    --------
    >>> from lrdbench import qu_test, simulate
    >>> qu_test(simulate("fGn", n=4096, H=0.7, seed=1)).m
    337
    """
    band = {"m_power": 0.7} if m is None else {"m": m}
    found = run_test(x, "Qu", epsilon=epsilon, na_values=na_values, **band)
    if "missing_code" in found.warnings:
        warnings.warn(found.notes[found.warnings.index("missing_code")], stacklevel=2)
    used, d, trimmed = (found.diagnostics[key] for key in ("m", "d", "epsilon"))
    if m is not None and used < m:
        raise InputError(f"qu_test: m is {m}, but this series allows at most {used}")
    return QuTest(found.statistic, found.pvalue, d, used, trimmed)
