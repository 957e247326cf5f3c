"""The rule `bootstrap`: intervals of metrics, paired differences and ranks."""

from lrdbench.campaign.planning.plan import Plan
from lrdbench.evaluation import leaderboards, uncertainty
from lrdbench.runs import layout
from lrdbench.runs.folder import read_evidence, write_table


def run(plan: Plan) -> None:
    manifest, folder = plan.campaign.manifest, plan.campaign.folder
    evidence = read_evidence(folder)
    write_table(folder / layout.UNCERTAINTY, uncertainty.bootstrap(evidence, manifest))
    write_table(folder / layout.RANKS, leaderboards.rank(evidence, manifest))
