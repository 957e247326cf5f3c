"""The checkpoint `precision`: give each stratum the replicates that its Monte Carlo error needs."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from lrdbench.campaign.jobs.gathering import estimates_table, gather_stages
from lrdbench.campaign.planning.plan import Plan
from lrdbench.campaign.planning.rounds import Round
from lrdbench.core.arrays import Vector
from lrdbench.core.results import Evidence
from lrdbench.evaluation.aggregation import evaluate
from lrdbench.evaluation.measurement import metric_of
from lrdbench.manifest.outline import cell_outline
from lrdbench.manifest.precision import LEAST_REPLICATES, Precision
from lrdbench.report.views.strata import Design
from lrdbench.runs import layout
from lrdbench.runs.folder import write_csv
from lrdbench.runs.record_tables import record_tables

# An error is itself an estimate. Aiming a little past the target saves rounds, and a bound on
# each round's growth keeps a small pilot from asking for far too many.
_MARGIN = 1.1
_MOST_GROWTH = 10


def replicates_needed(replicates: int, mcse: float, rule: Precision) -> int:
    """How many the next round needs, given that the error falls as 1 / sqrt(replicates)."""
    wanted = float(max(replicates, LEAST_REPLICATES))
    if mcse > rule.mcse:
        growth = _MARGIN * min(mcse / rule.mcse, _MOST_GROWTH) ** 2
        wanted = max(wanted, replicates * min(growth, _MOST_GROWTH))
    return max(replicates, min(math.ceil(wanted), rule.max_replicates))


def run(plan: Plan, output: Path) -> None:
    campaign = plan.campaign
    rule, cells = campaign.manifest.settings.precision, campaign.manifest.cells
    assert rule
    evidence = evidence_of(plan)
    errors = _largest_errors(evidence, plan, rule)
    # Copies and windows of a series are paired with it, so they all get as many as any one needs.
    needed: dict[str, int] = {}
    for cell, mcse in zip(cells, errors.tolist(), strict=True):
        own = replicates_needed(cell.size, mcse, rule)
        needed[cell.source.origin] = max(needed.get(cell.source.origin, 0), own)
    decided = Round(
        replicates=campaign.replicates,
        mcse=[None if math.isnan(mcse) else mcse for mcse in errors.tolist()],
        next_replicates=[needed[cell.source.origin] for cell in cells],
    )
    if decided.is_last:
        _write_table(plan, rule, errors, evidence.strata)
    decided.write(output)


def evidence_of(plan: Plan) -> Evidence:
    manifest = plan.campaign.manifest
    tables = record_tables(manifest.cells, layout.ALL_VALUES)
    estimates = estimates_table(manifest, tables["records"], gather_stages(plan))
    return Evidence(**tables, estimates=estimates)


def _largest_errors(evidence: Evidence, plan: Plan, rule: Precision) -> Vector:
    """For each stratum, over the estimators and the metric's levels. NaN where there is none."""
    manifest = plan.campaign.manifest
    request = next(each for each in manifest.metrics if each.label == rule.metric)
    sources = metric_of(request).needs
    metrics = tuple(each for each in manifest.metrics if each is request or each.name in sources)
    _, rows = evaluate(evidence, replace(manifest, metrics=metrics))
    rows = rows[(rows["metric_name"] == rule.metric) & (rows["stratum"] >= 0)]
    value, mcse, n = (rows[name].to_numpy(np.float64) for name in ("value", "mcse", "n"))
    # A rate of 20 in 20 has a measured error of 0. Use that of (x + 2) / (n + 4) instead.
    is_extreme_rate = (mcse == 0) & ((value == 0) | (value == 1))
    mcse = np.where(is_extreme_rate, np.sqrt(2 * (n + 2) / (n + 4) ** 3), mcse)
    largest = np.full(len(manifest.cells), np.nan)
    np.fmax.at(largest, rows["stratum"].to_numpy(), mcse)
    return largest


def _write_table(plan: Plan, rule: Precision, errors: Vector, strata: pd.DataFrame) -> None:
    campaign = plan.campaign
    design = Design([cell_outline(cell, bounded=False) for cell in campaign.manifest.cells], strata)
    outcomes = {"unknown": np.isnan(errors), "met": errors <= rule.mcse}
    table = pd.DataFrame(
        {
            "stratum": np.arange(len(errors)),
            "description": design.labels(),
            "metric_name": rule.metric,
            "target_mcse": rule.mcse,
            "max_replicates": rule.max_replicates,
            "pilot_replicates": campaign.pilot_replicates,
            "replicates": campaign.replicates,
            "mcse": errors,
            "outcome": np.select(list(outcomes.values()), list(outcomes), "cap_hit"),
        }
    )
    keys = strata.drop(columns=list(table), errors="ignore")
    write_csv(campaign.folder / layout.PRECISION, pd.concat([table, keys], axis=1))
