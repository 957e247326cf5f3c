"""The type of a column of text, the same under pandas 2 and 3."""

from typing import Any

import pandas as pd
import pyarrow as pa

# Arrow strings with NaN for what is missing. Only pandas 3 calls this "str": under pandas 2,
# `astype("str")` turns a missing value into the word "nan".
TEXT_DTYPE: Any = (
    pd.StringDtype("pyarrow_numpy")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", na_value=float("nan"))
)


def to_frame(table: pa.Table) -> pd.DataFrame:
    """With text as `TEXT_DTYPE`, which pandas 2 would otherwise hold as objects."""
    types = dict.fromkeys((pa.string(), pa.large_string()), TEXT_DTYPE)
    return table.to_pandas(use_threads=False, types_mapper=types.get)
