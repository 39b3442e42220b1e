/* The work that DYNAMICS_KERNELS names. */
#ifndef DYNAMICS_KERNELS_H
#define DYNAMICS_KERNELS_H

#include "physics/dynamics/diagnostics.h"
#include "physics/dynamics/filter.h"
#include "physics/dynamics/limiter.h"
#include "physics/dynamics/momentum.h"
#include "physics/dynamics/pressure/iteration.h"
#include "physics/dynamics/relaxation.h"
#include "physics/dynamics/surface_layer.h"
#include "physics/dynamics/survey.h"
#include "physics/dynamics/tracking.h"

#endif
