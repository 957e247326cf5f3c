"""The rule `seal`: index every file with its hash, and mark the run as finished."""

from lrdbench.campaign.planning.plan import Plan
from lrdbench.runs.seal import seal


def run(plan: Plan) -> None:
    seal(plan.campaign.manifest, plan.campaign.folder)
