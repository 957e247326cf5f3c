"""Ranges of records: finding the gaps in a store, and packing them into jobs."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple


class Span(NamedTuple):
    """Replicates ``start`` to ``stop - 1`` of the cell with this store key."""

    cell: str
    start: int
    stop: int

    @property
    def size(self) -> int:
        return self.stop - self.start

    @property
    def replicates(self) -> range:
        return range(self.start, self.stop)

    def overlap(self, other: "Span") -> "Span | None":
        start, stop = max(self.start, other.start), min(self.stop, other.stop)
        return Span(self.cell, start, stop) if self.cell == other.cell and start < stop else None


class MissingSpans:
    """The records of a campaign that no stored file or planned job covers yet."""

    def __init__(self, wanted: Iterable[Span]) -> None:
        self._open: dict[str, list[Span]] = {}
        for span in wanted:
            self._open.setdefault(span.cell, []).append(span)

    def fill(self, offered: Iterable[Span]) -> list[Span]:
        """Remove these spans from the gaps, and return the parts of them that filled a gap."""
        used = []
        for span in offered:
            if not self._open.get(span.cell):
                continue
            remaining = []
            for gap in self._open[span.cell]:
                if common := gap.overlap(span):
                    used.append(common)
                    ends = gap._replace(stop=common.start), gap._replace(start=common.stop)
                    remaining += [end for end in ends if end.size]
                else:
                    remaining.append(gap)
            self._open[span.cell] = remaining
        return used

    def __iter__(self) -> Iterator[Span]:
        return (gap for gaps in self._open.values() for gap in gaps)


def pack(
    spans: Iterable[Span], weight: Callable[[str], float], limit: float, per_span: float = 0.0
) -> Iterator[list[Span]]:
    """Split spans into groups whose total weight is at most ``limit``.

    ``weight(cell)`` is the weight of one record. A group always holds at least one record.
    """
    group: list[Span] = []
    load = 0.0
    for cell, start, stop in spans:
        each = weight(cell)
        while start < stop:
            room = math.floor((limit - load - per_span) / each)
            if room < 1 and group:
                yield group
                group, load = [], 0.0
                continue
            count = min(max(room, 1), stop - start)
            group.append(Span(cell, start, start + count))
            load += count * each + per_span
            start += count
    if group:
        yield group
