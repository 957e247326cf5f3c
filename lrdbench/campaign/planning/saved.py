"""A run's plan, kept in the store for its cluster jobs, for its next run and for `clean`.

A cluster job would otherwise plan again, and get another plan, since the store has changed.
"""

import json
import os
from pathlib import Path

from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.planning.plan import Plan
from lrdbench.campaign.stages.stage import PlannedFile
from lrdbench.core.errors import LrdbenchError
from lrdbench.store.files import write_bytes
from lrdbench.store.spans import Span


def save_plan(plan: Plan) -> None:
    campaign = plan.campaign
    for root in campaign.writable_stores:
        saved = {
            "folder": os.path.relpath(campaign.folder.resolve(), root.resolve()),
            "used": list(plan.used),
            "writer": plan.writer,
            "writers": sorted({plan.writer, *plan.writers}),
            "replicates": campaign.replicates,
            "located": plan.located,
            "parts": {
                folder: [(file.path, file.spans, file.stored) for file in files]
                for folder, files in plan.files.items()
            },
        }
        write_bytes(campaign.saved_plan(root), json.dumps(saved, default=str).encode())


def load_plan(campaign: Campaign) -> Plan:
    path = campaign.saved_plan(campaign.store)
    if not path.exists():
        raise LrdbenchError(
            "the manifest, its data or the code changed after this run began; start it again"
        )
    saved = json.loads(path.read_bytes())
    campaign = campaign.resized(saved["replicates"])
    files = {
        stage.folder: [
            PlannedFile(stage, Path(at), [Span(*span) for span in spans], stored)
            for at, spans, stored in saved["parts"][stage.folder]
        ]
        for stage in campaign.stages
    }
    located = {name: Path(at) for name, at in saved["located"].items()}
    return Plan(campaign, saved["writer"], files, located)
