#include "src/cli/submit/submit.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "src/cli/process/console.h"
#include "src/submit/layout.h"
#include "src/submit/queue.h"
#include "src/submit/sbatch_options.h"

#define USAGE "usage: pileus submit [OPTION]... -- COMMAND..."

typedef struct submission {
    bool dry_run, waits, checks;
    bool has_spare_ranks; /* more ranks than GPUs; the extra ones use their cores */
    bool chose_memory;    /* Pileus did, as neither the user nor the site had */
    word_list options;    /* for sbatch */
    word_list command;    /* as typed, perhaps with --device gpu added */
    job_command job;
    site_settings site;
    node_list nodes;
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
        return BAD_INPUT(error, "--%s takes no value, and got '%s'", name, value);
    *given = sbatch_remove(options, name);
    return PILEUS_OK;
}

static pileus_status take_options(submission *s, char *const *words, pileus_error *error) {
    while (strcmp(*words, "--") != 0)
        TRY(sbatch_take(&s->options, &words, error));
    if (sbatch_has_any(&s->options, "supervise"))
        return BAD_INPUT(error, "--supervise takes no other option");
    TRY(words_add_all(&s->command, words + 1 + (strcmp(basename(words[1]), "pileus") == 0), error));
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
            return BAD_INPUT(error, "--%s needs a value", VALUED[i]);
    }
    if (sbatch_has_any(options, "array"))
        return BAD_INPUT(error, "the tasks of an --array would all write the same files; for many "
                                "runs in one job, give pileus run a --vary");
    if (sbatch_has_any(options, "wrap"))
        return BAD_INPUT(error, "--wrap would replace the command; leave it out");
    return PILEUS_OK;
}

static pileus_status find_paths(submission *s, pileus_error *error) {
    const char *folder = sbatch_value(&s->options, "chdir");
    if ((folder && chdir(folder) != 0) || !getcwd(s->folder, sizeof s->folder))
        return BAD_INPUT(error, "cannot work in %s: %s", folder ? folder : "the current folder",
                         strerror(errno));
    sbatch_remove(&s->options, "chdir");
    if (!realpath("/proc/self/exe", s->program))
        return BAD_INPUT(error, "cannot find this program: %s", strerror(errno));
    return PILEUS_OK;
}

static bool is_resumable(const submission *s) {
    return s->job.command->bit == FOR_RUN && !s->job.options.dry_run;
}

static bool takes_devices(const submission *s) {
    return s->job.command->bit & FOR_COMPUTING;
}

static pileus_status add_defaults(word_list *options, const site_settings *site, bool has_gpus,
                                  pileus_error *error) {
    if (has_gpus)
        TRY(sbatch_default_all(options, &site->gpu_options, error));
    TRY(sbatch_default_all(options, &site->options, error));
    return sbatch_default_from_environment(options, error);
}

/* The site's defaults differ for jobs with GPUs, and a default may itself book GPUs. */
static pileus_status take_defaults(submission *s, pileus_error *error) {
    AUTO(words_free) word_list trial = {0};
    TRY(words_add_all(&trial, s->options.word, error));
    TRY(add_defaults(&trial, &s->site, false, error));
    return add_defaults(&s->options, &s->site, layout_has_gpus(&trial), error);
}

static pileus_status complete_options(submission *s, pileus_error *error) {
    word_list *options = &s->options;
    TRY(take_defaults(s, error));
    TRY(refuse_misfits(options, error));
    TRY(find_paths(s, error));
    int warning = 0;
    TRY(time_limit_warning(options, &warning, error));
    nodes_ask(options, &s->nodes);
    TRY(takes_devices(s) ? layout_choose(options, &s->nodes, error)
                         : layout_choose_serial(options, error));
    TRY(sbatch_default(options, "job-name", formatted("pileus-%s", s->command.word[0]).text,
                       error));
    TRY(job_log_choose(options, s->folder, error));
    if (is_resumable(s))
        TRY(sbatch_default(options, "signal", formatted("B:USR1@%d", warning).text, error));
    if (is_resumable(s) && !sbatch_has_any(options, "no-requeue"))
        TRY(sbatch_default(options, "requeue", "", error));
    return sbatch_default(options, "open-mode", "append", error);
}

/* Adds --device gpu to a command that gives no --device. To find that out, it puts the option
 * first, where the user's would override it, and parses the command again. With more ranks than
 * GPUs it adds nothing, as the ranks would then share the GPUs. A benchmark's always do. */
static pileus_status default_to_gpus(submission *s, pileus_error *error) {
    const int name_words = strchr(s->job.command->name, ' ') ? 2 : 1;
    AUTO(words_free) word_list command = {0};
    AUTO(job_command_free) job_command job = {.shape = s->job.shape};
    for (int w = 0; w < name_words; w++)
        TRY(words_add(&command, error, "%s", s->command.word[w]));
    TRY(words_add_all(&command, (char *[]){"--device", "gpu", NULL}, error));
    TRY(words_add_all(&command, s->command.word + name_words, error));
    TRY(submit_parse_command(command.word, &job, error));
    const bool is_open = job.options.hardware.device != s->job.options.hardware.device;
    s->has_spare_ranks = is_open && job.shape.ranks > job.shape.gpus && name_words == 1;
    if (is_open && !s->has_spare_ranks) {
        SWAP(word_list, s->command, command);
        s->job.options.hardware.device = PILEUS_DEVICE_GPU;
    }
    return PILEUS_OK;
}

/* Under --device auto, a bad driver would leave the booked GPUs idle for the whole job. */
static pileus_status require_gpus(submission *s, pileus_error *error) {
    const job_shape job = s->job.shape;
    if (job.gpus > 0 && takes_devices(s))
        TRY(default_to_gpus(s, error));
    const bool uses_none = !takes_devices(s) || s->job.options.hardware.device == PILEUS_DEVICE_CPU;
    if (job.gpus > 0 && uses_none)
        console_warning("the job books %d GPU%s, and its command uses none", job.gpus,
                        job.gpus > 1 ? "s" : "");
    else if (job.gpus > job.ranks && sbatch_has_any(&s->options, "nodes ntasks"))
        console_warning("the job books %d GPUs for %d rank%s, and a rank uses only one", job.gpus,
                        job.ranks, job.ranks > 1 ? "s" : "");
    return PILEUS_OK;
}

static pileus_status check_and_choose_memory(submission *s, pileus_error *error) {
    const bool was_given = job_memory_is_given(&s->options);
    memory_need need = {0.0, 0.0};
    if (s->checks && s->job.options.hardware.device == PILEUS_DEVICE_GPU && s->job.shape.gpus == 0)
        return BAD_INPUT(error, "--device gpu, but the job asks for no GPU; add --gpus-per-node, "
                                "or --no-check if Slurm does not hand out the GPUs here");
    if (s->checks)
        TRY(submit_check(&s->job, &need, error));
    else if (!was_given)
        need = submit_predict(&s->job);
    if (need.ample == 0.0 && !was_given && submit_has_prediction(&s->job))
        console_notice("the job's memory cannot be predicted here, so it gets Slurm's default; "
                       "--mem asks for more");
    const pileus_status status = job_memory_choose(&s->options, &s->nodes, need, error);
    s->chose_memory = !was_given && job_memory_is_given(&s->options);
    if (status == PILEUS_OK || s->checks)
        return status;
    console_warning("%s", error->message);
    return PILEUS_OK;
}

/* Some sites take no request for memory, or only one of another form, and sinfo does not say so. */
static pileus_status hand_to_slurm(submission *s, const batch_job *job, queued_job *queued,
                                   pileus_error *error) {
    const pileus_status status = queue_submit(job, queued, error);
    if (status != PILEUS_ERROR_INPUT || !s->chose_memory || !strcasestr(error->message, "mem"))
        return status;
    const pileus_error refusal = *error;
    job_memory_withdraw(&s->options);
    TRY(queue_submit(job, queued, error));
    console_warning("the job gets Slurm's default memory, which may be too little. With a request "
                    "for what it needs, %s",
                    refusal.message);
    return PILEUS_OK;
}

static pileus_status queue(submission *s, const batch_job *job, int *job_status,
                           pileus_error *error) {
    text_value log = job_log_path(&s->options, "output", s->folder, "0");
    struct stat earlier;
    const bool appends = strcmp(sbatch_value(&s->options, "open-mode"), "append") == 0;
    const long log_start = appends && stat(log.text, &earlier) == 0 ? (long)earlier.st_size : 0;
    queued_job queued;
    TRY(hand_to_slurm(s, job, &queued, error));
    if (!queued.id[0])
        return PILEUS_OK;
    log = job_log_path(&s->options, "output", s->folder, queued.id);
    if (sbatch_has_any(&s->options, "parsable"))
        printf("%s%s%s\n", queued.id, queued.cluster[0] ? ";" : "", queued.cluster);
    else
        printf("Submitted batch job %s\nIts log is %s\n", queued.id, log.text);
    fflush(stdout);
    return s->waits ? queue_follow(&queued, log.text, log_start, job_status, error) : PILEUS_OK;
}

static pileus_status submit(submission *s, char *const *words, int *job_status,
                            pileus_error *error) {
    queue_leave_own_job();
    TRY(take_options(s, words, error));
    TRY(submit_parse_command(s->command.word, &s->job, error));
    if (s->job.options.help) {
        options_print_help(s->job.command, stdout);
        return PILEUS_OK;
    }
    TRY(site_load(&s->site, error));
    TRY(complete_options(s, error));
    s->job.shape = layout_shape(&s->options);
    TRY(require_gpus(s, error));
    TRY(check_and_choose_memory(s, error));
    const batch_job job = {&s->options,     &s->site,        s->folder,         s->program,
                           s->command.word, is_resumable(s), s->has_spare_ranks};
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
        return BAD_INPUT(error, "the command must follow '--'; " USAGE);
    if (end == words + 1 && strcmp(words[0], "--supervise") == 0)
        return submit_supervise(end + 1, job_status, error);
    submission s = {0};
    const pileus_status status = submit(&s, words, job_status, error);
    site_free(&s.site);
    job_command_free(&s.job);
    words_free(&s.command);
    words_free(&s.options);
    return status;
}
