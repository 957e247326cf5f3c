"""An estimator with its parameters checked, ready to be applied to noise or to paths."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from lrdbench.core.arrays import Batch, read_only
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.parameters import Location, ParameterError, Params, explain
from lrdbench.estimators.intervals.registry import INTERVALS, interval_columns
from lrdbench.estimators.registry import Fit, Method, TooShort, Unfittable
from lrdbench.estimators.settings import SharedSettings
from lrdbench.numerics.rows import partial_sums


@dataclass(frozen=True, eq=False)
class Estimator:
    method: Method
    params: Params
    shared: SharedSettings
    # The scale of results. `apply` stays on the method's own.
    estimand: Estimand

    @property
    def n_bootstrap(self) -> int:
        given = self.shared.n_bootstrap
        return self.method.n_bootstrap if given is None else given

    @property
    def has_intervals(self) -> bool:
        return self.shared.ci_method != "block_bootstrap" or self.n_bootstrap > 0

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
        resamples = min(self.n_bootstrap, 2) * (self.shared.ci_method == "block_bootstrap")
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
        extra = {Kind.NOISE: 0, Kind.PATH: 1}
        gained = extra[method.takes] - extra[kind]
        if x.shape[1] + gained < method.min_length:
            raise TooShort(self._length_needed() - gained)
        if gained:
            x = partial_sums(read_only(x), centre=True) if gained > 0 else np.diff(x, axis=1)
        try:
            return self._call(x, seeds)
        except TooShort as short:
            raise TooShort(short.needed - gained) from None

    def _call(self, x: Batch, seeds: Sequence[int] = ()) -> Fit:
        seeded = [list(seeds) or [0] * len(x)] if self.method.seeded else []
        with np.errstate(all="ignore"):
            return self.method.function(read_only(x), *seeded, *self.model, **self.params)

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
    shared_given.setdefault("ci_method", method.ci_method)
    if method.learner and method.learner.shipped and not shared_given.get("model_path"):
        shared_given["model_path"] = str(method.learner.shipped)
    try:
        shared = SharedSettings.model_validate(shared_given)
        faults += _mismatches(method, shared, estimand)
    except ValidationError as error:
        faults += explain(error, shared_given)
    if faults:
        raise ParameterError(method.name, faults)
    return Estimator(method, params, shared, estimand)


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
    if objection := INTERVALS[shared.ci_method].objection(method):
        found.append((("ci_method",), objection))
    if shared.model_path and method.learner is None:
        found.append((("model_path",), "only learned estimators take a model"))
    if method.learner and not method.learner.shipped and method.learner.missing:
        found.append(((), method.learner.missing))
    return found
