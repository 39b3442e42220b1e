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
    pileus_error fallback,
        trouble; /* notices that wait for the other ranks: of the GPU, of the store */
} rank_engine;

/* These four are collective. Close it whatever happens, and do not move it in between. */

/* Binds and opens the device, with its stored settings. If ranks that wanted a GPU have none, one
 * notice says why. */
pileus_status engine_open(rank_engine *engine, const rank_team *team, hardware_request request,
                          pileus_error *error);

/* Tries the device on columns of that many levels, and calibrates it if it has no good rates. */
pileus_status engine_prepare(rank_engine *engine, int levels, pileus_error *error);

/* Stores what is fresh. Trouble with that is a notice. */
void engine_store_rates(rank_engine *engine);
void engine_close(rank_engine *engine);

/* If the GPU has failed since the last call, takes up the host's rates and sets *changed. */
pileus_status engine_follow_fallback(rank_engine *engine, bool *changed, pileus_error *error);

/* Given how an attempt on the GPU went, turns to the host if that failed and the user allows it. */
pileus_status engine_or_use_host(rank_engine *engine, pileus_status status, pileus_error *error);

/* Collective, and ends a preparation that went as `status` says. From then on the context falls
 * back by itself, if the user allows it, and tells of that at once. */
pileus_status engine_arm(rank_engine *engine, pileus_status status, pileus_error *error);

/* Another context, on the rank's cores and with their stored settings. */
pileus_status engine_open_host(const rank_engine *engine, pileus_context **host,
                               pileus_error *error);

/* On a context of its own, since an engine's may be one that has given its GPU up. */
pileus_status engine_calibrate_device(const rank_hardware *hardware, int gpu, device_record *record,
                                      pileus_error *error);

/* The stored record and the settings of any of the rank's devices. */
pileus_status engine_load(const rate_store *store, device_record *record, chosen_settings *settings,
                          pileus_error *error);

#endif
