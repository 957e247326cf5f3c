"""A user's series, with what was learnt while reading it."""

from dataclasses import dataclass, field
from typing import Any

from lrdbench.core.arrays import Vector
from lrdbench.core.estimands import Kind
from lrdbench.core.times import Times
from lrdbench.records.chain import Step


@dataclass(frozen=True, kw_only=True)
class Series:
    record_id: str
    values: Vector
    kind: Kind = Kind.NOISE
    source_name: str
    # Samples a second, if the user or the file says.
    sampling_rate: float | None = None
    # Where the values stand in time and in the file; None for even steps from 0.
    times: Times | None = None
    # Those that have been applied to it.
    steps: tuple[Step, ...] = ()
    # The observational keys of ``annotations_json``, the user's metadata among them.
    annotations: dict[str, Any] = field(default_factory=dict)
    # The names of its labels from a path or a table; their values are among the annotations.
    labels: tuple[str, ...] = ()
    # The ``qc_`` columns of ``raw/records.csv``, without the prefix.
    qc: dict[str, Any] = field(default_factory=dict)
    # Each is ``code: a plain sentence``, without a vertical bar; copied onto every estimate.
    warnings: tuple[str, ...] = ()
    # Why the column could not be used. Its values are then empty, and its fits invalid.
    unusable: str | None = None
