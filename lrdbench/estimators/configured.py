"""An estimator with its parameters checked, ready to be applied to noise or to paths."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from lrdbench.core.arrays import Batch, Vector, read_only
from lrdbench.core.durations import has_unit
from lrdbench.core.estimands import Estimand, Kind, Role
from lrdbench.core.parameters import Location, ParameterError, Params, explain
from lrdbench.estimators.gaps import Gaps
from lrdbench.estimators.interval_registry import INTERVALS, interval_columns
from lrdbench.estimators.registry import Fit, Method, TooShort, Unfittable
from lrdbench.estimators.settings import SharedSettings
from lrdbench.numerics.gaussian import MemoryModel
from lrdbench.numerics.rows import partial_sums

# From this length, a standard error that suffices needs no calibration.
_LONG_SERIES = 1000


@dataclass(frozen=True, eq=False)
class Estimator:
    method: Method
    params: Params
    shared: SharedSettings
    # The scale of results. `apply` stays on the method's own.
    estimand: Estimand
    # In a simulated study, the protocol scores the block bootstrap.
    simulated: bool = False
    # The samples a second by which durations among its parameters became scales, if there are any.
    duration_rate: float | None = None
    # Where the gaps were, in the closed-up series that it is applied to.
    gaps: Gaps | None = None

    @property
    def n_bootstrap(self) -> int:
        given = self.shared.n_bootstrap
        return self.method.n_bootstrap if given is None else given

    @property
    def has_intervals(self) -> bool:
        return self.takes_own_interval or self.ci_method(0) is not None

    @property
    def takes_own_interval(self) -> bool:
        """Whether the ``ci`` or ``stderr`` that a user's code returns comes before `ci_method`."""
        asked = self.shared.asks_for_interval
        return self.method.is_users and self.estimand.role is not Role.P_VALUE and not asked

    def ci_method(self, n: int) -> str | None:
        """How a series of this length gets its interval; None if it gets none."""
        method, shared = self.method, self.shared
        bootstrap = "block_bootstrap" if self.n_bootstrap else None
        if shared.ci_method:
            return bootstrap if shared.ci_method == "block_bootstrap" else shared.ci_method
        if method.has_interval and not method.is_users:
            return "own"
        asked = shared.asks_for_interval or shared.n_bootstrap == 0
        # A command is too slow to start for any interval but its own.
        if self.simulated or asked or method.starts_a_process:
            return bootstrap
        if not (self.estimand.is_memory or self.estimand.order == 2):
            return bootstrap if self.estimand.role is Role.VALUE else None
        if self.longest_scale:
            return "sampling"
        is_long = (
            method.stderr_suffices
            and n >= _LONG_SERIES
            and (self.gaps is None or self._likelihood_of_gaps)
        )
        return "asymptotic" if is_long or method.process(self.params) is None else "calibrated"

    def interval_basis(self, ci_method: str) -> str:
        """The method and its assumption, in words."""
        model = {"fgn": "fGn", "arfima": "ARFIMA(0,d,0)"}[self.calibration_model]
        noise = " plus white noise" if self.params.get("noise") is True else ""
        assumes = self.method.assumes.format_map({**self.params, "model": model, "noise": noise})
        assumes = "what your code assumes" if self.method.is_users else assumes
        model += f", or {assumes}" if self.method.stderr_widens else ""
        return INTERVALS[ci_method].basis.format(model=model, assumes=assumes)

    @property
    def calibration_model(self) -> MemoryModel:
        return self.shared.calibration_model or self.method.process(self.params) or "arfima"

    @property
    def takes_times(self) -> bool:
        """Whether it is a user's function that declares ``t``, with no default of its own."""
        caller = self.method.caller
        return bool(caller and caller.wants("t", self.params) and caller.defaults.get("t") is None)

    @property
    def _likelihood_of_gaps(self) -> bool:
        return self.method.models_gaps and bool(self.gaps and not self.gaps.closed)

    def span(self, n: int, kind: Kind) -> int:
        """The length of a series of n values with its gaps open."""
        return n if self.gaps is None else self.gaps.observed.size + (kind is Kind.PATH)

    @property
    def is_studentised(self) -> bool:
        """Whether simulated errors are measured in standard errors."""
        return self.method.has_stderr and not self.method.is_users

    @property
    def longest_scale(self) -> int | None:
        """In samples, if the parameters name it. The estimate is then a slope over those scales."""
        given = {} if self.method.is_users else self.params
        listed = given.get("scales") or given.get("lags") or [None]
        return given.get("max_scale") or given.get("h_max") or listed[-1]

    @property
    def scales(self) -> tuple[Estimand, Estimand]:
        """That of the kernel, and that of the results."""
        return self.method.estimand, self.estimand

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns of its results beyond the estimate, its error and its intervals."""
        return (*interval_columns(), *self.method.columns)

    @cached_property
    def model(self) -> tuple[Any, ...]:
        """What a learned kernel takes after the series; nothing for the others."""
        if self.method.learner is None:
            return ()
        if self.shared.model_path is None:
            raise Unfittable("missing_trained_model_path: give model_path, or ml_training")
        return (self.method.learner.load(Path(self.shared.model_path), self.params),)

    def sketch(self) -> "Estimator":
        """The same kernels with next to no work: a way to load them."""
        resamples = min(self.n_bootstrap, 2) * (self.ci_method(0) == "block_bootstrap")
        cheap = {"ci_method": "block_bootstrap", "n_bootstrap": resamples}
        sketch = replace(self, shared=self.shared.model_copy(update=cheap))
        if self.shared.model_path:
            vars(sketch)["model"] = self.model
        return sketch

    def kind_of(self, declared: Kind) -> Kind:
        override = self.shared.input_representation
        return {None: declared, "increments": Kind.NOISE, "path": Kind.PATH}[override]

    def apply(self, x: Batch, kind: Kind = Kind.NOISE, seeds: Sequence[int] = ()) -> Fit:
        """Run the kernel on finite series of one kind, with a seed each. Raises `Unfittable`."""
        method = self.method
        if method.sees_kind and "kind" not in self.params:
            return replace(self, params={**self.params, "kind": kind}).apply(x, kind, seeds)
        extra = {Kind.NOISE: 0, Kind.PATH: 1}
        gained = extra[method.takes] - extra[kind]
        if x.shape[1] + gained < method.min_length:
            raise TooShort(self._length_needed() - gained)
        if x.shape[1] + gained > (most := method.max_length(self.params)):
            raise Unfittable(
                f"series_too_long_for_{method.tag or method.name}: the limit is {most} points, got "
                f"{x.shape[1]}; the Whittle estimators have none"
            )
        if gained:
            x = partial_sums(read_only(x), centre=True) if gained > 0 else np.diff(x, axis=1)
        try:
            return self._call(x, seeds) if self.gaps is None else self._across(self.gaps, x, seeds)
        except TooShort as short:
            raise TooShort(short.needed - gained) from None

    def _call(self, x: Batch, seeds: Sequence[int] = (), times: Vector | None = None) -> Fit:
        seeded = [list(seeds) or [0] * len(x)] if self.method.seeded else []
        params = self.params
        if self.takes_times:
            params = {**params, "t": np.arange(float(x.shape[1])) if times is None else times}
        with np.errstate(all="ignore"):
            return self.method.function(read_only(x), *seeded, *self.model, **params)

    def _across(self, gaps: Gaps, x: Batch, seeds: Sequence[int]) -> Fit:
        if self.takes_times:
            times = (
                np.flatnonzero(gaps.observed).astype(float) if gaps.times is None else gaps.times
            )
            # Partial sums start a step before the first value, and steps stand at their ends.
            return self._call(x, seeds, np.append(2 * times[0] - times[1], times)[-x.shape[1] :])
        if gaps.closed:
            code, fit = "gaps_closed_up", self._call(x, seeds)
        else:
            kernel = self.method.with_gaps or self.method.function
            with np.errstate(all="ignore"):
                code, fit = "gaps_allowed_for", kernel(gaps.opened(x), **self.params)
        return replace(fit, warnings={code: np.full(len(x), True), **fit.warnings})

    def _length_needed(self) -> int:
        """The method's least length, or more if these parameters need more."""
        least = self.method.min_length
        try:
            self._call(np.random.default_rng(0).standard_normal((1, least)))
        except TooShort as short:
            return short.needed
        return least


def configure(
    method: Method,
    given: Params,
    estimand: Estimand | None = None,
    sampling_rate: float | None = None,
    *,
    simulated: bool = False,
) -> Estimator:
    """Check parameters. Raises `ParameterError` with every fault."""
    faults: list[tuple[Location, str]] = []
    shared_keys = SharedSettings.model_fields
    try:
        params = method.resolve(given, shared_keys, sampling_rate)
        method = _specialised(method, params, estimand)
    except ParameterError as error:
        faults += error.faults
    estimand = estimand or method.estimand.common_scale
    shared_given = {key: value for key, value in given.items() if key in shared_keys}
    if method.learner and method.learner.shipped and not shared_given.get("model_path"):
        shared_given["model_path"] = str(method.learner.shipped)
    try:
        shared = SharedSettings.model_validate(shared_given)
        faults += _mismatches(method, shared, estimand)
    except ValidationError as error:
        faults += explain(error, shared_given)
    if faults:
        raise ParameterError(method.name, faults)
    rate = sampling_rate if any(map(has_unit, given.values())) else None
    return Estimator(method, params, shared, estimand, simulated, rate)


def _specialised(method: Method, params: Params, wanted: Estimand | None) -> Method:
    """The method with the kernel and the estimand that these settings choose."""
    if wanted is not None and wanted in method.also:
        return replace(method, function=method.also[wanted], estimand=wanted)
    return replace(method, estimand=method.estimand_of(params)) if method.estimand_of else method


def _mismatches(
    method: Method, shared: SharedSettings, estimand: Estimand
) -> list[tuple[Location, str]]:
    found: list[tuple[Location, str]] = []
    if estimand.common_scale is not method.estimand.common_scale:
        found.append(((), f"estimates {method.estimand}, which does not convert to {estimand}"))
    if shared.ci_method and (objection := INTERVALS[shared.ci_method].objection(method)):
        found.append((("ci_method",), objection))
    if shared.model_path and method.learner is None:
        found.append((("model_path",), "only learned estimators take a model"))
    if method.learner and not method.learner.shipped and method.learner.missing:
        found.append(((), method.learner.missing))
    return found
