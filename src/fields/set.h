/* A rank's box of a table's fields. */
#ifndef FIELDS_SET_H
#define FIELDS_SET_H

#include "src/fields/layout.h"

typedef struct field_set {
    const field_table *table;
    field_layout layout;
    grid_array field[MOST_FIELDS]; /* all zeros for one that the set lacks */
} field_set;

/* With zeros for each field that has all those traits. A failure is also left with the executor.
 * Free the set whatever happens. */
pileus_status field_set_create(field_set *set, executor *place, const field_table *table,
                               const field_layout *layout, int traits);
void field_set_free(field_set *set, executor *place);

/* The rest are for a set in the host's memory. */

typedef struct box_move {
    const column_box *from, *to; /* each rank's box */
    field_layout layout;         /* of this rank's new box */
    bool is_in_place;            /* its arrays keep their memory, and its kept points their place */
} box_move;

/* Collective. Halos are not moved. After a failure the set can only be freed. */
pileus_status field_set_move(field_set *set, executor *host, const rank_team *team, box_move move,
                             pileus_error *error);

/* Whether the field's own points hold no NaN and no infinity. */
bool field_set_is_finite(const field_set *set, int field, int threads);

/* Collective. A checksum of a field's bits and their places, which is the same for any split.
 * Checkpoints store it. It is the sum of digest_floats() over the rows. */
uint64_t field_digest(const rank_team *team, const field_set *set, int field);
uint64_t digest_floats(int64_t first, const float *values, size_t count);

#endif
