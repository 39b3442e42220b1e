#include "tests/gpu/paths.h"

#include <stdlib.h>
#include <string.h>

#include "tests/sim/sim.h"

const pileus_wsm5_settings STEP = {40.0f, false};
static const pileus_tuning SMALL_CHUNKS = {
    .block_threads = 32, .chunk_cells = 6 * 40, .streams = 2};

int notices;
long calls_before_closing;
pileus_error last_notice;

static void take_notice(const char *message, void *data) {
    (void)data;
    notices++;
    error_set(&last_notice, "%s", message);
}

pileus_options options_for(pileus_device device) {
    return (pileus_options){
        .device = device, .threads = 1, .tuning = SMALL_CHUNKS, .notice = take_notice};
}

void simulate(const char *variable, const char *value) {
    const char *const all[] = {"PILEUS_SIM_DEVICES", "PILEUS_SIM_DRIVER", "PILEUS_SIM_MEMORY",
                               "PILEUS_SIM_PINNED",  "PILEUS_SIM_FAULT",  "PILEUS_SIM_SPEEDS"};
    for (int v = 0; v < COUNT_OF(all); v++)
        unsetenv(all[v]);
    if (variable)
        setenv(variable, value, 1);
    setenv("PILEUS_GPU_TIMEOUT", "1e-4", 1); /* a sound device has always finished when asked */
    sim_reset();
    notices = 0;
}

atmosphere small_storm(void) {
    return atmosphere_random(layout_number(2, 20, 7, 6), 7000.0, 1);
}

pileus_status work_through_every_path(atmosphere *air, pileus_options options, bool registered) {
    const pileus_wsm5_fields fields = wsm5_fields_of(air->array);
    pileus_context *context = NULL;
    pileus_wsm5_state *state = NULL;
    TRY(pileus_context_create(&options, &context, &test_error));
    pileus_status status = PILEUS_OK;
    for (int a = 0; a < WSM_ARRAYS && registered && !status; a++)
        status = pileus_register(context, air->array[a], air->floats[a], &test_error);
    THEN(status, atmosphere_step(air, context, STEP));
    THEN(status,
         pileus_wsm5_state_create(context, &air->grid, &fields, &STEP, &state, &test_error));
    for (int step = 0; step < 2; step++) {
        THEN(status, pileus_wsm5_state_advance(state, 1, &test_error));
        THEN(status, pileus_wsm5_state_fetch(state, &test_error));
    }
    pileus_wsm5_state_destroy(state);
    THEN(status, atmosphere_step(air, context, STEP));
    calls_before_closing = sim_counts_of(0).calls;
    pileus_context_destroy(context);
    return status;
}

int check_result_survives(const atmosphere *expected, bool registered, const char *what) {
    atmosphere air = small_storm();
    CHECK(work_through_every_path(&air, options_for(PILEUS_DEVICE_AUTO), registered) == PILEUS_OK,
          "%s: %s", what, test_error.message);
    check_same_bits(&air, expected, what);
    CHECK(sim_counts_of(0).held_bytes == 0 || strstr(what, "hang"), "%s: memory leaked", what);
    atmosphere_free(&air);
    return notices;
}

void check_is_error(const char *variable, const char *value, const char *cause) {
    simulate(variable, value);
    atmosphere air = small_storm();
    const pileus_status status =
        work_through_every_path(&air, options_for(PILEUS_DEVICE_GPU), true);
    CHECK((status == PILEUS_ERROR_DEVICE || status == PILEUS_ERROR_NO_DEVICE) && notices == 0,
          "%s gave status %d", value, status);
    CHECK_HAS(test_error.message, cause);
    atmosphere_free(&air);
}
