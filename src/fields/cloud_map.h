/* Where the cloud is, coarsely enough for every rank to hold the whole domain's. */
#ifndef FIELDS_CLOUD_MAP_H
#define FIELDS_CLOUD_MAP_H

#include "src/fields/set.h"

typedef struct cloud_map {
    domain_size size;
    int bin_nx, bin_ny; /* columns in a bin */
    int bins_x, bins_y;
    double *corner_sums; /* the cloud south-west of each corner of the bins */
} cloud_map;

/* With no cloud. Free it whatever happens. */
pileus_status cloud_map_create(cloud_map *map, domain_size size, pileus_error *error);
void cloud_map_free(cloud_map *map);

/* Counts the cloud in a rank's fields, and in those of the other ranks if `team` is not NULL. In
 * eighths, a cell counts 3 if it has any condensate. Each kind adds 1, 1 more if it falls and 1
 * more if it is frozen, which follows the instructions that it costs. */
void cloud_map_survey(cloud_map *map, const field_set *fields, const rank_team *team);

/* Gives it that much cloud for each cell of `box`, and none elsewhere. */
void cloud_map_assume(cloud_map *map, column_box box, double per_cell);

/* Makes `map`, whose size is a multiple of the other's, hold copies of `tile` side by side. */
void cloud_map_repeat(cloud_map *map, const cloud_map *tile);

/* The cloud in a box, taking it as even within each bin. */
double cloud_in_box(const cloud_map *map, column_box box);

#endif
