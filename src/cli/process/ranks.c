/* The functions of pileus/storm.h by which callers with no MPI of their own can agree. */
#include "src/run/run.h"

pileus_status pileus_ranks_open(const MPI_Fint *original, pileus_ranks *ranks,
                                pileus_error *error) {
    TRY(call_check_mpi(error));
    MPI_Comm given = MPI_COMM_WORLD, copy = MPI_COMM_NULL;
    if (original)
        given = MPI_Comm_f2c(*original);
    TRY(call_check_ranks(given, error));
    MPI_Comm_dup(given, &copy);
    MPI_Comm_rank(copy, &ranks->rank);
    MPI_Comm_size(copy, &ranks->size);
    ranks->handle = MPI_Comm_c2f(copy);
    return PILEUS_OK;
}

pileus_status pileus_ranks_gather(const pileus_ranks *ranks, const void *own, const int *bytes,
                                  const int *starts, void *all, pileus_error *error) {
    TRY(call_check_ranks(call_ranks_of(ranks->handle), error));
    MPI_Allgatherv(own, bytes[ranks->rank], MPI_BYTE, all, bytes, starts, MPI_BYTE,
                   MPI_Comm_f2c(ranks->handle));
    return PILEUS_OK;
}

void pileus_ranks_close(pileus_ranks *ranks) {
    MPI_Comm copy = call_ranks_of(ranks->handle);
    if (copy == MPI_COMM_NULL)
        return;
    MPI_Comm_free(&copy);
    ranks->handle = MPI_Comm_c2f(copy);
}
