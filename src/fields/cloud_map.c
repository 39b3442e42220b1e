#include "src/fields/cloud_map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"

enum { MOST_BINS = 512, BLOCK = 1024 };

static int corner_count(const cloud_map *map) {
    return (map->bins_x + 1) * (map->bins_y + 1);
}

static double *corner(const cloud_map *map, int x, int y) {
    return map->corner_sums + (ptrdiff_t)y * (map->bins_x + 1) + x;
}

pileus_status cloud_map_create(cloud_map *map, domain_size size, pileus_error *error) {
    *map = (cloud_map){.size = size,
                       .bin_nx = CEIL_DIV(size.nx, MOST_BINS),
                       .bin_ny = CEIL_DIV(size.ny, MOST_BINS)};
    map->bins_x = CEIL_DIV(size.nx, map->bin_nx);
    map->bins_y = CEIL_DIV(size.ny, map->bin_ny);
    return ALLOCATE(map->corner_sums, corner_count(map), error);
}

void cloud_map_free(cloud_map *map) {
    free(map->corner_sums);
    map->corner_sums = NULL;
}

static void count_level(const field_set *fields, ptrdiff_t first, int count, int *eighths) {
    int weight[BLOCK];
    memset(weight, 0, (size_t)count * sizeof *weight);
    FOR_EACH_FIELD (f, fields->table, CONDENSATE) {
        const field_info *field = &fields->table->row[f];
        const float *q = fields->field[f].at + first;
        const int cost = 1 + !field_has(field, IS_CLOUD) + field_has(field, IS_FROZEN);
        /* Masks, because the compiler turns products and choices here into branches. */
#pragma omp simd
        for (int c = 0; c < count; c++)
            weight[c] += -(q[c] > 0.0f) & cost;
    }
#pragma omp simd
    for (int c = 0; c < count; c++)
        eighths[c] += weight[c] + (-(weight[c] > 0) & 3);
}

/* Columns are numbered by rows, and these follow each other in memory. */
static void count_columns(cloud_map *map, const field_set *fields, size_t first, int count) {
    const column_box box = fields->layout.box;
    const size_t nx = (size_t)box.nx;
    const ptrdiff_t at =
        (ptrdiff_t)(first % nx) + (ptrdiff_t)(first / nx) * fields->layout.cells.stride_y;
    int eighths[BLOCK] = {0};
    for (int k = 0; k < map->size.nz; k++)
        count_level(fields, at + k * fields->layout.cells.stride_z, count, eighths);
    int i = (int)(first % nx), y = box.y + (int)(first / nx);
    for (int c = 0; c < count; c++) {
        if (eighths[c] > 0)
            *corner(map, (box.x + i) / map->bin_nx + 1, y / map->bin_ny + 1) += 0.125 * eighths[c];
        y += ++i == box.nx;
        i = i == box.nx ? 0 : i;
    }
}

void cloud_map_survey(cloud_map *map, const field_set *fields, const rank_team *team) {
    memset(map->corner_sums, 0, (size_t)corner_count(map) * sizeof(double));
    const column_box box = fields->layout.box;
    const size_t columns = box_columns(box),
                 run = fields->layout.cells.stride_y == box.nx ? columns : (size_t)box.nx;
    for (size_t first = 0, count = 0; first < columns; first += count) {
        count = LESSER(run - first % run, BLOCK);
        count_columns(map, fields, first, (int)count);
    }
    /* Sums of eighths are exact, so every rank gets the same map, and then the same split. */
    if (team)
        MPI_Allreduce(MPI_IN_PLACE, map->corner_sums, corner_count(map), MPI_DOUBLE, MPI_SUM,
                      team->all);
    for (int y = 1; y <= map->bins_y; y++)
        for (int x = 1; x <= map->bins_x; x++)
            *corner(map, x, y) +=
                *corner(map, x - 1, y) + *corner(map, x, y - 1) - *corner(map, x - 1, y - 1);
}

/* The bin that a position is in, and how far through it. The last bin may be narrower. */
static double through_bin(int position, int bin_width, int length, int *bin) {
    *bin = LESSER(position, length - 1) / bin_width;
    const int start = *bin * bin_width;
    return (double)(position - start) / LESSER(bin_width, length - start);
}

static double cloud_south_west_of(const cloud_map *map, int x, int y) {
    int i = 0, j = 0;
    const double across = through_bin(x, map->bin_nx, map->size.nx, &i),
                 up = through_bin(y, map->bin_ny, map->size.ny, &j);
    const double *south = corner(map, i, j), *north = corner(map, i, j + 1);
    return (1.0 - up) * (south[0] + across * (south[1] - south[0])) +
           up * (north[0] + across * (north[1] - north[0]));
}

void cloud_map_assume(cloud_map *map, column_box box, double per_cell) {
    for (int j = 0; j <= map->bins_y; j++)
        for (int i = 0; i <= map->bins_x; i++) {
            const column_box south_west = {0, 0, i * map->bin_nx, j * map->bin_ny};
            *corner(map, i, j) =
                per_cell * map->size.nz * (double)box_columns(box_overlap(box, south_west));
        }
}

void cloud_map_repeat(cloud_map *map, const cloud_map *tile) {
    const int nx = tile->size.nx, ny = tile->size.ny;
    for (int j = 0; j <= map->bins_y; j++)
        for (int i = 0; i <= map->bins_x; i++) {
            const int x = LESSER(i * map->bin_nx, map->size.nx),
                      y = LESSER(j * map->bin_ny, map->size.ny);
            const int whole_x = x / nx, whole_y = y / ny;
            *corner(map, i, j) = cloud_south_west_of(tile, nx, ny) * whole_x * whole_y +
                                 cloud_south_west_of(tile, x % nx, ny) * whole_y +
                                 cloud_south_west_of(tile, nx, y % ny) * whole_x +
                                 cloud_south_west_of(tile, x % nx, y % ny);
        }
}

double cloud_in_box(const cloud_map *map, column_box box) {
    if (!map->corner_sums)
        return 0.0;
    const int east = box.x + box.nx, north = box.y + box.ny;
    return fmax(cloud_south_west_of(map, east, north) - cloud_south_west_of(map, box.x, north) -
                    cloud_south_west_of(map, east, box.y) + cloud_south_west_of(map, box.x, box.y),
                0.0);
}
