"""Memory and time that a cluster job asks for, from the work in it."""

import math

from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.stages.job import Cost

# Snakemake, the worker and their libraries.
_BASE_MB = 1000
_BYTES_A_SAMPLE = 200  # of the longest series: its copies, transforms and resamples
# Costs are rough and nodes differ, so ask for a multiple; a retry doubles both requests.
_SAFETY = 10
_BASE_MINUTES = 10
_SECONDS_A_METRIC_ROW = 1e-5
_BYTES_A_METRIC_ROW = 200
_SECONDS_TO_COPY_A_SAMPLE = 5e-8


def folder_cost(campaign: Campaign) -> Cost:
    """Of any job that writes the run folder."""
    rows = campaign.n_fits * len(campaign.manifest.metrics)
    samples = sum(cell.size * cell.spec.n for cell in campaign.manifest.cells)
    seconds = rows * _SECONDS_A_METRIC_ROW + samples * _SECONDS_TO_COPY_A_SAMPLE
    return Cost(seconds, rows * _BYTES_A_METRIC_ROW)


def request(campaign: Campaign, cost: Cost, attempt: int) -> dict[str, int]:
    megabytes = _BASE_MB + (cost.memory + max(campaign.lengths) * _BYTES_A_SAMPLE) / 1e6
    minutes = _BASE_MINUTES + _SAFETY * cost.seconds / 60
    growth = 2 ** (attempt - 1)
    return {"mem_mb": math.ceil(megabytes * growth), "runtime": math.ceil(minutes * growth)}
