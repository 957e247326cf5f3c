"""What generators and operators declare.

Both work on a batch and take a random generator for each row, so that a record's values do not
depend on which others it is made with.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Estimand, Kind, convert
from lrdbench.core.parameters import Params
from lrdbench.core.registry import Component, Registry

Streams = Sequence[np.random.Generator]


@dataclass(frozen=True)
class Draw:
    """Series, with the hidden parts that oracle corrections may use."""

    values: Batch
    latent: Mapping[str, Batch] = field(default_factory=dict)


@dataclass(frozen=True)
class Process:
    """What is known of the series that a generator makes with given parameters."""

    # The primary truth comes first. None declares an estimand that has no value here.
    truths: Mapping[Estimand, float | None]
    # Shown as ``source_name`` and ``truth_family``; the generator's name if empty.
    source_name: str = ""
    truth_family: str = ""
    # Stratum keys beside the parameters, and annotations that are not stratum keys.
    keys: Mapping[str, Any] = field(default_factory=dict)
    annotations: Mapping[str, Any] = field(default_factory=dict)


def memory_truths(primary: Estimand, value: float) -> dict[Estimand, float | None]:
    """One memory truth on all three scales."""
    scales = dict.fromkeys([primary, Estimand.H, Estimand.D, Estimand.BETA])
    return {
        # Rounded, so that H = 0.6 is d = 0.1 when it meets a threshold.
        scale: value if scale is primary else round(convert(value, primary, scale), 14)
        for scale in scales
    }


@dataclass(frozen=True, kw_only=True, eq=False)
class Generator(Component):
    """``function(rngs, *, n, ...)`` returns a batch, or a `Draw` if it has hidden parts."""

    describe: Callable[[Params], Process]
    kind: Kind = Kind.NOISE
    # The names in `Draw.latent`.
    latent: tuple[str, ...] = ()
    # Gives one spelling to checked parameters that have several, so that they share record ids.
    canonical: Callable[[Params], dict[str, Any]] = dict

    def resolve(self, given: Params, also_allowed: Iterable[str] = ()) -> dict[str, Any]:
        return self.canonical(super().resolve(given, also_allowed))

    def draw(self, rngs: Streams, params: Params) -> Draw:
        made = self.function(rngs, **params)
        return made if isinstance(made, Draw) else Draw(made)


@dataclass(frozen=True, kw_only=True, eq=False)
class Operator(Component):
    """``function(draw, rngs, *, ...)`` returns the new values, and leaves ``draw`` as it was."""

    family: str
    # Raises ValueError when the parameters do not suit series of a given length.
    check_length: Callable[[Params, int], None] | None = None
    # Hidden parts that the record's generator must provide.
    needs_latent: tuple[str, ...] = ()
    # Parameters that the severity label shows even when the manifest leaves them out.
    always_shown: tuple[str, ...] = ()
    # Preprocessing only: ``empirical`` or ``oracle``, and what it corrects.
    correction_kind: str = ""
    correction_target: str = ""


GENERATORS = Registry("generator", Generator, "lrdbench.records.generators")
CONTAMINATIONS = Registry("contamination operator", Operator, "lrdbench.records.steps")
PREPROCESSING = Registry("preprocessing operator", Operator, "lrdbench.records.steps")
generator = GENERATORS.register
contamination = CONTAMINATIONS.register
preprocessing = PREPROCESSING.register
