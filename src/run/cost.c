#include "src/run/cost.h"

#include "base/common.h"
#include "src/output/checkpoint/checkpoint.h"
#include "src/run/run.h"
#include "src/storm/placement/rates.h"

static double frame_bytes(const storm_case *storm) {
    run_output history = {.storm = storm};
    return variables_choose(storm, &history.variables, NULL) == PILEUS_OK
               ? history_likely_bytes(&history)
               : 0.0;
}

static double share_of_columns(const storm_case *storm, int ranks) {
    return (double)storm->x.cells * storm->y.cells / ranks;
}

static double share_of_modes(const storm_case *storm, int ranks) {
    return (double)storm_domain(storm, WORK_MODES).ny / ranks;
}

double run_host_bytes(const storm_case *storm, int ranks, bool has_gpu, bool may_go_back) {
    const double columns = share_of_columns(storm, ranks);
    const double copies = ranks > 1 ? 3.0 : 1.0; /* the field being written, and its messages */
    return storm_host_bytes(storm, columns, share_of_modes(storm, ranks), has_gpu, may_go_back) +
           copies * sizeof(float) * columns * storm->z.cells + frame_bytes(storm) / ranks;
}

double run_device_bytes(const storm_case *storm, int ranks) {
    return storm_model_bytes(storm, share_of_columns(storm, ranks), share_of_modes(storm, ranks));
}

static double one_checkpoint_bytes(const storm_case *storm) {
    const field_table table = field_table_of(storm);
    double bytes = ground_window_bytes(storm) + (double)parcel_places_bytes(storm);
    FOR_EACH_FIELD (f, &table, 0) {
        bytes +=
            sizeof(float) * (double)box_columns(field_points(&table, f)) * field_levels(&table, f);
    }
    return bytes;
}

/* Besides the checkpoints that it is to keep, a folder has the last and the one before. */
run_size run_size_after(const storm_case *storm, int64_t ticks) {
    const case_clock *clock = &storm->clock;
    const int64_t end = schedule_step_at(clock, clock->end),
                  written = LESSER(GREATER(ticks, clock->begin - 1), end);
    const int64_t frames = schedule_count_between(clock, clock->history, written, end),
                  kept = schedule_count_between(clock, clock->keep, GREATER(written, 0), end) +
                         (clock->begin > 0 || storm->initial_state);
    return (run_size){.cells = share_of_columns(storm, 1) * storm->z.cells,
                      .minutes = schedule_minutes(clock, end),
                      .steps = clock_steps_left(clock, GREATER(ticks, clock->begin), clock->step),
                      .frames = frames,
                      .history_bytes =
                          (double)frames * frame_bytes(storm) +
                          (double)schedule_count_between(clock, clock->parcels, written, end) *
                              records_disk_bytes(storm),
                      .checkpoint_bytes = (double)(2 + kept) * one_checkpoint_bytes(storm)};
}
