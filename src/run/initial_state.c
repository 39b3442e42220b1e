/* The key initial_state. A case's identity has a hash of the file's values, and not its path. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "src/run/run.h"
#include "src/wrf/first_state.h"

#define IDENTITY_KEY "initial_state = "

enum { MOST_VALUES_AT_ONCE = 1 << 24 }; /* of the check, which may run on a login node */

/* The sum over a field's boxes is the same for any split. */
static uint64_t hash_of_box(const first_state *first, int field, column_box box,
                            const float *value) {
    const uint64_t of_field = hash_text(first->table.row[field].name);
    uint64_t sum = 0;
    for (int k = 0; k < field_levels(&first->table, field); k++)
        for (int j = 0; j < box.ny; j++) {
            const uint64_t of_row =
                random_bits(random_bits(of_field, (uint64_t)k), (uint64_t)box.y + (uint64_t)j);
            for (int i = 0; i < box.nx; i++) {
                uint32_t bits = 0;
                memcpy(&bits, value++, sizeof bits);
                sum += random_bits(of_row, (uint64_t)(box.x + i) << 32 | bits);
            }
        }
    return sum;
}

static text_value identity_line(const rank_team *team, uint64_t own_hash) {
    uint64_t hash = 0;
    MPI_Allreduce(&own_hash, &hash, 1, MPI_UINT64_T, MPI_SUM, team->all);
    return formatted(IDENTITY_KEY "%016" PRIx64 "\n", hash);
}

/* Reads a box of the field, and adds to the hash. The caller frees the values. */
static pileus_status read_box(const first_state *first, int field, column_box box, float **values,
                              uint64_t *hash, pileus_error *error) {
    TRY(ALLOCATE_UNSET(*values, box_columns(box) * (size_t)field_levels(&first->table, field),
                       error));
    TRY(first_state_read(first, field, box, *values, error));
    *hash += hash_of_box(first, field, box, *values);
    return PILEUS_OK;
}

/* Each rank takes a band of rows. */
static pileus_status check_values(const first_state *first, const rank_team *team, uint64_t *hash,
                                  pileus_error *error) {
    const domain_size size = first->table.domain;
    const int rows = GREATER(MOST_VALUES_AT_ONCE / (size.nx * size.nz), 1);
    const int begin = (int)((int64_t)size.ny * team->rank / team->size),
              end = (int)((int64_t)size.ny * (team->rank + 1) / team->size);
    for (int y = begin; y < end; y += rows) {
        const column_box band = {0, y, size.nx, LESSER(rows, end - y)};
        TRY(first_state_check_heights(first, band, error));
        FOR_EACH_FIELD (f, &first->table, IS_CARRIED) {
            AUTO_FREE float *values = NULL;
            if (first->variable[f] != NO_VARIABLE)
                TRY(read_box(first, f, field_box(&first->table, f, band), &values, hash, error));
        }
    }
    return PILEUS_OK;
}

static pileus_status check_file(const storm_run *run, text_value *line, pileus_error *error) {
    AUTO(first_state_close) first_state first = {0};
    uint64_t hash = 0;
    pileus_status status = first_state_open(&first, run->storm.initial_state, &run->storm, error);
    THEN(status, check_values(&first, &run->team, &hash, error));
    TRY(team_agree(&run->team, status, error));
    *line = identity_line(&run->team, hash);
    return PILEUS_OK;
}

static pileus_status check_apart_from_output(const storm_run *run, pileus_error *error) {
    const char *path = run->storm.initial_state, *folder = run->request.folder;
    char target[PATH_MAX];
    if (!folder || !realpath(path, target) ||
        !(run_owns_file(folder, path) || run_owns_file(folder, target)))
        return PILEUS_OK;
    return BAD_INPUT(error,
                     "the initial_state %s is among the files that a run in %s replaces; copy it "
                     "under another name, or name another folder",
                     path, folder);
}

/* Empty if the identity, which may be NULL, has none. */
static text_value line_in(const char *identity) {
    const char *line = identity ? strstr(identity, "\n" IDENTITY_KEY) : NULL;
    return line ? formatted("%.*s\n", (int)strcspn(line + 1, "\n"), line + 1) : formatted("%s", "");
}

static pileus_status add_line(storm_case *storm, const char *line, pileus_error *error) {
    char *longer = NULL;
    if (asprintf(&longer, "%s%s", storm->identity, line) < 0)
        return OUT_OF_MEMORY(error);
    free(storm->identity);
    storm->identity = longer;
    return PILEUS_OK;
}

pileus_status initial_state_recall(storm_case *storm, const char *stored, pileus_error *error) {
    return storm->initial_state ? add_line(storm, line_in(stored).text, error) : PILEUS_OK;
}

/* The identity of the run from whose checkpoint this one goes on; NULL if there is none. */
static const char *earlier_identity(const storm_run *run) {
    const bool resumes = run->request.resume || run->storm.asks_to_resume;
    if (run->request.from)
        return run->kept.original.identity;
    return resumes && team_any(&run->team,
                               run->team.rank == 0 && checkpoint_step(run->request.folder) >= 0)
               ? run->kept.found.identity
               : NULL;
}

/* Whether the request itself names a file that exists, and not only the case that a folder keeps.
 */
static bool names_a_file(const storm_run *run) {
    const case_request *input = &run->request.input;
    bool names = input->folder;
    for (int s = 0; s < input->set_count; s++)
        names = names || strcasestr(input->sets[s], "initial_state");
    return team_any(&run->team, names && access(run->storm.initial_state, F_OK) == 0);
}

static void doubt_file(const storm_run *run, const char *stored_line) {
    text_value line = {""};
    pileus_error unused;
    if (names_a_file(run) &&
        (check_file(run, &line, &unused) != PILEUS_OK || strcmp(line.text, stored_line) != 0))
        tell_warning(run->team.messages,
                     "the initial_state %s has changed since the run in %s began, and is not used; "
                     "the run goes on from its checkpoint, and --overwrite starts it again",
                     run->storm.initial_state, run->request.folder);
}

pileus_status initial_state_check(storm_run *run, pileus_error *error) {
    if (!run->storm.initial_state)
        return PILEUS_OK;
    const bool is_replay = run->request.from;
    text_value line = line_in(earlier_identity(run));
    if (!line.text[0] || (is_replay && names_a_file(run))) {
        TRY(ON_FIRST_RANK(&run->team, check_apart_from_output(run, error), error));
        TRY(check_file(run, &line, error));
    } else if (!is_replay) {
        doubt_file(run, line.text);
    }
    return team_agree(&run->team, add_line(&run->storm, line.text, error), error);
}

/* Adding the grid's velocity rounds a wind, so one that the user has not edited is left as it is.
 */
static void take_away_frame(const storm_state *state, int field, column_box box, float *value) {
    const field_table *table = state->fields.table;
    const int axis = field_axis(table, field);
    if (axis != AXIS_X && axis != AXIS_Y)
        return;
    const float frame = state->frame.velocity[axis];
    for (int k = 0; k < field_levels(table, field); k++)
        for (int j = 0; j < box.ny; j++)
            for (int i = 0; i < box.nx; i++, value++) {
                const float present = array_row(&state->fields.field[field], j, k)[i];
                *value = *value == present + frame ? present : *value - frame;
            }
}

static pileus_status take_field(storm_run *run, const first_state *first, int field, uint64_t *hash,
                                pileus_error *error) {
    const storm_state *state = storm_model_state(run->model);
    const column_box box = field_box(&first->table, field, state->fields.layout.box);
    AUTO_FREE float *values = NULL;
    TRY(team_agree(&run->team, read_box(first, field, box, &values, hash, error), error));
    take_away_frame(state, field, box, values);
    return run_replace_field(run, field, values, error);
}

pileus_status initial_state_take(storm_run *run, pileus_error *error) {
    const char *path = run->storm.initial_state;
    AUTO(first_state_close) first_state first = {0};
    uint64_t hash = 0;
    TRY(ON_FIRST_RANK(&run->team, check_apart_from_output(run, error), error));
    TRY(team_agree(&run->team, first_state_open(&first, path, &run->storm, error), error));
    TRY(run_reach(run, (run_goal){.fields = true}, error));
    FOR_EACH_FIELD (f, &first.table, IS_CARRIED) {
        if (first.variable[f] != NO_VARIABLE)
            TRY(take_field(run, &first, f, &hash, error));
    }
    if (strcmp(identity_line(&run->team, hash).text, line_in(run->storm.identity).text) != 0)
        return BAD_INPUT(error,
                         "the initial_state %s has changed since the run began; put it back, or "
                         "start again with --overwrite",
                         path);
    first_state_describe(&first, run->team.messages);
    run->changes.is_unsaved = true; /* the case alone does not lead here */
    return run_reach(run, (run_goal){0}, error);
}
