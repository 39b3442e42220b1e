/* The description of a field. The storm's table (src/fields/table.h) and each microphysics scheme
 * are lists of these, and the rest of the program loops over the lists. */
#ifndef BASE_FIELD_H
#define BASE_FIELD_H

#include <stdbool.h>

/* A velocity lies on the cells' low faces along its axis. */
typedef enum field_place {
    AT_CELLS,
    AT_X_FACES,
    AT_Y_FACES,
    AT_Z_FACES,
    AT_COLUMNS /* it has no levels */
} field_place;

typedef enum field_trait {
    IS_CARRIED = 1 << 0,  /* by the wind, and mixed */
    IS_POSITIVE = 1 << 1, /* the advection keeps it so */
    IS_SPARSE = 1 << 2,   /* zero in most of the air, where the host then skips it */
    IS_WATER = 1 << 3,    /* it counts in the water budget */
    IS_LOAD = 1 << 4,     /* its weight lowers the air's buoyancy */
    IS_CLOUD = 1 << 5,    /* it counts for the cloud's top */
    IS_DROPLETS = 1 << 6, /* where there is some, the air is saturated */
    IS_TOTAL = 1 << 7,    /* by column: what has reached the ground */
    IS_SWATH = 1 << 8,    /* by column: the greatest value since the last frame */
    IS_OUTPUT = 1 << 9,   /* no later step reads it, so it is no part of the state */
    IS_FIXED = 1 << 10,   /* no step writes it */
    IS_FROZEN = 1 << 11,  /* of condensate: it is ice, and not liquid */
    IS_NUMBER = 1 << 12,  /* of a species' particles, in a kg of air */
    IS_RATE = 1 << 13,    /* what a process has moved, to which each step adds */
    LAST_TRAIT = IS_RATE,

    CARRIED_AMOUNT = IS_CARRIED | IS_POSITIVE,
    CONDENSATE = CARRIED_AMOUNT | IS_SPARSE | IS_WATER | IS_LOAD,
    PARTICLE_NUMBER = CARRIED_AMOUNT | IS_SPARSE | IS_NUMBER
} field_trait;

typedef struct field_info {
    const char *name;     /* in checkpoints, statistics and the library */
    const char *wrf_name; /* in NetCDF files */
    const char *units, *description;
    field_place place;
    int traits;
    const char *standard_name; /* of the CF conventions, for a field by column; may be NULL */
} field_info;

static inline bool field_has(const field_info *field, int traits) {
    return (field->traits & traits) == traits;
}

#endif
