/* What surrounds each collective function of pileus/storm.h. */
#include <string.h>

#include "base/common.h"
#include "base/statistics.h"
#include "src/run/run.h"

uint64_t hash_argument(uint64_t hash, const char *text) {
    return text ? hash_bytes(hash, text, strlen(text) + 1) : ~hash;
}

/* LLVM's OpenMP gives every thread the modes that the first has outside a region, and GCC's leaves
 * each thread its own. */
void call_set_modes(const storm_run *run, const fenv_t *modes) {
    fesetenv(modes);
#pragma omp parallel num_threads(GREATER(run->engine.hardware.request.threads, 1))
    fesetenv(modes);
}

pileus_status call_check_mpi(pileus_error *error) {
    int has_started = 0, has_ended = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!has_started || has_ended)
        return BAD_INPUT(error,
                         "a storm can be used only between MPI_Init_thread() and MPI_Finalize()");
    return PILEUS_OK;
}

pileus_status call_check_ranks(MPI_Comm ranks, pileus_error *error) {
    int is_inter = 0;
    TRY(call_check_mpi(error));
    if (ranks == (MPI_Comm)0 || ranks == MPI_COMM_NULL)
        return BAD_INPUT(error, "the storm's communicator is null");
    MPI_Comm_test_inter(ranks, &is_inter);
    return is_inter ? BAD_INPUT(error, "a storm cannot take an intercommunicator") : PILEUS_OK;
}

MPI_Comm call_ranks_of(MPI_Fint handle) {
    return call_check_mpi(NULL) == PILEUS_OK ? MPI_Comm_f2c(handle) : MPI_COMM_NULL;
}

/* Both maxima are a rank's own only if no rank has a greater hash, and none a lesser. */
static bool is_same_on_all_ranks(const rank_team *team, uint64_t hash) {
    uint64_t greatest[] = {hash, ~hash};
    MPI_Allreduce(MPI_IN_PLACE, greatest, COUNT_OF(greatest), MPI_UINT64_T, MPI_MAX, team->all);
    return greatest[0] == hash && greatest[1] == ~hash;
}

pileus_status call_begin(storm_run *run, const char *function, uint64_t arguments,
                         pileus_error *error) {
    if (!run)
        return BAD_INPUT(error, "%s was given NULL for the storm", function);
    if (run->is_in_call)
        return BAD_INPUT(error, "%s was called from the storm's own callback", function);
    TRY(call_check_mpi(error));
    if (!is_same_on_all_ranks(&run->team, hash_argument(arguments, function)))
        return BAD_INPUT(error, "not every rank has called %s, or not with the same arguments",
                         function);
    if (run->failure != PILEUS_OK)
        return FAIL(error, run->failure, "the storm has failed earlier: %s", run->error.message);
    run->is_in_call = true;
    run->callers_locale = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
    fegetenv(&run->callers_modes);
    call_set_modes(run, FE_DFL_ENV);
    return PILEUS_OK;
}

pileus_status call_end(storm_run *run, pileus_status status, pileus_error *error) {
    run->is_in_call = false;
    call_set_modes(run, &run->callers_modes);
    const locale_t own = uselocale(run->callers_locale);
    if (own != run->callers_locale)
        freelocale(own);
    return status == PILEUS_OK ? status : FAIL(error, status, "%s", run->error.message);
}
