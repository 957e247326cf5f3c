"""The lines of a text file, with their numbers and places."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

# A comment, a Markdown fence, or the line that tells Excel the delimiter. `#N/A` is none of them.
COMMENT = r"\s*([#%]+[ \t]|[#%]+$|```|sep=.$)"
is_comment = re.compile(COMMENT).match
is_empty = re.compile(r"[\s,;|\"]*").fullmatch
_opens_cell = re.compile(r'(^|[,;\t])"').search
_MAX_CELL_LINES = 20


class Line(NamedTuple):
    """A quoted cell may run over several lines, which then count as one."""

    # Of the last of them, counting from where the reading began.
    number: int
    start: int
    end: int
    text: str

    @property
    def is_comment(self) -> bool:
        return is_comment(self.text) is not None

    @property
    def has_content(self) -> bool:
        return not (is_empty(self.text) or is_comment(self.text))


def read_lines(data: bytes, start: int = 0, skip: int = 0) -> Iterator[Line]:
    stream = io.BytesIO(data)
    stream.seek(start)
    start += sum(map(len, islice(stream, min(skip, len(data)))))
    number = skip
    for raw in stream:
        number, text = number + 1, raw.decode()
        if text.count('"') % 2 and _opens_cell(text) and not is_comment(text):
            for more in islice(stream, _MAX_CELL_LINES):
                number, text = number + 1, text + more.decode()
                if text.count('"') % 2 == 0:
                    break
        end = stream.tell()
        yield Line(number, start, end, text.removesuffix("\n"))
        start = end


def lines_before(data: bytes, end: int, start: int) -> Iterator[Line]:
    """The lines between two places, last first, without numbers."""
    while end > start:
        begin = max(data.rfind(b"\n", start, end - 1) + 1, start)
        yield Line(0, begin, end, data[begin:end].decode().removesuffix("\n"))
        end = begin
