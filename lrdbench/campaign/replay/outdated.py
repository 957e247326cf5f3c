"""The stored files that users' code would not give again."""

from collections.abc import Callable
from pathlib import Path

from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.replay.checker import Checker
from lrdbench.campaign.replay.fits import check_estimators
from lrdbench.campaign.replay.metrics import check_metrics
from lrdbench.campaign.replay.records import check_generators_and_steps
from lrdbench.campaign.workers.pool import Workers


def find_outdated(
    campaign: Campaign, workers: Workers, warn: Callable[[str], None], known: set[Path]
) -> set[Path]:
    """Replay users' code, and add to the files that are ``known`` to be outdated."""
    checker = Checker(campaign, workers, warn, set(known))
    check_generators_and_steps(checker)
    check_estimators(checker)
    if not checker.outdated:
        check_metrics(checker)
    return checker.outdated
