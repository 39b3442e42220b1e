/* A history file's coordinate variables, in the manner of the CF conventions. Each has the name of
 * one of WRF's dimensions, and most have a twin with a short name. */
#include "base/common.h"
#include "base/memory.h"
#include "src/output/history/parts.h"
#include "src/output/schedule.h"
#include "src/wrf/write.h"

typedef struct place_coordinate {
    const char *name; /* NULL for the dimension's own */
    wrf_axis dimension;
    int axis;
    bool of_faces;
} place_coordinate;

/* There is no z, which wrf-python would give in place of its own field of heights. */
/* clang-format off */
static const place_coordinate PLACES[] = {
    {NULL, DIM_X,      AXIS_X, false}, {"x",      DIM_X,      AXIS_X, false},
    {NULL, DIM_Y,      AXIS_Y, false}, {"y",      DIM_Y,      AXIS_Y, false},
    {NULL, DIM_LEVEL,  AXIS_Z, false},
    {NULL, DIM_X_FACE, AXIS_X, true},  {"x_stag", DIM_X_FACE, AXIS_X, true}, {"X_STAG", DIM_X_FACE, AXIS_X, true},
    {NULL, DIM_Y_FACE, AXIS_Y, true},  {"y_stag", DIM_Y_FACE, AXIS_Y, true}, {"Y_STAG", DIM_Y_FACE, AXIS_Y, true},
    {NULL, DIM_FACE,   AXIS_Z, true},  {"z_stag", DIM_FACE,   AXIS_Z, true}};
/* clang-format on */

static const char *const TIMES[] = {"Time", "time"};

static const char *name_of(const place_coordinate *place) {
    return place->name ? place->name : wrf_axis_name(place->dimension);
}

static int define_along(const netcdf_output *output, const char *name, wrf_axis axis) {
    int dimension = 0;
    output_must(output, nc_inq_dimid(output->nc, wrf_axis_name(axis), &dimension));
    return output_variable(output, name, NC_DOUBLE, 1, &dimension);
}

/* Only a dimension's own variable names its axis, so that no reader has to choose between two.
 * Levels that follow terrain have no one height, so theirs is not called one in CF's terms. */
static void define_place(const netcdf_output *output, const storm_case *storm,
                         const place_coordinate *place) {
    static const struct {
        const char *letter, *order, *standard_name, *long_name;
    } AXIS[AXES] = {{"X", "X  ", "projection_x_coordinate", "x on the grid"},
                    {"Y", "Y  ", "projection_y_coordinate", "y on the grid"},
                    {"Z", "Z  ", "height", "height"}};
    const int id = define_along(output, name_of(place), place->dimension), axis = place->axis;
    const bool is_nominal = axis == AXIS_Z && case_has_terrain(storm);
    wrf_describe(output, id,
                 (wrf_attributes){WRF_DOUBLES, AXIS[axis].order,
                                  place->of_faces ? "position of the cells' faces"
                                                  : "position of the cells' centres",
                                  "m", place->of_faces ? AXIS[axis].letter : ""});
    output_text(output, id, "long_name",
                is_nominal ? "nominal height of the level" : AXIS[axis].long_name);
    if (place->name)
        return;
    if (!is_nominal)
        output_text(output, id, "standard_name", AXIS[axis].standard_name);
    output_text(output, id, "axis", AXIS[axis].letter);
    if (axis == AXIS_Z)
        output_text(output, id, "positive", "up");
}

/* In seconds, since a third of a minute would not be decoded to a round time. */
static void define_time(const netcdf_output *output, const case_clock *clock, int which) {
    const text_value units = schedule_time_units(clock, "seconds");
    const int id = define_along(output, TIMES[which], DIM_TIME);
    wrf_describe(output, id, (wrf_attributes){WRF_DOUBLES, "0  ", "time", units.text, ""});
    output_text(output, id, "calendar", "proleptic_gregorian");
    if (which > 0)
        return;
    output_text(output, id, "standard_name", "time");
    output_text(output, id, "axis", "T");
    /* Once one time is selected, MetPy cannot otherwise choose between this and XTIME. */
    output_text(output, id, "_metpy_axis", "time");
}

/* The twins are listed in a global attribute, as wrf-python relies on the form of the fields' own.
 * Otherwise xarray would take them for data, and repeat them for each file that it joins. */
void coordinates_define(const netcdf_output *output, const storm_case *storm) {
    text_value twins = formatted("%s", TIMES[1]);
    for (int t = 0; t < COUNT_OF(TIMES); t++)
        define_time(output, &storm->clock, t);
    for (const place_coordinate *place = PLACES; place < PLACES + COUNT_OF(PLACES); place++) {
        define_place(output, storm, place);
        if (place->name)
            twins = formatted("%s %s", twins.text, place->name);
    }
    output_text(output, NC_GLOBAL, "coordinates", twins.text);
}

double coordinates_bytes(const storm_case *storm) {
    double bytes = 8192.0 * COUNT_OF(TIMES);
    for (const place_coordinate *place = PLACES; place < PLACES + COUNT_OF(PLACES); place++)
        bytes += 4096.0 + sizeof(double) * (history_cells(storm, place->axis) + 1.0);
    return bytes;
}

static void put_place(const netcdf_output *output, const storm_case *storm,
                      const place_coordinate *place) {
    const int count = history_cells(storm, place->axis) + place->of_faces;
    AUTO_FREE double *metres = memory_allocate((size_t)count, sizeof *metres, NULL);
    output_must(output, metres ? NC_NOERR : NC_ENOMEM);
    if (!metres)
        return;
    const double origin = place->axis == AXIS_Z ? storm->terrain.datum : 0.0;
    for (int i = 0; i < count; i++)
        metres[i] = origin + history_position(storm, place->axis, i, place->of_faces);
    output_put(output, name_of(place), &(size_t){0}, &(size_t){(size_t)count}, metres);
}

void coordinates_put(const netcdf_output *output, const storm_case *storm, frame_range frames) {
    const case_clock *clock = &storm->clock;
    for (size_t f = 0; f < (size_t)frames.count; f++) {
        const double seconds = clock_seconds(clock, clock_ticks(clock, frames.stamps[f].minutes));
        for (int t = 0; t < COUNT_OF(TIMES); t++)
            output_put(output, TIMES[t], &f, &(size_t){1}, &seconds);
    }
    for (const place_coordinate *place = PLACES; place < PLACES + COUNT_OF(PLACES); place++)
        put_place(output, storm, place);
}
