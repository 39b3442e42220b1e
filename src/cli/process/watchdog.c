/* Ends the process if a GPU's driver does not return. */
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "gpu/backend.h"
#include "src/cli/process/console.h"
#include "src/cli/process/session.h"

/* A call may start eight GPUs, or compile kernels for a new one, so it gets this many timeouts. */
static const double TIMEOUTS = 10.0;

/* The watchdog counts its polls and not the time, so a suspended job does not seem stuck. */
enum { POLLS = 20 };

typedef struct watchdog {
    const gpu_backend *backend;
    double limit; /* seconds */
} watchdog;

static void *watch(void *argument) {
    const watchdog *dog = argument;
    const double pause = fmin(dog->limit / POLLS, 1e6);
    const struct timespec nap = {(time_t)pause, (long)(1e9 * fmod(pause, 1.0))};
    gpu_activity seen = {0};
    for (int polls = 0; polls < POLLS;) {
        nanosleep(&nap, NULL);
        const gpu_activity now = dog->backend->activity();
        polls = now.call && now.calls == seen.calls ? polls + 1 : 0;
        seen = now;
    }
    pileus_error message;
    error_set(&message,
              "the GPU's driver has not returned from %s in %.3g s, which is %g times "
              "PILEUS_GPU_TIMEOUT. A storm can go on from its last checkpoint with --resume, on "
              "another node or with --device cpu",
              seen.call, dog->limit, TIMEOUTS);
    console_error(message.message);
    _exit(1);
}

pileus_status watchdog_start(pileus_error *error) {
    static watchdog dog;
    double timeout = 0.0;
    if (gpu_module_open(&dog.backend, NULL) != PILEUS_OK)
        return PILEUS_OK;
    TRY(gpu_timeout(&timeout, error));
    dog.limit = TIMEOUTS * timeout;
    sigset_t all, before; /* the thread inherits the mask, and so takes no signal */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    const int failure = pthread_create(&thread, NULL, watch, &dog);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        return FAIL(error, PILEUS_ERROR_MEMORY, "cannot start a thread: %s", strerror(failure));
    pthread_detach(thread);
    return PILEUS_OK;
}
