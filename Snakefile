"""Run a benchmark campaign: snakemake --configfile MANIFEST"""

from lrdbench.campaign.engine.session import Session
from lrdbench.campaign.stages.stage import stage_classes
from lrdbench.runs import layout
from lrdbench.store import parts

session = Session.of(workflow)
STORE = session.campaign.store


rule all:
    input:
        session.targets,
    localrule: True


wildcard_constraints:
    key="[0-9a-f]{20}",
    round="[0-9]+",
    part="[0-9a-z_-]+",


onstart:
    session.start()


include: "workflow/rules/precision.smk"
include: "workflow/rules/records.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/report.smk"
