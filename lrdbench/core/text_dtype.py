"""The type of a column of text, the same under pandas 2 and 3."""

from typing import Any

import pandas as pd

# Arrow strings with NaN for what is missing. Only pandas 3 calls this "str": under pandas 2,
# `astype("str")` turns a missing value into the word "nan".
TEXT: Any = (
    pd.StringDtype("pyarrow_numpy")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", na_value=float("nan"))
)
