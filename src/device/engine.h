/* The device that does a rank's work, with its settings and rates. */
#ifndef DEVICE_ENGINE_H
#define DEVICE_ENGINE_H

#include "src/device/hardware.h"
#include "src/device/rates/settings.h"
#include "src/device/rates/store.h"

typedef struct rank_engine {
    const rank_team *team;
    rank_hardware hardware;
    pileus_context *context;
    int gpu; /* NO_GPU once the work is on the host */
    rate_store store;
    device_record known, fresh; /* all its rates, and those of them that are not stored yet */
    bool rates_are_borrowed;    /* from the host, for a GPU too small to be calibrated */
    pileus_error fallback;      /* a notice about the GPU, which waits for the other ranks */
    pileus_error trouble;       /* the same about the store */
} rank_engine;

/* The next four functions are collective. Close the engine whatever happens, and do not move it
 * while it is open. */

/* Binds and opens the device, with its stored settings. If ranks that wanted a GPU have none, one
 * notice says why. */
pileus_status engine_open(rank_engine *engine, const rank_team *team, hardware_request request,
                          pileus_error *error);

/* Tries the device on columns of that many levels, and calibrates it if it has no good rates. */
pileus_status engine_prepare(rank_engine *engine, int levels, pileus_error *error);

/* Stores the newly measured rates. A failure gives only a notice. */
void engine_store_rates(rank_engine *engine);
void engine_close(rank_engine *engine);

/* If the GPU has failed since the last call, takes up the host's rates and sets *changed. */
pileus_status engine_follow_fallback(rank_engine *engine, bool *changed, pileus_error *error);

/* Collective, and takes the place of engine_prepare(). It gives the stored rates of the rank's
 * cores and GPU, or calibrates those that have none. `rank_rate` is the flops a second of the
 * rank's device on large fronts. It may replace the engine's context, so create solvers after it.
 */
pileus_status engine_lu_rates(rank_engine *engine, pileus_lu_rates *rates, double *rank_rate,
                              pileus_error *error);

/* Collective. Ends the preparation, whose result is `status`. From then on the context falls back
 * to the host by itself where the user allows that, and sends an alert. */
pileus_status engine_arm(rank_engine *engine, pileus_status status, pileus_error *error);

/* Another context, on the rank's cores and with their stored settings. */
pileus_status engine_open_host(const rank_engine *engine, pileus_context **host,
                               pileus_error *error);

/* Calibrates on a new context, because the engine's own may have given up its GPU. */
pileus_status engine_calibrate_device(const rank_hardware *hardware, int gpu, device_record *record,
                                      pileus_error *error);

/* The stored record and the settings of any of the rank's devices. Damage sets `trouble`. */
void engine_load(const rate_store *store, device_record *record, chosen_settings *settings,
                 pileus_error *trouble);

/* Collective. Gives a notice of the first rank's trouble with the store, if any, and clears it. */
void engine_tell_trouble(const rank_team *team, pileus_error *trouble);

#endif
