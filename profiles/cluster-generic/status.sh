#!/bin/sh
# Tell Snakemake whether the job with this id is running, has succeeded or has failed.
job=${1%%;*}
state=$(squeue --noheader --states=all --format=%T --jobs="$job" 2>&1)
case $state in
  # squeue soon forgets a finished job. sacct remembers it, where accounting is on.
  "" | *"Invalid job id"*)
    state=$(sacct --noheader --allocations --parsable2 --format=State --jobs="$job" 2>/dev/null) ;;
esac
case $state in
  COMPLETED) echo success ;;
  FAILED | CANCELLED* | TIMEOUT | OUT_OF_MEMORY | NODE_FAIL | BOOT_FAIL | DEADLINE | PREEMPTED)
    echo "error=job $job ended as $state; its log is $PWD/.snakemake/log/job-$job.log" >&2
    echo failed ;;
  "") # Snakemake still checks for its output.
    echo "note=job $job has left the queue; its log is $PWD/.snakemake/log/job-$job.log" >&2
    echo success ;;
  *) echo running ;;
esac
