/* The whole public interface of Pileus. */
#ifndef PILEUS_PILEUS_H
#define PILEUS_PILEUS_H

#include "pileus/context.h"
#include "pileus/grid.h"
#include "pileus/status.h"
#include "pileus/wsm5.h"

#endif
