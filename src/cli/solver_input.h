/* What the sparse solver's commands read, on rank 0, and give to every rank. All collective. The
 * caller frees the results whatever happens. */
#ifndef CLI_SOLVER_INPUT_H
#define CLI_SOLVER_INPUT_H

#include "src/matrix/matrix.h"
#include "src/parallel/team.h"

pileus_status solver_read_matrix(const char *path, const rank_team *team, pileus_sparse *matrix,
                                 bool *carries_right_sides, pileus_error *error);
pileus_status solver_read_columns(const char *path, int32_t rows, const rank_team *team,
                                  dense_columns *columns, pileus_error *error);
pileus_status solver_read_order(const char *path, int32_t n, const rank_team *team, int32_t **order,
                                pileus_error *error);
pileus_status solver_make_grid(grid_size grid, const rank_team *team, pileus_sparse *matrix,
                               pileus_error *error);

#endif
