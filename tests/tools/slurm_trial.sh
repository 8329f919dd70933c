#!/usr/bin/env bash
# Renders a film on a one-node Slurm cluster on loopback, kills and requeues a task, and compares the video with
# that of one run. It starts and stops the cluster itself, and needs root, ffmpeg, slurm-wlm and munge.
# Usage: tests/tools/slurm_trial.sh [HATVIZ]
set -euo pipefail
# shellcheck source=tests/tools/kit.sh
source "$(dirname "$0")/kit.sh"
hatviz=$(readlink -f "${1:-$checkout/build/hatviz}")
daemons=()

stop_cluster() {
  scancel --me 2>/dev/null || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$scratch"
}

# await WHAT COMMAND...
await() {
  local deadline=$((SECONDS + 180))
  until "${@:2}" 2>/dev/null; do
    if ((SECONDS > deadline)); then
      tail -n 20 ./*.log
      expect "$1" "three minutes passed" "sooner"
    fi
    sleep 0.1
  done
}
node_is_idle() { [[ $(sinfo --noheader --format=%T) == idle ]]; }
queue_is_empty() { [[ $(squeue --noheader && echo end) == end ]]; }

cd "$scratch"
mkdir state spool
export SLURM_CONF=$scratch/slurm.conf
trap stop_cluster EXIT
head -c 128 /dev/urandom >munge.key
chmod 400 munge.key
# The node has no GPU, so it only counts one that does not exist.
cat >slurm.conf <<END
ClusterName=trial
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=26817
SlurmdPort=26818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$scratch/munge.socket,cred_expire=5
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=2
SlurmdParameters=config_overrides
MpiDefault=none
GresTypes=gpu
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 Gres=gpu:2
PartitionName=gpu Nodes=node Default=yes
END
printf 'Name=gpu File=%s\n' /dev/null /dev/zero >gres.conf
munged --foreground --force --socket="$scratch/munge.socket" --key-file="$scratch/munge.key" \
  --pid-file="$scratch/munge.pid" --seed-file="$scratch/munge.seed" >munge.log 2>&1 &
daemons+=($!)
await "munge starts" test -S munge.socket
slurmctld -D -c >slurmctld.log 2>&1 &
daemons+=($!)
slurmd -D -N node >slurmd.log 2>&1 &
daemons+=($!)
await "the node comes up" node_is_idle

film=(nbody --size 3000 --steps 0 --resolution 321x181 --frames 240)
"$hatviz" slurm "${film[@]}" --output "my film.mp4" --tasks 3 --cpus 1 --partition gpu >job.sh
job=$(sbatch --parsable job.sh)
await "the first task gets going" test -f "my film.mp4.frames/000003.png"
scontrol requeue "${job}_0"
await "the jobs end" queue_is_empty

"$hatviz" "${film[@]}" --output one.mp4 >/dev/null
expect "the requeued task goes on where it was" "$(<"hatviz-$job-0.log")" "*REQUEUE*frames were finished already*"
expect "one job encodes" "$(<"hatviz-encode-$job.log")" "*240 of 240 frames were finished already?wrote my film.mp4"
cmp "my film.mp4" one.mp4
echo "The cluster's video equals one run's, byte for byte."
