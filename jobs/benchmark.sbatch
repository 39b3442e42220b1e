#!/bin/bash
# The host against one GPU: the microphysics, the sparse solver and the whole model.
#   sbatch benchmark.sbatch [STEPS] [SOLVER_GRID] [CASE_FOLDER]
# The reports go to bench-JOB/, for pileus bench compare and pileus plot.
#SBATCH --job-name=pileus-benchmark
#SBATCH --nodes=1 --ntasks-per-node=1 --cpus-per-task=8 --gpus-per-node=1
# This memory is enough for 512 x 512 x 64 cells. To see what another case needs:
#   pileus submit --dry-run --gpus-per-node=1 -- bench storm CASE | grep mem=
#SBATCH --mem=10G
#SBATCH --time=0:20:00
#SBATCH --output=%x-%j.log
# Other jobs on the node would disturb the times.
#SBATCH --exclusive

# Load your site's modules here; pileus must be on the path.
set -e
export SLURM_EXPORT_ENV=ALL
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
unset SLURM_TRES_PER_TASK # sbatch sets it, and srun may find it in conflict
steps=${1:-10} grid=${2:-48x48x48} reports=bench-$SLURM_JOB_ID
mkdir -p "$reports"

bench() {
    srun --mpi=pmix --cpu-bind=cores \
        pileus bench "$@" --device gpu --steps "$steps" --json "$reports/$1.json"
}
bench wsm5
bench wsm6
bench morrison
bench lu "$grid"
bench storm "${@:3}"
