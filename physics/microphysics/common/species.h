/* The arrays that WRF's bulk schemes have in common. Before this, a scheme defines HAS_GRAUPEL as 0
 * or 1, and CARRIED_ROWS, which counts its masses and then its numbers. */
#ifndef COMMON_SPECIES_H
#define COMMON_SPECIES_H

#include "physics/microphysics/scheme.h"

/* The mass of a species is array MP_QV + species. */
enum { NOWHERE = -1, VAPOUR, CLOUD, RAIN, ICE, SNOW, GRAUPEL };
enum { CONDENSATES = SNOW + HAS_GRAUPEL };
enum { MP_QC = MP_QV + CLOUD, MP_QR, MP_QI, MP_QS, MP_QG };

enum {
    MP_RAINNC = MP_ROWS + CARRIED_ROWS,
    MP_SNOWNC,
#if HAS_GRAUPEL
    MP_GRAUPELNC,
    MP_GRAUPELNCV,
#endif
    MP_RAINNCV,
    MP_SNOWNCV,
    MP_SR
};

/* A scheme lists its processes as MOVE(NAME, from, to, words), or as CHANGE() with the same
 * arguments where the water changes phase. These two make the list into the names of its arrays. */
#define MOVE_ARRAY(name, ...) RATE_##name,
#define CHANGE_ARRAYS(name, ...) RATE_##name, HEAT_##name,

/* In the order of the species, so that a kernel can count from RATE_FIX_QV and RATE_FALL_QR. */
#define REPAIRS(MOVE)                                                                              \
    MOVE(FIX_QV, NOWHERE, VAPOUR, "repair of vapour")                                              \
    MOVE(FIX_QC, NOWHERE, CLOUD, "repair of cloud")                                                \
    MOVE(FIX_QR, NOWHERE, RAIN, "repair of rain")                                                  \
    MOVE(FIX_QI, NOWHERE, ICE, "repair of ice")                                                    \
    MOVE(FIX_QS, NOWHERE, SNOW, "repair of snow")                                                  \
    IF_GRAUPEL(MOVE(FIX_QG, NOWHERE, GRAUPEL, "repair of graupel"))
#define FALLS(MOVE)                                                                                \
    MOVE(FALL_QR, NOWHERE, RAIN, "rain falls in")                                                  \
    MOVE(FALL_QI, NOWHERE, ICE, "ice falls in")                                                    \
    MOVE(FALL_QS, NOWHERE, SNOW, "snow falls in")                                                  \
    IF_GRAUPEL(MOVE(FALL_QG, NOWHERE, GRAUPEL, "graupel falls in"))

#if HAS_GRAUPEL
#define IF_GRAUPEL(...) __VA_ARGS__
#else
#define IF_GRAUPEL(...)
#endif

#endif
