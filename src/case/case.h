/* A storm case: a folder's namelist.input and sounding, checked and worked out into what the model
 * needs. Units are SI. All of it has the same bits on every processor. */
#ifndef CASE_CASE_H
#define CASE_CASE_H

#include <stdint.h>

#include "base/memory.h"
#include "physics/dynamics/settings.h"
#include "physics/microphysics/call.h"
#include "src/case/indices.h"
#include "src/case/releases.h"
#include "src/parallel/sides.h"
#include "src/parallel/team.h"

enum { MOST_TRACERS = 16, LEAST_CELLS = 4, MOST_CELLS = 16384, MOST_LEVELS = 1000 };

typedef struct case_axis {
    int cells;
    double *face; /* cells + 1 of them, rising from 0 */
    double step;  /* the namelist's spacing, which is the finest of a stretched axis */
    side_kind low, high;
} case_axis;

/* The hydrostatic atmosphere of the sounding. */
typedef struct base_level {
    double theta, qv;
    double u, v; /* over the ground */
    double pressure, exner;
    double density;   /* of dry air */
    double damping;   /* the rate of relaxation to this state */
    double w_damping; /* and that of w alone, which is implicit */
} base_level;

enum { AIR_SAMPLES = 4096 };

/* Ground that is not flat. levels.h has what follows from it. */
typedef struct case_terrain {
    /* For each column, along x first: the height above z = 0, and that without its ripples. Both
     * are NULL over flat ground. */
    float *height, *broad;
    double ripple_depth; /* up to which the levels follow the ripples */
    double datum;        /* the height of z = 0 above the sea, for the history alone */
    /* At AIR_SAMPLES + 1 even heights, from z = 0 to the lid. */
    base_level *air;
    double *mass_below;
} case_terrain;

/* The winds and theta relax to the sounding, at a rate that rises as sin^2 to the domain's edge. */
typedef struct case_side_damping {
    double width, rate; /* both are 0 if there is none */
} case_side_damping;

/* It adds amplitude cos^2(pi r / 2) within r = 1. A radius of 0 is no bound along that axis. */
typedef struct case_bubble {
    double centre[3], radius[3];
    double amplitude;
    bool is_temperature; /* the amplitude is of temperature, and otherwise of theta */
} case_bubble;

/* From low up to high, along x, y and z. Either may be infinite. */
typedef struct case_region {
    double low[3], high[3];
} case_region;

/* Theta changes by `amplitude` at the region's bottom, and linearly less up to its top. */
typedef struct case_cold_pool {
    case_region region; /* finite along z */
    double amplitude;
} case_cold_pool;

/* Theta gains a number between -amplitude and amplitude in each cell below `top`. */
typedef struct case_noise {
    double amplitude, top;
    uint64_t seed;
} case_noise;

/* How a step follows the flow. Its times are in ticks. */
typedef struct adaptive_step {
    int64_t beat; /* a step ends on each multiple of this; 0 if the step is fixed */
    int64_t least, most;
    double courant; /* the target */
    double growth;  /* the greatest ratio of a step to the one before */
} adaptive_step;

/* w is drawn up to nudged_speed cos^2(pi r / 2) within r = 1, at a rate that falls linearly to 0
 * between two times. The shape is a bubble's, and repeats at any period that is not 0. */
typedef struct case_nudging {
    bool is_on;
    double centre[3], radius[3], period[3];
    double rate, fades_at, ends_at;
} case_nudging;

typedef struct case_following {
    bool steers[2]; /* along x and y; neither without follow_storm */
    bool is_left;   /* of a storm that splits, it keeps to the left mover */
} case_following;

/* WRF has its own keys for the advection and the filtering of each of these. */
typedef enum amount_kind { OF_WATER, OF_NUMBERS, OF_ENERGY, OF_TRACERS, AMOUNT_KINDS } amount_kind;

typedef struct case_filter {
    double factor; /* the share of a chequerboard that a step removes; 0 for no filter */
    bool is_monotonic, spares[AMOUNT_KINDS];
} case_filter;

/* Time is counted in ticks, so that it is exact. An interval of 0 is never. */
typedef struct case_clock {
    int64_t ticks_per_second;
    int64_t step, end; /* the end is counted from the start, and need not be a whole step */
    int64_t begin;     /* where a replay or a branch takes over from its original, or else 0 */
    int64_t history, restart, keep, stats, parcels;
    int64_t start; /* the date, in seconds from 1970-01-01 by the proleptic Gregorian calendar */
    adaptive_step adaptive; /* with which `step` is only the first */
} case_clock;

/* A file as it was read. To repeat a case, write its namelist's bytes to namelist.input in some
 * folder and the others' to any files, and load that folder with the same `sets` by
 * case_load_with_copies(), which is given those files. */
typedef struct case_source {
    const char *path;  /* as it was opened; NULL for the built-in case's */
    const char *bytes; /* a zero follows them */
    size_t size;
} case_source;

typedef struct storm_case {
    char name[256];
    case_source namelist, sounding;
    /* All zeros if there is none. Only rank 0 has their bytes. Those of the terrain are a small
     * NetCDF file of the heights as they were given, by a file or by the request. */
    case_source parcel_file, terrain_file;
    /* A two-dimensional case has one periodic cell along x or y, as wide as the namelist's two.
     * Other axes have at least LEAST_CELLS. Both ends of z are walls. */
    case_axis x, y, z;
    base_level *level, *interface; /* at the middle of each layer, and at each of z's faces */
    case_terrain terrain;          /* with which z, level and interface are those of flat ground */
    case_side_damping side_damping;
    int pressure_depth;       /* the levels of multigrid above the direct solver */
    bool has_depth_by_choice; /* and not by the size of the grid */
    case_clock clock;
    dynamics_settings dynamics;
    float first_velocity[2]; /* the grid's over the ground; a state's frame has the present one */
    bool advects_monotonically[AMOUNT_KINDS];
    case_filter filter;
    double roughness; /* of the ground under a surface layer, or 0 if there is none */
    const microphysics_scheme *microphysics; /* NULL for none */
    microphysics_settings scheme_settings;   /* all but the step. Usual values are left at 0 */

    const char *initial_state; /* the path of a file of first fields, or NULL */
    int bubble_count;
    case_bubble *bubbles;
    case_cold_pool cold_pool;
    case_noise noise;
    case_nudging nudging;
    case_following following;
    int tracer_count;
    case_region tracers[MOST_TRACERS]; /* where each starts as 1 */
    case_parcels parcels;

    int frames_per_file;
    int history_field_count;    /* 0 for the usual ones */
    char (*history_fields)[32]; /* in capitals; the history checks them */
    double latitude, longitude; /* of the domain's middle, in degrees, for the history alone */
    bool asks_to_resume;        /* restart = .true. */

    sounding_indices indices; /* of the sounding as the case scales and extends it */

    /* A line of "key = value" for each setting that the results depend on, with defaults, and a
     * hash of the sounding. The run's length, restart_interval and restart are not among them, nor
     * is a key of a scheme that has its usual value. */
    char *identity;

    memory_pool pool; /* of every array but the identity */
} storm_case;

typedef struct case_request {
    const char *folder;      /* NULL for the built-in supercell */
    const char *const *sets; /* KEY=VALUE, as in a namelist */
    int set_count;
    double minutes; /* at which the run ends; negative for the namelist's */
} case_request;

static inline bool case_is_two_dimensional(const storm_case *storm) {
    return storm->x.cells == 1 || storm->y.cells == 1;
}

static inline bool case_has_terrain(const storm_case *storm) {
    return storm->terrain.height != NULL;
}

/* Otherwise one direct solve gives the pressure. */
static inline bool case_iterates(const storm_case *storm) {
    return case_has_terrain(storm) || storm->pressure_depth > 0;
}

/* Whether an entry of history_fields stands for the variable of that name, or is the word for its
 * group, which may be NULL. */
bool history_entry_matches(const char *entry, const char *name, const char *group);

static inline bool case_follows(const storm_case *storm) {
    return storm->following.steers[0] || storm->following.steers[1];
}

/* The nudging's r^2 is the sum of these along the three axes. */
double nudging_square(const storm_case *storm, int axis, double place);
double nudging_rate(const case_nudging *nudging, double seconds);

/* x, y or z, as 0, 1 or 2. */
static inline const case_axis *axis_of(const storm_case *storm, int axis) {
    return axis == 0 ? &storm->x : axis == 1 ? &storm->y : &storm->z;
}

static inline axis_sides sides_of(const case_axis *axis) {
    return (axis_sides){axis->cells, axis->low, axis->high};
}

static inline double cell_width(const case_axis *axis, int cell) {
    return axis->face[cell + 1] - axis->face[cell];
}

static inline double cell_middle(const case_axis *axis, int cell) {
    return 0.5 * (axis->face[cell] + axis->face[cell + 1]);
}

/* Starts a clock whose step is those seconds and that fraction. Gives what is wrong, or NULL. */
const char *clock_set_step(case_clock *clock, double seconds, int64_t numerator,
                           int64_t denominator);

/* The least that reach those minutes. A time within rounding of a tick is that tick's. */
int64_t clock_ticks(const case_clock *clock, double minutes);

static inline bool clock_adapts(const case_clock *clock) {
    return clock->adaptive.beat > 0;
}

static inline double clock_seconds(const case_clock *clock, int64_t ticks) {
    return (double)ticks / (double)clock->ticks_per_second;
}

/* Those of that length that a run still needs at that time. */
static inline int64_t clock_steps_left(const case_clock *clock, int64_t ticks, int64_t step) {
    const int64_t from = clock_adapts(clock) ? ticks : ticks - ticks % step;
    return ticks < clock->end ? (clock->end - from + step - 1) / step : 0;
}

/* Of the first step, where steps adapt. */
static inline double case_dt(const storm_case *storm) {
    return clock_seconds(&storm->clock, storm->clock.step);
}

/* Collective: rank 0 reads the files. It gives any notices, and refuses a time step that the
 * sounding's wind or the constant mixing already makes unstable. Free the case whatever happens. */
pileus_status case_load(const case_request *request, const rank_team *team, storm_case *storm,
                        pileus_error *error);

/* The ground's height above the sea in each column, along x first. */
typedef struct ground_heights {
    const float *height;
    size_t columns[2];
} ground_heights;

/* Files that stand in for those that the keys name, in the namelist or in `sets`. With NULL, the
 * key counts. */
typedef struct case_copies {
    const char *sounding;
    const char *parcels, *terrain;             /* "" for no file */
    const char *spare_parcels, *spare_terrain; /* only if the file that the key names is gone */
    double begin;           /* the minutes at which a replay or a branch takes over */
    const char *identity;   /* of the run that goes on, whose pressure_depth is then the default */
    ground_heights heights; /* in place of any file of terrain, unless they are NULL */
} case_copies;

pileus_status case_load_with_copies(const case_request *request, case_copies copies,
                                    const rank_team *team, storm_case *storm, pileus_error *error);
void case_free(storm_case *storm);

/* Collective. Of the sounding at that path, or else the case's, on its own levels. It is scaled as
 * the request says, but not extended. Free the report whatever happens. */
pileus_status case_survey_sounding(const case_request *request, const char *sounding_path,
                                   const rank_team *team, sounding_report *report,
                                   pileus_error *error);

/* Repeats the grid, the ground and the bubbles, but not the cold pool or the tracers, so many
 * times. */
pileus_status case_tile(storm_case *storm, int along_x, int along_y, pileus_error *error);

/* What a key of an identity governs. */
typedef enum key_role {
    ROLE_OUTPUT = 1, /* nothing of the flow */
    ROLE_STEP = 2,   /* the length of the steps */
    ROLE_PHYSICS = 4,
    ROLE_TRACERS = 8,
    ROLE_START = 16 /* the grid, the sounding or the first state */
} key_role;

key_role identity_role(const char *key, size_t length);

/* The identity of a case that gives no key, without the sounding's line. It supplies the keys that
 * an older run's identity lacks. A key may have ANY_VALUE there. The caller frees *text. */
#define ANY_VALUE "any"
pileus_status identity_of_defaults(char **text, pileus_error *error);

#endif
