/* WSM5 on a stream, repeated if the context imitates a slower device. For the thread that has the
 * GPU. */
#ifndef MICROPHYSICS_QUEUE_H
#define MICROPHYSICS_QUEUE_H

#include "gpu/context.h"

/* Makes room in a stream's workspace for a call of this size, and queues one on device arrays. */
bool wsm5_reserve_workspace(pileus_context *context, const wsm5_call *call, int stream);
void wsm5_queue(pileus_context *context, const wsm5_call *call, int stream);

#endif
