"""The rules that write the run folder.

Each function runs in a worker, and imports there what it needs: pandas and the plotting code
would slow Snakemake's own process down.
"""

import gc
from pathlib import Path

from lrdbench.campaign.planning.plan import Plan
from lrdbench.campaign.stages import train
from lrdbench.campaign.stages.stage import Cost

_SECONDS_A_METRIC_ROW = 1e-5
_BYTES_A_METRIC_ROW = 200
_SECONDS_TO_COPY_A_SAMPLE = 5e-8


def cost(plan: Plan, output: Path) -> Cost:
    manifest = plan.campaign.manifest
    rows = plan.campaign.n_fits * len(manifest.metrics)
    samples = sum(cell.size * cell.spec.n for cell in manifest.cells)
    seconds = rows * _SECONDS_A_METRIC_ROW + samples * _SECONDS_TO_COPY_A_SAMPLE
    return Cost(seconds, rows * _BYTES_A_METRIC_ROW)


def export_records(plan: Plan) -> None:
    from lrdbench.campaign.jobs import collect as exports

    campaign = plan.campaign
    homes = {file.path: file.spans for file in plan.files[campaign.records.folder]}
    exports.export_records(campaign.manifest, list(campaign.cells), homes, campaign.folder)


def collect(plan: Plan) -> None:
    from lrdbench.campaign.jobs import collect as exports

    campaign = plan.campaign
    kinds = campaign.fits, campaign.rescaled_fits, campaign.diagnoses
    shards = [[plan.paths([stage]) for stage in stages] for stages in kinds]
    models = {
        keyed.enrolled.name: train.model_paths(plan, keyed)[0]
        for keyed in campaign.estimators
        if keyed.model_key
    }
    exports.collect(campaign.manifest, list(campaign.cells), shards, models, campaign.folder)


def export_estimates(plan: Plan) -> None:
    from lrdbench.campaign.jobs import collect as exports

    exports.export_estimates(plan.campaign.manifest, plan.campaign.folder)


def aggregate(plan: Plan) -> None:
    from lrdbench.campaign.jobs import results

    results.aggregate(plan.campaign.manifest, plan.campaign.folder)


def bootstrap(plan: Plan) -> None:
    from lrdbench.campaign.jobs import results

    results.bootstrap(plan.campaign.manifest, plan.campaign.folder)


def tabulate(plan: Plan) -> None:
    from lrdbench.campaign.jobs import results

    results.tabulate(plan.campaign.manifest, plan.campaign.folder)


def export_metrics(plan: Plan) -> None:
    from lrdbench.campaign.jobs import results

    results.export_metrics(plan.campaign.manifest, plan.campaign.folder)


def report(plan: Plan, processes: int) -> None:
    from lrdbench.campaign.jobs import results

    results.report(plan.campaign.folder, processes)


def seal(plan: Plan) -> None:
    from lrdbench.runs import seal as sealing

    sealing.seal(plan.campaign.manifest, plan.campaign.folder)


def import_report(figures: bool, for_papers: bool) -> None:
    """Called while the fits run, so that `report` need not wait for its imports."""
    import lrdbench.report.writing

    if figures:
        import lrdbench.report.figures.drawing.canvas  # noqa: F401
    if figures and for_papers:
        import matplotlib.backends.backend_pdf  # noqa: F401
    gc.freeze()
