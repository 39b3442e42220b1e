#include "src/output/kept_case.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "src/io/file_hash.h"
#include "src/io/pending_file.h"
#include "src/io/spans.h"
#include "src/output/journal.h"
#include "src/output/output.h"
#include "src/output/schedule.h"

static text_value place_of(const char *folder, bool is_apart) {
    return folder_path(folder, is_apart ? KEPT_CASE_NAME : "");
}

text_value kept_case_path(const char *folder, bool is_apart, int file) {
    static const char *const NAMES[CASE_FILES] = {"namelist.input", "input_sounding",
                                                  "input_parcels.csv", "input_terrain.nc"};
    return folder_path(place_of(folder, is_apart).text, NAMES[file]);
}

/* Whether [GROUP.]KEY=VALUE sets just one key, which fits the pattern. */
static bool sets_key(const char *set, const char *pattern) {
    const char *end = strchr(set, '=');
    if (!end || (strchr(end + 1, '=') &&
                 !word_is_listed(span_of(pattern), "sounding parcels terrain_file")))
        return false;
    while (end > set && isspace((unsigned char)end[-1]))
        end--;
    const char *first = end;
    while (first > set && (isalnum((unsigned char)first[-1]) || first[-1] == '_'))
        first--;
    return fnmatch(pattern, formatted("%.*s", (int)(end - first), first).text, FNM_CASEFOLD) == 0;
}

static bool request_sets(const case_request *input, const char *pattern) {
    bool found = false;
    for (int s = 0; s < input->set_count; s++)
        found = found || sets_key(input->sets[s], pattern);
    return found;
}

static bool request_repeats(const case_request *input, const char *set) {
    bool found = false;
    for (int s = 0; s < input->set_count; s++)
        found = found || strcmp(input->sets[s], set) == 0;
    return found;
}

const step_change *next_step_change(const run_lineage *lineage, double minutes) {
    for (int c = 0; c < lineage->step_change_count; c++)
        if (schedule_is_later(lineage->step_changes[c].minutes, minutes))
            return &lineage->step_changes[c];
    return NULL;
}

uint64_t kept_case_hash_at(const char *folder, double minutes) {
    AUTO(record_free) run_record record = {0};
    pileus_error ignored;
    if (record_read(&TEAM_ALONE, folder, &record, &ignored) != PILEUS_OK || !record.text)
        return 0;
    const step_change *change = next_step_change(&record.lineage, minutes);
    AUTO_FREE char *present = identity_step_set(record.identity);
    const char *step = change ? change->before : present;
    return step ? hash_bytes(identity_hash(record.identity, ~ROLE_STEP), step, strlen(step)) : 0;
}

/* The parts of an interval add up, but one that a replay gives takes the original's place. */
static const char *const NO_HISTORY[] = {"history_interval=0", "history_interval_d=0",
                                         "history_interval_h=0", "history_interval_m=0",
                                         "history_interval_s=0"};

/* The request's settings come after the stored ones, and so override them. A run_minutes among them
 * also overrides the stored --minutes. A replay has the time step that the original had at its
 * start, and by default it ends where that changed. */
static pileus_status merge(const run_request *request, const run_record *source, kept_case *kept,
                           pileus_error *error) {
    const case_request *input = &request->input;
    const int stored = kept->is_folders ? source->set_count : 0;
    const step_change *change =
        request->from && kept->is_folders ? next_step_change(&source->lineage, request->at) : NULL;
    kept->step_sets = strdup(change ? change->before : "");
    if (!kept->step_sets)
        return OUT_OF_MEMORY(error);
    const int zeros = request->from && kept->is_folders && request_sets(input, "history_interval*")
                          ? COUNT_OF(NO_HISTORY)
                          : 0;
    TRY(ALLOCATE(kept->sets, (size_t)(stored + zeros + input->set_count) + strlen(kept->step_sets),
                 error));
    for (int s = 0; s < stored; s++)
        if (!request_repeats(input, source->sets[s]))
            kept->sets[kept->set_count++] = source->sets[s];
    for (char *rest = kept->step_sets, *set; (set = strtok_r(rest, " ", &rest));)
        kept->sets[kept->set_count++] = set;
    for (int s = 0; s < zeros; s++)
        kept->sets[kept->set_count++] = NO_HISTORY[s];
    for (int s = 0; s < input->set_count; s++)
        kept->sets[kept->set_count++] = input->sets[s];
    const bool sets_end =
        input->minutes >= 0.0 || request_sets(input, "run_*") || request_sets(input, "end_*");
    kept->minutes = !kept->is_folders || sets_end ? input->minutes
                    : change                      ? change->minutes
                                                  : source->minutes;
    return PILEUS_OK;
}

static pileus_status read_original(const run_request *request, const rank_team *team,
                                   kept_case *kept, pileus_error *error) {
    TRY(record_read(team, request->from, &kept->original, error));
    if (!kept->original.text)
        return BAD_INPUT(
            error, "--from names the folder of a run or of a study's member, and %s has no %s",
            request->from, RECORD_NAME);
    kept->whole_from = realpath(request->from, NULL);
    kept->lineage = (run_lineage){.from = kept->whole_from ? kept->whole_from : request->from,
                                  .at = request->at};
    return PILEUS_OK;
}

/* `source` is the record of that folder. */
static pileus_status load_case(const run_request *request, const char *folder,
                               const run_record *source, const rank_team *team, kept_case *kept,
                               storm_case *storm, pileus_error *error) {
    const case_request *input = &request->input;
    const bool goes_on = !request->overwrite || request->from;
    const bool begins_anew = request->from && !request->is_original;
    const text_value place = place_of(folder ? folder : "", source->is_apart),
                     sounding = kept_case_path(place.text, false, SOUNDING_FILE),
                     parcels = kept_case_path(place.text, false, PARCEL_FILE),
                     terrain = kept_case_path(place.text, false, TERRAIN_FILE);
    const bool has_parcels = source->has_case && source->hash[PARCEL_FILE] != 0,
               has_terrain = source->has_case && source->hash[TERRAIN_FILE] != 0;
    case_copies copies = {.spare_parcels = has_parcels && goes_on ? parcels.text : NULL,
                          .spare_terrain = has_terrain && goes_on ? terrain.text : NULL,
                          .identity = request->resume || request->from ? source->identity : NULL,
                          .heights = request->heights};
    if (kept->is_folders && !request_sets(input, "sounding"))
        copies.sounding = sounding.text;
    if (kept->is_folders && !request_sets(input, "parcels"))
        copies.parcels = has_parcels ? parcels.text : "";
    if (kept->is_folders && !request_sets(input, "terrain_file"))
        copies.terrain = has_terrain ? terrain.text : "";
    const case_request merged = {kept->is_folders ? place.text : input->folder, kept->sets,
                                 kept->set_count, kept->minutes};
    copies.begin = begins_anew ? request->at : goes_on ? source->lineage.at : 0.0;
    TRY(case_load_with_copies(&merged, copies, team, storm, error));
    if (!storm->asks_to_resume || !goes_on || copies.identity || !source->identity)
        return PILEUS_OK;
    /* Only the namelist has shown that the run goes on. */
    rank_team silent = *team;
    silent.messages = NULL;
    copies.identity = source->identity;
    case_free(storm);
    return case_load_with_copies(&merged, copies, &silent, storm, error);
}

pileus_status kept_case_load(const run_request *request, const rank_team *team, kept_case *kept,
                             storm_case *storm, pileus_error *error) {
    *kept = (kept_case){0};
    *storm = (storm_case){0};
    if (request->folder)
        TRY(record_read(team, request->folder, &kept->found, error));
    if (request->from)
        TRY(read_original(request, team, kept, error));
    const char *folder = request->from ? request->from : request->folder;
    const run_record *source = request->from ? &kept->original : &kept->found;
    const bool wants_folders = (request->resume || request->from) && !request->input.folder;
    if (wants_folders && source->is_damaged)
        return BAD_INPUT(
            error, "%s is damaged, so the run's case is not known; give its folder and its --set",
            folder_path(folder, RECORD_NAME).text);
    kept->is_folders = wants_folders && source->has_case;
    TRY(team_agree(team, merge(request, source, kept, error), error));
    return load_case(request, folder, source, team, kept, storm, error);
}

/* A folder that has the user's own namelist is a case, even if a run has written into it. */
static pileus_status survey_folder(const case_request *input, const rank_team *team,
                                   kept_case *kept, sounding_report *report, pileus_error *error) {
    const run_record *record = &kept->found;
    TRY(record_read(team, input->folder, &kept->found, error));
    const text_value namelist = kept_case_path(input->folder, false, NAMELIST_FILE),
                     place = place_of(input->folder, record->is_apart),
                     sounding = kept_case_path(place.text, false, SOUNDING_FILE);
    if (record->is_damaged)
        return BAD_INPUT(error, "%s is damaged, so the run's case is not known; name its sounding",
                         folder_path(input->folder, RECORD_NAME).text);
    const bool is_users = team_any(team, record->is_apart && access(namelist.text, F_OK) == 0);
    kept->is_folders = record->has_case && !is_users;
    if (!kept->is_folders)
        return case_survey_sounding(input, NULL, team, report, error);
    TRY(team_agree(team, merge(&(run_request){.input = *input}, record, kept, error), error));
    return case_survey_sounding(&(case_request){place.text, kept->sets, kept->set_count, -1.0},
                                request_sets(input, "sounding") ? NULL : sounding.text, team,
                                report, error);
}

pileus_status kept_case_survey_sounding(const case_request *input, const rank_team *team,
                                        sounding_report *report, pileus_error *error) {
    kept_case kept = {0};
    const pileus_status status = survey_folder(input, team, &kept, report, error);
    kept_case_free(&kept);
    return status;
}

void kept_case_free(kept_case *kept) {
    record_free(&kept->original);
    free(kept->step_sets);
    free(kept->whole_from);
    record_free(&kept->found);
    free((void *)kept->sets);
    *kept = (kept_case){0};
}

typedef enum copy_state {
    COPY_ABSENT,
    COPY_OUTDATED, /* Pileus wrote it, for another case */
    COPY_RIGHT,    /* at the record's place, and whoever changed it last */
    COPY_FOREIGN
} copy_state;

static const case_source *source_of(const storm_case *storm, int file) {
    const case_source *sources[CASE_FILES] = {&storm->namelist, &storm->sounding,
                                              &storm->parcel_file, &storm->terrain_file};
    return sources[file];
}

typedef struct case_place {
    bool is_apart;
    copy_state state[CASE_FILES];
} case_place;

static copy_state state_of(const run_record *found, const char *path, bool is_apart, int file,
                           const case_source *source) {
    struct stat there;
    if (lstat(path, &there) != 0)
        return COPY_ABSENT;
    const copy_state other =
        source->bytes ? COPY_FOREIGN : COPY_ABSENT; /* it is in no copy's way */
    /* Only Pileus would put the same bytes in its own folder. */
    const bool is_recorded =
        found->has_case && found->is_apart == is_apart && found->hash[file] != 0;
    if (!S_ISREG(there.st_mode) || (!is_recorded && !is_apart))
        return other;
    if ((size_t)there.st_size == source->size &&
        file_has_hash(path, hash_bytes(HASH_OF_NOTHING, source->bytes, source->size)))
        return COPY_RIGHT;
    return is_recorded && file_has_hash(path, found->hash[file]) ? COPY_OUTDATED : other;
}

/* The copies stay where the record says that they are, if that place is still free for them. */
static pileus_status choose_place(const run_record *found, const char *folder,
                                  const storm_case *storm, case_place *place, pileus_error *error) {
    for (int trial = 0; trial < 2; trial++) {
        place->is_apart = (found->has_case && found->is_apart) == (trial == 0);
        const text_value within = place_of(folder, place->is_apart);
        bool is_free = access(within.text, F_OK) != 0 || path_is_folder(within.text);
        for (int f = 0; f < CASE_FILES; f++) {
            place->state[f] = state_of(found, kept_case_path(folder, place->is_apart, f).text,
                                       place->is_apart, f, source_of(storm, f));
            is_free = is_free && place->state[f] != COPY_FOREIGN;
        }
        if (is_free)
            return PILEUS_OK;
    }
    return BAD_INPUT(error,
                     "the run would keep its case in %s, which holds something that Pileus did not "
                     "write; move that away, or name another folder",
                     place_of(folder, true).text);
}

pileus_status kept_case_check(const kept_case *kept, const char *folder, const storm_case *storm,
                              pileus_error *error) {
    case_place place;
    return choose_place(&kept->found, folder, storm, &place, error);
}

/* It leaves out `restart`, which is no part of a case, and the keys that name files, as the copies
 * are used. */
static pileus_status write_record(const kept_case *kept, const char *folder, run_record record,
                                  pileus_error *error) {
    AUTO_FREE const char **sets = NULL;
    TRY(ALLOCATE(sets, kept->set_count, error));
    record.sets = sets;
    for (int s = 0; s < kept->set_count; s++)
        if (!sets_key(kept->sets[s], "restart") && !sets_key(kept->sets[s], "sounding") &&
            !sets_key(kept->sets[s], "parcels") && !sets_key(kept->sets[s], "terrain_file"))
            record.sets[record.set_count++] = kept->sets[s];
    return record_write(folder, &record, error);
}

/* The files are written in an order that never leaves a copy without its record, even if the
 * process is killed. A copy that the user has edited keeps its old hash in the record, so it is
 * never overwritten. */
pileus_status kept_case_write(const kept_case *kept, const char *folder, const storm_case *storm,
                              pileus_error *error) {
    case_place place;
    TRY(choose_place(&kept->found, folder, storm, &place, error));
    run_record record = {.identity = storm->identity,
                         .is_apart = place.is_apart,
                         .minutes = kept->minutes,
                         .lineage = kept->lineage};
    const bool stays = kept->found.has_case && kept->found.is_apart == place.is_apart;
    for (int f = 0; f < CASE_FILES; f++) {
        const case_source *source = source_of(storm, f);
        if (source->bytes)
            record.hash[f] = stays && place.state[f] == COPY_RIGHT && kept->found.hash[f] != 0
                                 ? kept->found.hash[f]
                                 : journal_mark_of(source->bytes, source->size).hash;
        if (place.state[f] == COPY_OUTDATED)
            unlink(kept_case_path(folder, place.is_apart, f).text);
    }
    TRY(write_record(kept, folder, record, error));
    TRY(make_folders(place_of(folder, place.is_apart).text, error));
    for (int f = 0; f < CASE_FILES; f++) {
        const case_source *source = source_of(storm, f);
        if (source->bytes && place.state[f] != COPY_RIGHT)
            TRY(run_file_write(kept_case_path(folder, place.is_apart, f).text, source->bytes,
                               source->size, error));
    }
    return PILEUS_OK;
}
