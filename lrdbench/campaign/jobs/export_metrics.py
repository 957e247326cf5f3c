"""The rule `export_metrics`: every row of the metrics, as Parquet."""

import pyarrow.parquet as pq

from lrdbench.campaign.planning.plan import Plan
from lrdbench.runs import layout
from lrdbench.runs.grid import grid_table
from lrdbench.runs.metrics_file import write_metrics


def run(plan: Plan) -> None:
    manifest, folder = plan.campaign.manifest, plan.campaign.folder
    strata = pq.read_schema(folder / layout.STRATA).names
    write_metrics(folder, grid_table(manifest.estimators, strata))
