/* One kernel of the dynamics on a range of cells, as the host and the GPU both receive it. */
#ifndef DYNAMICS_CALL_H
#define DYNAMICS_CALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "physics/dynamics/pressure/list.h"
#include "physics/dynamics/settings.h"

/* Raise it when the kernels' speed changes, so that stored rates are measured again. */
enum { DYNAMICS_KERNEL_VERSION = 3 };

/* A velocity lies on the cells' low faces along its axis, and anything else at their centres. */
enum { AXIS_X, AXIS_Y, AXIS_Z, AXES, CENTRES = AXES };

/* An array has this many columns around its own, and a level of zeros below and above them. */
enum { HALO = 4 };

/* In a cache line. A row is a whole number of them. */
enum { LINE_FLOATS = 16 };

/* A thread works out this many modes or levels of a vertical transform at once. */
enum { TRANSFORM_BLOCK = 8 };

enum { MOST_LOADS = 8 }; /* kinds of condensate that weigh on the air */

/* From low up to, and not with, high. */
typedef struct cell_box {
    int low[AXES], high[AXES];
} cell_box;

/* Of a cell or its low face, along one axis. Mass is width along x and y, and width times density
 * along z. Those along z are of flat ground: kernels take them through levels.h. */
typedef enum grid_metric {
    WIDTH,
    PER_WIDTH,
    PER_GAP,       /* between the centres on either side of the face; 0 at the ground and the lid */
    PER_INNER_GAP, /* the same, but also 0 at a wall or an open side, and beyond it */
    PER_MASS,
    PER_FACE_MASS,
    LOW_SHARE, /* of the mass around the face, in the cell before it */
    HIGH_SHARE,
    ROOT_WIDTH, /* these two are for mixing lengths */
    CUBE_ROOT_WIDTH,
    NUDGING_SQUARE, /* of w's distance from the nudging's centre, in radii */
    FILTER_WIDTH,   /* of the narrower cell at the face; 0 near an open side */
    SIDE_DAMPING,   /* the rate of the layers at the domain's sides */
    GRID_METRICS
} grid_metric;

/* By level. Winds are relative to the grid. */
typedef enum base_profile {
    BASE_NOTHING, /* zeros */
    BASE_ONE,

    /* Over terrain, levels.h works these out. */
    BASE_BUOYANCY_PER_KELVIN,
    BASE_MASS_SHARE,     /* of the column's */
    BASE_PER_SPAN,       /* between the levels below and above, or this one where there is none */
    BASE_HELICITY_DEPTH, /* of the layer, from 2 to 5 km above the ground */

    /* Over terrain, each of these is an array. */
    BASE_U,
    BASE_V,
    BASE_THETA,
    BASE_QV,
    BASE_DENSITY_THETA,
    BASE_PRESSURE,
    BASE_EXNER,
    BASE_DENSITY,
    BASE_FACE_DENSITY,
    BASE_DAMPING,
    BASE_FACE_DAMPING,
    BASE_W_DAMPING, /* at the low face, and implicit */
    BASE_MASS,      /* for each square metre */
    BASE_PROFILES,

    /* And only terrain has these. */
    BASE_DEPTH = BASE_PROFILES,
    BASE_HEIGHT,     /* of the low face */
    BASE_THETA_RISE, /* from the low face to the high one, for each metre */
    /* On the edge between a low side and the low face: the rise along x or y of the mass below that
     * face, for each metre, over the sum of the side's masses below and above it. That is about
     * half the slope over the depth, or all of it at the ground. */
    BASE_TILT_X,
    BASE_TILT_Y,
    BASE_ARRAYS_END,
    FIRST_BASE_ARRAY = BASE_U,
    BASE_ARRAYS = BASE_ARRAYS_END - FIRST_BASE_ARRAY
} base_profile;

/* Over terrain these follow the base state's arrays. They hold the six strains during the mixing.
 * In a stage they hold the mass that passes each low face, and then theta's departure. */
enum { WORK_ARRAYS = 6, WORK_THETA = AXES };

/* The first three change between steps. They lie in a table, so that a GPU's graphs outlive the
 * change. The last two place the nudging over terrain. */
typedef enum changing_value {
    FRAME_U,
    FRAME_V,
    NUDGING_RATE,
    NUDGING_HEIGHT,
    PER_NUDGING_RADIUS,
    CHANGING_VALUES
} changing_value;

/* What all of a rank's calls share. Every pointer, here and in a call, is to cell 0 of its box. */
typedef struct dynamics_grid {
    int nx, ny, nz;
    int terrain_lines;            /* cache lines from each of the terrain's arrays to the next */
    ptrdiff_t stride_y, stride_z; /* stride_y is 0 in two dimensions; a plane's rows are stride_z */
    bool owns_x_halos;            /* they only repeat or mirror the row's own cells */
    bool damps_sides;
    const float *metric[AXES][GRID_METRICS];
    const float *profile[BASE_PROFILES];
    const float *changing;
    const float *terrain; /* the first of its base and work arrays; NULL over flat ground */
    dynamics_settings settings;
} dynamics_grid;

/* What a case lacks is NULL. */
typedef struct air_fields {
    const float *wind[AXES], *theta, *vapour, *energy;
    const float *load[MOST_LOADS],
        *droplets; /* the condensates, and the one that saturates the air */
    ptrdiff_t loads;
} air_fields;

typedef enum eddy_field {
    VISCOSITY_ACROSS, /* horizontal */
    VISCOSITY_UP,
    DIFFUSIVITY_ACROSS,
    DIFFUSIVITY_UP,
    ENERGY_SOURCE,
    EDDY_FIELDS
} eddy_field;

typedef enum extreme_plane { LEAST, GREATEST, LEVEL_OF_GREATEST, COLUMN_SUM } extreme_plane;

typedef enum storm_plane { COLUMN_HELICITY, LOWEST_VORTICITY, COLD_DEPTH } storm_plane;

typedef enum flow_diagnostic {
    X_VORTICITY,
    Y_VORTICITY,
    Z_VORTICITY,
    AIR_BUOYANCY,
    VORTICITY_TILTING,
    VORTICITY_STRETCHING,
    FLOW_DIAGNOSTICS
} flow_diagnostic;

/* Together they are all that changes w. */
typedef enum w_term {
    W_ADVECTION,
    W_BUOYANCY,
    W_PRESSURE,
    W_MIXING,
    W_DAMPING,
    W_NUDGING,
    W_TERMS
} w_term;

typedef enum updraft_plane { STRONGEST_UPDRAFT, UPDRAFT_WEIGHT } updraft_plane;

typedef enum watch_plane {
    UPDRAFT_SWATH,
    HELICITY_SWATH,
    WIND_SWATH,
    COURANT,
    LEVEL_OF_COURANT,
    WATCH_PLANES
} watch_plane;

/* How far from its own cell a kernel reads an array, along x and y. Along z it may read anywhere.
 */
typedef enum input_reach {
    UNREAD,
    OWN_CELL,
    OWN_FACES, /* the high ones too. A rank works those out itself, so they need no message */
    ONE_AWAY,
    THREE_AWAY
} input_reach;

/* clang-format off */
#define SCALAR_STENCIL .wind = OWN_FACES, .flux = OWN_FACES, .in = THREE_AWAY
#define LIMITER_STENCIL SCALAR_STENCIL, .start = ONE_AWAY
#define MONOTONIC_STENCIL LIMITER_STENCIL, .source = ONE_AWAY
#define STRESS_STENCIL .wind = ONE_AWAY, .strain = ONE_AWAY, .eddies = ONE_AWAY
#define WIND_STENCIL .wind = THREE_AWAY, .flux = ONE_AWAY, .start = OWN_CELL, .pressure = ONE_AWAY

/* Each kernel, its work on the cells at `s`, and its reach into each member of the call that it
 * reads. The executor relies on the reaches. `flux` and `strain` are the terrain's work arrays. The kernels before RADIATE do most of the arithmetic,
 * and are compiled a second time for the usual rows. */
#define DYNAMICS_KERNELS(KERNEL)                                                                            \
    KERNEL(FIND_STRAIN,     find_strain(s),          .wind = ONE_AWAY)                                      \
    KERNEL(FIND_EDDIES,     find_eddies(s),          .wind = ONE_AWAY, .strain = ONE_AWAY, .air = OWN_CELL) \
    KERNEL(MIX_SCALAR,      mix_scalar(s),           .in = ONE_AWAY, .eddies = ONE_AWAY, .source = OWN_CELL) \
    KERNEL(MIX_TRACER,      mix_tracer(s),           .in = ONE_AWAY, .eddies = ONE_AWAY)                    \
    KERNEL(MIX_U,           mix_wind(s, AXIS_X),     STRESS_STENCIL)                                        \
    KERNEL(MIX_V,           mix_wind(s, AXIS_Y),     STRESS_STENCIL)                                        \
    KERNEL(MIX_W,           mix_wind(s, AXIS_Z),     STRESS_STENCIL)                                        \
    KERNEL(ADVECT_SCALAR,   advect_scalar(s),        SCALAR_STENCIL, .start = OWN_CELL, .source = OWN_CELL) \
    KERNEL(FIND_LIMITER,    find_limiter(s, POSITIVE), LIMITER_STENCIL)                                     \
    KERNEL(FIND_MONOTONIC,  find_limiter(s, MONOTONIC), MONOTONIC_STENCIL)                                  \
    KERNEL(PREDICT_U,       predict_wind(s, AXIS_X), WIND_STENCIL)                                          \
    KERNEL(PREDICT_V,       predict_wind(s, AXIS_Y), WIND_STENCIL)                                          \
    KERNEL(PREDICT_W,       predict_wind(s, AXIS_Z), WIND_STENCIL, .air = OWN_CELL)                         \
    KERNEL(APPLY_LIMITER,   apply_limiter(s, POSITIVE), LIMITER_STENCIL, .factors = ONE_AWAY)               \
    KERNEL(APPLY_MONOTONIC, apply_limiter(s, MONOTONIC), MONOTONIC_STENCIL, .factors = ONE_AWAY)            \
    KERNEL(RADIATE,         radiate(s),              .wind = ONE_AWAY, .start = OWN_CELL)                   \
    KERNEL(FIND_MASS_FLUXES, find_mass_fluxes(s),    .wind = OWN_FACES)                                     \
    KERNEL(RELAX_W,         relax_w(s),              .wind = OWN_FACES, .in = OWN_CELL, .start = OWN_CELL)  \
    KERNEL(SHIFT_WIND,      shift_wind(s),           .start = OWN_CELL)                                     \
    KERNEL(FIND_UPDRAFTS,   find_updrafts(s),        .wind = ONE_AWAY)                                      \
    KERNEL(STEP_UPWIND,     step_upwind(s),          .wind = OWN_FACES, .flux = OWN_FACES, .start = ONE_AWAY) \
    KERNEL(FILTER,          filter(s, false),        .in = THREE_AWAY)                                      \
    KERNEL(FILTER_MONOTONIC, filter(s, true),        .in = THREE_AWAY)                                      \
    KERNEL(RUB_ON_GROUND,   rub_on_ground(s),        .wind = ONE_AWAY, .start = OWN_CELL)                   \
    PRESSURE_KERNELS(KERNEL)                                                                                \
    KERNEL(ADD_SCALED,      add_scaled(s),           .in = OWN_CELL, .start = OWN_CELL)                     \
    KERNEL(WATCH_FLOW,      watch_flow(s),           .wind = ONE_AWAY)                                      \
    KERNEL(FIND_LEVEL_WIND, find_level_wind(s),      .wind = OWN_FACES)                                     \
    KERNEL(CLEAR_PLANES,    clear_planes(s),         .in = UNREAD)                                          \
    KERNEL(TALLY_MIXING,    tally_mixing(s),         .in = OWN_CELL, .start = OWN_CELL)                     \
    KERNEL(TALLY_FORCES,    tally_forces(s),         .wind = THREE_AWAY, .flux = ONE_AWAY, .air = OWN_CELL, \
                                                     .pressure = OWN_CELL)                                  \
    KERNEL(DIAGNOSE,        diagnose(s),             .wind = THREE_AWAY, .air = OWN_CELL)                   \
    KERNEL(SURVEY_STORM,    survey_storm(s),         .wind = THREE_AWAY, .air = OWN_CELL)                   \
    KERNEL(FIND_EXTREMES,   find_extremes(s),        .in = OWN_CELL)                                        \
    KERNEL(FIND_CLOUD_TOP,  find_cloud_top(s),       .air = OWN_CELL)
/* clang-format on */

#define LIST_NAME(name, ...) name,
typedef enum dynamics_kernel { DYNAMICS_KERNELS(LIST_NAME) DYNAMICS_KERNEL_COUNT } dynamics_kernel;
#undef LIST_NAME

enum { CALL_OUTPUTS = 8 };

/* What sets one scalar apart from the others. */
typedef struct scalar_traits {
    bool is_positive; /* and so is zero wherever there is next to none */
    bool is_sparse;   /* see cpu/clear_air.h; it has no source, and no flux from the ground */
    bool is_damped;
    bool has_profile; /* `base` is not BASE_NOTHING */
    base_profile base;
    float typical; /* taken off before advecting, which then rounds less */
    float surface_flux;
    float diffusivity_scale;
} scalar_traits;

/* A kernel writes out[] in its range, and nothing else. There are no gaps between the members, so
 * that a GPU can take ten calls in one launch, and can compare them with earlier ones. */
typedef struct dynamics_call {
    dynamics_kernel kernel;
    cell_box range;
    float step; /* in seconds */
    float dt;   /* of this stage */
    float scale;
    air_fields air;
    const float *in, *start, *source, *factors, *pressure;
    const float *eddies[2]; /* across and up */
    float *out[CALL_OUTPUTS];
    scalar_traits scalar;
    int axis, outward; /* -1 on a low side, and 1 on a high one */
    int levels;
    base_profile weight;

    uint8_t phase;           /* the executor sets these two: what its time counts for, */
    bool lags;               /* and whether it runs a row behind the others in its pass */
    uint16_t sparse_outputs; /* a bit for each whose marks of clear air the host must keep true */
    /* For the host alone: in place of the kernel, these copies from `in` to out[0], for the rows
     * of y in the range. They may write halos. */
    int copy_count;
    const struct box_copy *copies;
} dynamics_call;

/* Calls that share one sweep over memory. */
typedef struct dynamics_pass {
    const dynamics_grid *grid;
    const dynamics_call *const *call;
    int count;
} dynamics_pass;

#endif
