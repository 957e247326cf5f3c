"""What a dry run prints."""

from lrdbench.campaign.engine import console
from lrdbench.campaign.planning.disk_and_time import check_room, disk_and_time
from lrdbench.campaign.planning.plan import Plan


def print_dry_run(plan: Plan) -> None:
    """Raises `InputError` if the run would not fit on its disk."""
    check_room(plan)
    campaign, counts, needs = plan.campaign, plan.counts(), disk_and_time(plan)
    hidden = [] if counts["n_contaminated"] else ["n_clean", "n_contaminated"]
    hidden += [] if counts["n_preprocessed"] else ["n_preprocessed"]
    shown = {key: value for key, value in counts.items() if key not in hidden}
    shown["disk_needed_mb"] = needs.disk_mb
    shown["rough_cpu_seconds"] = round(float(f"{needs.cpu_seconds:.2g}"))
    notes = []
    if campaign.has_user_code:
        notes.append(
            "the time is a guess for your own functions, and their stored results are checked "
            "only when the run starts"
        )
    if rule := campaign.manifest.settings.precision:
        most = rule.max_replicates * len(campaign.cells)
        shown |= {"n_records_at_most": most, "n_fit_jobs_at_most": most * len(campaign.fits)}
        if not campaign.is_finished:
            notes.append(
                "precision adds replicates as the run goes; the counts, disk and time are for "
                "those chosen so far, which at first are the pilot's"
            )
    console.note("note", notes)
    console.print_pairs(shown | {"dry_run": "completed"})
