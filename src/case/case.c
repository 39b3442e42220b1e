#include "src/case/case.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/case/parts.h"
#include "src/io/lines.h"
#include "src/io/paths.h"

typedef struct loading {
    const case_request *request;
    case_copies copies;
    const rank_team *team;
    memory_pool *pool;         /* the case's */
    char *namelist, *sounding; /* the plain texts */
    case_settings settings;
    sounding profile;
    bool has_profile;
    pileus_error sounding_fault;
    bool has_axes;
} loading;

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
    item_list own = {bytes, bytes ? (int)strlen(bytes) + 1 : 0}, shared = {0};
    const pileus_status status = team_join_lists(load->team, TO_ALL_RANKS, own, 1, &shared, error);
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
static const char *folder_for(const loading *load, const setting *key, const char *name) {
    const char *folder = load->request->folder;
    return folder && key->line != FROM_ARGUMENT && name[0] != '/' ? folder : "";
}
static pileus_status read_sounding(loading *load, case_source *source, pileus_error *error) {
    if (load->copies.sounding)
        return read_file(load, "", load->copies.sounding, source, error);
    const setting *key = &load->settings.sounding;
    char name[PATH_MAX] = "input_sounding";
    if (is_given(key) && !item_text(&key->items[0], name, sizeof name))
        return BAD_INPUT(error, "the sounding's path is too long");
    if (!is_given(key) && !load->request->folder)
        return take_built_in(BUILT_IN_SOUNDING, source);
    return read_file(load, folder_for(load, key, name), name, source, error);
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

/* Collective. The file is read only if the rest is right, since the grid must be known. */
static pileus_status load_parcels(loading *load, storm_case *storm, pileus_error *error) {
    const setting *key = &load->settings.parcels;
    const rank_team *team = load->team;
    char name[PATH_MAX] = "";
    if (!load->has_axes || !settings_are_valid(&load->settings, PART_PARCELS))
        return PILEUS_OK;
    if (is_given(key) && !item_text(&key->items[0], name, sizeof name))
        return BAD_INPUT(error, "the path of the parcels' file is too long");
    const text_value named = folder_path(name[0] ? folder_for(load, key, name) : "", name);
    const char *path = load->copies.parcels ? load->copies.parcels : named.text;
    AUTO(item_list_free) item_list own = {0}, shared = {0};
    if (path[0] && load->settings.problems.count == 0) {
        TRY(ON_FIRST_RANK(team, read_parcel_file(load, path, storm, &own, error), error));
        TRY(team_join_lists(team, TO_ALL_RANKS, own, sizeof(parcel_release), &shared, error));
    }
    TRY(make_parcels(&load->settings, shared, storm, error));
    if (storm->parcels.count == 0)
        storm->clock.parcels = 0;
    return PILEUS_OK;
}

/* A fault in the sounding is kept, to be reported together with those in the namelist. */
static pileus_status read_profile(loading *load, storm_case *storm, pileus_error *error) {
    if (load->settings.sounding.is_faulty)
        return PILEUS_OK;
    pileus_error *fault = &load->sounding_fault;
    pileus_status status = read_sounding(load, &storm->sounding, fault);
    THEN(status, lines_join(storm->sounding.bytes, &load->sounding, fault));
    THEN(status, sounding_read(path_or(&storm->sounding, "the built-in sounding"), load->sounding,
                               load->team->messages, &load->profile, fault));
    load->has_profile = status == PILEUS_OK;
    return status == PILEUS_ERROR_MEMORY ? FAIL(error, status, "%s", fault->message) : PILEUS_OK;
}

/* A step is taken whenever what it needs is good, so that one pass finds every problem it can. */
static pileus_status work_out(loading *load, storm_case *storm, pileus_error *error) {
    case_settings *s = &load->settings;
    if (settings_are_valid(s, PART_OUTPUT))
        TRY(make_output(s, storm, error));
    if (settings_are_valid(s, PART_SIDES))
        make_sides(s, storm);
    const bool has_physics = settings_are_valid(s, PART_PHYSICS);
    if (has_physics)
        make_physics(s, storm);

    int known = s->problems.count;
    if (settings_are_valid(s, PART_CLOCK))
        make_clock(s, load->request->minutes, &storm->clock);
    const bool has_clock = settings_are_valid(s, PART_CLOCK) && s->problems.count == known;

    known = s->problems.count;
    if (settings_are_valid(s, PART_GRID))
        TRY(make_axes(s, storm, error));
    if (!settings_are_valid(s, PART_GRID) || s->problems.count > known)
        return PILEUS_OK;
    load->has_axes = true;
    if (settings_are_valid(s, PART_START)) {
        TRY(make_start(s, storm, error));
        make_nudging(s, storm);
    }

    if (!load->has_profile || !settings_are_valid(s, PART_BASE_STATE))
        return PILEUS_OK;
    known = s->problems.count;
    TRY(make_base_state(s, &load->profile, storm, error));
    if (s->problems.count > known || !has_physics)
        return PILEUS_OK;
    make_following(s, storm);
    if (has_clock)
        settle_time_step(s, storm);
    return PILEUS_OK;
}

static pileus_status conclude(loading *load, storm_case *storm, pileus_error *error) {
    case_settings *settings = &load->settings;
    const char *fault = load->sounding_fault.message;
    if (!load->has_profile && settings->problems.count == 0)
        return BAD_INPUT(error, "%s", fault);
    if (!load->has_profile && *fault)
        problem_add(&settings->problems, FROM_DEFAULT, "%s", fault);
    TRY(problems_verdict(&settings->problems, error));
    doubt_case(settings, storm, load->request->minutes);
    return make_identity(settings, &load->profile, storm, error);
}

pileus_status case_load_with_copies(const case_request *request, case_copies copies,
                                    const rank_team *team, storm_case *storm, pileus_error *error) {
    *storm = (storm_case){0};
    loading load = {.request = request, .copies = copies, .team = team, .pool = &storm->pool};
    pileus_status status = read_namelist(&load, storm, error);
    THEN(status, lines_join(storm->namelist.bytes, &load.namelist, error));
    THEN(status,
         problems_open(&load.settings.problems, path_or(&storm->namelist, "the built-in supercell"),
                       team->messages, error));
    THEN(status, settings_read(load.namelist, request, storm->name, &load.settings, error));
    status = team_agree(team, status, error);
    THEN(status, read_profile(&load, storm, error));
    THEN(status, work_out(&load, storm, error));
    status = team_agree(team, status, error);
    THEN(status, load_parcels(&load, storm, error));
    THEN(status, conclude(&load, storm, error));
    settings_free(&load.settings);
    free(load.profile.levels);
    free(load.namelist);
    free(load.sounding);
    return team_agree(team, status, error);
}

pileus_status case_load(const case_request *request, const rank_team *team, storm_case *storm,
                        pileus_error *error) {
    return case_load_with_copies(request, (case_copies){0}, team, storm, error);
}

void case_free(storm_case *storm) {
    pool_free(&storm->pool);
    free(storm->identity);
    *storm = (storm_case){0};
}
