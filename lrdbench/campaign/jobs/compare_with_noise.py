"""The rule `compare_with_noise`: a study's steps and estimators, applied to white noise."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lrdbench.campaign.planning.plan import Plan
from lrdbench.campaign.stages import train
from lrdbench.core.estimands import Kind
from lrdbench.core.identity import derive_seed
from lrdbench.estimators.fitting import fit_batch
from lrdbench.numerics.rows import chunks
from lrdbench.records.cells import Cell
from lrdbench.records.chain import chain_text
from lrdbench.records.sources import Observed, Simulated
from lrdbench.runs import layout
from lrdbench.runs.folder import read_table, write_twins

_LEVEL = 0.95


def run(plan: Plan) -> None:
    campaign = plan.campaign
    manifest = campaign.manifest
    # A recording is a cell of one record, and the estimates are every record x estimator.
    points = read_table(campaign.folder / layout.ESTIMATES)["point"].to_numpy()
    points = points.reshape(len(manifest.cells), -1)
    rows = [
        row
        for members in _alike(manifest.cells)
        for row in _rows(plan, manifest.cells[members[len(members) // 2]], points[members])
    ]
    write_twins(campaign.folder, layout.WHITE_NOISE, pd.DataFrame(rows))


def _alike(cells: Sequence[Cell]) -> list[list[int]]:
    """Cells with the same steps and rate, and lengths within half an octave; shortest first."""
    groups: dict[Any, list[int]] = {}
    for at, cell in sorted(enumerate(cells), key=lambda pair: pair[1].spec.n):
        if cell.spec.n > 1:
            steps = tuple(step.identity for step in (*cell.source.chain, *cell.steps))
            size = round(2 * math.log2(cell.spec.n))
            groups.setdefault((steps, cell.spec.sampling_rate, size), []).append(at)
    return list(groups.values())


def _stand_in(cell: Cell, replicates: int, seed: int) -> Cell:
    """White noise in place of the recording, less the steps that need its columns or dates."""
    source = cell.source
    assert isinstance(source, Observed)
    rate, thinned = source.times.rate, source.series.sampling_rate
    if rate and thinned:
        n = round(source.n * rate / thinned)
    else:
        done = (step for step in source.series.steps if step.name == "aggregate")
        n = source.n * math.prod(step.params["block"] for step in done)
    steps = tuple(
        replace(step, part=0) if step.part else step
        for step in source.chain
        if not (step.operator.drops_rows or step.operator.dates_unless)
    )
    family = "fBm" if source.series.kind is Kind.PATH else "fGn"
    params = {"n": n, "H": 0.5, "sigma": 1.0}
    noise = Simulated(family, params, replicates, seed, sampling_rate=rate, transform=steps)
    return replace(cell, source=noise)


def _rows(plan: Plan, typical: Cell, recorded: np.ndarray) -> Iterator[dict[str, Any]]:
    manifest = plan.campaign.manifest
    count = manifest.settings.white_noise_reference
    cell = _stand_in(typical, count, manifest.global_seed)
    estimators = [
        train.with_model(plan.context, keyed)
        .at(cell.spec.sampling_rate)
        .overridden(ci_method="block_bootstrap", n_bootstrap=0)
        .estimator
        for keyed in plan.campaign.estimators
    ]
    null, reasons = np.empty((count, len(estimators))), [""] * len(estimators)
    for piece in chunks(count, cell.source.declared.n):
        draw = cell.draw(range(count)[piece])
        seeds = [derive_seed(cell.identity, replicate) for replicate in range(count)[piece]]
        for at, estimator in enumerate(estimators):
            fits = fit_batch(estimator, draw.values, kind=cell.spec.kind, seeds=seeds)
            null[piece, at] = fits.point
            reasons[at] = next(iter((fits.failures | dict(draw.failures)).values()), reasons[at])
    for enrolled, noise, data, reason in zip(
        manifest.estimators, null.T, recorded.T, reasons, strict=True
    ):
        noise, data = noise[np.isfinite(noise)], data[np.isfinite(data)]
        tails = [(1 - _LEVEL) / 2, (1 + _LEVEL) / 2]
        low, high = np.quantile(noise, tails) if noise.size else (np.nan, np.nan)
        yield {
            "estimator_name": enrolled.name,
            "steps": chain_text((*cell.source.chain, *cell.steps)),
            "n": cell.spec.n,
            "sampling_rate": typical.source.times.rate or np.nan,
            "noise_series": noise.size,
            "noise_mean": noise.mean() if noise.size else np.nan,
            "noise_low": low,
            "noise_high": high,
            "recordings": data.size,
            "recordings_median": np.median(data) if data.size else np.nan,
            "recordings_above": int((data > high).sum()),
            "recordings_below": int((data < low).sum()),
            "failure_reason": reason,
        }
