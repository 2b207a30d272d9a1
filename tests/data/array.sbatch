#!/bin/sh
#SBATCH --array=0-1
n=$SLURM_ARRAY_TASK_ID
tavg --partial -g model -a p99 -o "part-$n" "shard-$n.tsv"
