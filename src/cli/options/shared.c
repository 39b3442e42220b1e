/* The options that must be the same on all ranks. */
#include <string.h>

#include "base/common.h"
#include "base/statistics.h"
#include "src/cli/options/options.h"

typedef struct shared_option {
    const char *name;
    uint64_t value;
} shared_option;

static uint64_t hash_or_zero(const char *text) {
    return text ? hash_text(text) : 0;
}

static uint64_t bits_of(double number) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static uint64_t hash_grid(grid_size grid) {
    char text[64];
    snprintf(text, sizeof text, "%d %d %d", grid.points[0], grid.points[1], grid.points[2]);
    return hash_text(text);
}

static uint64_t hash_sets(const cli_options *options) {
    uint64_t hash = 0;
    for (int s = 0; s < options->set_count; s++)
        hash = 31 * hash + hash_text(options->sets[s]);
    return hash;
}

pileus_status options_check_shared(const cli_command *command, const cli_options *o,
                                   const rank_team *team, pileus_error *error) {
    const shared_option own[] = {
        {"command", hash_text(command->name)},
        {"--help", o->help},
        {"input", hash_or_zero(o->inputs[0])},
        {"second input", hash_or_zero(o->inputs[1])},
        {"--output", hash_or_zero(o->output)},
        {"--dt", bits_of((double)o->settings.dt)},
        {"--steps", (uint64_t)o->steps},
        {"--time", (uint64_t)o->time},
        {"--diagnostics", o->diagnostics},
        {"--conserve or --no-conserve", o->settings.conserve},
        {"--minutes", bits_of(o->minutes)},
        {"--set", hash_sets(o)},
        {"--resume", o->resume},
        {"--overwrite", o->overwrite},
        {"--balance", o->balance},
        {"--tile", (uint64_t)o->tile_x << 32 | (uint64_t)o->tile_y},
        {"--rates", hash_or_zero(o->rates)},
        {"--tasks", (uint64_t)o->tasks},
        {"--nodes", (uint64_t)o->nodes},
        {"--export", hash_or_zero(o->export_folder)},
        {"--grid", hash_grid(o->grid)},
        {"--transpose", o->transpose},
        {"--ordering", hash_or_zero(o->order_file) + (uint64_t)o->lu.ordering},
        {"--pivot-threshold", bits_of(o->lu.pivot_threshold)},
        {"--accept-ill-conditioned", o->lu.accept_ill_conditioned},
        {"--share-above", bits_of(o->lu.least_shared_flops)},
        {"--factors", hash_or_zero(o->factors)},
        {"--save-factors", hash_or_zero(o->save_factors)},
    };
    uint64_t first[COUNT_OF(own)];
    for (int i = 0; i < COUNT_OF(own); i++)
        first[i] = own[i].value;
    MPI_Bcast(first, COUNT_OF(own), MPI_UINT64_T, 0, team->all);
    pileus_status status = PILEUS_OK;
    for (int i = COUNT_OF(own) - 1; i >= 0; i--)
        if (own[i].value != first[i])
            status = FAIL(error, PILEUS_ERROR_INPUT,
                          "ranks 0 and %d differ in their %s, which must be the same on all ranks",
                          team->rank, own[i].name);
    return team_agree(team, status, error);
}
