#!/bin/sh
# Tell Snakemake whether the job with this id is running, has succeeded or has failed.
state=$(squeue --noheader --states=all --format=%T --jobs="${1%%;*}" 2>&1)
case $state in
  COMPLETED) echo success ;;
  FAILED | CANCELLED | TIMEOUT | OUT_OF_MEMORY | NODE_FAIL | BOOT_FAIL | DEADLINE | PREEMPTED) echo failed ;;
  "" | *"Invalid job id"*) echo success ;; # forgotten; Snakemake still checks for its output
  *) echo running ;;
esac
