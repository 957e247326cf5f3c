"""Which character separates the fields of a text file."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from lrdbench.core.errors import InputError
from lrdbench.readers.formats.header import body_sample
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.spelling import Looks, looks, missing_spellings
from lrdbench.readers.table import commonest

# The delimiter of a file with one column: a control character that no text has.
NO_DELIMITER = "\x1f"
# Where a wide negative number touches the one before it, in columns of fixed width: 1.5-999.9.
TOUCHING = r"-(?<=\d-)(?=\d*\.\d+(?:[-\s]|$))"
_WHOLE_OR_DECIMAL_COMMA = re.compile(r"[-+]?(\d+|\d{1,3}(\.\d{3})+)(,\d+([eE][-+]?\d+)?)?")


def split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """Each line's cells. Spaces as the delimiter stand for any run of white space."""
    for line in lines:
        text = line.replace("\n", " ")
        if delimiter == " ":
            text = " ".join(re.sub(TOUCHING, " -", text).split())
        if '"' in text:
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
        else:
            cells = text.split(delimiter)
        yield [cell.strip().strip("'") for cell in cells]


def find_delimiter(lines: dict[int, str], spec: SeriesFile) -> str:
    """The one that leaves the least text that is neither number nor date.

    ``lines`` are the first in the file that have content, by number.
    """
    if spec.delimiter:
        return spec.delimiter
    texts = list(lines.values())
    body, missing = body_sample(texts), missing_spellings(spec)
    candidates = [mark for mark in "\t;|, " if 2 * sum(mark in line for line in body) >= len(body)]
    if "," in "".join(body) and _commas_may_be_decimal(body, missing):
        return _comma_or_none(lines, spec)
    if not candidates:
        return NO_DELIMITER

    def leftover(mark: str) -> int:
        cells = (cell for row in split(body, mark) for cell in row)
        return sum(len(cell) for cell in cells if looks(cell, missing) is Looks.TEXT)

    best = min([*(mark for mark in candidates if mark != " "), NO_DELIMITER], key=leftover)
    # Spaces also stand inside labels and dates, so they need a clear win.
    if " " in candidates and leftover(" ") < leftover(best) and not _has_names(texts, body, best):
        return " "
    return best


def _has_names(texts: list[str], body: list[str], mark: str) -> bool:
    width = commonest([len(cells) for cells in split(body, mark)])
    return width > 1 and any(
        len(cells) == width and all(looks(cell) is not Looks.NUMBER for cell in cells)
        for cells in split(texts[:20], mark)
    )


def _commas_may_be_decimal(body: list[str], missing: frozenset[str]) -> bool:
    """Whether every line could be one number: `9,5057` is also two whole ones."""
    present = (line.strip() for line in body if line.strip().lower() not in missing)
    numbers = [_WHOLE_OR_DECIMAL_COMMA.fullmatch(line) is not None for line in present]
    return 4 * sum(numbers) >= 3 * len(numbers) > 0


def _comma_or_none(lines: dict[int, str], spec: SeriesFile) -> str:
    if spec.decimal == ",":
        return NO_DELIMITER
    numbers = {
        line: text.strip()
        for line, text in lines.items()
        if _WHOLE_OR_DECIMAL_COMMA.fullmatch(text.strip())
    }
    pairs = [text.partition(",") for text in numbers.values()]
    wholes = [int(whole.replace(".", "")[:30]) for whole, _, _ in pairs]
    steps = {later - earlier for earlier, later in pairwise(wholes)}
    counts = len(steps) == 1 and 0 not in steps  # as a column of years or row numbers does
    padded = any(whole == "-0" or re.match(r"0\d", rest) for whole, _, rest in pairs)
    above = [text for line, text in lines.items() if line < min(numbers)]
    title = next((text for text in reversed(above) if looks(text.strip()) is Looks.TEXT), "")
    fields = len(next(split([title], ","))) if title else 0
    if fields == 1 and not counts:
        return NO_DELIMITER
    # `Level, m` is one name more often than two, when the rows have no space after the comma.
    two_names = fields > 1 and ", " not in title
    if spec.decimal == "." or (not padded and fields != 1 and (counts or two_names)):
        return ","
    line, text = next((line, text) for line, text in numbers.items() if "," in text)
    raise InputError(
        f"line {line}: {text!r} may be one number or two; "
        "set decimal: ',' for one, or delimiter: ',' for two"
    )
