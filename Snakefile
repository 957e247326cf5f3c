"""Run a study: snakemake --configfile MANIFEST. As a module, the study is its config."""

from lrdbench.campaign.engine.session import Session
from lrdbench.campaign.engine.wiring import Wiring
from lrdbench.campaign.stages.stage import stage_classes

session = Session.of(workflow, config)
planned = Wiring(session)

# <export_root>, by default reports
ROOT = session.study.export_root
# <export_root>/.store, unless the manifest names another
STORE = session.store
# <export_root>/latest/<manifest_id>
LATEST = str(session.study.link)


rule all:
    input:
        local(LATEST),
        planned.finished_run(checkpoints),
    localrule: True


wildcard_constraints:
    run=session.study.run_pattern,
    key="[0-9a-f]{20}",
    round="[0-9]+",
    part="[0-9a-z_-]+",


include: "workflow/rules/common.smk"
include: "workflow/rules/result.smk"
include: "workflow/rules/precision.smk"
include: "workflow/rules/records.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/report.smk"


session.parsed(rules)

if not session.study.is_imported:

    onstart:
        session.start()
