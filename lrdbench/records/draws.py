"""Series on their way through a chain of steps, and where their samples stand in time."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.durations import usual_step

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Axis:
    """Which of the source's rows each sample stands at. The other fields describe those rows."""

    rows: range | np.ndarray
    # Rows a second.
    rate: float | None = None
    # Numbers of any unit or, if ``dated``, seconds from 1970.
    times: Vector | None = None
    dated: bool = False
    # Where each row is in its file, and what such a place is called.
    lines: np.ndarray | None = None
    line_name: str = "sample"
    # Other columns of the file, for steps that name one.
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)

    def take(self, index: Any) -> Axis:
        rows = self.rows if isinstance(index, slice) else self.positions
        return replace(self, rows=rows[index])

    @property
    def positions(self) -> np.ndarray:
        rows = self.rows
        return np.arange(rows.start, rows.stop, rows.step) if isinstance(rows, range) else rows

    def place(self, index: int) -> str:
        row = self.rows[index]
        return f"{self.line_name} {row + 1 if self.lines is None else self.lines[row]}"

    @property
    def unit(self) -> str:
        """Of `clock`: ``date``, ``s``, ``time`` (the file's own numbers) or ``sample``."""
        if self.dated:
            return "date"
        return "s" if self.rate else "sample" if self.times is None else "time"

    @property
    def clock(self) -> Vector:
        """The time of each sample."""
        rows = self.positions
        if self.times is not None and self.unit != "s":
            return self.times[rows]
        if self.times is not None and self.rate and self.times.size > 1:
            # The file's times show its gaps, and the rate says what a usual step is.
            step = usual_step(self.times)
            return (self.times[rows] - np.nanmin(self.times)) / step / self.rate
        return rows / (self.rate or 1)

    def index(self) -> pd.Index:
        import pandas as pd

        if self.dated:
            return pd.DatetimeIndex(np.round(self.clock * 1e6).astype("datetime64[us]"))
        if self.unit == "s":
            return pd.to_timedelta(self.clock, unit="s")
        return pd.Index(self.positions if self.times is None else self.clock)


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
    stated_axis: Axis | None = None

    @property
    def axis(self) -> Axis:
        return self.stated_axis or Axis(range(self.values.shape[1]), self.sampling_rate)

    def take(self, index: Any) -> Draw:
        """Some of the samples."""
        latent = {name: part[:, index] for name, part in self.latent.items()}
        axis = self.axis.take(index)
        return replace(self, values=self.values[:, index], latent=latent, stated_axis=axis)
