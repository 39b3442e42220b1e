#include "src/submit/script.h"

#include <ctype.h>
#include <string.h>

static bool word_has_control(const char *word) {
    while (*word && !iscntrl((unsigned char)*word))
        word++;
    return *word != '\0';
}

static bool is_plain(const char *word) {
    const char *c = word;
    while (*c && (isalnum((unsigned char)*c) || strchr("%+,-./:=@_", *c)))
        c++;
    return c > word && *c == '\0';
}

/* Escapes control characters: sbatch refuses a CRLF, and a new line could pass for a directive. */
static void print_escaped(const char *word, FILE *out) {
    fputs("$'", out);
    for (const char *c = word; *c; c++)
        if (iscntrl((unsigned char)*c) || *c == '\'' || *c == '\\')
            fprintf(out, "\\%03o", (unsigned)*c);
        else
            fputc(*c, out);
    fputc('\'', out);
}

static void print_quoted(const char *word, FILE *out) {
    fputc('\'', out);
    for (const char *c = word; *c; c++)
        if (*c == '\'')
            fputs("'\\''", out);
        else
            fputc(*c, out);
    fputc('\'', out);
}

/* Quoted, if need be, so that bash reads it back as it is. It never takes more than one line. */
static void word_print(const char *word, FILE *out) {
    if (is_plain(word))
        fputs(word, out);
    else if (word_has_control(word))
        print_escaped(word, out);
    else
        print_quoted(word, out);
}

/* Each with a space before it. */
static void words_print(char *const *words, FILE *out) {
    for (; *words; words++) {
        fputc(' ', out);
        word_print(*words, out);
    }
}

/* sbatch reads these lines itself, and knows quotes and backslashes but nothing else of a shell. */
static void print_directive(const char *option, FILE *out) {
    if (word_has_control(option)) {
        fputs("# Only on sbatch's command line: ", out);
        word_print(option, out);
    } else if (!strpbrk(option, " \"'\\#")) {
        fprintf(out, "#SBATCH %s", option);
    } else {
        fputs("#SBATCH \"", out);
        for (const char *c = option; *c; c++)
            fprintf(out, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
        fputc('"', out);
    }
    fputc('\n', out);
}

static void print_environment(const batch_job *job, FILE *out) {
    const site_settings *site = job->site;
    for (int s = 0; s < site->sources.count; s++) {
        fputs("source ", out);
        word_print(site->sources.word[s], out);
        fputs(" || exit\n", out);
    }
    if (site->modules.count > 0) {
        fputs("module load", out);
        words_print(site->modules.word, out);
        fputs(" || exit\n", out);
    }
    fputs("cd ", out);
    word_print(job->folder, out);
    fputs(" || exit\n", out);
    fputs("export SLURM_EXPORT_ENV=ALL # the ranks get all this, whatever --export was\n", out);
    if (job->requires_gpus)
        fputs("export PILEUS_REQUIRE_GPUS=1 # only the ranks left over may use their cores\n", out);
    if (sbatch_value(job->options, "cpus-per-task"))
        fputs(
            "export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK\n",
            out);
    else
        fputs("unset OMP_NUM_THREADS # each rank takes its share of the job's cores\n", out);
    if (sbatch_has_any(job->options, "cpus-per-task") &&
        !sbatch_has_any(job->options, "tres-per-task"))
        fputs("unset SLURM_TRES_PER_TASK # sbatch sets it, and srun may find it in conflict\n",
              out);
}

/* Our options for srun come first, so that the site's override them. KillOnBadExit would turn a
 * stopped run's status of 75 into a kill, so it is turned off, and --wait ends the other ranks when
 * one has died. */
static void print_launcher(const batch_job *job, FILE *out) {
    char *const *launcher = job->site->launcher.word;
    word_print(launcher[0], out);
    if (strcmp(basename(launcher[0]), "srun") == 0)
        fputs(" --cpu-bind=cores --kill-on-bad-exit=0 --wait=60", out);
    words_print(launcher + 1, out);
}

void script_print(const batch_job *job, FILE *out) {
    /* A login shell is where a site defines `module`. */
    fputs(job->site->modules.count > 0 ? "#!/bin/bash -l\n" : "#!/bin/bash\n", out);
    for (int i = 0; i < job->options->count; i++)
        print_directive(job->options->word[i], out);
    fprintf(out, "# Written by pileus submit %s.\n\n", pileus_version());
    print_environment(job, out);
    if (job->resumable) {
        fputs(
            "\n# --supervise passes the warning signal on to the ranks, calls scontrol requeue "
            "once\n"
            "# they have written a newer checkpoint, and adds --resume in the requeued job.\nexec ",
            out);
        word_print(job->program, out);
        fputs(" submit --supervise -- \\\n    ", out);
    } else {
        fputs("\nexec ", out);
    }
    print_launcher(job, out);
    fputs(" \\\n    ", out);
    word_print(job->program, out);
    words_print(job->command, out);
    fputc('\n', out);
}
