#!/usr/bin/env bash
# Start a one-node SLURM of our own, run the tests marked `slurm` on it, and stop it.
#
# The daemons live in private network, mount and process namespaces: they have loopback only, see
# their own /etc/slurm and /run, and end with this script. The machine's own SLURM is not touched.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [ "${1:-}" != inside ]; then
  for program in slurmctld slurmd sbatch munged ip unshare conda; do
    command -v $program >/dev/null || { echo "test-slurm needs $program" >&2; exit 1; }
  done
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  chmod 755 "$work"
  # Kept out of the environment: with no controller in reach, the plugin slows every Snakemake call.
  "$PYTHON" -m pip install --quiet --no-deps --target "$work/plugin" \
    "snakemake-executor-plugin-slurm>=2.8,<3" snakemake-executor-plugin-slurm-jobstep
  # The cluster has no network, so the example's conda environment is built out here.
  export SNAKEMAKE_CONDA_PREFIX="$work/conda"
  cp -r examples/pipeline "$work"
  (cd "$work/pipeline" && "$PYTHON" -m snakemake --rulegraph >/dev/null)
  unshare --net --mount --uts --pid --fork --kill-child --mount-proc bash "$0" inside "$work"
  exit
fi

work=$2
hostname localhost
ip link set lo up
ip addr add 127.0.0.2/8 dev lo # with no other address, even 127.0.0.1 does not resolve
for folder in /etc/slurm /run; do mount -t tmpfs -o mode=755 tmpfs $folder; done
mkdir /run/munge "$work/state" "$work/spool"
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0
ReturnToService=2
MinJobAge=7200
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=localhost Default=YES State=UP
CONF
(umask 077 && head -c 1024 /dev/urandom >/run/munge/key)
munged --force --key-file=/run/munge/key --log-file="$work/munged.log" --seed-file=/run/munge/seed
slurmctld
slurmd
for _ in $(seq 60); do
  [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ] && break
  sleep 0.5
done
PYTHONPATH="$work/plugin" "$PYTHON" -m pytest -m slurm tests/cluster ||
  { tail -n 20 "$work"/*.log; exit 1; }
