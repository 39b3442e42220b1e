#!/bin/bash
# An ensemble as a study: one case, with other noise at the start of each member. Each GPU takes the next
# member when it is free.
#   [MEMBERS=50] sbatch ensemble.sbatch [CASE_FOLDER] [OPTION]...     (as for pileus run)
#SBATCH --job-name=pileus-ensemble
#SBATCH --nodes=1 --ntasks-per-node=4 --cpus-per-task=2 --gpus-per-node=4
# This memory is enough for 256 x 256 x 64 cells. To see what another case needs:
#   pileus submit --dry-run --gpus-per-node=4 -- run CASE --vary noise_seed=1:8 -o new | grep mem=
#SBATCH --mem=12G
#SBATCH --time=1:00:00
#SBATCH --output=%x-%j.log
# Five minutes before the limit the members write checkpoints, and --supervise requeues the job.
#SBATCH --signal=B:USR1@300 --requeue --open-mode=append

# Load your site's modules here; pileus must be on the path.
export SLURM_EXPORT_ENV=ALL
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
unset SLURM_TRES_PER_TASK # sbatch sets it, and srun may find it in conflict

exec pileus submit --supervise -- \
    srun --mpi=pmix --cpu-bind=cores --kill-on-bad-exit=0 --wait=60 \
    pileus run --device gpu --set noise_amplitude=0.1 --vary "noise_seed=1:${MEMBERS:-8}" \
    -o "ensemble-$SLURM_JOB_ID" "$@"
