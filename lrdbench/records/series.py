"""A user's series, with what was learnt while reading it."""

from dataclasses import dataclass, field
from typing import Any

from lrdbench.core.arrays import Vector
from lrdbench.core.estimands import Kind


@dataclass(frozen=True, kw_only=True)
class Series:
    record_id: str
    values: Vector
    kind: Kind = Kind.NOISE
    source_name: str
    # The observational keys of ``annotations_json``, the user's metadata among them.
    annotations: dict[str, Any] = field(default_factory=dict)
    # The ``qc_`` columns of ``raw/records.csv``, without the prefix.
    qc: dict[str, Any] = field(default_factory=dict)
    # Each is ``code: a plain sentence``, without a vertical bar; copied onto every estimate.
    warnings: tuple[str, ...] = ()
    # Why the column could not be used. Its values are then empty, and its fits invalid.
    unusable: str | None = None
