"""Columns as CSV and JSON text, without a Python loop over rows.

pandas' writer is ten times slower, and Arrow's quotes every text cell and writes ``true``.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrdbench.core.text_dtype import TEXT_DTYPE

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_ROWS_AT_ONCE = 20_000


def csv_bytes(frame: pd.DataFrame, header: bool = True) -> bytes:
    """UTF-8 CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return b"".join(_chunks(frame, header))


def _chunks(frame: pd.DataFrame, header: bool) -> Iterator[bytes]:
    if header:
        names = _csv_text(pa.array(map(str, frame.columns), pa.large_string()))
        yield ",".join(names.to_pylist()).encode() + b"\n"
    columns = [_Column(column, _csv_text, ("False", "True")) for _, column in frame.items()]
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        *cells, last = (column.text(start, _ROWS_AT_ONCE).fill_null("") for column in columns)
        lines = _join(*cells, _join(last, "\n"), separator=",")
        size = np.frombuffer(lines.buffers()[1], np.int64)[len(lines)]
        yield lines.buffers()[2][:size].to_pybytes()


def json_objects(frame: pd.DataFrame, verbatim: Mapping[str, pa.Array] | None = None) -> pa.Array:
    """One JSON object per row, with sorted keys and without the missing values.

    ``verbatim`` holds further members whose values are JSON already.
    """
    values = _json_values(frame) | dict(verbatim or {})
    return _enclose("{}", [_join(f"{json.dumps(key)}: ", values[key]) for key in sorted(values)])


def json_pairs(frame: pd.DataFrame) -> pa.Array:
    """The same content as sorted ``[key, value]`` pairs."""
    values = _json_values(frame)
    return _enclose("[]", [_join(f"[{json.dumps(k)}, ", values[k], "]") for k in sorted(values)])


def _json_values(frame: pd.DataFrame) -> dict[str, pa.Array]:
    return {
        str(key): _Column(column, _json_text, ("false", "true")).text(0, len(frame))
        for key, column in frame.items()
    }


def _enclose(brackets: str, members: list[pa.Array]) -> pa.Array:
    # Each member includes its own comma, so that a missing one leaves no stray comma.
    listed = _join(*(_join(", ", member).fill_null("") for member in members))
    return _join(brackets[0], pc.utf8_replace_slice(listed, 0, 2, ""), brackets[1])


class _Column:
    """Writes slices of one column. Repeated text is escaped once."""

    def __init__(
        self, column: pd.Series, escape: Callable[[pa.Array], pa.Array], booleans: tuple[str, str]
    ) -> None:
        self._escape, self._booleans = escape, booleans
        values = pa.array(
            column.astype(TEXT_DTYPE) if column.dtype == object else column, from_pandas=True
        )
        self._values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
        self._labels = None
        if pa.types.is_dictionary(self._values.type):
            if len(self._values.dictionary) > len(column):
                self._values = self._values.dictionary_decode().dictionary_encode()
            self._labels = self._write(self._values.dictionary)

    def text(self, start: int, size: int) -> pa.Array:
        """Null where the value is missing."""
        values = self._values.slice(start, size)
        return self._write(values) if self._labels is None else self._labels.take(values.indices)

    def _write(self, values: pa.Array) -> pa.Array:
        if pa.types.is_boolean(values.type):
            return pa.array(self._booleans, pa.large_string()).take(values.cast(pa.int8()))
        text = values.cast(pa.large_string())
        if pa.types.is_floating(values.type):
            # Arrow writes 1.0 as 1, which would be read back as an integer.
            whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
            return pc.if_else(whole, _join(text, ".0"), text) if whole.true_count else text
        return text if pa.types.is_integer(values.type) else self._escape(text)


def _csv_text(text: pa.Array) -> pa.Array:
    formula = pc.match_substring_regex(text, _FORMULA)
    if formula.true_count:
        formula = pc.and_not(formula, pc.match_substring_regex(text, _NUMBER))
        text = pc.if_else(formula, _join("'", text), text)
    special = pc.match_substring_regex(text, r'[",\r\n]')
    if special.true_count:
        text = pc.if_else(special, _join('"', pc.replace_substring(text, '"', '""'), '"'), text)
    return text


def _json_text(text: pa.Array) -> pa.Array:
    coded = text.dictionary_encode()
    escaped = [json.dumps(label) for label in coded.dictionary.to_pylist()]
    return pa.array(escaped, pa.large_string()).take(coded.indices)


def _join(*pieces: Any, separator: str = "") -> pa.Array:
    """Row by row; null where any piece is."""
    typed = (
        pa.scalar(p, pa.large_string()) if isinstance(p, str) else p for p in (*pieces, separator)
    )
    return pc.binary_join_element_wise(*typed)
