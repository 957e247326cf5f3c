"""Tell code that has changed from code that is not reproducible."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.workers.pool import Workers
from lrdbench.core.arrays import Vector
from lrdbench.core.worker import Worker, WorkerLost
from lrdbench.store import parts

ADVICE = "List the files that it reads under depends"
# Relative to the largest number compared. It allows for single precision in batches of any size.
_TOLERANCE = 1e-6

Stored = dict[Path, parts.Footer]


@dataclass
class Checker:
    campaign: Campaign
    workers: Workers
    warn: Callable[[str], None]
    # The files of the stores that are to be made again.
    outdated: set[Path] = field(default_factory=set)

    def has_changed(self, name: str, stored: Vector, call: Callable[[Worker], Vector]) -> bool:
        """Whether ``call`` gives something other than ``stored``, and does so consistently."""
        try:
            with self.workers.borrow() as other, self.workers.borrow() as worker:
                fresh = call(worker)
                if _agree(fresh, stored):
                    return False
                # Repeat in this worker and in another, since the code may draw random numbers on
                # import.
                if _agree(fresh, call(worker)) and _agree(fresh, call(other)):
                    return True
        except WorkerLost as loss:
            self.warn(f"{name} could not be checked against its stored results ({loss})")
        else:
            self.warn(
                f"{name} is not reproducible: two calls with the same input and seed differ. Its "
                "stored results are kept. Draw its random numbers from an argument named rng"
            )
        return False

    def stored(self, folder: str, cells: Collection[str]) -> Stored:
        """The files of a folder that hold these cells, and are not known to be outdated."""
        found = self.campaign.stored_parts(folder, cells)
        return {path: footer for path, footer in found.items() if path not in self.outdated}

    def redo(self, paths: Iterable[Path]) -> None:
        self.outdated.update(paths)


def by_writer(stored: Stored) -> dict[str, Stored]:
    groups: dict[str, Stored] = {}
    for path, footer in stored.items():
        groups.setdefault(footer.writer, {})[path] = footer
    return groups


def _agree(first: Vector, second: Vector) -> bool:
    largest = np.abs(first[np.isfinite(first)]).max(initial=0)
    return np.allclose(first, second, rtol=0, atol=_TOLERANCE * largest, equal_nan=True)
