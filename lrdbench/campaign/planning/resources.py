"""Memory and time that a cluster job asks for, from the work in it."""

import math
from pathlib import Path

from lrdbench.campaign.planning.plan import Plan, record_seconds
from lrdbench.store import parts as store

# Snakemake, the worker and their libraries.
_BASE_MB = 1000
_BYTES_A_SAMPLE = 200  # of the longest series: its copies, transforms and resamples
_BYTES_A_METRIC_ROW = 200
_BYTES_A_TRAINING_SAMPLE = 24
_CALIBRATION_GRID = 30
# Costs are rough and nodes differ, so ask for a multiple; a retry doubles both requests.
_SAFETY = 10
_BASE_MINUTES = 10


def request(plan: Plan, output: Path, attempt: int) -> dict[str, int]:
    seconds, held = _work(plan, output)
    longest = max(cell.source.n for cell in plan.design.manifest.cells)
    megabytes = _BASE_MB + (held + longest * _BYTES_A_SAMPLE) / 1e6
    minutes = _BASE_MINUTES + _SAFETY * seconds / 60
    growth = 2 ** (attempt - 1)
    return {"mem_mb": math.ceil(megabytes * growth), "runtime": math.ceil(minutes * growth)}


def _work(plan: Plan, output: Path) -> tuple[float, float]:
    """Rough seconds, and the bytes held beside one series."""
    design = plan.design
    if output in plan.by_path:
        folder, part = plan.by_path[output]
        cost = record_seconds(plan, folder)
        return sum(span.size * cost(span.cell) for span in part.spans), 0
    if table := plan.tables.get(f"{store.CALIBRATION}/{output.name}"):
        entrant, n, _ = table
        draws = _CALIBRATION_GRID * entrant.estimator.shared.calibration_draws
        return draws * (entrant.estimator.method.cost(n) + 4e-8 * n), 0
    if output.parent.name == store.MODELS:
        samples = sum(cell.size * cell.source.n for cell in design.manifest.training_cells)
        return samples * 1e-5, samples * _BYTES_A_TRAINING_SAMPLE + 1e9
    rows = design.n_fits * len(design.manifest.metrics)
    samples = sum(cell.size * cell.source.n for cell in design.manifest.cells)
    return rows * 1e-5 + samples * 5e-8, rows * _BYTES_A_METRIC_ROW
