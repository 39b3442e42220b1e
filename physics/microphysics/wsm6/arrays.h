/* WSM6's fields and rates, as a call's arrays. */
#ifndef WSM6_ARRAYS_H
#define WSM6_ARRAYS_H

#define HAS_GRAUPEL 1
#include "physics/microphysics/wsm/arrays.h"

#define PROCESSES(MOVE, CHANGE)                                                                    \
    WSM_PROCESSES(MOVE, CHANGE)                                                                    \
    CHANGE(GDEP, VAPOUR, GRAUPEL, "graupel grows from vapour")                                     \
    MOVE(GAUT, SNOW, GRAUPEL, "snow turns to graupel")                                             \
    CHANGE(GACW, CLOUD, GRAUPEL, "graupel collects cloud")                                         \
    CHANGE(GACR, RAIN, GRAUPEL, "graupel collects rain")                                           \
    MOVE(GACI, ICE, GRAUPEL, "graupel collects ice")                                               \
    MOVE(RACI_S, ICE, SNOW, "rain collects ice and makes snow")                                    \
    MOVE(RACI_G, ICE, GRAUPEL, "rain collects ice and makes graupel")                              \
    CHANGE(IACR_S, RAIN, SNOW, "ice freezes rain into snow")                                       \
    CHANGE(IACR_G, RAIN, GRAUPEL, "ice freezes rain into graupel")                                 \
    CHANGE(SACR_S, RAIN, SNOW, "snow collects rain")                                               \
    CHANGE(SACR_G, RAIN, GRAUPEL, "snow freezes rain into graupel")                                \
    MOVE(RACS, SNOW, GRAUPEL, "rain collects snow")                                                \
    CHANGE(GMLT, GRAUPEL, RAIN, "graupel melts")                                                   \
    CHANGE(SEML, SNOW, RAIN, "collected water melts snow")                                         \
    CHANGE(GEML, GRAUPEL, RAIN, "collected water melts graupel")                                   \
    CHANGE(SEVP, SNOW, VAPOUR, "melting snow evaporates")                                          \
    CHANGE(GEVP, GRAUPEL, VAPOUR, "melting graupel evaporates")

enum { LAST_FIELD = WSM_ARRAYS - 1, PROCESSES(MOVE_ARRAY, CHANGE_ARRAYS) };

#endif
