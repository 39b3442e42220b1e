#include "src/cli/submit/submit.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "src/io/console.h"
#include "src/submit/job_log.h"
#include "src/submit/layout.h"
#include "src/submit/queue.h"
#include "src/submit/sbatch_options.h"
#include "src/submit/time_limit.h"

#define USAGE "usage: pileus submit [OPTION]... -- COMMAND..."

typedef struct submission {
    bool dry_run, waits, checks;
    word_list options;  /* for sbatch */
    char *const *words; /* of the command, as typed */
    job_command job;
    site_settings site;
    char folder[PATH_MAX], program[PATH_MAX];
} submission;

void submit_print_help(FILE *out) {
    static const char *const HELP[][2] = {
        {"--nodes N", "the number of nodes (default 1)"},
        {"--gpus-per-node G", "with a rank for each (default: none, and all the cores)"},
        {"--time T", "the limit, as MINUTES, HOURS:MINUTES:SECONDS or DAYS-HOURS"},
        {"--partition P", "the partition (default: the site's)"},
        {"--account A", "the account to charge (default: the site's)"},
        {"--ntasks-per-node N", "the ranks on a node, in place of Pileus's choice"},
        {"--cpus-per-task N", "the cores of a rank, likewise"},
        {"--dry-run", "print the script, and queue nothing"},
        {"--wait", "show the log as it grows, and exit with the job's status"},
        {"--no-check", "queue it though its input is not there yet"},
        {"--supervise", "in a script of your own: run LAUNCHER... pileus run, and requeue"},
        {"--help", "(or -h) show this"}};
    fputs(USAGE "\n\nCheck a command's input, and queue it with Slurm. Other options go to "
                "sbatch.\n\n",
          out);
    for (int i = 0; i < COUNT_OF(HELP); i++)
        fprintf(out, "  %-28s %s\n", HELP[i][0], HELP[i][1]);
}

static pileus_status take_flag(word_list *options, const char *name, bool *given,
                               pileus_error *error) {
    const char *value = sbatch_value(options, name);
    if (value && value[0])
        return FAIL(error, PILEUS_ERROR_INPUT, "--%s takes no value, and got '%s'", name, value);
    *given = sbatch_remove(options, name);
    return PILEUS_OK;
}

static pileus_status take_options(submission *s, char *const *words, pileus_error *error) {
    while (strcmp(*words, "--") != 0)
        TRY(sbatch_take(&s->options, &words, error));
    if (sbatch_has_any(&s->options, "supervise"))
        return FAIL(error, PILEUS_ERROR_INPUT, "--supervise takes no other option");
    s->words = words + 1;
    if (*s->words && strcmp(basename(*s->words), "pileus") == 0)
        s->words++;
    bool unchecked = false;
    TRY(take_flag(&s->options, "dry-run", &s->dry_run, error));
    TRY(take_flag(&s->options, "wait", &s->waits, error));
    TRY(take_flag(&s->options, "no-check", &unchecked, error));
    s->checks = !unchecked;
    return PILEUS_OK;
}

static pileus_status refuse_misfits(const word_list *options, pileus_error *error) {
    static const char *const VALUED[] = {"nodes",   "gpus-per-node", "time",   "partition",
                                         "account", "job-name",      "output", "error",
                                         "chdir",   "clusters"};
    for (int i = 0; i < COUNT_OF(VALUED); i++) {
        const char *value = sbatch_value(options, VALUED[i]);
        if (value && !value[0])
            return FAIL(error, PILEUS_ERROR_INPUT, "--%s needs a value", VALUED[i]);
    }
    if (sbatch_has_any(options, "array"))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "the tasks of an --array would all write the same files; copy "
                    "jobs/ensemble.sbatch, which gives each its own");
    if (sbatch_has_any(options, "wrap"))
        return FAIL(error, PILEUS_ERROR_INPUT, "--wrap would replace the command; leave it out");
    return PILEUS_OK;
}

static pileus_status find_paths(submission *s, pileus_error *error) {
    const char *folder = sbatch_value(&s->options, "chdir");
    if ((folder && chdir(folder) != 0) || !getcwd(s->folder, sizeof s->folder))
        return FAIL(error, PILEUS_ERROR_INPUT, "cannot work in %s: %s",
                    folder ? folder : "the current folder", strerror(errno));
    sbatch_remove(&s->options, "chdir");
    if (!realpath("/proc/self/exe", s->program))
        return FAIL(error, PILEUS_ERROR_INPUT, "cannot find this program: %s", strerror(errno));
    return PILEUS_OK;
}

static bool is_resumable(const submission *s) {
    return strstr(s->job.command->options, " resume ") != NULL;
}

static pileus_status complete_options(submission *s, pileus_error *error) {
    word_list *options = &s->options;
    if (layout_has_gpus(options))
        TRY(sbatch_default_all(options, &s->site.gpu_options, error));
    TRY(sbatch_default_all(options, &s->site.options, error));
    TRY(refuse_misfits(options, error));
    TRY(find_paths(s, error));
    int warning = 0;
    TRY(time_limit_warning(options, &warning, error));
    TRY(strstr(s->job.command->options, " device ") ? layout_choose(options, error)
                                                    : layout_choose_serial(options, error));
    char text[64];
    snprintf(text, sizeof text, "pileus-%s", s->words[0]);
    TRY(sbatch_default(options, "job-name", text, error));
    TRY(job_log_choose(options, s->folder, error));
    snprintf(text, sizeof text, "B:USR1@%d", warning);
    if (is_resumable(s))
        TRY(sbatch_default(options, "signal", text, error));
    if (is_resumable(s) && !sbatch_has_any(options, "no-requeue"))
        TRY(sbatch_default(options, "requeue", "", error));
    return sbatch_default(options, "open-mode", "append", error);
}

static pileus_status check(const submission *s, pileus_error *error) {
    if (s->job.options.hardware.device == PILEUS_DEVICE_GPU && !layout_has_gpus(&s->options) &&
        !sbatch_has_any(&s->options, "gpus-per-socket"))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--device gpu, but the job asks for no GPU; add --gpus-per-node, or --no-check "
                    "if Slurm does not hand out the GPUs here");
    return submit_check(&s->job, error);
}

static pileus_status queue(const submission *s, const batch_job *job, int *job_status,
                           pileus_error *error) {
    char log[PATH_MAX];
    struct stat earlier;
    job_log_path(&s->options, s->folder, "0", log, sizeof log);
    const bool appends = strcmp(sbatch_value(&s->options, "open-mode"), "append") == 0;
    const long log_start = appends && stat(log, &earlier) == 0 ? (long)earlier.st_size : 0;
    queued_job queued;
    TRY(queue_submit(job, &queued, error));
    if (!queued.id[0])
        return PILEUS_OK;
    job_log_path(&s->options, s->folder, queued.id, log, sizeof log);
    if (sbatch_has_any(&s->options, "parsable"))
        printf("%s%s%s\n", queued.id, queued.cluster[0] ? ";" : "", queued.cluster);
    else
        printf("Submitted batch job %s\nIts log is %s\n", queued.id, log);
    fflush(stdout);
    return s->waits ? queue_follow(&queued, log, log_start, job_status, error) : PILEUS_OK;
}

static pileus_status submit(submission *s, char *const *words, int *job_status,
                            pileus_error *error) {
    queue_leave_own_job();
    TRY(take_options(s, words, error));
    TRY(submit_parse_command(s->words, &s->job, error));
    if (s->job.options.help) {
        options_print_help(s->job.command, stdout);
        return PILEUS_OK;
    }
    TRY(site_load(&s->site, error));
    TRY(complete_options(s, error));
    if (s->checks)
        TRY(check(s, error));
    const batch_job job = {&s->options, &s->site, s->folder, s->program, s->words, is_resumable(s)};
    if (!s->dry_run)
        return queue(s, &job, job_status, error);
    script_print(&job, stdout);
    return fflush(stdout) == 0 ? PILEUS_OK
                               : FAIL(error, PILEUS_ERROR_WRITE, "cannot write to standard output");
}

pileus_status command_submit(char *const *words, int *job_status, pileus_error *error) {
    char *const *end = words;
    for (; *end && strcmp(*end, "--") != 0; end++)
        if (strcmp(*end, "--help") == 0 || strcmp(*end, "-h") == 0) {
            submit_print_help(stdout);
            return PILEUS_OK;
        }
    if (!end[0] || !end[1])
        return FAIL(error, PILEUS_ERROR_INPUT, "the command must follow '--'; " USAGE);
    if (end == words + 1 && strcmp(words[0], "--supervise") == 0)
        return submit_supervise(end + 1, job_status, error);
    submission s = {0};
    const pileus_status status = submit(&s, words, job_status, error);
    site_free(&s.site);
    words_free(&s.job.words);
    words_free(&s.options);
    return status;
}
