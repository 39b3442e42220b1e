/* What a run says before its first step. */
#include <math.h>

#include "src/case/terrain.h"
#include "src/run/run.h"

static text_value name_axis(const case_axis *axis) {
    double least = HUGE_VAL, greatest = 0.0;
    for (int i = 0; i < axis->cells; i++) {
        least = fmin(least, cell_width(axis, i));
        greatest = fmax(greatest, cell_width(axis, i));
    }
    return formatted(greatest > 1.001 * least ? "%.5g to %.5g" : "%.5g", least, greatest);
}

void run_describe_case(const storm_case *storm, const messenger *messages) {
    const case_axis *along = storm->x.cells > 1 ? &storm->x : &storm->y;
    const double length = 1e-3 * along->face[along->cells],
                 height = 1e-3 * storm->z.face[storm->z.cells];
    if (case_is_two_dimensional(storm))
        tell_info(messages, "%s: %d x %d cells in two dimensions, %.5g x %.5g km; %s %s m, dz %s m",
                  storm->name, along->cells, storm->z.cells, length, height,
                  along == &storm->x ? "dx" : "dy", name_axis(along).text,
                  name_axis(&storm->z).text);
    else
        tell_info(messages,
                  "%s: %d x %d x %d cells, %.5g x %.5g x %.5g km; dx %s m, dy %s m, dz %s m",
                  storm->name, storm->x.cells, storm->y.cells, storm->z.cells, length,
                  1e-3 * storm->y.face[storm->y.cells], height, name_axis(&storm->x).text,
                  name_axis(&storm->y).text, name_axis(&storm->z).text);
    if (case_has_terrain(storm))
        tell_info(messages, "Terrain: %s", terrain_summary(storm).text);
    tell_info(messages, "Sounding: %s", sounding_summary(&storm->indices).text);
}

static text_value name_steps(const storm_run *run) {
    const case_clock *clock = &run->storm.clock;
    const int64_t steps = run_steps_left(run);
    return clock_adapts(clock)
               ? formatted("steps of %.3g to %.3g s", clock_seconds(clock, clock->adaptive.least),
                           clock_seconds(clock, clock->adaptive.most))
               : formatted("%lld step%s of %.6g s", (long long)steps, steps == 1 ? "" : "s",
                           case_dt(&run->storm));
}

static void describe_parcels(const storm_run *run) {
    const case_clock *clock = &run->storm.clock;
    const case_parcels *parcels = &run->storm.parcels;
    if (parcels->count == 0 || !run->request.folder)
        return;
    tell_info(run->team.messages, "%d parcel%s, recorded every %.6g s in %s", parcels->count,
              parcels->count == 1 ? "" : "s",
              clock_seconds(clock, schedule_period(clock, clock->parcels)), PARCELS_NAME);
    const double last = parcels->release[parcels->count - 1].seconds;
    if (!release_is_due(last, 60.0 * run_last_minutes(run)))
        tell_notice(run->team.messages,
                    "the run ends before its last parcels are released, at %.6g minutes",
                    last / 60.0);
}

static void describe_times(const storm_run *run) {
    const case_clock *clock = &run->storm.clock;
    tell_info(run->team.messages, "%s %.6g to %.6g minutes: %s, on %d rank%s",
              run_is_resumed(run) ? "Resuming from" : "Running from", run_minutes(run),
              run_last_minutes(run), name_steps(run).text, run->team.size,
              run->team.size == 1 ? "" : "s");
    if (run->request.resume && !run_is_resumed(run) && !run->request.from)
        tell_notice(run->team.messages,
                    "%s has no checkpoint, so the run starts from the beginning",
                    run->request.folder);
    if (!run->request.folder)
        return;
    const int64_t end = schedule_step_at(clock, clock->end),
                  last_frame = schedule_count(clock, clock->history, end) - 1;
    if (last_frame < 0)
        tell_notice(run->team.messages,
                    "no history will be written, as history_interval is not set");
    else if (last_frame < schedule_first_frame(clock))
        tell_notice(run->team.messages,
                    "no frame of the history falls due; set a shorter history_interval");
    else if (schedule_frame_time(clock, last_frame) < end)
        tell_notice(run->team.messages,
                    "the last frame of the history will be at %.6g minutes, since the run does "
                    "not end on a multiple of history_interval",
                    schedule_minutes(clock, schedule_frame_time(clock, last_frame)));
}

void run_describe_plan(const storm_run *run) {
    describe_times(run);
    describe_parcels(run);
}
