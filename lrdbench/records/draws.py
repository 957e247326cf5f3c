"""Series on their way through a chain of steps."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from lrdbench.core.arrays import Batch
from lrdbench.core.times import Times


@dataclass(frozen=True)
class Draw:
    """Series of one length, a row each."""

    values: Batch
    # Hidden parts that oracle corrections may use.
    latent: Mapping[str, Batch] = field(default_factory=dict)
    # Row -> why it could not be made. Its values are NaN.
    failures: Mapping[int, str] = field(default_factory=dict)
    # Samples a second, after the steps so far.
    sampling_rate: float | None = None
    # None stands for even steps from 0.
    stated_times: Times | None = None
    # What the steps have to tell of a user's series, each as ``code: a plain sentence``.
    notes: tuple[str, ...] = ()

    @property
    def times(self) -> Times:
        return self.stated_times or Times(range(self.values.shape[1]), self.sampling_rate)

    def take(self, index: Any) -> Draw:
        """Some of the samples."""
        latent = {name: part[:, index] for name, part in self.latent.items()}
        times = self.times.take(index)
        return replace(self, values=self.values[:, index], latent=latent, stated_times=times)


def was_lost(draw: Draw) -> bool:
    """Whether a user's function crashed or hung in making it."""
    causes = (": worker_crashed: ", ": timeout: ")
    return any(cause in reason for reason in draw.failures.values() for cause in causes)
