"""The rule `publish`: add a private store's results to the shared one."""

import os
import shutil
from pathlib import Path

from lrdbench.campaign.engine.workers import Workers
from lrdbench.campaign.planning.plan import Plan
from lrdbench.store.files import atomic, write_bytes


def run(plan: Plan, workers: Workers, output: Path) -> None:
    for name, path in plan.used.items():
        if path.is_relative_to(plan.campaign.store) and path.exists():
            with atomic(plan.campaign.shared_store / name) as partial:
                try:
                    os.link(path, partial)
                except OSError:  # another file system
                    shutil.copyfile(path, partial)
    write_bytes(output, b"")
