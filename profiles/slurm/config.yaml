# SLURM: snakemake --workflow-profile profiles/slurm --configfile MANIFEST
# Needs the slurm extra. Copy this folder to add your site's partition and account.
__use_yte__: true
__definitions__:
  - from lrdbench.campaign import preflight; preflight.check_command_line()

executor: ?preflight.executor("slurm", extra="slurm")
# sacct where accounting is on, and squeue elsewhere.
slurm-status-command: ?preflight.slurm_status_command()
slurm-init-seconds-before-status-checks: 10
seconds-between-status-checks: 5
# default-resources: {slurm_partition: short, slurm_account: my_project}
# Memory and time follow from the work in a job, and double with each retry.
jobs: 100
retries: 2
latency-wait: 60
# As in ../default, which this profile replaces.
force-use-threads: true
scheduler: greedy
rerun-triggers: [mtime]
nolock: true
ignore-incomplete: true
keep-going: true
quiet: [host, reason]
