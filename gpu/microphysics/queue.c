#include "gpu/microphysics/queue.h"

#include "base/common.h"
#include "physics/microphysics/wsm5/arguments.h"

/* The arrays that a repeated kernel works on, in place of the real ones. */
static wsm5_call written_arrays(const wsm5_call *call) {
    wsm5_call written = *call;
    for (int a = 0; a < WSM5_ARRAYS; a++)
        written.array[a] = wsm5_is_written(a) ? call->array[a] : NULL;
    return written;
}

static size_t kernel_workspace(const pileus_context *context, const wsm5_call *call) {
    const size_t floats = context->backend->wsm5_workspace(context->device, call,
                                                           context->options.tuning.block_threads);
    return ROUND_UP(floats, 64);
}

bool wsm5_reserve_workspace(pileus_context *context, const wsm5_call *call, int stream) {
    const wsm5_call written = written_arrays(call);
    const size_t spare = context->repeats > 1 ? wsm5_compact_floats(&written) : 0;
    return context_reserve(context, &context->slots[stream].workspace,
                           kernel_workspace(context, call) + spare);
}

/* The same work on a copy of the compact arrays, after the kernel's part of the workspace. */
static void queue_rehearsal(pileus_context *context, const wsm5_call *call,
                            const gpu_launch *launch) {
    const wsm5_call written = written_arrays(call);
    wsm5_call spare =
        wsm5_call_compact(&written, launch->workspace + kernel_workspace(context, call));
    for (int a = 0; a < WSM5_ARRAYS; a++) {
        if (!spare.array[a]) {
            spare.array[a] = call->array[a];
        } else if (wsm5_is_read(a)) {
            const strided_copy copy = wsm5_array_copy(&spare, call, a);
            context->backend->copy(context->device, &copy, launch->stream);
        }
    }
    context->backend->wsm5(context->device, &spare, launch);
}

void wsm5_queue(pileus_context *context, const wsm5_call *call, int stream) {
    const gpu_launch launch = {stream, context->options.tuning.block_threads,
                               context->slots[stream].workspace.memory};
    for (int repeat = 1; repeat < context->repeats; repeat++)
        queue_rehearsal(context, call, &launch);
    context->backend->wsm5(context->device, call, &launch);
}
