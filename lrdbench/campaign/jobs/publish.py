"""The rule `publish`: add a private store's results to the shared one."""

from lrdbench.campaign.planning.plan import Plan
from lrdbench.store.files import link_or_copy, write_bytes


def run(plan: Plan) -> None:
    for name, path in plan.used.items():
        if path.is_relative_to(plan.campaign.store) and path.exists():
            link_or_copy(path, plan.campaign.shared_store / name)
    write_bytes(plan.campaign.published, b"")
