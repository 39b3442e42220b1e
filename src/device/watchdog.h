/* Waits for a GPU have their own deadline, but a driver that has seized up blocks any call, and
 * nothing can interrupt that. A thread then ends the process, so that its job does not idle. */
#ifndef DEVICE_WATCHDOG_H
#define DEVICE_WATCHDOG_H

#include "gpu/backend.h"

/* Before the first call to the driver. Later calls of this only check the timeout. */
pileus_status watchdog_start(const gpu_backend *backend, pileus_error *error);

#endif
