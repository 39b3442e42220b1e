/* Where the cloud is, coarsely enough for every rank to hold the whole domain's. */
#ifndef FIELDS_CLOUD_MAP_H
#define FIELDS_CLOUD_MAP_H

#include "src/fields/patch.h"

typedef struct cloud_map {
    domain_size size;
    int bin_nx, bin_ny; /* columns in a bin */
    int bins_x, bins_y;
    double *corner_sums; /* the cloud south-west of each corner of the bins */
} cloud_map;

/* With no cloud. Free it whatever happens. */
pileus_status cloud_map_create(cloud_map *map, domain_size size, pileus_error *error);
void cloud_map_free(cloud_map *map);

/* Counts the patch's cloud, and that of the other ranks if `team` is not NULL. In eighths, a cell
 * counts 3 for any condensate, and 1, 2, 2 and 3 more for each kind of cloud, rain, ice and snow,
 * which follows the instructions that each adds. */
void cloud_map_survey(cloud_map *map, const model_patch *patch, const rank_team *team);

/* A rank's fields, whose stride along x is 1. */
typedef struct cloud_fields {
    column_box box;
    ptrdiff_t stride_y, stride_z;
    const microphysics_scheme *scheme;
    const float *row[MOST_SCHEME_FIELDS]; /* only those of condensate are read */
} cloud_fields;

/* The same, on fields that are not a patch's. */
void cloud_map_count(cloud_map *map, const cloud_fields *cloud, const rank_team *team);

/* Gives it that much cloud for each cell of `box`, and none elsewhere. */
void cloud_map_assume(cloud_map *map, column_box box, double per_cell);

/* Makes `map`, whose size is a multiple of the other's, hold copies of `tile` side by side. */
void cloud_map_repeat(cloud_map *map, const cloud_map *tile);

/* The cloud in a box, taking it as even within each bin. */
double cloud_in_box(const cloud_map *map, column_box box);

#endif
