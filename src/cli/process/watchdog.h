/* Waits for a GPU have their own deadline, but a driver that has seized up blocks any call, and
 * nothing can interrupt that. A thread then ends the process, so that its job does not idle. */
#ifndef PROCESS_WATCHDOG_H
#define PROCESS_WATCHDOG_H

#include "base/status.h"

/* Before the first call to the driver. It does nothing if there is no CUDA module. */
pileus_status watchdog_start(pileus_error *error);

#endif
