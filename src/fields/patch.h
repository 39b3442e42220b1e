/* A rank's set of fields for a scheme that runs alone. It has no halos, and has spare rows, so that
 * most moves of work need not copy it. */
#ifndef FIELDS_PATCH_H
#define FIELDS_PATCH_H

#include "physics/microphysics/call.h"
#include "src/fields/set.h"

/* Each level is one run of the box's columns, so cell (column, k) is at column + k stride_z. */
typedef struct model_patch {
    const microphysics_scheme *scheme;
    domain_size domain;
    column_box box;
    column_box room;  /* the box and the spare rows around it, for which the arrays have space */
    field_set fields; /* the patch owns its table */

    /* The same fields, as a scheme's call takes them. */
    pileus_grid grid;
    float *array[MOST_MP_ARRAYS]; /* diagnostics and rates are NULL until they are added */
} model_patch;

/* Of the arrays that a new patch has, how many are AT_CELLS or AT_COLUMNS. */
int patch_count_arrays(const microphysics_scheme *scheme, field_place place);

/* The most that a rank holds while it reads, moves and writes such a box, with `extra` diagnostics
 * and rates. */
double patch_peak_bytes(const microphysics_scheme *scheme, int extra, double columns, int nz);

/* The fields start as zeros. Free the patch even after a failure. */
pileus_status patch_create(model_patch *patch, const microphysics_scheme *scheme,
                           domain_size domain, column_box box, pileus_error *error);
pileus_status patch_add_array(model_patch *patch, int array, pileus_error *error);
void patch_free(model_patch *patch);

/* The room that a box gets in fresh memory, and whether a patch can move to `box` within `room`. */
column_box patch_new_room(domain_size domain, column_box box);
bool patch_room_suits(domain_size domain, column_box room, column_box box);

/* From the array's first value to the end of its memory. */
size_t patch_array_floats(const model_patch *patch, int array);

/* One step on the patch's arrays. */
pileus_status patch_call(const model_patch *patch, const microphysics_settings *settings,
                         microphysics_call *call, pileus_error *error);

/* Fills `to` with as many copies of `from`, side by side, as it has room for. Its size is a
 * multiple of the other's. */
void patch_repeat(model_patch *to, const model_patch *from, int threads);

/* Whether the arrays of `a` have the same bits in `b`. */
bool patch_equal(const model_patch *a, const model_patch *b);

/* Collective: every rank's patch goes from its box in `from` to its box in `to`, a field at a
 * time. Where the room suits the new box, only the rows that change hands are touched. After a
 * failure the patch can only be freed. */
pileus_status patch_migrate(model_patch *patch, const rank_team *team, const column_box *from,
                            const column_box *to, pileus_error *error);

/* budget.c. Where the domain's water is: means over the columns, in kg/m2, which is mm. */
typedef struct water_budget {
    double vapour, condensate, ground;
} water_budget;

/* Collective. The sums are exact, so they do not depend on the split. */
water_budget budget_measure(const model_patch *patch, const rank_team *team);

/* sample_storm.c. A mature storm drawn from formulas, for demonstrations, tests and calibration: a
 * cloudy tower, a rain shaft and an anvil, in the sounding of Weisman and Klemp (1982). */
typedef enum sample_kind { SAMPLE_CLEAR, SAMPLE_IN_SOUTH_WEST, SAMPLE_EVERYWHERE } sample_kind;

#define SAMPLE_STORM_TOP 20000.0 /* metres; the layers are even */

/* The cloud, as cloud_map counts it, per cell of SAMPLE_EVERYWHERE on 40 levels. */
#define SAMPLE_STORM_CLOUD 0.52

/* Fills the patch's part of the domain. Any numbers are those that the scheme finds likely. */
void sample_storm_fill(model_patch *patch, sample_kind kind);

#endif
