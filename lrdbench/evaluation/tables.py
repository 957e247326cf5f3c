"""Long tables, gathered block by block as arrays and typed whether or not they have rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lrdbench.core.text_dtype import TEXT_DTYPE
from lrdbench.evaluation.terms import Grid

TEXT = "category"


@dataclass(frozen=True)
class Coded:
    """A text column: row i is ``labels[codes[i]]``, or missing where the code is -1."""

    labels: Sequence[str]
    codes: Grid | int


class LongTable:
    """``columns`` maps names to a NumPy type, `TEXT`, or a categorical type given by its codes.

    Any other column that a block brings is numeric, and empty in the other blocks' rows.
    """

    def __init__(self, columns: Mapping[str, Any]) -> None:
        self._types = dict(columns)
        self._labels: dict[str, dict[str, int]] = {name: {} for name in columns}
        self._blocks: list[tuple[int, dict[str, Grid]]] = []

    def add(self, size: int, **columns: Any) -> None:
        """Each column is an array of ``size`` entries, or one value for them all."""
        if size:
            self._blocks.append((size, {k: self._encode(k, v) for k, v in columns.items()}))

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame({name: self._column(name) for name in self._types}, copy=False)

    def _encode(self, name: str, values: Any) -> Grid:
        if name not in self._types:
            self._types[name] = "Int64" if values.dtype.kind == "i" else np.float64
        if self._types[name] is TEXT:
            coded = Coded([values], 0) if isinstance(values, str) else values
            known = self._labels[name]
            codes = [known.setdefault(label, len(known)) for label in coded.labels]
            return np.array([*codes, -1], _code_type(len(known)))[coded.codes]
        return np.asarray(values, self._stored_as(name))

    def _stored_as(self, name: str) -> Any:
        kind = self._types[name]
        if kind is TEXT:
            return _code_type(len(self._labels[name]))
        if isinstance(kind, pd.CategoricalDtype):
            return np.int32
        return np.float64 if kind == "Int64" else kind

    def _column(self, name: str) -> Any:
        kind, stored_as = self._types[name], self._stored_as(name)
        absent = np.nan if stored_as is np.float64 else -1
        values, start = np.empty(sum(size for size, _ in self._blocks), stored_as), 0
        for size, block in self._blocks:
            values[start : start + size] = block.pop(name, absent)
            start += size
        if kind is TEXT:
            kind = pd.CategoricalDtype(pd.Index(list(self._labels[name]), dtype=TEXT_DTYPE))
        if isinstance(kind, pd.CategoricalDtype):
            return pd.Categorical.from_codes(values, dtype=kind, validate=False)
        return pd.array(values, dtype=kind) if kind == "Int64" else values


def _code_type(labels: int) -> np.dtype:
    """The smallest that holds every code and -1, since a table may have millions of rows."""
    return np.min_scalar_type(-labels - 1)
