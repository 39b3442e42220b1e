/* pileus submit --supervise: finds the run among a launcher's words, and resumes it if need be. */
#include <string.h>

#include "src/cli/process/session.h"
#include "src/cli/submit/submit.h"
#include "src/study/study.h"
#include "src/submit/supervisor.h"

static bool is_program(const char *word) {
    return strcmp(basename(word), "pileus") == 0 ||
           strcmp(basename(word), program_invocation_short_name) == 0;
}

/* getopt takes any start of an option's name that is not ambiguous. */
static bool is_overwrite(const char *word) {
    return strlen(word) >= strlen("--ov") && strncmp(word, "--overwrite", strlen(word)) == 0;
}

static int64_t steps_saved(const char *folder) {
    if (!folder)
        return -1;
    return folder_holds_study(folder) ? study_progress(folder) : checkpoint_step(folder);
}

/* `name` is the word `run`. */
static pileus_status make_command(char *const *words, char *const *name, bool resumes,
                                  word_list *command, pileus_error *error) {
    for (char *const *word = words; *word; word++) {
        if (!resumes || word < name || !is_overwrite(*word))
            TRY(words_add(command, error, "%s", *word));
        if (resumes && word == name)
            TRY(words_add(command, error, "--resume"));
    }
    return PILEUS_OK;
}

pileus_status submit_supervise(char *const *words, int *run_status, pileus_error *error) {
    char *const *name = words + 1;
    while (*name && (strcmp(*name, "run") != 0 || !is_program(name[-1])))
        name++;
    if (!*name)
        return BAD_INPUT(
            error, "--supervise needs a launcher and a run, as in: srun pileus run -o FOLDER");
    const bool resumes = supervisor_is_restart();
    AUTO(job_command_free) job_command job = {0};
    AUTO(words_free) word_list command = {0};
    TRY(submit_parse_command(name, &job, error));
    if (job.options.help) {
        options_print_help(job.command, stdout);
        return PILEUS_OK;
    }
    TRY(make_command(words, name, resumes, &command, error));
    const cli_options *o = &job.options;
    const supervised_run run = {command.word,
                                o->output,
                                o->overwrite && !resumes,
                                steps_saved,
                                stop_signals(),
                                .is_study = o->vary_count > 0 || folder_holds_study(o->output)};
    return supervise(&run, run_status, error);
}
