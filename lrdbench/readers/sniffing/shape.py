"""What the rows of a text table look like, for telling other lines from them."""

import contextlib
from collections import Counter
from collections.abc import Sequence

import numpy as np

from lrdbench.core.arrays import Lengths
from lrdbench.readers.formats.lines import Lines
from lrdbench.readers.sniffing.delimiter import spread
from lrdbench.readers.spelling import DATA, Looks, looks


class Shape:
    """That of most of the given rows."""

    def __init__(self, lines: Lines, rows: Lengths, delimiter: str, words: frozenset[str]) -> None:
        self.lines, self.delimiter, self.words = lines, delimiter, words
        places = spread(rows)
        some = [self.cells(at) for at in places]
        self.width = Counter(sorted(map(len, some), reverse=True)).most_common(1)[0][0]
        self.examples = [cells for cells in some if len(cells) == self.width]
        self.row: str = lines.texts[places[some.index(self.examples[0])]].as_py()
        # Column -> what it holds, for the columns of numbers and of dates.
        self.data: dict[int, Looks] = {}
        for at, column in enumerate(zip(*self.examples, strict=True)):
            seen = [looks(cell, words) for cell in column]
            kind = max(DATA, key=seen.count)
            if seen.count(kind) >= max(seen.count(Looks.TEXT), 1):
                self.data[at] = kind
        # The first of them, which is most often the time.
        self.lead = min(self.data, default=0)

    def cells(self, at: int) -> list[str]:
        return self.lines.cells(at, self.delimiter)

    def _seen(self, cells: Sequence[str]) -> dict[int, Looks]:
        return {at: looks(cells[at], self.words) for at in self.data if at < len(cells)}

    def leads(self, cells: Sequence[str]) -> bool:
        """Whether the line begins as a row does."""
        return self.lead < len(cells) and looks(cells[self.lead]) is self.data.get(self.lead)

    def is_clean(self, cells: Sequence[str]) -> bool:
        seen = self._seen(cells).items()
        fits = all(look in (self.data[at], Looks.MISSING) for at, look in seen)
        return fits and len(cells) == self.width

    def shares_data(self, cells: Sequence[str]) -> bool:
        """Whether some cell is what its column holds."""
        return any(look is self.data[at] for at, look in self._seen(cells).items())

    def keys(self, rows: Sequence[int]) -> list[float]:
        """What orders the rows: the first numbers, or dates that are written year first."""
        dated = [at for at, kind in self.data.items() if kind is Looks.DATE]
        found = np.full(len(rows), np.nan)
        for place, row in enumerate(rows if self.width > 1 else ()):
            with contextlib.suppress(ValueError, IndexError):
                cell = self.cells(row)[min(dated or self.data)]
                digits = "".join(filter(str.isdecimal, cell))[:14] if cell[:4].isdecimal() else ""
                found[place] = float(digits if dated else cell.replace(",", "."))
        return found.tolist()

    def in_order(self, rows: Sequence[int]) -> bool:
        """Whether the keys run one way."""
        steps = np.diff(self.keys(rows))
        return bool(steps.any() and ((steps >= 0).all() or (steps <= 0).all()))
