"""From a campaign to the plan that a run follows, with what is stale cleared away."""

import shutil
from collections.abc import Collection
from pathlib import Path

from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.campaign.planning.disk_and_time import check_room
from lrdbench.campaign.planning.plan import Plan, make_plan
from lrdbench.campaign.planning.rounds import read_rounds
from lrdbench.campaign.planning.saved import save_plan
from lrdbench.core.errors import InputError
from lrdbench.core.limits import MAX_FITS
from lrdbench.runs import layout
from lrdbench.store import parts


def preview(campaign: Campaign, *, packed: bool = False, refit: bool = False) -> Plan:
    """The plan for a dry run, which runs nothing and changes nothing."""
    outdated = campaign.stored_results(campaign.estimators) if refit else set()
    return make_plan(_as_recorded(campaign), packed=packed, outdated=outdated)


def prepare(campaign: Campaign, outdated: Collection[Path], *, packed: bool) -> Plan:
    """Make the plan and delete what is stale. The caller must hold the stores' locks."""
    plan = make_plan(_as_recorded(campaign), packed=packed, outdated=outdated)
    check_room(plan)
    # Mark the run folder unfinished first: once the unusable files are gone, nothing else would
    # show that it is stale.
    if plan.needs_repair and campaign.is_finished and campaign.has_user_code:
        campaign.begin_again()  # the id decides the results of built-in parts, but not of users'
    elif plan.needs_repair:
        _reopen_folder(campaign)
    if _remove_unusable(plan) or plan.needs_repair:
        plan = make_plan(_as_recorded(campaign), packed=packed, outdated=outdated)
    if not all(path.exists() for path in plan.used.values()) and not campaign.is_finished:
        campaign.published.unlink(missing_ok=True)
    campaign.folder.mkdir(parents=True, exist_ok=True)
    save_plan(plan)
    return plan


def extend(plan: Plan, replicates: list[int], *, packed: bool) -> Plan:
    """The plan for the next round of ``precision``. It includes the jobs of the earlier ones."""
    campaign = plan.campaign.resized(replicates)
    if campaign.n_fits > MAX_FITS:
        raise InputError(
            f"precision asks for {campaign.n_fits:,} fits, and the limit is {MAX_FITS:,}; raise "
            "its mcse or lower its max_replicates"
        )
    extended = make_plan(campaign, packed=packed, outdated=plan.outdated, earlier=plan)
    check_room(extended)
    save_plan(extended)
    return extended


def empty_private_store(campaign: Campaign) -> None:
    """Empty a finished run's store if ``cache_read`` is off: it was kept only for resuming."""
    if campaign.is_finished and not campaign.manifest.settings.execution.cache_read:
        for folder in list(campaign.store.glob("*/")):
            if folder.name != parts.RUNS:
                shutil.rmtree(folder, ignore_errors=True)


def _as_recorded(campaign: Campaign) -> Campaign:
    rounds = read_rounds(campaign.folder)
    return campaign.resized(rounds[-1].next_replicates) if rounds else campaign


def _reopen_folder(campaign: Campaign) -> None:
    """Remove the files from which Snakemake would conclude that there is nothing to do."""
    folder = campaign.folder
    for name in (layout.SUMMARY, layout.ESTIMATES):
        (folder / name).unlink(missing_ok=True)
    campaign.published.unlink(missing_ok=True)
    if campaign.has_user_code or campaign.manifest.settings.precision:  # the series may differ
        series = f"{layout.VALUES}/*.npy", f"{layout.ALL_VALUES}/*.parquet"
        for pattern in (layout.RECORDS, *series, layout.PRECISION_ROUND.format(round="*")):
            for path in list(folder.glob(pattern)):
                path.unlink()


def _remove_unusable(plan: Plan) -> bool:
    """Delete results before their series, so that the next run notices an interrupted removal."""
    writable = plan.campaign.writable_stores
    paths = [p for p in {*plan.unusable, *plan.outdated} if any(map(p.is_relative_to, writable))]
    for path in sorted(paths, key=lambda path: path.parent.name == parts.RECORDS):
        path.unlink(missing_ok=True)
    return bool(paths)
