/* Deals the ranks out into crews, and the members to the crews as they come free.
 *
 * A crew claims a member by creating a file that must not exist, which is atomic on any disk that
 * nodes share. MPI has nothing to match: a message or a one-sided operation need make no progress
 * while its target computes, and Debian's Open MPI has no windows between nodes over TCP. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/common.h"
#include "base/timer.h"
#include "src/device/engine.h"
#include "src/study/parts.h"

#define CLAIMS_PREFIX "claims-"
#define STOP_NAME "stop"

static const double SECONDS_BETWEEN_LOOKS = 1.0;
static const struct timespec NAP = {.tv_nsec = 5000000};

typedef struct rank_place {
    int rank, node; /* a node is known by its first rank */
    int has_gpu;
} rank_place;

static int compare_places(const void *first, const void *second) {
    const rank_place *a = first, *b = second;
    return a->node != b->node ? a->node - b->node : a->rank - b->rank;
}

/* A crew's ranks are neighbours. Those with GPUs are dealt out apart from the others, so that no
 * member is left with cores alone while the rest have GPUs. */
pileus_status study_deal_ranks(const rank_team *team, const rank_hardware *hardware, int crews,
                               int **crew_of, pileus_error *error) {
    AUTO_FREE rank_place *places = NULL;
    pileus_status status = ALLOCATE(*crew_of, team->size, error);
    THEN(status, ALLOCATE(places, team->size, error));
    TRY(team_agree(team, status, error));
    rank_place own = {team->rank, team->rank, hardware->gpu != NO_GPU};
    MPI_Bcast(&own.node, 1, MPI_INT, 0, team->node);
    team_gather(team, &own, places, sizeof own);
    qsort(places, (size_t)team->size, sizeof *places, compare_places);
    int64_t all[2] = {0, 0}, dealt[2] = {0, 0};
    for (const rank_place *place = places; place < places + team->size; place++)
        all[place->has_gpu]++;
    for (const rank_place *place = places; place < places + team->size; place++)
        (*crew_of)[place->rank] = (int)(dealt[place->has_gpu]++ * crews / all[place->has_gpu]);
    return PILEUS_OK;
}

/* Gives 0, or the cause of a failure. */
static int create_claim(const study_crew *crew, const char *name) {
    AUTO(close_descriptor)
    const int file = open(folder_path(crew->claims.text, name).text,
                          O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file >= 0 ? 0 : errno;
}

/* A signal may reach only one rank, which tells the others through the disk. */
bool crew_should_stop(study_crew *crew) {
    if (crew->is_stopping)
        return true;
    if (crew->job->should_stop(crew->job->team->messages->data)) {
        create_claim(crew, STOP_NAME);
        crew->is_stopping = true;
    } else if (timer_now() >= crew->next_look) {
        crew->next_look = timer_now() + SECONDS_BETWEEN_LOOKS;
        crew->is_stopping = folder_has(crew->claims.text, STOP_NAME);
    }
    return crew->is_stopping;
}

/* MPI's own wait would spin on a core that another crew could use. */
static void wait_for_all(study_crew *crew) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(crew->job->team->all, &request);
    for (int has_ended = 0;; nanosleep(&NAP, NULL)) {
        MPI_Test(&request, &has_ended, MPI_STATUS_IGNORE);
        if (has_ended)
            return;
        crew_should_stop(crew);
    }
}

/* The members that this job is to run, in their order. */
typedef struct member_queue {
    int *member, count;
    int next; /* as far as this crew knows, those before it are taken */
} member_queue;

static pileus_status find_free(const study_crew *crew, member_queue *queue, pileus_error *error) {
    for (; queue->next < queue->count; queue->next++) {
        const int cause = create_claim(crew, formatted("%d", queue->next).text);
        if (cause == 0)
            break;
        if (cause != EEXIST)
            return FAIL(error, PILEUS_ERROR_WRITE, "cannot write in %s: %s", crew->claims.text,
                        strerror(cause));
    }
    return PILEUS_OK;
}

/* Collective in the crew. Moves on to a member that is then the crew's, or to the queue's end. */
static pileus_status claim(const study_crew *crew, member_queue *queue, pileus_error *error) {
    TRY(ON_FIRST_RANK(&crew->team, find_free(crew, queue, error), error));
    MPI_Bcast(&queue->next, 1, MPI_INT, 0, crew->team.all);
    return PILEUS_OK;
}

/* From the member that the crew has claimed. With a broken GPU it would fail all the others in no
 * time, so it gives its member back and retires, if there is a place to say so. */
static pileus_status work(study_crew *crew, member_queue *queue, bool *has_retired,
                          pileus_error *error) {
    while (queue->next < queue->count) {
        bool lacks_device = false;
        crew->members_before = queue->next + crew->study->members - queue->count;
        TRY(crew_run_member(crew, queue->member[queue->next], &lacks_device, error));
        if (lacks_device && has_retired) {
            if (crew->team.rank == 0)
                unlink(formatted("%s/%d", crew->claims.text, queue->next).text);
            *has_retired = true;
            break;
        }
        if (team_any(&crew->team, crew_should_stop(crew)))
            break;
        TRY(claim(crew, queue, error));
    }
    return PILEUS_OK;
}

/* Each crew has its first member before any takes a second. In a last round, the crews that have
 * not retired take what was given back. If all have, the fault is more likely the members'. */
static pileus_status work_through(study_crew *crew, member_queue *queue, int crews,
                                  pileus_error *error) {
    const rank_team *team = crew->job->team;
    bool has_retired = false;
    TRY(team_agree(team, claim(crew, queue, error), error));
    pileus_status status = work(crew, queue, crews > 1 ? &has_retired : NULL, error);
    wait_for_all(crew);
    TRY(team_agree(team, status, error));
    const int retired = (int)team_sum(team, has_retired);
    if (retired > 0 && !team_any(team, crew_should_stop(crew))) {
        queue->next = has_retired && retired < team->size ? queue->count : 0;
        status = claim(crew, queue, error);
        THEN(status, work(crew, queue, NULL, error));
        wait_for_all(crew);
        TRY(team_agree(team, status, error));
    }
    return team_any(team, crew_should_stop(crew)) ? FAIL(error, PILEUS_STOPPED, "stopped")
                                                  : PILEUS_OK;
}

/* Also those that a killed job has left. */
static void remove_claims(const storm_study *study) {
    const text_value results = folder_path(study->folder, STUDY_RESULTS_NAME);
    AUTO(file_list_free) const file_list jobs = folder_list(results.text, CLAIMS_PREFIX "??????");
    for (int j = 0; j < jobs.count; j++)
        remove_scratch(folder_path(results.text, jobs.entries[j]->d_name).text);
}

/* Each job's folder has a new name, so that no node's cache can show it an earlier job's claims. */
static pileus_status make_claims(const storm_study *study, text_value *claims,
                                 pileus_error *error) {
    const text_value results = folder_path(study->folder, STUDY_RESULTS_NAME);
    remove_claims(study);
    TRY(make_folders(results.text, error));
    *claims = folder_path(results.text, CLAIMS_PREFIX "XXXXXX");
    if (!mkdtemp(claims->text))
        return FAIL(error, PILEUS_ERROR_WRITE, "cannot write in %s: %s", results.text,
                    strerror(errno));
    return PILEUS_OK;
}

/* A job that was killed has left its members as running. */
static pileus_status begin_table(const storm_study *study, pileus_error *error) {
    for (int m = 0; m < study->members; m++) {
        json_auto_t *result = result_read(study, m);
        if (result_is(result, MEMBER_RUNNING))
            TRY(result_write(study, m, MEMBER_STOPPED, result, error));
    }
    json_auto_t *table = study_results(study);
    return study_write_table(study, table, error);
}

/* The engine is opened only to share out the node's cores and GPUs, and to give its notices. */
pileus_status study_take_hardware(study_job *job, hardware_request request, pileus_error *error) {
    rank_engine engine;
    const pileus_status status = engine_open(&engine, job->team, request, error);
    job->hardware = engine.hardware;
    engine_close(&engine);
    TRY(status);
    job->room = study_find_room(job->team, &job->hardware);
    return PILEUS_OK;
}

pileus_status study_run(const storm_study *study, const study_job *job, const study_survey *survey,
                        pileus_error *error) {
    const rank_team *team = job->team;
    study_crew crew = {.study = study, .job = job};
    AUTO_FREE int *crew_of = NULL;
    AUTO_FREE int *order = NULL;
    TRY(study_deal_ranks(team, &job->hardware, survey->crews, &crew_of, error));
    TRY(team_agree(team, ALLOCATE(order, study->members, error), error));
    member_queue queue = {order, 0, crew_of[team->rank]};
    for (int need = 0; need < NEEDS_NOTHING; need++)
        for (int m = 0; m < study->members; m++)
            if (survey->need[m] == need)
                order[queue.count++] = m;
    TRY(ON_FIRST_RANK(team, make_claims(study, &crew.claims, error), error));
    TRY(ON_FIRST_RANK(team, begin_table(study, error), error));
    MPI_Bcast(crew.claims.text, sizeof crew.claims.text, MPI_CHAR, 0, team->all);
    MPI_Comm ranks = MPI_COMM_NULL;
    MPI_Comm_split(team->all, crew_of[team->rank], team->rank, &ranks);
    crew.team = team_open(ranks, NULL);
    MPI_Comm_free(&ranks);
    const pileus_status status = work_through(&crew, &queue, survey->crews, error);
    team_close(&crew.team);
    if (team->rank == 0)
        remove_claims(study);
    return status;
}
