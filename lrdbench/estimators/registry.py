"""What an estimator declares, and what its kernel returns.

A kernel maps a read-only, contiguous ``(series, n)`` array of finite rows to a `Fit`. Timing,
intervals, conversion between noise and path, and failure capture are written once, around it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch, Mask, Vector
from lrdbench.core.estimands import Estimand, Kind, Null
from lrdbench.core.limits import MAX_SERIES_LENGTH
from lrdbench.core.parameters import Params
from lrdbench.core.registry import Component, Registry
from lrdbench.numerics.gaussian import MemoryModel

AT_BOUND = "optimization_boundary_hit"
NOT_CONVERGED = "optimization_not_converged"


@dataclass(frozen=True)
class Scaling:
    """The points behind a regression estimate. ``y`` has a row a series; both are raw values."""

    x: Vector
    y: Batch
    x_label: str
    y_label: str
    # Which points the line is fitted to; all of them if None.
    used: Mask | None = None
    # Regression weights of the used points; equal if None.
    weights: Vector | None = None


@dataclass(frozen=True)
class Fit:
    """One estimate a row, on the estimator's own scale; NaN where a row has none."""

    point: Vector
    stderr: Vector | float | None = None
    # Warning -> the rows that get it.
    warnings: Mapping[str, Mask] = field(default_factory=dict)
    # Name -> one value for all rows, or an array with a value a row.
    diagnostics: Mapping[str, Any] = field(default_factory=dict)
    # Called only when somebody will look at the plot.
    scaling: Callable[[], Scaling] | None = None
    # Why a row is NaN: one reason for all, or reasons by row.
    failure: str | Mapping[int, str] | None = None
    # Levels -> the estimator's own (low, high): a row a series and a column a level.
    interval: Callable[[Sequence[float]], tuple[Batch, Batch]] | None = None
    # A value a row for each of `Method.columns`. They reach the results as they are.
    columns: Mapping[str, Vector] = field(default_factory=dict)
    # Row -> diagnostics that are kept even in simulations, where ``diagnostics`` are not.
    details: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)


class Unfittable(Exception):
    """No series of this length can be fitted; the message is the failure reason."""


class TooShort(Unfittable):
    def __init__(self, needed: int) -> None:
        super().__init__(needed)
        self.needed = needed


def require_length(n: int, enough: Callable[[int], bool]) -> None:
    """Raise `TooShort`, with the least length that is ``enough``, unless n is."""
    if enough(n):
        return
    low, high = n, 2 * n + 1
    while not enough(high):
        if high > MAX_SERIES_LENGTH:
            raise Unfittable("insufficient_signal: no series is long enough for these parameters")
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    raise TooShort(high)


@dataclass(frozen=True)
class Examples:
    """Training series of one length and one H. A group is a series and its contaminated copies."""

    series: Batch
    label: float
    groups: np.ndarray


@dataclass(frozen=True)
class Learner:
    """How a learned estimator's model is made and kept. Its kernel takes ``(x, model)``."""

    # (series, H labels, **parameters) -> model; or, if it `streams` and so holds no series,
    # (`Examples`, the share to hold out, parameters) -> (model, summary)
    train: Callable[..., Any]
    save: Callable[[Any, Path], None]
    # (file, parameters) -> model; raises InputError if the file does not suit them.
    load: Callable[[Path, Mapping[str, Any]], Any]
    suffix: str
    # A module that may be absent, and the extra that installs it.
    requires: tuple[str, str] | None = None
    streams: bool = False
    # The model to use when none is given or trained. With one, `requires` is for training only.
    shipped: Path | None = None

    @property
    def missing(self) -> str | None:
        """What to install, if what it `requires` is absent."""
        if self.requires is None or find_spec(self.requires[0]):
            return None
        module, extra = self.requires
        return (
            f"needs {module}; install it from the lrdbench source folder with: "
            f'pip install ".[{extra}]"'
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Method(Component):
    family: str
    # What the kernel returns, and what it is given.
    estimand: Estimand = Estimand.H
    takes: Kind = Kind.NOISE
    # Failure reasons read ``insufficient_signal_for_<tag>``.
    tag: str = ""
    # The shortest input for any parameters; the kernel raises `TooShort` where they need more.
    min_length: int = 2
    # The longest input for given parameters.
    max_length: Callable[[Params], int] = lambda params: MAX_SERIES_LENGTH
    # The kernel takes ``kind``: what the series was before it was converted to ``takes``.
    sees_kind: bool = False
    has_stderr: bool = False
    # Whether it fills `Fit.interval`, which is then its default interval.
    has_interval: bool = False
    # What its standard error or its own interval assumes; the parameters fill in ``{names}``.
    assumes: str = "one power law over the range that is fitted"
    # Whether that error alone gives the stated coverage on a long series.
    stderr_suffices: bool = False
    # Its model has a term that fGn lacks, so a calibrated interval takes in that error's too.
    stderr_widens: bool = False
    # From its parameters, the process that a parametric estimator assumes; None if it has more
    # parameters than H, so that no calibration table can stand for it.
    process: Callable[[Params], MemoryModel | None] = lambda params: "fgn"
    # The names in `Fit.columns`.
    columns: tuple[str, ...] = ()
    # For a test, whose estimand is a p-value.
    null_hypothesis: Null | None = None
    # From the parameters and the number of values: whether it takes rows that have NaN in the
    # same places. ``with_gaps`` is its kernel for those, if it needs another.
    has_gap_form: Callable[[Params, int], bool] = lambda params, present: False
    with_gaps: Callable[..., Fit] | None = None
    # Whether that form rests on the likelihood of the values present, and so needs no trial.
    models_gaps: bool = False
    # Replaces ``estimand`` where that depends on the parameters, as h(q) does.
    estimand_of: Callable[[Params], Estimand] | None = None
    # Kernels with the same parameters for other quantities, chosen by ``target_estimand``.
    also: Mapping[Estimand, Callable[..., Fit]] = field(default_factory=dict)
    # The kernel takes ``(x, seeds)``, a seed a row; below ``seed_limit``, if that is set.
    seeded: bool = False
    seed_limit: int | None = None
    # False for a user's function that takes one series at a time.
    batched: bool = True
    # A call is costly whatever its size, so it is given many series at once.
    starts_a_process: bool = False
    # For `check_contract`, if by default it is slow or declines the fGn that the checks use.
    contract_params: Params = field(default_factory=dict)
    # The default number of block resamples.
    n_bootstrap: int = 200
    # Rough seconds for one series of a given length; sizes cluster jobs.
    cost: Callable[[int], float] = lambda n: 2e-9 * n * np.log2(n)
    learner: Learner | None = None

    @property
    def is_users(self) -> bool:
        return self.family == "plugin"


ESTIMATORS = Registry(
    "estimator",
    Method,
    "lrdbench.estimators.methods",
    "lrdbench.estimators.hypotheses",
    "lrdbench.diagnosis.estimator",
)
estimator = ESTIMATORS.register
