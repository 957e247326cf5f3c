"""Where the values of a series stand on an even grid, when it has gaps or uneven times."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Lengths, Mask, Vector
from lrdbench.core.estimands import Kind
from lrdbench.core.limits import MAX_SERIES_LENGTH
from lrdbench.core.times import Times
from lrdbench.estimators.registry import Unfittable

_MOST_POINTS_A_VALUE = 100
# Uneven times are rounded to a step that, over so many neighbours, suits this share of the span.
_AROUND, _COVERED = 41, 0.8
# Gaps whose number and total length differ by less than about this share are simulated as one.
_RESOLUTION = 0.15


@dataclass(frozen=True, eq=False)
class Gaps:
    """Which points of the grid have a value; for a path, which steps."""

    observed: Mask
    # Whether they are closed up, even for an estimator that has a form for gaps.
    closed: bool = False
    # The true times of the values, for a function that takes them.
    times: Vector | None = None

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.observed[:-1] & ~self.observed[1:]))

    @cached_property
    def signature(self) -> tuple[int, int, int]:
        """The length of the grid; and roughly, the number of values and of gaps."""
        size, present = self.observed.size, int(self.observed.sum())
        if present == size:
            return size, size, 0
        odds = _roughly(present / (size - present))
        present = min(max(round(size * odds / (1 + odds)), 2), size - 1)
        count = max(round(_roughly(self.count or 1)), 1)
        return size, present, min(count, present - 1, size - present)

    def typical(self) -> "Gaps":
        """Gaps at random with the same `signature`, so that similar series share a simulation."""
        size, present, count = self.signature
        rng = np.random.default_rng(self.signature)

        def split(total: int, parts: int) -> np.ndarray:
            cuts = np.sort(rng.choice(total - 1, parts - 1, replace=False)) + 1
            return np.diff(cuts, prepend=0, append=total)

        lengths = np.full(2 * count + 1, size)
        if count:
            lengths[::2], lengths[1::2] = split(present, count + 1), split(size - present, count)
        return Gaps(np.repeat(np.arange(lengths.size) % 2 == 0, lengths), self.closed)

    def opened(self, closed: Batch) -> Batch:
        x = np.full((len(closed), self.observed.size), np.nan)
        x[:, self.observed] = closed
        return x


def _roughly(value: float) -> float:
    return math.exp(_RESOLUTION * round(math.log(value) / _RESOLUTION))


def is_even(times: Times) -> bool:
    """Whether the values follow each other at one step, with none left out."""
    if times.stamps is None and isinstance(times.rows, range):
        return True
    steps = np.diff(times.values)
    if times.size < 3 or not ((steps > 0).all() or (steps < 0).all()):
        return times.size < 3
    slots = _slots(np.sort(times.values), times.dated)
    return slots is not None and slots[-1] == times.size - 1


def _slots(stamps: Vector, dated: bool) -> Lengths | None:
    """Rows are read as stamps too, since those that a step has thinned out evenly are no gaps."""
    places = (stamps - stamps[0]) / np.diff(stamps).min()
    # Regular dropouts would pass for rounding. Regular closing days are a calendar, and no gaps.
    if not dated and abs(places - np.rint(places)).max() < 1e-6 and places[-1] < 2 * stamps.size:
        return np.rint(places).astype(np.int64)
    return Times(range(stamps.size), stamps=stamps.astype(float), dated=dated).slots


def in_order(values: Vector, times: Times | None) -> tuple[Vector, Times]:
    """The values that are present, with their times, which rise."""
    times = times or Times(range(values.size))
    kept = np.flatnonzero(~np.isnan(values + 0 * times.values))
    kept = kept[np.argsort(times.values[kept], kind="stable")]
    return values[kept], times.take(kept)


def on_grid(values: Vector, times: Times) -> tuple[Vector, Mask, bool, float]:
    """From `in_order`: values, the points that have one, whether times were rounded, and the step.

    Uneven times go to the nearest multiple of one step, where values are averaged.
    """
    stamps = times.values.astype(float)
    slots = _slots(stamps, times.dated) if np.diff(stamps).min() > 0 else None
    places = (stamps - stamps[0]) / _step(stamps) if slots is None else slots
    if not places[-1] < min(_MOST_POINTS_A_VALUE * values.size, MAX_SERIES_LENGTH):
        raise Unfittable(
            "gaps: the series is nearly all gaps; check its times, or fit its stretches one by one"
        )
    moved = np.diff(places) > 0
    step = float(np.median(np.diff(stamps)[moved] / np.diff(places)[moved])) if moved.any() else 1.0
    points = np.rint(places).astype(np.int64)
    counts = np.bincount(points)
    means = np.bincount(points, values / counts[points]).astype(float)
    return means[counts > 0], counts > 0, slots is None, step


def _step(stamps: Vector) -> float:
    """The usual step where sampling is sparse, since a core thins out with depth."""
    steps = np.diff(np.unique(stamps))
    if not steps.size:
        return 1.0
    usual = scipy.ndimage.median_filter(steps, _AROUND, mode="mirror")
    return float(np.quantile(usual, _COVERED, weights=usual, method="inverted_cdf"))


def closed_up(values: Vector, observed: Mask, kind: Kind) -> tuple[Vector, Mask]:
    """A path loses the steps across its gaps, which would be jumps. The mask is then of steps."""
    if kind is Kind.NOISE or observed.all():
        return values, observed[kind is Kind.PATH :]
    steps = np.diff(Gaps(observed).opened(values[None])[0])
    known = ~np.isnan(steps)
    if not known.any():
        raise Unfittable("gaps: no two neighbouring points of the path are present")
    first, last = np.flatnonzero(known)[[0, -1]]
    return np.append(0, np.cumsum(steps[known])), known[first : last + 1]
