#!/bin/sh
# Runs an experiment through a one-node SLURM, and compares its scores with an in-process run's.
# Needs root, the extra `slurm`, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
set -eu
if [ "${1:-}" != inside ]; then
    # In namespaces of its own, the daemons have only loopback, and they end with this script.
    exec unshare --net --uts --pid --fork --mount-proc sh "$0" inside
fi
ip link set lo up
ip address add 127.0.0.2/8 dev lo # SLURM resolves no address while 127.0.0.1 is the only one.
hostname localhost
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
chmod 755 .

export SLURM_CONF="$folder/slurm.conf"
cat >slurm.conf <<END
ClusterName=check
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$folder/munge.socket
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=all Nodes=localhost Default=YES State=UP
END
mkdir state spool
mungekey --keyfile munge.key
munged --force --key-file="$folder/munge.key" --socket="$folder/munge.socket" --pid-file="$folder/munge.pid" \
    --log-file="$folder/munge.log" --seed-file="$folder/munge.seed"
slurmctld -L "$folder/slurmctld.log"
slurmd -L "$folder/slurmd.log"
timeout 60 sh -c 'until sinfo --noheader --states=idle | grep -q localhost; do sleep 1; done'

run() { timeout 300 python -m repro run utterances=1 'snrs=[0]' 'methods=[nmf,max]' 'vads=[ideal]' 'controls=[]' "$@"; }
run cluster=slurm jobs=2 out=slurm cache=first
run jobs=1 out=alone cache=second
cmp slurm/scores.csv alone/scores.csv
echo "The scores through SLURM are the same."
