/* Damaged settings and options for sbatch are refused, or give a job whose words stay text. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "src/cli/process/console.h"
#include "src/submit/job_memory.h"
#include "src/submit/sbatch_options.h"
#include "src/submit/script.h"
#include "tests/support/mutate.h"
#include "tests/support/program.h"

enum { ROOM = 2048 };

static const char SETTINGS[] =
    "version = 1\nsource = '/opt/my site/profile.sh'\nmodules = gcc/12, openmpi/4.1 # ours\n"
    "launcher = \"srun --mpi=pmix\"\npartition = compute\naccount = storms\ntime = 1-2:30:00\n"
    "sbatch = --mem-per-cpu=2G -N 2 --comment \"it's mine\"\n"
    "gpu-partition = gpu\ngpu-sbatch = --gres=nvme:1,gpu:a100:4 -c6\n";

static const char *const OPTIONS[] = {
    "--nodes=2-4 --gpus-per-node a100:2,h100:1 --time 1-2:3:4 --mem=40G -J storm",
    "-N2 -n8 --ntasks-per-gpu=2 --mem-per-gpu=8g -t 90 --cpus-per-gpu=3",
    "--gres=nvme:1,gpu:a100:2,shard:1 --ntasks-per-node 4 --mem-per-cpu=500M --exclusive",
    "-n4 --tres-per-task=cpu=3,gres/gpu:a100=2 --part gpu --thr=2 --time=5:30",
    "-G6 --gpus-per-socket=2 --sockets-per-node=2 -c4",
    "--tasks-per-node=2 -c14 --hint=nomultithread -N3"};

/* Each line above the commands is one that bash takes for a comment, and no word adds a line. */
static bool stays_text(const word_list *options, const site_settings *site) {
    char *script = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&script, &size);
    REQUIRE(out);
    script_print(
        &(batch_job){options, site, "/", "pileus", (char *[]){"devices", NULL}, false, false}, out);
    MUST(fclose(out));
    const char *line = script;
    int comments = 0;
    for (; *line == '#'; line = strchr(line, '\n') + 1)
        comments++;
    const int commands = count_of_text(line, " || exit\n");
    const bool holds = comments == options->count + 2 && !strchr(script, '\r') &&
                       !strstr(line, "\n#") &&
                       commands == site->sources.count + (site->modules.count > 0) + 1;
    free(script);
    return holds;
}

static bool is_sound(const word_list *options, const site_settings *site, int warning) {
    const job_shape job = layout_shape(options);
    return job.ranks > 0 && job.node_ranks >= 0 && job.node_ranks <= job.ranks &&
           job.rank_cpus > 0 && job.gpus >= 0 && warning >= 15 && warning <= 300 &&
           job_memory_is_given(options) && stays_text(options, site);
}

/* As pileus submit goes about it. */
static pileus_status make_job(word_list *options, site_settings *site, int *warning) {
    pileus_error *error = &test_error;
    TRY(site_load(site, error));
    TRY(sbatch_default_all(options, &site->gpu_options, error));
    TRY(sbatch_default_all(options, &site->options, error));
    TRY(time_limit_warning(options, warning, error));
    static node_list nodes;
    nodes_ask(options, &nodes);
    TRY(layout_choose(options, &nodes, error));
    return job_memory_choose(options, &nodes, (memory_need){1e6, 2e6}, error);
}

static pileus_status damage_settings(char *text, word_list *options) {
    (void)options;
    snprintf(text, ROOM, "%s", SETTINGS);
    mutate_text(text, ROOM);
    write_text("site.conf", text);
    return PILEUS_OK;
}

static pileus_status damage_options(char *text, word_list *options) {
    char copy[ROOM], *words[ROOM] = {NULL};
    write_text("site.conf", "");
    snprintf(text, ROOM, "%s", ONE_OF(OPTIONS));
    mutate_text(text, ROOM);
    snprintf(copy, sizeof copy, "%s", text);
    int count = 0;
    for (char *word = strtok(copy, " "); word; word = strtok(NULL, " "))
        words[count++] = word;
    for (char *const *cursor = words; *cursor;)
        TRY(sbatch_take(options, &cursor, &test_error));
    return PILEUS_OK;
}

/* Both outcomes must come up. */
static void fuzz(pileus_status (*damage)(char *text, word_list *options)) {
    const long rounds = mutate_rounds(300);
    long made = 0;
    for (long r = 0; r < rounds; r++) {
        char text[ROOM];
        word_list options = {0};
        site_settings site = {0};
        int warning = 0;
        test_error.message[0] = '\0';
        pileus_status status = damage(text, &options);
        THEN(status, make_job(&options, &site, &warning));
        CHECK(status == PILEUS_OK ? is_sound(&options, &site, warning)
                                  : status == PILEUS_ERROR_INPUT && strlen(test_error.message) > 15,
              "round %ld:\n%s\n%s", r, text, test_error.message);
        made += status == PILEUS_OK;
        words_free(&options);
        site_free(&site);
    }
    CHECK(made > rounds / 100 && made < rounds, "%ld of %ld made a job", made, rounds);
}

static void a_sites_settings(void) {
    fuzz(damage_settings);
}

static void options_for_sbatch(void) {
    fuzz(damage_options);
}

/* The stand-in for sinfo comes first on the path, so no real Slurm is asked. */
int main(int argc, char **argv) {
    const test_case tests[] = {TEST(a_sites_settings), TEST(options_for_sbatch)};
    enter_scratch_folder();
    write_text("sinfo", "#!/bin/sh\necho 'all* 128 2 32 2 gpu:a100:8(S:0-1) 512000'\n");
    MUST(chmod("sinfo", 0755));
    setenv("PATH", ".:/usr/bin:/bin", 1);
    setenv("PILEUS_SITE", "site.conf", 1);
    console_configure(false, true);
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
