/* This folder has what WSM5 and WSM6 share. Each of them defines HAS_GRAUPEL, and lists its
 * processes, before it includes the kernels here. */
#ifndef WSM_ARRAYS_H
#define WSM_ARRAYS_H

enum { CARRIED_ROWS = 4 + HAS_GRAUPEL };

#include "physics/microphysics/common/species.h"

enum { MP_RE_CLOUD = MP_SR + 1, MP_RE_ICE, MP_RE_SNOW, WSM_ARRAYS };

/* Rain freezes to the last species, which is snow or graupel. */
#define WSM_PROCESSES(MOVE, CHANGE)                                                                \
    CHANGE(COND, VAPOUR, CLOUD, "vapour condenses")                                                \
    MOVE(AUT, CLOUD, RAIN, "cloud turns to rain")                                                  \
    MOVE(RACW, CLOUD, RAIN, "rain collects cloud")                                                 \
    MOVE(SHED, CLOUD, RAIN, "melting particles collect cloud")                                     \
    CHANGE(REVP, VAPOUR, RAIN, "rain grows from vapour")                                           \
    CHANGE(IGEN, VAPOUR, ICE, "ice nucleates")                                                     \
    CHANGE(IDEP, VAPOUR, ICE, "ice grows from vapour")                                             \
    CHANGE(SDEP, VAPOUR, SNOW, "snow grows from vapour")                                           \
    MOVE(SAUT, ICE, SNOW, "ice aggregates")                                                        \
    MOVE(SACI, ICE, SNOW, "snow collects ice")                                                     \
    CHANGE(SACW, CLOUD, SNOW, "snow collects cloud")                                               \
    CHANGE(HFRZ, CLOUD, ICE, "cloud freezes by itself")                                            \
    CHANGE(CFRZ, CLOUD, ICE, "cloud freezes on nuclei")                                            \
    CHANGE(RFRZ, RAIN, SNOW + HAS_GRAUPEL, "rain freezes")                                         \
    CHANGE(IMLT, ICE, CLOUD, "ice melts")                                                          \
    CHANGE(SMLT, SNOW, RAIN, "snow melts")                                                         \
    FALLS(MOVE)                                                                                    \
    REPAIRS(MOVE)

#endif
