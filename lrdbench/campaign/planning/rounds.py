"""The rounds of a campaign with ``precision``, which its run folder records.

A round measures each stratum's Monte Carlo error and chooses its replicates for the next one.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from lrdbench.runs import layout
from lrdbench.store.files import json_bytes, write_bytes


@dataclass(frozen=True)
class Round:
    """Each list has an entry for each stratum."""

    replicates: list[int]
    # The largest error among the estimators; None where there is none.
    mcse: list[float | None]
    next_replicates: list[int]

    @property
    def is_last(self) -> bool:
        return self.next_replicates == self.replicates

    def write(self, path: Path) -> None:
        write_bytes(path, json_bytes(asdict(self)))


def read_rounds(folder: Path) -> list[Round]:
    rounds: list[Round] = []
    while (path := folder / layout.PRECISION_ROUND.format(round=len(rounds) + 1)).exists():
        try:
            rounds.append(Round(**json.loads(path.read_bytes())))
        except (ValueError, TypeError):  # edited or damaged
            break
    return rounds
