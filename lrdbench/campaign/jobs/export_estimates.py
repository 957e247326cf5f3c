"""The rule `export_estimates`: the estimates as CSV."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrdbench.campaign.planning.plan import Plan
from lrdbench.core.results import bound_columns
from lrdbench.runs import layout
from lrdbench.runs.folder import read_table, write_csv


def run(plan: Plan) -> None:
    manifest, folder = plan.campaign.manifest, plan.campaign.folder
    levels = sorted({level for each in manifest.estimators for level in each.ci_levels})
    as_csv = partial(_with_intervals_json, levels=levels)
    estimates = read_table(folder / layout.ESTIMATES)
    write_csv(folder / layout.csv_twin(layout.ESTIMATES), estimates, as_csv)


def _with_intervals_json(estimates: pd.DataFrame, levels: Sequence[float]) -> pd.DataFrame:
    """The CSV form, which lists every level's interval in one cell."""
    listed = pa.repeat("", len(estimates))
    for level in levels:
        low, high = (pa.array(estimates[name].to_numpy()) for name in bound_columns(level))
        entry = _joined('{"ci_high": ', _number(high), ', "ci_low": ', _number(low))
        entry = _joined(", ", entry, f', "nominal": {level}}}')
        listed = _joined(listed, pc.if_else(pc.less_equal(low, high), entry, ""))
    listed = _joined("[", pc.utf8_ltrim(listed, ", "), "]").to_numpy(zero_copy_only=False)
    table = estimates.copy(deep=False)
    table.insert(table.columns.get_loc("warnings") + 1, "bootstrap_cis_json", listed)
    return table


def _number(values: pa.Array) -> pa.Array:
    return pc.replace_substring(values.cast(pa.string()), "inf", "Infinity")


def _joined(*pieces: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, "")
