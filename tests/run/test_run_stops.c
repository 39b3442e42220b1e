/* Runs that are signalled or killed. $KILLS sets how often; the moments are drawn from a seed, but
 * no result may depend on them. */
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/statistics.h"
#include "src/output/checkpoint/checkpoint.h"
#include "tests/run/small_storm.h"
#include "tests/support/program.h"

/* It writes so much that most moments lie within a write. */
#define BUSY_RUN                                                                                   \
    RUN FEW_COLUMNS(                                                                               \
        13) "--set history_interval=1 --set frames_per_outfile=3 --set restart_interval=2 "

enum { MOST_RANKS = 4, USUAL_KILLS = 5, POLL_US = 200, MOST_POLLS = 500000 };

typedef struct background_job {
    pid_t launcher;
    int status;
    bool has_ended;
} background_job;

static bool has_ended(background_job *job, int options) {
    job->has_ended = job->has_ended || waitpid(job->launcher, &job->status, options) != 0;
    return job->has_ended;
}

static bool exists(const char *pattern) {
    glob_t found;
    const bool matches = glob(pattern, 0, NULL, &found) == 0;
    globfree(&found);
    return matches;
}

/* False if the job ended first. */
static bool wait_for(background_job *job, const char *pattern) {
    for (int poll = 0; !exists(pattern) && !has_ended(job, WNOHANG); poll++) {
        REQUIRE(poll < MOST_POLLS);
        usleep(POLL_US);
    }
    return !job->has_ended;
}

/* Each rank leaves its process id in the file `ranks`, before MPI starts. */
static background_job start(int ranks, const char *arguments) {
    char command[2048];
    snprintf(command, sizeof command,
             "exec \"$MPIEXEC\" -np %d sh -c 'echo $$ >>ranks; exec \"$PILEUS\" %s' >job.log 2>&1",
             ranks, arguments);
    unlink("ranks");
    background_job job = {.launcher = fork()};
    REQUIRE(job.launcher >= 0);
    if (job.launcher == 0)
        _exit(execl("/bin/sh", "sh", "-c", command, (char *)NULL));
    return job;
}

static void signal_ranks(background_job *job, int first, int number) {
    FILE *ids = has_ended(job, WNOHANG) ? NULL : fopen("ranks", "r");
    char line[32];
    for (int r = 0; ids && fgets(line, sizeof line, ids); r++) {
        const pid_t id = (pid_t)strtol(line, NULL, 10);
        if (id > 0 && r >= first)
            kill(id, number);
    }
    if (ids)
        fclose(ids);
}

static int finish(background_job *job) {
    has_ended(job, 0);
    return WIFEXITED(job->status) ? WEXITSTATUS(job->status) : -1;
}

static void a_signal_to_one_rank_stops_all_with_a_checkpoint(void) {
    const int signals[] = {SIGUSR1, SIGTERM};
    for (int s = 0; s < COUNT_OF(signals); s++) {
        background_job job = start(3, RUN "--minutes 100000 --overwrite -o told");
        REQUIRE(wait_for(&job, "told/stats.csv"));
        if (s == 0)
            check_failure(pileus(1, RUN "--resume -o told"), 2, "another run is writing to told");
        signal_ranks(&job, 2, signals[s]);
        signal_ranks(&job, 2, SIGTERM);
        CHECK(finish(&job) == 75, "status %d", job.status);
        CHECK(count_of_text(shell("cat job.log")->out, "go on with --resume") == 1, "the message");
        const double minutes = 0.25 * (double)checkpoint_step("told") + 1.0;
        check_success(pileus(2, RUN "--minutes %g --resume -o told", minutes));
        check_success(pileus(1, RUN "--minutes %g -o left", minutes));
        check_success(shell(SAME_RUNS "left told && rm -r left told"));
    }
}

/* The first kill comes at once, and every second one waits for a write. */
static void no_kill_changes_a_byte(void) {
    const char *asked = getenv("KILLS");
    const int kills = asked ? (int)strtol(asked, NULL, 10) : USUAL_KILLS;
    uint64_t seed = 5;
    int minutes = 0, landed = 0;
    for (int k = 0; k < kills; k++) {
        background_job job =
            start(1 + k % MOST_RANKS, BUSY_RUN "--minutes 100000 --resume -o killed");
        REQUIRE(wait_for(&job, "killed/stats.csv"));
        usleep(k == 0 ? 0 : (useconds_t)(4e5 * random_uniform(&seed)));
        REQUIRE(k % 2 == 0 || wait_for(&job, "killed/.pileus-partial-*"));
        signal_ranks(&job, 0, SIGKILL);
        landed += finish(&job) == 128 + SIGKILL;
        unlink("killed/stats.csv"); /* its return shows that the next run has begun */
        minutes = GREATER(minutes, (int)checkpoint_step("killed") / 4 + 4);
    }
    CHECK(landed == kills, "%d of %d runs were killed", landed, kills);
    check_success(pileus(2, BUSY_RUN "--minutes %d --resume -o killed", minutes));
    check_success(pileus(1, BUSY_RUN "--minutes %d -o spared", minutes));
    check_success(shell(SAME_RUNS "spared killed"));
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    const test_case tests[] = {TEST(a_signal_to_one_rank_stops_all_with_a_checkpoint),
                               TEST(no_kill_changes_a_byte)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
