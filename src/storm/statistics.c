/* The whole domain's extremes and totals. Kernels reduce the columns, and the host the planes. */
#include <math.h>

#include "base/common.h"
#include "src/case/levels.h"
#include "src/parallel/exact_sum.h"
#include "src/storm/follow.h"
#include "src/storm/statistics.h"

static float *report(const subdomain *sub, int plane) {
    return sub->report[plane].at;
}

static void run_on_columns(subdomain *sub, dynamics_call *call) {
    call->range.high[AXIS_Z] = 1;
    for (int p = 0; p < REPORT_PLANES; p++)
        call->out[p] = report(sub, p);
    subdomain_queue(sub, PHASE_SURVEY, call);
    queue_run(sub->queue);
    executor_wait(sub->setting.place);
}

static field_range range_of_planes(const subdomain *sub, cell_box range, const float *least,
                                   const float *greatest) {
    float low = INFINITY, high = -INFINITY;
    for (int j = 0; j < range.high[AXIS_Y]; j++)
        for (int i = 0; i < range.high[AXIS_X]; i++) {
            low = LESSER(low, least[i + j * sub->layout.columns.stride_y]);
            high = GREATER(high, greatest[i + j * sub->layout.columns.stride_y]);
        }
    float ends[] = {-low, high};
    MPI_Allreduce(MPI_IN_PLACE, ends, 2, MPI_FLOAT, MPI_MAX, sub->setting.team->all);
    return (field_range){-(double)ends[0], (double)ends[1]};
}

field_range survey_extremes(subdomain *sub, survey_request request) {
    const storm_case *storm = sub->setting.storm;
    const column_box box = field_box(sub->table, request.field, sub->layout.box);
    dynamics_call call = subdomain_call(sub, FIND_EXTREMES);
    call.range.high[AXIS_X] = box.nx;
    call.range.high[AXIS_Y] = storm->y.cells == 1 ? sub->layout.box.ny : box.ny;
    call.in = request.values;
    call.levels = request.levels ? request.levels : field_levels(sub->table, request.field);
    call.scalar.base = request.base;
    call.weight = request.weight ? request.weight : BASE_ONE;
    run_on_columns(sub, &call);
    return range_of_planes(sub, call.range, report(sub, LEAST), report(sub, GREATEST));
}

/* The sum of a plane's values times their columns' areas. With `counts`, any value but 0 is 1. */
static double integral(const subdomain *sub, const float *plane, bool counts) {
    const storm_case *storm = sub->setting.storm;
    const column_box box = sub->layout.box;
    const double unit = storm->x.step * storm->y.step;
    exact_sum sum = {{0}};
    for (int j = 0; j < box.ny; j++)
        for (int i = 0; i < box.nx; i++) {
            const float value = plane[i + j * sub->layout.columns.stride_y];
            if (value != 0.0f)
                exact_add(&sum, (counts ? 1.0 : (double)value) * cell_width(&storm->x, box.x + i) *
                                    cell_width(&storm->y, box.y + j) / unit);
        }
    return unit * exact_total(sum, sub->setting.team);
}

static double greatest_in(const subdomain *sub, const float *plane) {
    return range_of_planes(sub, sub->usual.range, plane, plane).greatest;
}

static peak_call search_of(const subdomain *sub, const grid_array *planes, found_peak *peak) {
    const column_box box = sub->layout.box;
    return (peak_call){planes[0].at, planes[1].at, box.nx, box.ny, sub->layout.columns.stride_y,
                       peak};
}

/* From a GPU that has gone wrong, the place may be anything. */
static plane_peak in_domain(const subdomain *sub, found_peak peak) {
    const column_box box = sub->layout.box;
    if (box_columns(box) == 0)
        return (plane_peak){.value = -INFINITY};
    return (plane_peak){peak.value,
                        {box.x + LESSER(GREATER(peak.i, 0), box.nx - 1),
                         box.y + LESSER(GREATER(peak.j, 0), box.ny - 1),
                         (int)fmaxf(fminf(peak.level, (float)sub->layout.levels), 0.0f)}};
}

static void search_courant(const task_action *action) {
    const subdomain *sub = action->subject;
    const peak_call call = search_of(sub, sub->courant, sub->fastest.memory);
    executor_phase(sub->setting.place, PHASE_SURVEY);
    executor_find_peak(sub->setting.place, &call);
}

void subdomain_find_fastest(subdomain *sub) {
    if (box_columns(sub->layout.box) > 0)
        queue_action(sub->queue, &(task_action){TASK_WORK, search_courant, sub,
                                                .from = {sub->courant[0].at, sub->courant[1].at}});
}

plane_peak subdomain_fastest(const subdomain *sub) {
    return in_domain(sub, *(const found_peak *)sub->fastest.memory);
}

static void locate_updraft(const subdomain *sub, storm_statistics *s) {
    const storm_case *storm = sub->setting.storm;
    found_peak found;
    const peak_call search = search_of(sub, &sub->report[GREATEST], &found);
    find_peak_on_host(&search);
    const plane_peak own = in_domain(sub, found);
    const int64_t levels = storm->z.cells + 1;
    const int64_t column = own.cell[AXIS_X] + (int64_t)own.cell[AXIS_Y] * storm->x.cells;
    int64_t first =
        (double)own.value == s->w.greatest ? column * levels + own.cell[AXIS_Z] : INT64_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT64_T, MPI_MIN, sub->setting.team->all);
    if (first == INT64_MAX) /* the planes of a device that has failed */
        return;
    const int i = (int)(first / levels % storm->x.cells),
              j = (int)(first / levels / storm->x.cells);
    s->updraft_at[AXIS_X] = cell_middle(&storm->x, i);
    s->updraft_at[AXIS_Y] = cell_middle(&storm->y, j);
    s->updraft_at[AXIS_Z] =
        storm->terrain.datum + face_height(column_at(storm, i, j), (int)(first % levels));
}

static field_range shifted(field_range range, float by) {
    return (field_range){range.least + (double)by, range.greatest + (double)by};
}

static void survey_air(subdomain *sub, storm_statistics *s) {
    s->u = shifted(survey_extremes(sub, whole_field(sub, FIELD_U)),
                   sub->setting.frame->velocity[AXIS_X]);
    s->v = shifted(survey_extremes(sub, whole_field(sub, FIELD_V)),
                   sub->setting.frame->velocity[AXIS_Y]);
    s->w = survey_extremes(sub, whole_field(sub, FIELD_W));
    locate_updraft(sub, s);
    s->near_side = side_near_storm(sub, s, report(sub, GREATEST));
    survey_request theta = whole_field(sub, FIELD_THETA);
    theta.base = BASE_THETA;
    s->theta = survey_extremes(sub, theta);
    theta.levels = 1;
    s->lowest_theta = survey_extremes(sub, theta).least;
}

/* The greatest height of the cells whose levels a plane holds, or 0 if it holds none. */
static double highest_cell(const subdomain *sub, const float *levels) {
    const storm_case *storm = sub->setting.storm;
    const column_box box = sub->layout.box;
    double highest = -HUGE_VAL;
    for (int j = 0; j < box.ny; j++)
        for (int i = 0; i < box.nx; i++) {
            const float k = levels[i + j * sub->layout.columns.stride_y];
            if (k >= 0.0f && k < (float)storm->z.cells)
                highest =
                    fmax(highest, centre_height(column_at(storm, box.x + i, box.y + j), (int)k));
        }
    MPI_Allreduce(MPI_IN_PLACE, &highest, 1, MPI_DOUBLE, MPI_MAX, sub->setting.team->all);
    return isfinite(highest) ? storm->terrain.datum + highest : 0.0;
}

static void survey_water(subdomain *sub, storm_statistics *s) {
    FOR_EACH_FIELD (f, sub->table, IS_CARRIED | IS_WATER) {
        s->most[f] = survey_extremes(sub, whole_field(sub, f)).greatest;
        s->mass[f] = integral(sub, report(sub, COLUMN_SUM), false);
    }
    if (!sub->setting.storm->microphysics)
        return;
    dynamics_call call = subdomain_call(sub, FIND_CLOUD_TOP);
    FOR_EACH_FIELD (f, sub->table, IS_CLOUD) {
        call.air.load[call.air.loads++] = sub->now.field[f].at;
    }
    run_on_columns(sub, &call);
    s->cloud_top = highest_cell(sub, report(sub, GREATEST));
}

static void survey_storm(subdomain *sub, storm_statistics *s) {
    dynamics_call call = subdomain_call(sub, SURVEY_STORM);
    call.air = air_of(&sub->now);
    run_on_columns(sub, &call);
    s->updraft_helicity = greatest_in(sub, report(sub, COLUMN_HELICITY));
    s->lowest_vorticity = greatest_in(sub, report(sub, LOWEST_VORTICITY));
    const float *depth = report(sub, COLD_DEPTH);
    const double area = integral(sub, depth, true), volume = integral(sub, depth, false);
    s->cold_pool =
        (cold_pool_size){area, area > 0.0 ? volume / area : 0.0, greatest_in(sub, depth)};
}

void subdomain_survey(subdomain *sub, storm_statistics *statistics) {
    *statistics = (storm_statistics){0};
    survey_air(sub, statistics);
    survey_water(sub, statistics);
    survey_storm(sub, statistics);
    subdomain_survey_divergence(sub, statistics);
}

double statistics_water(const storm_statistics *statistics) {
    double water = statistics->rain_mass;
    for (int f = 0; f < MOST_FIELDS; f++)
        water += statistics->mass[f];
    return water;
}
