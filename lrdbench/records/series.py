"""A user's series, with what was learnt while reading it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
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
    # Where it was read. The results have only its name, or its path from the manifest.
    file: Path | None = None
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


def reading_lines(annotations: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """From record id -> annotations: a line for each series, then the columns left out."""
    lines = [
        f"{name}: {noted['as_read']}" for name, noted in annotations.items() if "as_read" in noted
    ]
    files: dict[str, dict[str, None]] = {}
    for noted in annotations.values():
        if "left_out" in noted:
            files.setdefault(noted["left_out"], {})[noted["source_path"]] = None
    for columns, (first, *others) in files.items():
        more = f" and {len(others):,} more" if others else ""
        lines.append(f"Left out of {first}{more}: {columns}")
    return lines
