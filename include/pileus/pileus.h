/* The public interface of Pileus, apart from pileus/lu_mpi.h and pileus/storm.h, which need MPI's
 * header. */
#ifndef PILEUS_PILEUS_H
#define PILEUS_PILEUS_H

#include "pileus/context.h"
#include "pileus/grid.h"
#include "pileus/lu.h"
#include "pileus/lu_batch.h"
#include "pileus/microphysics.h"
#include "pileus/status.h"
#include "pileus/wsm5.h"

#endif
