/* The sparse LU solver over MPI ranks. */
#ifndef PILEUS_LU_MPI_H
#define PILEUS_LU_MPI_H

#include <mpi.h>

#include "pileus/lu.h"

/* Spreads a new solver's work and factors over the ranks, which each have their own context. From
 * here on every call on it is collective and has the same result on all ranks, and that includes
 * destroying it, before MPI_Finalize(). Every rank passes the same whole matrix and right-hand
 * sides, and gets the whole solution. `ranks` must be an intracommunicator.
 *
 * MPI is called only by the calling thread. If the context has several threads, MPI must have been
 * started with at least MPI_THREAD_FUNNELED, and at that level the caller must be the main thread.
 */
PILEUS_API pileus_status pileus_lu_share(pileus_lu *lu, MPI_Comm ranks, pileus_error *error);

#endif
