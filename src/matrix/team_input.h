/* A matrix, its right-hand sides and its order, which rank 0 reads and gives to every rank. All
 * collective. The caller frees the results whatever happens. */
#ifndef MATRIX_TEAM_INPUT_H
#define MATRIX_TEAM_INPUT_H

#include "src/matrix/matrix.h"
#include "src/parallel/team.h"

pileus_status team_read_matrix(const char *path, const rank_team *team, pileus_sparse *matrix,
                               bool *carries_right_sides, pileus_error *error);
pileus_status team_read_columns(const char *path, int32_t rows, const rank_team *team,
                                dense_columns *columns, pileus_error *error);
pileus_status team_read_order(const char *path, int32_t n, const rank_team *team, int32_t **order,
                              pileus_error *error);
pileus_status team_make_grid(grid_size grid, const rank_team *team, pileus_sparse *matrix,
                             pileus_error *error);

#endif
