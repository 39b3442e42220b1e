/* A batch's solve on a GPU: up the levels of the tree and down again, with all of a band's members
 * in each launch. linalg/batch/layout.h gives the arithmetic. */
#include <nvtx3/nvToolsExt.h>

#include "gpu/cuda/batch_clusters.cuh"
#include "gpu/cuda/batch_fronts.cuh"
#include "gpu/cuda/batch_vectors.cuh"

typedef void (*batch_kernel_function)(gpu_batch_call);

struct band_launcher {
    gpu_device *device;
    int stream;
    const gpu_batch_call *call;

    void run(batch_kernel_function kernel, int items, int threads, int first_chore = 0) const {
        gpu_batch_call argument = *call;
        argument.chores += first_chore;
        if (items > 0)
            CUDA_LAUNCH(device, kernel, (int64_t)items * call->band.groups, threads, stream,
                        argument);
    }

    void run_chores(batch_kernel_function kernel, int level, chore_kind kind) const {
        const int *start = call->chore_start + level * CHORE_KINDS + kind;
        const int cluster_threads = GREATER(PANEL * call->band.lanes, (int)GPU_WARP);
        run(kernel, start[1] - start[0], kind == CHORE_CLUSTER ? cluster_threads : BATCH_THREADS,
            start[0]);
    }
};

FOR_PACKS static void solve_band(const band_launcher &launcher) {
    const int shares = batch_shares(launcher.call->index.n);
    launcher.run(batch_gather<real, LANES>, shares, BATCH_THREADS);
    launcher.run(batch_normalise<real, LANES>, 1, BATCH_THREADS);
    for (int level = 0; level < launcher.call->levels; level++) {
        launcher.run_chores(batch_forward_clusters<real, LANES>, level, CHORE_CLUSTER);
        launcher.run_chores(batch_forward_fronts<real, LANES>, level, CHORE_FRONT);
        launcher.run_chores(batch_forward_rows<real, LANES>, level, CHORE_ROWS);
    }
    for (int level = launcher.call->levels - 1; level >= 0; level--) {
        launcher.run_chores(batch_backward_columns<real, LANES>, level, CHORE_COLUMNS);
        launcher.run_chores(batch_backward_clusters<real, LANES>, level, CHORE_CLUSTER);
    }
    launcher.run(batch_scatter<real, LANES>, shares, BATCH_THREADS);
}

/* A pack is whole, half or one real. */
template <typename real>
static void solve_band_of(const band_launcher &launcher) {
    constexpr int WHOLE = PACK_BYTES / sizeof(real);
    if (launcher.call->band.lanes == WHOLE)
        solve_band<real, WHOLE>(launcher);
    else if (launcher.call->band.lanes == WHOLE / 2)
        solve_band<real, WHOLE / 2>(launcher);
    else
        solve_band<real, 1>(launcher);
}

void cuda_batch(gpu_device *device, const gpu_batch_call *call, int stream) {
    const band_launcher launcher = {device, stream, call};
    nvtxRangePushA("pileus batch");
    if (call->band.real_bytes == sizeof(float))
        solve_band_of<float>(launcher);
    else
        solve_band_of<double>(launcher);
    nvtxRangePop();
}
