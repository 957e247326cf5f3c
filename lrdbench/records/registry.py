"""What generators and operators declare.

Both work on a batch and take a random generator for each row, so that a record's values do not
depend on which others it is made with.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lrdbench.core.errors import InputError, unknown
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.parameters import Params
from lrdbench.core.registry import Component, Registry
from lrdbench.numerics.gaussian import MemoryModel
from lrdbench.records.draws import Draw
from lrdbench.records.spec import RecordSpec

Streams = Sequence[np.random.Generator]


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
    # Set if it is exactly this Gaussian model, whose Cramér-Rao bound is known.
    exact_model: MemoryModel | None = None
    # Whether level shifts or a trend move its mean.
    shifts_mean: bool = False
    # Other truths, such as c2 and h(q). They are listed only in studies that estimate them.
    truth_of: Callable[[Estimand], float | None] = lambda estimand: None


@dataclass(frozen=True, kw_only=True, eq=False)
class Generator(Component):
    """``function(rngs, *, n, ...)`` returns a batch, or a `Draw` if it has hidden parts."""

    describe: Callable[[Params], Process]
    kind: Kind = Kind.NOISE
    # The names in `Draw.latent`.
    latent: tuple[str, ...] = ()
    # Gives one spelling to checked parameters that have several, so that they share record ids.
    canonical: Callable[[Params], dict[str, Any]] = dict

    def resolve(
        self, given: Params, also_allowed: Iterable[str] = (), sampling_rate: float | None = None
    ) -> dict[str, Any]:
        return self.canonical(super().resolve(given, also_allowed, sampling_rate))

    def draw(self, rngs: Streams, params: Params) -> Draw:
        made = self.function(rngs, **params)
        return made if isinstance(made, Draw) else Draw(made)


def _disturbs(spec: RecordSpec, params: Params) -> RecordSpec:
    return replace(spec, exact_model=None)


@dataclass(frozen=True, kw_only=True, eq=False)
class Operator(Component):
    """``function(draw, rngs, *, ...)`` returns new values or a `Draw`; ``draw`` is read-only."""

    family: str = "transform"
    # (parameters, n, sampling rate) -> the samples of the input at which those of the result
    # stand; a slice for each result if it ``splits``. Length, rate and times follow from it.
    keeps: Callable[[Params, int, float | None], list[slice]] = lambda *_: [slice(None)]
    # What else it does to a record's spec. By default the truth stays and the exact model goes.
    changes: Callable[[RecordSpec, Params], RecordSpec] = _disturbs
    # It adds shifts, a trend or a cycle to the mean, unless one of these parameters is 0.
    shifts_mean_by: tuple[str, ...] = ()
    # It makes several records of one; ``function`` returns the series that they are cut from.
    splits: bool = False
    # It is left to jobs, and not done while a file is checked.
    costly: bool = False
    # It can work around missing values, and is better done before they are dropped or filled.
    allows_gaps: bool = False
    wants_gaps: bool = False
    # Adding a constant to the series does not change its result.
    ignores_level: bool = False
    # Its result's length depends on the values, so it is done while a file is read.
    drops_rows: bool = False
    # Parameters that name another column of the file.
    column_keys: tuple[str, ...] = ()
    # It needs dates, unless one of these parameters is given.
    dates_unless: tuple[str, ...] = ()
    # Raises ValueError when the parameters do not suit series of a given length.
    check_length: Callable[[Params, int], None] | None = None
    # Hidden parts that the record's generator must provide.
    needs_latent: tuple[str, ...] = ()
    # Parameters that the severity label shows even when the manifest leaves them out.
    always_shown: tuple[str, ...] = ()
    # In the preprocessing block: ``empirical`` or ``oracle``, and what it corrects.
    correction_kind: str = "empirical"
    correction_target: str = ""


GENERATORS = Registry("generator", Generator, "lrdbench.records.generators")
CONTAMINATIONS = Registry("contamination operator", Operator, "lrdbench.records.steps")
PREPROCESSING = Registry("preprocessing operator", Operator, "lrdbench.records.steps")
TRANSFORMS = Registry("transform", Operator, "lrdbench.records.steps")
ALL_OPERATORS = (TRANSFORMS, CONTAMINATIONS, PREPROCESSING)
generator = GENERATORS.register
contamination = CONTAMINATIONS.register
preprocessing = PREPROCESSING.register
transform = TRANSFORMS.register


def find_operator(name: str) -> Operator:
    for registry in ALL_OPERATORS:
        if name in registry:
            return registry[name]
    names = [each for registry in ALL_OPERATORS for each in registry.names()]
    raise InputError(unknown("step", name, names))
