/* Each member's values, its name, and the lone run that it is. */
#include "src/study/parts.h"

#include "src/run/run.h"

enum { LONGEST_WORD = 32, LONGEST_NAME = 120 };

int member_choice(const storm_study *study, int member, int key) {
    for (int later = study->varied_count - 1; later > key; later--)
        member /= study->varied[later].count;
    return member % study->varied[key].count;
}

/* Without the quotes of a text. */
text_value member_value(const storm_study *study, int member, int key) {
    const varied_key *varied = &study->varied[key];
    const char *typed = varied->sets[member_choice(study, member, key)] + strlen(varied->name) + 1;
    const char quote = *typed;
    text_value value = formatted("%s", typed);
    if (quote != '\'' && quote != '"')
        return value;
    char *to = value.text;
    const char *from = typed + 1;
    for (; *from && (*from != quote || from[1] == quote); from += 1 + (*from == quote))
        *to++ = *from;
    *to = '\0';
    return *from && !from[1] ? value : formatted("%s", typed); /* a list keeps its quotes */
}

/* Of a path's last part, the characters that no shell or file system minds. Each run of others
 * becomes an underscore. */
static text_value plain_word(const char *text) {
    text_value word = {""};
    size_t length = 0;
    bool has_gap = false;
    for (const char *c = basename(text); *c && length < LONGEST_WORD; c++) {
        const bool is_plain = is_letter(*c) || is_digit(*c) || strchr("+-._", *c);
        if (is_plain && has_gap)
            word.text[length++] = '_';
        if (is_plain)
            word.text[length++] = *c;
        has_gap = !is_plain && length > 0;
    }
    return word;
}

/* The number makes it unique, and sorts the folders. */
text_value member_name(const storm_study *study, int member) {
    text_value name = formatted("%0*d", snprintf(NULL, 0, "%d", study->members), member + 1);
    for (int k = 0; k < study->varied_count && strlen(name.text) < LONGEST_NAME; k++)
        name = formatted("%s_%s=%s", name.text, plain_word(study->varied[k].name).text,
                         plain_word(member_value(study, member, k).text).text);
    return name;
}

text_value member_folder(const storm_study *study, int member) {
    return folder_path(study->folder, member_name(study, member).text);
}

text_value member_log(const storm_study *study, int member) {
    return formatted("%s.log", member_folder(study, member).text);
}

static void add_set(member_request *request, const char *set) {
    if (set)
        request->sets[request->run.input.set_count++] = set;
    request->sets[request->run.input.set_count] = NULL;
}

static void begin_request(const storm_study *study, int member, member_request *request) {
    request->folder = study->folder ? member_folder(study, member) : (text_value){""};
    request->run = (run_request){.input = {.sets = request->sets, .minutes = study->minutes},
                                 .folder = study->folder ? request->folder.text : NULL,
                                 .overwrite = study->overwrites && !study->kept_case};
    add_set(request, NULL);
}

/* A branch that names no case has the original's. */
static void ask_afresh(const storm_study *study, int member, member_request *request) {
    begin_request(study, member, request);
    const bool uses_copy = study->kept_case && (study->case_folder || !study->from);
    request->run.input.folder = uses_copy ? study->kept_case : study->case_folder;
    request->run.from = study->from;
    request->run.at = study->at;
    request->run.heights = study->heights;
    for (int s = 0; s < study->first_sets; s++)
        add_set(request, study->sets[s]);
    for (int k = 0; k < study->varied_count; k++)
        add_set(request, study->varied[k].sets[member_choice(study, member, k)]);
    for (int s = study->first_sets; s < study->set_count; s++)
        add_set(request, study->sets[s]);
    for (const kept_files *f = study->files; study->kept_case && f < study->files + FILE_KEYS; f++)
        add_set(request, f->file[f->varied < 0 ? 0 : member_choice(study, member, f->varied)].set);
}

pileus_status member_load(const storm_study *study, int member, storm_case *storm,
                          pileus_error *error) {
    member_request request;
    AUTO(kept_case_free) kept_case kept = {0};
    ask_afresh(study, member, &request);
    request.run.folder = NULL;
    return kept_case_load(&request.run, &TEAM_ALONE, &kept, storm, error);
}

member_stage member_find_stage(const storm_study *study, int member) {
    if (!study->kept_case)
        return HAS_NOTHING;
    const text_value folder = member_folder(study, member);
    if (folder_has(folder.text, CHECKPOINT_NAME) || folder_has(folder.text, PREVIOUS_NAME))
        return HAS_CHECKPOINT;
    return folder_has(folder.text, RECORD_NAME) ? HAS_RECORD : HAS_NOTHING;
}

/* A member's own folder knows of any smaller step that the user has given it alone. One that was
 * killed before its first checkpoint is resumed too, from the beginning. */
void member_ask(const storm_study *study, int member, member_stage stage, member_request *request) {
    if (stage != HAS_CHECKPOINT) {
        ask_afresh(study, member, request);
        request->run.resume = stage == HAS_RECORD;
        return;
    }
    begin_request(study, member, request);
    request->run.resume = true;
    for (int s = study->first_sets; s < study->set_count; s++)
        add_set(request, study->sets[s]);
}

pileus_status member_check(const storm_study *study, int member, const messenger *messages,
                           storm_case *storm, pileus_error *error) {
    member_request request;
    rank_team alone = TEAM_ALONE;
    alone.messages = messages;
    const member_stage stage = member_find_stage(study, member);
    if (study->from && stage != HAS_CHECKPOINT &&
        kept_case_hash_at(study->from, study->at) != study->original_hash)
        return BAD_INPUT(error, "%s no longer holds the run that the study began from",
                         study->from);
    member_ask(study, member, stage, &request);
    return run_check(&request.run, &alone, storm, error);
}

int64_t study_progress(const char *folder) {
    AUTO(study_close) storm_study study = {.folder = folder, .lock = -1};
    pileus_error ignored;
    if (study_record_read(&study, NULL, &ignored) != PILEUS_OK)
        return 0;
    int64_t steps = 0;
    for (int m = 0; m < study.members; m++) {
        json_auto_t *result = result_read(&study, m);
        const int64_t step = checkpoint_step(member_folder(&study, m).text);
        steps += (step > 0 ? step : 0) + result_is(result, MEMBER_FINISHED) +
                 result_is(result, MEMBER_FAILED);
    }
    return steps;
}
