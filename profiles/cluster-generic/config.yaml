# Any scheduler with a submit command: snakemake --workflow-profile profiles/cluster-generic ...
# Needs the cluster extra. The commands are SLURM's; copy this folder and put in your own.
__use_yte__: true
__definitions__:
  - from lrdbench.campaign import preflight; preflight.check_command_line()

executor: ?preflight.executor("cluster-generic", extra="cluster")
cluster-generic-submit-cmd: >-
  sbatch --parsable --job-name=lrdbench-{rule} --mem={resources.mem_mb}
  --time={resources.runtime} --output=.snakemake/log/job-%j.log
# Without a status command, a job that the scheduler kills would be awaited for ever.
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: scancel
seconds-between-status-checks: 5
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
