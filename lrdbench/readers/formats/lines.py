"""A text file, or a sheet, as numbered lines; and those lines cut at a delimiter."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrdbench.core.arrays import Lengths, Mask
from lrdbench.core.errors import InputError
from lrdbench.readers.numbers import matches
from lrdbench.readers.options import NO_DELIMITER, SeriesFile
from lrdbench.readers.table import as_array, check_size

NOT_READ = (
    "this format is not read; save the data as CSV, xlsx, Parquet, .npy, EDF, NetCDF or MATLAB"
)
PADDING = " \t\"'\N{NO-BREAK SPACE}"
# A comment, a Markdown fence, or the line that tells Excel the delimiter. `#N/A` is none of them.
_COMMENT = r"\s*(?:[#%]+[ \t].*|[#%]+|```.*|sep=.)"
_EMPTY = r'[\s,;|"\x1a]*'
OPEN_QUOTE = r'(?:[^"]*"[^"]*")*(?:[^"]*[,;\t|])?"[^"]*'
_MOST_LINES_A_CELL = 20
_BREAKS_A_CELL = str.maketrans('\t\r\n"', "   '")


@dataclass(eq=False)
class Lines:
    """A quoted cell may run over several lines, which then count as the first of them."""

    texts: pa.Array
    numbers: Lengths
    unit: str = "line"
    # The characters that occur, so that most files are spared the search for rare things.
    characters: str = ""
    _regular: dict[str, pa.Array] = field(default_factory=dict)
    _counts: dict[str, Lengths] = field(default_factory=dict)

    @cached_property
    def empty(self) -> Mask:
        return matches(self.texts, _EMPTY)

    @cached_property
    def filled(self) -> Lengths:
        return np.flatnonzero(~self.empty)

    @cached_property
    def content(self) -> Mask:
        """Neither empty nor a comment."""
        if not set("#%`=").intersection(self.characters):
            return ~self.empty
        return ~self.empty & ~matches(self.texts, _COMMENT)

    def window(self, spec: SeriesFile) -> range:
        """The places of the lines between ``skip_rows`` and ``skip_footer``."""
        filled = self.filled
        last = filled.size - 1 - (spec.skip_footer or 0)
        start = int(self.numbers.searchsorted(min(spec.skip_rows, 2**62), "right"))
        return range(start, filled[last] + 1 if last >= 0 else 0)

    def regular(self, delimiter: str) -> pa.Array:
        if delimiter not in self._regular:
            self._regular[delimiter] = regular(self.texts, delimiter, self.characters)
        return self._regular[delimiter]

    def counts(self, delimiter: str) -> Lengths:
        """How many fields each line has."""
        if delimiter == NO_DELIMITER and delimiter not in self.characters:
            return np.ones(len(self.texts), np.int64)
        if delimiter not in self._counts:
            texts, mark = self.regular(delimiter), rf"\x{ord(delimiter):02x}"
            if '"' in self.characters:
                texts = pc.replace_substring_regex(texts, f'(^|{mark})(?:"[^"]*")+', r"\1")
            self._counts[delimiter] = as_array(pc.count_substring(texts, delimiter)) + 1
        return self._counts[delimiter]

    def cells(self, at: int, delimiter: str) -> list[str]:
        return split(self.regular(delimiter)[at].as_py(), delimiter)


def at_rows(texts: pa.Array, rows: Lengths) -> pa.Array:
    """Rising rows; without a copy, if they adjoin."""
    adjoin = rows.size and rows[-1] - rows[0] == rows.size - 1
    return texts.slice(rows[0], rows.size) if adjoin else texts.take(rows)


def regular(texts: pa.Array, delimiter: str, characters: str) -> pa.Array:
    """As a CSV reader needs them. A space as the delimiter stands for any run of white space."""
    if delimiter == " ":
        # In columns of fixed width, a wide negative number touches the one before: 1.5-999.9.
        for _ in range(2 if "-" in characters else 0):
            texts = pc.replace_substring_regex(texts, r"(\d)-(\d*\.\d)", r"\1 -\2")
        if "#" in characters:
            texts = pc.replace_substring_regex(texts, r"(\d)\s+#(\s.*|[a-z].*)?$", r"\1")
        words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(texts))
        return pc.binary_join(words, pa.scalar(" ", texts.type))
    if '"' in characters:
        return pc.replace_substring_regex(texts, rf'(^|\x{ord(delimiter):02x}) +"', r'\1"')
    return texts


def split(text: str, delimiter: str) -> list[str]:
    """The cells of one regular line."""
    cells = text.split(delimiter)
    if '"' in text and len(text) < csv.field_size_limit():
        cells = next(csv.reader([text], delimiter=delimiter))
    return [cell.strip(PADDING) for cell in cells]


def text_lines(data: bytes, spec: SeriesFile) -> Lines:
    try:
        text = io.TextIOWrapper(io.BytesIO(data), spec.encoding).read()
        if "\0" in text:
            raise UnicodeError
        return _as_lines(text.removeprefix("\ufeff"), "line")
    except LookupError:
        raise InputError(f"there is no text encoding named {spec.encoding!r}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"line {line} is not {spec.encoding} text; set encoding to the file's own, such as "
            f"cp1252 or utf-16. If it is not text, {NOT_READ}"
        ) from None


def row_lines(rows: Iterable[Sequence[str]], unit: str) -> Lines:
    """Cells that are already apart, such as a sheet's, as lines with tabs between them."""
    lines = ("\t".join(cell.translate(_BREAKS_A_CELL) for cell in row) for row in rows)
    return _as_lines("\n".join(lines), unit)


def _as_lines(text: str, unit: str) -> Lines:
    check_size(text.count("\n") - 1000)
    characters = "".join(mark for mark in "#%`=-" + PADDING + NO_DELIMITER if mark in text)
    texts = pc.split_pattern(pa.array([text], pa.large_string()), "\n").values
    numbers = np.arange(1, len(texts) + 1)
    if '"' in characters and (opening := np.flatnonzero(matches(texts, OPEN_QUOTE))).size:
        lines = texts.to_pylist()
        for at in opening.tolist():
            _close_quote(lines, at)
        numbers = numbers[[line is not None for line in lines]]
        texts = pa.array(lines, texts.type).drop_null()
    return Lines(texts, numbers, unit, characters)


def _close_quote(lines: list[str | None], start: int) -> None:
    """Join the lines of a cell, unless a quote that was left open would swallow rows of data."""
    text = lines[start]
    for at, line in enumerate(lines[start + 1 : start + _MOST_LINES_A_CELL], start + 1):
        if text is None or line is None or re.match(r'[-+]?\d[^"]*[,;\t]|[-+\d.]+$', line):
            return
        text += " " + line
        if text.count('"') % 2 == 0:
            lines[start : at + 1] = [text, *[None] * (at - start)]
            return
