"""A job that writes one file of a store, and what it knows of its run."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from lrdbench.campaign.workers.pool import Workers
from lrdbench.manifest.model import Manifest
from lrdbench.records.cells import Cell
from lrdbench.store.spans import Span


@dataclass(frozen=True)
class Cost:
    """A rough cost of a job: its seconds, and the bytes that it holds beside one series."""

    seconds: float
    memory: float = 0.0


@dataclass(frozen=True)
class Context:
    manifest: Manifest
    # By store key.
    cells: Mapping[str, Cell]
    # An id for this run, which is stored in each file that it writes.
    writer: str
    # For each cell, its spans in order, each with the file that holds its series.
    homes: Mapping[str, list[tuple[Span, Path]]]
    # Models and calibration tables: their names in a store, and where they are or will be.
    located: Mapping[str, Path]

    def records_of(self, span: Span) -> Iterator[tuple[Span, Path]]:
        """The pieces of a span, each with the file that holds its series."""
        homes = self.homes[span.cell]
        first = bisect_right(homes, span.start, key=lambda home: home[0].start) - 1
        for index in range(first, len(homes)):
            if not (common := span.overlap(homes[index][0])):
                return
            yield common, homes[index][1]


class Job(ABC):
    def inputs(self, context: Context) -> list[Path]:
        return []

    @abstractmethod
    def cost(self, context: Context) -> Cost: ...

    @abstractmethod
    def run(self, context: Context, workers: Workers, output: Path) -> None:
        """This runs in a thread of Snakemake's, so workers do the computing."""
