"""Plan a campaign and do its jobs up to the estimates, without Snakemake, which takes seconds."""

import os
from contextlib import closing
from dataclasses import dataclass
from unittest import mock

import pandas as pd

from lrdbench import load_manifest
from lrdbench.campaign.jobs import precision
from lrdbench.campaign.planning import preparation
from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.replay.outdated import find_outdated
from lrdbench.campaign.workers.pool import Workers


@dataclass
class Done:
    estimates: pd.DataFrame
    warnings: list[str]
    fits: int
    tables: int
    models: int


def run_jobs(manifest):
    campaign, warnings = Campaign(load_manifest(manifest)), []
    with mock.patch.dict(os.environ), closing(Workers()) as workers:
        outdated = find_outdated(campaign, workers, warnings.append, set())
        plan = preparation.prepare(campaign, outdated, packed=False)
        missing = [path for path in plan.located.values() if not path.exists()]
        models, tables = ([p for p in missing if p.suffix == end] for end in (".model", ".parquet"))
        shards = [path for path, file in plan.by_path.items() if not file.stored]
        for output in (*models, *tables, *shards):
            plan.jobs[output].run(plan.context, workers, output)
    fits = campaign.n_fits - plan.counts()["n_fits_stored"]
    return Done(precision.evidence_of(plan).estimates, warnings, fits, len(tables), len(models))
