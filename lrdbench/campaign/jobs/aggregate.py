"""The rule `aggregate`: metrics for each record, each stratum and the whole design."""

from lrdbench.campaign.planning.plan import Plan
from lrdbench.evaluation import aggregation
from lrdbench.runs import layout
from lrdbench.runs.folder import read_evidence, write_table


def run(plan: Plan) -> None:
    manifest, folder = plan.campaign.manifest, plan.campaign.folder
    per_series, aggregates = aggregation.evaluate(read_evidence(folder), manifest)
    write_table(folder / layout.PER_SERIES, per_series)
    write_table(folder / layout.AGGREGATE, aggregates)
