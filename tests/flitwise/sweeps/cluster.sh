#!/usr/bin/env bash
# Usage: cluster.sh FOLDER COMMAND...
# Runs a command beside a Slurm of its own, in a network that has nothing but loopback. Needs root.
# A task of an array fails while FOLDER/fail-once-N or FOLDER/fail-always-N exists.
set -euo pipefail
if [ -z "${IN_OWN_NETWORK:-}" ]; then
    exec unshare --net --uts env IN_OWN_NETWORK=1 bash "$0" "$@"
fi
home=$1
shift
hostname localhost
ip link set lo up
# Slurm resolves no name on a machine whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

run=$(mktemp -d "$home/cluster.XXXX")
mkdir "$run/state" "$run/spool"
export SLURM_CONF=$run/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$run/munge.socket
SlurmUser=root
StateSaveLocation=$run/state
SlurmdSpoolDir=$run/spool
SlurmctldPidFile=$run/slurmctld.pid
SlurmdPidFile=$run/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
TaskProlog=$run/prolog
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES
END
echo CgroupPlugin=cgroup/v1 >"$run/cgroup.conf"
cat >"$run/prolog" <<END
#!/bin/sh
echo \$SLURM_ARRAY_TASK_ID >>"$home/started"
[ ! -e "$home/fail-always-\$SLURM_ARRAY_TASK_ID" ] && ! rm "$home/fail-once-\$SLURM_ARRAY_TASK_ID" 2>/dev/null
END
chmod +x "$run/prolog"

daemons=()
trap 'kill "${daemons[@]}"; wait' EXIT
start() {
    "$@" >"$run/$1.log" 2>&1 &
    daemons+=($!)
}
await() {
    for _ in $(seq 300); do
        "$@" && return
        sleep 0.2
    done
    tail "$run"/*.log >&2
    exit 99
}
node_is_idle() { [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; }

mungekey --create --keyfile="$run/munge.key"
start munged --foreground --force --key-file="$run/munge.key" --socket="$run/munge.socket" \
    --pid-file="$run/munged.pid" --seed-file="$run/munged.seed"
await test -S "$run/munge.socket"
start slurmctld -D
start slurmd -D
await node_is_idle
timeout 600 "$@"
