"""Which character separates the fields of a text file."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa

from lrdbench.core.arrays import Lengths
from lrdbench.core.errors import InputError
from lrdbench.readers.formats.lines import Lines, regular, split
from lrdbench.readers.options import NO_DELIMITER, SeriesFile
from lrdbench.readers.spelling import Looks, looks

_ONE_NUMBER = re.compile(r"[-+]?(\d+|\d{1,3}(\.\d{3})+)(,\d+([eE][-+]?\d+)?)?")
_SAMPLE, _HEAD = 11, 400


def spread(rows: Lengths) -> list[int]:
    """A few of them, from all over."""
    places = (np.arange(_SAMPLE) + 0.5) / _SAMPLE * rows.size
    return rows.tolist() if rows.size <= _SAMPLE else rows[places.astype(int)].tolist()


def find_delimiter(lines: Lines, rows: Lengths, spec: SeriesFile) -> str:
    """The one that, in most rows, leaves the least text that is neither number nor date."""
    body = [lines.texts[at].as_py() for at in spread(rows)]
    marks = [mark for mark in "\t;|," if 2 * sum(mark in line for line in body) >= len(body)]
    alone = [_ONE_NUMBER.fullmatch(line.strip()) is not None for line in body]
    if "," in "".join(body) and 4 * sum(alone) >= 3 * len(alone):
        return _comma_or_none(lines, spec)
    if not marks and all(len(line.split()) == 1 for line in body):
        return NO_DELIMITER
    cut = {}
    for mark in (*marks, NO_DELIMITER, " "):
        texts = regular(pa.array(body), mark, lines.characters).to_pylist()
        cut[mark] = [split(text, mark) for text in texts]

    def leftover(mark: str, at: int) -> tuple[int, bool]:
        words = sum(len(cell) for cell in cut[mark][at] if looks(cell) is Looks.TEXT)
        # `12 345` is two numbers, unless the row has other delimiters.
        return words, mark == NO_DELIMITER and re.search(r"\d \d{3}", body[at]) is not None

    def winner(marks: list[str]) -> str:
        votes = (min(marks, key=lambda mark: leftover(mark, at)) for at in range(len(body)))
        return Counter(votes).most_common(1)[0][0]

    best = winner([*marks, NO_DELIMITER])
    cells = [cell for row in cut[best] for cell in row]
    if best != NO_DELIMITER and not any(
        re.fullmatch(r"([-+.\d]+ +){2,}[-+.\d]+", c) for c in cells
    ):
        # Spaces also stand inside labels, so a row of names that fits speaks against them.
        width = Counter(map(len, cut[best])).most_common(1)[0][0]
        top = (lines.cells(at, best) for at in np.flatnonzero(lines.content)[:20])
        if any(len(row) == width and Looks.NUMBER not in map(looks, row) for row in top):
            return best
    return winner([best, " "])


def _comma_or_none(lines: Lines, spec: SeriesFile) -> str:
    """Every line could be one number: `9,5057` is also two whole ones."""
    if spec.decimal == ",":
        return NO_DELIMITER
    head = [at for at in lines.window(spec)[: 2**16] if lines.content[at]][:_HEAD]
    texts = {at: lines.texts[at].as_py().strip() for at in head}
    numbers = {at: text for at, text in texts.items() if _ONE_NUMBER.fullmatch(text)}
    pairs = [text.partition(",") for text in numbers.values()]
    wholes = [int(whole.replace(".", "")[:30]) for whole, _, _ in pairs]
    steps = {later - earlier for earlier, later in pairwise(wholes)}
    counts = len(steps) == 1 and 0 not in steps  # as a column of years or row numbers does
    padded = any(whole == "-0" or re.match(r"0\d", rest) for whole, _, rest in pairs)
    above = [text for at, text in texts.items() if at < min(numbers, default=0)]
    title = next((text for text in reversed(above) if looks(text) is Looks.TEXT), "")
    fields = len(split(title, ",")) if title else 0
    if fields == 1 and not counts:
        return NO_DELIMITER
    # `Level, m` is one name more often than two, when the rows have no space after the comma.
    two_names = fields > 1 and ", " not in title
    if spec.decimal == "." or (not padded and fields != 1 and (counts or two_names)):
        return ","
    at = next((at for at, text in numbers.items() if "," in text), head[-1])
    raise InputError(
        f"line {lines.numbers[at]}: {texts[at]!r} may be one number or two; "
        "set decimal: ',' for one, or delimiter: ',' for two"
    )
