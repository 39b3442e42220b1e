#include "src/case/case.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "src/case/built_in.h"
#include "src/case/parts.h"

typedef struct loading {
    const case_request *request;
    const char *sounding_path; /* NULL for the settings' */
    const rank_team *team;
    char *namelist, *sounding; /* the plain texts */
    case_settings settings;
    sounding profile;
} loading;

/* `folder` may be NULL. */
static pileus_status read_file(const rank_team *team, const char *folder, const char *name,
                               case_source *source, pileus_error *error) {
    char path[PATH_MAX];
    const bool needs_slash = folder && *folder && folder[strlen(folder) - 1] != '/';
    if (snprintf(path, sizeof path, "%s%s%s", folder ? folder : "", needs_slash ? "/" : "", name) >=
        PATH_MAX)
        return FAIL(error, PILEUS_ERROR_INPUT, "the path of %.200s is too long", name);
    return text_read(team, path, source, error);
}

static pileus_status take_built_in(const char *text, case_source *source, pileus_error *error) {
    *source = (case_source){.bytes = strdup(text), .size = strlen(text)};
    return source->bytes ? PILEUS_OK : FAIL(error, PILEUS_ERROR_MEMORY, "out of memory");
}

static const char *path_or(const case_source *source, const char *otherwise) {
    return source->path ? source->path : otherwise;
}

/* The name is that of the folder itself, even if it is given as ".". */
static pileus_status name_folder(const char *folder, storm_case *storm, pileus_error *error) {
    char whole[PATH_MAX];
    struct stat facts;
    if (!realpath(folder, whole) || stat(whole, &facts) != 0 || !S_ISDIR(facts.st_mode))
        return FAIL(error, PILEUS_ERROR_INPUT,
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
        return take_built_in(BUILT_IN_NAMELIST, &storm->namelist, error);
    }
    const pileus_status status =
        load->team->rank == 0 ? name_folder(folder, storm, error) : PILEUS_OK;
    TRY(team_agree(load->team, status, error));
    MPI_Bcast(storm->name, sizeof storm->name, MPI_CHAR, 0, load->team->all);
    return read_file(load->team, folder, "namelist.input", &storm->namelist, error);
}

/* A path in the namelist starts from the case's folder, and one on the command line does not. */
static pileus_status read_sounding(loading *load, case_source *source, pileus_error *error) {
    if (load->sounding_path)
        return read_file(load->team, NULL, load->sounding_path, source, error);
    const setting *key = &load->settings.sounding;
    char name[PATH_MAX] = "input_sounding";
    if (is_given(key) && !item_text(&key->items[0], name, sizeof name))
        return FAIL(error, PILEUS_ERROR_INPUT, "the sounding's path is too long");
    if (!is_given(key) && !load->request->folder)
        return take_built_in(BUILT_IN_SOUNDING, source, error);
    const bool is_in_folder = key->line != FROM_ARGUMENT && name[0] != '/';
    return read_file(load->team, is_in_folder ? load->request->folder : NULL, name, source, error);
}

static pileus_status work_out(loading *load, storm_case *storm, pileus_error *error) {
    case_settings *settings = &load->settings;
    make_clock(settings, load->request->minutes, &storm->clock);
    make_physics(settings, storm);
    TRY(make_output(settings, storm, error));
    TRY(make_axes(settings, storm, error));
    TRY(problems_verdict(&settings->problems, error));
    TRY(text_make_plain(&storm->sounding, &load->sounding, error));
    TRY(sounding_read(path_or(&storm->sounding, "the built-in sounding"), load->sounding,
                      &load->profile, error));
    TRY(make_start(settings, storm, error));
    TRY(make_base_state(settings, &load->profile, storm, error));
    TRY(problems_verdict(&settings->problems, error));
    check_time_step(settings, storm);
    TRY(problems_verdict(&settings->problems, error));
    return make_identity(settings, &load->profile, storm, error);
}

pileus_status case_load_with_sounding(const case_request *request, const char *sounding_path,
                                      const rank_team *team, storm_case *storm,
                                      pileus_error *error) {
    *storm = (storm_case){0};
    loading load = {.request = request, .sounding_path = sounding_path, .team = team};
    pileus_status status = read_namelist(&load, storm, error);
    THEN(status, text_make_plain(&storm->namelist, &load.namelist, error));
    THEN(status, settings_read(path_or(&storm->namelist, "the built-in supercell"), load.namelist,
                               request, &load.settings, error));
    status = team_agree(team, status, error);
    THEN(status, read_sounding(&load, &storm->sounding, error));
    THEN(status, work_out(&load, storm, error));
    settings_free(&load.settings);
    free(load.profile.levels);
    free(load.namelist);
    free(load.sounding);
    return team_agree(team, status, error);
}

pileus_status case_load(const case_request *request, const rank_team *team, storm_case *storm,
                        pileus_error *error) {
    return case_load_with_sounding(request, NULL, team, storm, error);
}

void case_free(storm_case *storm) {
    free(storm->namelist.path);
    free(storm->namelist.bytes);
    free(storm->sounding.path);
    free(storm->sounding.bytes);
    free(storm->x.face);
    free(storm->y.face);
    free(storm->z.face);
    free(storm->level);
    free(storm->interface);
    free(storm->bubbles);
    free(storm->history_fields);
    free(storm->identity);
    *storm = (storm_case){0};
}
