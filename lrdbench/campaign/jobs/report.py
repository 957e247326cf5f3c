"""The rule `report`: the figures, the LaTeX tables and the page."""

from lrdbench.campaign.planning.plan import Plan
from lrdbench.report.writing import write_report
from lrdbench.runs.folder import read_run


def run(plan: Plan, processes: int) -> None:
    folder = plan.campaign.folder
    write_report(read_run(folder, folder.name, per_series=False), processes)
