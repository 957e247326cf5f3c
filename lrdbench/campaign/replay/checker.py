"""Tell apart code that has changed, code that keeps state, and code that is not reproducible."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.workers.pool import Workers
from lrdbench.core.arrays import Vector
from lrdbench.core.errors import InputError
from lrdbench.core.identity import digest
from lrdbench.core.worker import Worker, WorkerLost
from lrdbench.records.cells import Cell
from lrdbench.records.sources import Simulated
from lrdbench.store import parts
from lrdbench.store.spans import Span

ADVICE = "List the files that it reads under depends"
# Relative to the largest number compared. It allows for single precision in batches of any size.
_TOLERANCE = 1e-6
# Wider, since this difference stops a run. An optimiser that starts from its last answer passes.
_STATE_TOLERANCE = 1e-4
# One function is replayed for this long, or for this share of its stored results if that is longer.
_SECONDS, _SHARE = 30, 0.1

Stored = dict[Path, parts.Footer]
# What names a stored result, such as a span, and its numbers.
Sample = tuple[Any, Vector]
# Computes the results with these names, in their order.
Compute = Callable[[Worker, Sequence[Any]], list[Vector]]


@dataclass
class Checker:
    campaign: Campaign
    workers: Workers
    warn: Callable[[str], None]
    # The files of the stores that are to be made again.
    outdated: set[Path] = field(default_factory=set)

    def has_changed(
        self, name: str, samples: Iterable[Sample], compute: Compute, stored: int = 0
    ) -> bool:
        """Whether the code gives something other than a sample, and does so consistently."""
        for batch in _affordable(samples, stored):
            which, expected = zip(*batch, strict=True)
            try:
                with self.workers.borrow() as other, self.workers.borrow() as worker:
                    fresh = compute(worker, which)
                    if _agree(fresh, expected):
                        continue
                    # In another worker too, since the code may draw random numbers on import.
                    if all(_agree(fresh, compute(each, which)) for each in (worker, other)):
                        return True
            except WorkerLost as loss:
                self.warn(f"{name} could not be checked against its stored results ({loss})")
            else:
                self.warn_of_randomness(name)
            break
        return False

    def is_reproducible(self, name: str, which: Sequence[Any], compute: Compute) -> bool:
        """Compute together, then split and backwards. Raises `InputError` if the order matters."""

        def in_new_process(batches: Iterable[Sequence[Any]]) -> list[Vector]:
            with self.workers.fresh() as worker:
                return [result for batch in batches for result in compute(worker, batch)]

        try:
            together = in_new_process([which])
            backwards = in_new_process(filter(None, [which[-1:], which[-2::-1]]))[::-1]
            if _agree(together, backwards, _STATE_TOLERANCE):
                return True
            if not _agree(together, in_new_process([which])):
                return False
        except WorkerLost:  # the run itself will report it
            return True
        raise InputError(
            f"{name} keeps state: what it returns depends on the series that came before, so it "
            "would mix strata or repeat itself. Look for a global or a cache that it changes, or "
            "for a random generator that is seeded once; draw from an argument named rng instead"
        )

    def warn_of_randomness(self, name: str) -> None:
        self.warn(
            f"{name} is not reproducible: two calls with the same input and seed differ. "
            "Draw its random numbers from an argument named rng"
        )

    def stored(self, folder: str, cells: Collection[str]) -> Stored:
        """The files of a folder that hold these cells, and are not known to be outdated."""
        found = self.campaign.stored_parts(folder, cells)
        return {path: footer for path, footer in found.items() if path not in self.outdated}

    def redo(self, paths: Iterable[Path]) -> None:
        self.outdated.update(paths)


def count(stored: Stored, cells: Collection[str]) -> int:
    return sum(s.size for footer in stored.values() for s in footer.spans if s.cell in cells)


def ends(cells: Mapping[str, Cell]) -> list[Span]:
    """The first two and the last two records. A simulated cell can always draw a second."""
    records = [
        Span(key, replicate, replicate + 1)
        for key, cell in cells.items()
        for replicate in range(2 if isinstance(cell.source, Simulated) else 1)
    ]
    return list(dict.fromkeys([*records[:2], *records[-2:]]))


def _affordable(samples: Iterable[Sample], stored: int) -> Iterator[list[Sample]]:
    """In batches that double, and shuffled, so that those done in time are spread evenly."""
    shuffled = sorted(samples, key=lambda sample: digest(sample[0]))
    done, deadline = 0, time.monotonic() + _SECONDS
    while done < len(shuffled) and (time.monotonic() < deadline or done < _SHARE * stored):
        yield shuffled[done : 2 * done + 1]
        done = 2 * done + 1


def _agree(
    first: Sequence[Vector], second: Sequence[Vector], tolerance: float = _TOLERANCE
) -> bool:
    for a, b in zip(first, second, strict=True):
        atol = tolerance * np.abs(a[np.isfinite(a)]).max(initial=0)
        if a.shape != b.shape or not np.allclose(a, b, rtol=0, atol=atol, equal_nan=True):
            return False
    return True
