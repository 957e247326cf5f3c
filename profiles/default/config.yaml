# A workstation. Snakemake finds this profile beside the Snakefile.
__use_yte__: true
__definitions__:
  - import os
  - from lrdbench.campaign.preflight import prepare_local_run; prepare_local_run()

cores: all
# Rules run in threads that feed worker processes; otherwise each job starts a new Snakemake.
force-use-threads: true
# The default scheduler costs more than a fit does, and so does weighing every ready job each time.
scheduler: greedy
scheduler-subsample: ?max(4, os.cpu_count())
# File names carry their content's hash, so Snakemake's other triggers would add nothing.
rerun-triggers: [mtime]
max-checksum-file-size: "0"
# The store has a lock that ends with its process, and every output is written atomically.
nolock: true
ignore-incomplete: true
keep-going: true
quiet: [rules, host, reason]
