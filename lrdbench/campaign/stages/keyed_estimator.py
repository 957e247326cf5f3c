"""An estimator of a campaign, with the store keys that `train`, `calibrate` and `fit` share."""

import pickle
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, lru_cache
from typing import Any, Self

from lrdbench.core.identity import digest
from lrdbench.estimators.configured import Estimator
from lrdbench.manifest.model import Enrolled


@dataclass(frozen=True, kw_only=True)
class KeyedEstimator:
    """Plain data, so that it can be sent to a worker. Equal keys mean equal estimators."""

    enrolled: Enrolled = field(compare=False)
    # Hashes: `point_key` of all that decides a point estimate, and `key` of all that decides a
    # whole row of results, intervals included.
    point_key: str
    key: str
    # The key of the model that the campaign trains for it, if it trains one.
    model_key: str | None
    # The hash of a user's code when the campaign was planned; None for a built-in.
    plugin_hash: str | None
    # Whether its runtime is measured by calls of its own; see `timing`.
    is_timed: bool
    overrides: tuple[tuple[str, Any], ...] = ()

    def overridden(self, **params: Any) -> Self:
        return replace(self, overrides=(*self.overrides, *params.items()))

    def at(self, sampling_rate: float | None) -> Self:
        """The estimator for records of this rate, which turns durations such as 2s into samples."""
        return self.overridden(at_rate=sampling_rate) if self.enrolled.has_units else self

    def __reduce__(self) -> tuple[Any, ...]:
        """Thousands of jobs send the same estimator, so each side converts it only once."""
        return _unpickled, (self._pickled,)

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps({each.name: getattr(self, each.name) for each in fields(self)})

    @property
    def estimator(self) -> Estimator:
        return _build(self)


def plugin_hash(enrolled: Enrolled) -> str | None:
    if enrolled.code is None:
        return None
    return digest(enrolled.code.key(enrolled.build().params), enrolled.entry.batched)


@lru_cache(maxsize=256)
def _unpickled(pickled: bytes) -> KeyedEstimator:
    return KeyedEstimator(**pickle.loads(pickled))


@lru_cache(maxsize=256)
def _build(keyed: KeyedEstimator) -> Estimator:
    return keyed.enrolled.build(**dict(keyed.overrides))
