#include "src/case/loading.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/case/terrain.h"
#include "src/io/lines.h"
#include "src/io/paths.h"

/* Collective: rank 0 reads. `folder` may be empty. */
static pileus_status read_file(const loading *load, const char *folder, const char *name,
                               case_source *source, pileus_error *error) {
    const text_value path = folder_path(folder, name);
    if (strlen(path.text) >= PATH_MAX)
        return BAD_INPUT(error, "the path of %.200s is too long", name);
    AUTO_FREE char *bytes = NULL;
    source->path = pool_keep(load->pool, strdup(path.text), error);
    TRY(ON_FIRST_RANK(load->team, lines_read_whole(path.text, MOST_WHOLE_BYTES, &bytes, error),
                      error));
    item_list shared = {0};
    const pileus_status status = team_share_text(load->team, bytes, &shared, error);
    source->bytes = pool_keep(load->pool, shared.items, error);
    source->size = (size_t)shared.count - 1;
    return team_agree(load->team, source->path && source->bytes ? status : OUT_OF_MEMORY(error),
                      error);
}

static pileus_status take_built_in(const char *text, case_source *source) {
    *source = (case_source){.bytes = text, .size = strlen(text)};
    return PILEUS_OK;
}

static const char *path_or(const case_source *source, const char *otherwise) {
    return source->path ? source->path : otherwise;
}

/* The case is named after its folder, even if that is given as ".". */
static pileus_status name_folder(const char *folder, storm_case *storm, pileus_error *error) {
    char whole[PATH_MAX];
    struct stat facts;
    if (!realpath(folder, whole) || stat(whole, &facts) != 0 || !S_ISDIR(facts.st_mode))
        return BAD_INPUT(error,
                         "%s is not a folder; a case is a folder with a namelist.input and an "
                         "input_sounding, such as input/supercell",
                         folder);
    snprintf(storm->name, sizeof storm->name, "%s", strrchr(whole, '/') + 1);
    return PILEUS_OK;
}

static pileus_status read_namelist(loading *load, storm_case *storm, pileus_error *error) {
    const char *folder = load->request->folder;
    if (!folder) {
        strcpy(storm->name, "supercell");
        return take_built_in(BUILT_IN_NAMELIST, &storm->namelist);
    }
    TRY(ON_FIRST_RANK(load->team, name_folder(folder, storm, error), error));
    MPI_Bcast(storm->name, sizeof storm->name, MPI_CHAR, 0, load->team->all);
    return read_file(load, folder, "namelist.input", &storm->namelist, error);
}

/* Copies an item's text, without the blanks that end it. False if there is too little room. */
static bool item_text(const setting_item *item, char *text, size_t room) {
    const text_span source = span_trimmed(item->source.text);
    size_t used = 0;
    for (const char *c = source.first; c < source.end; c += 1 + (*c == item->source.quote)) {
        if (used + 1 == room)
            return false;
        text[used++] = *c;
    }
    text[used] = '\0';
    return true;
}

/* A path in the namelist starts from the case's folder, and one on the command line does not. */
static pileus_status path_of_key(const loading *load, const setting *key, const char *usual,
                                 text_value *path, pileus_error *error) {
    char name[PATH_MAX];
    if (is_given(key) && !item_text(&key->items[0], name, sizeof name))
        return BAD_INPUT(error, "the path that %s gives is too long", key->rule->name);
    const char *given = is_given(key) ? name : usual;
    const bool is_in_folder =
        load->request->folder && key->line != FROM_ARGUMENT && given[0] && given[0] != '/';
    *path = folder_path(is_in_folder ? load->request->folder : "", given);
    return PILEUS_OK;
}

static pileus_status read_sounding(loading *load, case_source *source, pileus_error *error) {
    if (load->copies.sounding)
        return read_file(load, "", load->copies.sounding, source, error);
    const setting *key = &load->settings.sounding;
    if (!is_given(key) && !load->request->folder)
        return take_built_in(BUILT_IN_SOUNDING, source);
    text_value path;
    TRY(path_of_key(load, key, "input_sounding", &path, error));
    return read_file(load, "", path.text, source, error);
}

/* By rank 0. */
static pileus_status read_parcel_file(const loading *load, const char *path, storm_case *storm,
                                      item_list *releases, pileus_error *error) {
    case_source *source = &storm->parcel_file;
    const char *spare = load->copies.spare_parcels;
    char *bytes = NULL;
    source->path =
        pool_keep(load->pool, strdup(spare && access(path, F_OK) != 0 ? spare : path), error);
    if (!source->path)
        return OUT_OF_MEMORY(error);
    const pileus_status status =
        lines_read_whole(source->path, MOST_PARCEL_FILE_BYTES, &bytes, error);
    source->bytes = pool_keep(load->pool, bytes, error);
    if (status != PILEUS_OK || !source->bytes)
        return status != PILEUS_OK ? status : OUT_OF_MEMORY(error);
    source->size = strlen(source->bytes);
    return read_releases(storm, load->team->messages, releases, error);
}

pileus_status load_parcels(loading *load, storm_case *storm, pileus_error *error) {
    const setting *key = &load->settings.parcels;
    const rank_team *team = load->team;
    if (!load->has_axes || !settings_are_valid(&load->settings, PART_PARCELS))
        return PILEUS_OK;
    text_value named;
    TRY(path_of_key(load, key, "", &named, error));
    const char *path = load->copies.parcels ? load->copies.parcels : named.text;
    AUTO(item_list_free) item_list own = {0}, shared = {0};
    if (path[0] && load->settings.problems.count == 0) {
        TRY(ON_FIRST_RANK(team, read_parcel_file(load, path, storm, &own, error), error));
        TRY(team_join_lists(team, TO_ALL_RANKS, own, sizeof(parcel_release), &shared, error));
    }
    return make_parcels(&load->settings, shared, storm, error);
}

/* By rank 0. */
static pileus_status read_heights(const loading *load, storm_case *storm, pileus_error *error) {
    const ground_heights *given = &load->copies.heights;
    const char *path = storm->terrain_file.path, *spare = load->copies.spare_terrain;
    given_ground ground = {.name = path,
                           .first = given->height,
                           .columns = {given->columns[0], given->columns[1]},
                           .stride = {1, (ptrdiff_t)given->columns[0]}};
    pileus_status status = PILEUS_OK;
    if (!given->height)
        status = terrain_file_read(spare && access(path, F_OK) != 0 ? spare : path,
                                   load->team->messages, &ground, error);
    THEN(status, take_heights(ground, storm, error));
    free(ground.memory);
    return status;
}

pileus_status load_terrain(loading *load, storm_case *storm, pileus_error *error) {
    case_settings *s = &load->settings;
    const rank_team *team = load->team;
    if (!load->has_axes || !settings_are_valid(s, PART_TERRAIN))
        return PILEUS_OK;
    text_value named;
    TRY(path_of_key(load, &s->terrain_file, "", &named, error));
    const char *path = load->copies.heights.height ? "the array of terrain"
                       : load->copies.terrain      ? load->copies.terrain
                                                   : named.text;
    if (!path[0])
        return has_hill(s) ? make_hill(s, storm, error) : PILEUS_OK;
    storm->terrain_file.path = pool_keep(load->pool, strdup(path), error);
    const pileus_status status =
        ALLOCATE_UNSET_IN(load->pool, storm->terrain.height, column_count(storm), error);
    TRY(team_agree(team, storm->terrain_file.path ? status : OUT_OF_MEMORY(error), error));
    TRY(ON_FIRST_RANK(team, read_heights(load, storm, error), error));
    MPI_Bcast(storm->terrain.height, (int)column_count(storm), MPI_FLOAT, 0, team->all);
    return fit_real_ground(s, storm, error);
}

pileus_status name_initial_state(const loading *load, storm_case *storm, pileus_error *error) {
    text_value path;
    TRY(path_of_key(load, &load->settings.initial_state, "", &path, error));
    if (!path.text[0])
        return PILEUS_OK;
    storm->initial_state = pool_keep(load->pool, strdup(path.text), error);
    return storm->initial_state ? PILEUS_OK : OUT_OF_MEMORY(error);
}

pileus_status load_profile(loading *load, case_source *source, pileus_error *error) {
    const case_settings *s = &load->settings;
    TRY(read_sounding(load, source, error));
    TRY(lines_join(source->bytes, &load->sounding, error));
    TRY(sounding_read(path_or(source, "the built-in sounding"), load->sounding,
                      load->team->messages, &load->profile, error));
    if (s->shear_scale.is_faulty || s->vapour_scale.is_faulty)
        return PILEUS_OK;
    sounding_scale_shear(&load->profile, s->shear_scale.value);
    return sounding_scale_vapour(&load->profile, s->vapour_scale.value, error);
}

pileus_status read_settings(loading *load, const messenger *messages, storm_case *storm,
                            pileus_error *error) {
    pileus_status status = read_namelist(load, storm, error);
    THEN(status, lines_join(storm->namelist.bytes, &load->namelist, error));
    THEN(status,
         problems_open(&load->settings.problems,
                       path_or(&storm->namelist, "the built-in supercell"), messages, error));
    THEN(status, settings_read(load->namelist, load->request, storm->name, &load->settings, error));
    return team_agree(load->team, status, error);
}

void loading_free(loading *load) {
    settings_free(&load->settings);
    free(load->profile.levels);
    free(load->namelist);
    free(load->sounding);
}
