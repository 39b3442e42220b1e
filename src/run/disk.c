/* Whether the disk has room for a run. */
#include <math.h>

#include "src/run/run.h"

/* Up to and with that time. */
static double count_to_come(const storm_run *run, int64_t interval, int64_t ticks) {
    return (double)schedule_count_between(&run->storm.clock, interval, run_written_before(run),
                                          ticks);
}

/* Records do not compress, so their size is known. parcels.nc is written beside the earlier one. */
static pileus_status check_disk_for_parcels(const storm_run *run, double *room,
                                            pileus_error *error) {
    const case_clock *clock = &run->storm.clock;
    const double each = records_disk_bytes(&run->storm),
                 records = count_to_come(run, clock->parcels, schedule_step_at(clock, clock->end)),
                 bytes = each * (records + 0.5 * (double)run->output.parcels.records.count);
    if (bytes > *room)
        return BAD_INPUT(
            error,
            "the disk of %s has room for %.3g MB, and %.0f records of %d parcels need "
            "%.3g MB; free some space, or give fewer parcels or a longer parcel_interval_s",
            run->request.folder, 1e-6 * *room, records, run->storm.parcels.count, 1e-6 * bytes);
    *room -= bytes;
    return PILEUS_OK;
}

/* How well frames compress is not known, so only a run that can hardly begin is refused. */
pileus_status run_check_disk(const storm_run *run, pileus_error *error) {
    const case_clock *clock = &run->storm.clock;
    const char *folder = run->request.folder;
    const folder_contents there = folder_survey(folder);
    const storm_state *state = storm_model_state(run->model);
    const int64_t end = schedule_step_at(clock, clock->end);
    const bool keeps_two = run_is_resumed(run) || count_to_come(run, clock->restart, end - 1) > 1.0;
    const double checkpoints =
        (1 + keeps_two + count_to_come(run, clock->keep, end)) *
            (double)(checkpoint_bytes(state) + parcel_places_bytes(&run->storm)) +
        ground_file_bytes(state->ground);
    const double frames = count_to_come(run, clock->history, end),
                 frame = history_likely_bytes(&run->output);
    double room =
        folder_free_bytes(folder) + (run->request.overwrite ? there.bytes : there.checkpoint_bytes);
    TRY(check_disk_for_parcels(run, &room, error));
    const text_value need = formatted(
        "the disk of %s has room for %.3g MB, and the run needs %.3g MB for checkpoints and "
        "up to about %.3g MB for %.0f frame%s",
        folder, 1e-6 * room, 1e-6 * checkpoints, 1e-6 * frames * frame, frames,
        frames == 1.0 ? "" : "s");
    if (room < checkpoints + fmin(frames, 1.0) * frame)
        return BAD_INPUT(error, "%s; free some space, or name another folder", need.text);
    if (room < checkpoints + frames * frame)
        tell_warning(run->team.messages,
                     "%s; history_interval and history_fields can make that less", need.text);
    return PILEUS_OK;
}
