/* The fields and rates of Morrison's scheme, as a call's arrays. */
#ifndef MORRISON_ARRAYS_H
#define MORRISON_ARRAYS_H

#define HAS_GRAUPEL 1
enum { CARRIED_ROWS = 9 };

#include "physics/microphysics/common/species.h"

enum { MP_NR = MP_QG + 1, MP_NI, MP_NS, MP_NG };

/* Cloud has no array of numbers. */
#define NUMBER_ARRAY(species) ((species) < RAIN ? NO_ARRAY : MP_NR + (species)-RAIN)

/* The rates that stage 6 limits and applies, which it does by these lists. Snow and graupel are
 * limited before rain where they melt, and after it elsewhere. */
#define MELTING_PROCESSES(MOVE, CHANGE)                                                            \
    CHANGE(SMLT, SNOW, RAIN, "snow melts")                                                         \
    CHANGE(GMLT, GRAUPEL, RAIN, "graupel melts")                                                   \
    CHANGE(SEVP, SNOW, VAPOUR, "melting snow evaporates")                                          \
    CHANGE(GEVP, GRAUPEL, VAPOUR, "melting graupel evaporates")
#define OTHER_LIMITED_PROCESSES(MOVE, CHANGE)                                                      \
    MOVE(AUT, CLOUD, RAIN, "cloud turns to rain")                                                  \
    MOVE(RACW, CLOUD, RAIN, "rain collects cloud")                                                 \
    CHANGE(REVP, RAIN, VAPOUR, "rain evaporates")                                                  \
    CHANGE(CFRZ, CLOUD, ICE, "cloud freezes on nuclei")                                            \
    CHANGE(RFRZ, RAIN, GRAUPEL, "rain freezes")                                                    \
    CHANGE(IACW, CLOUD, ICE, "ice collects cloud")                                                 \
    CHANGE(SACW, CLOUD, SNOW, "snow collects cloud")                                               \
    CHANGE(GACW, CLOUD, GRAUPEL, "graupel collects cloud")                                         \
    CHANGE(SACR, RAIN, SNOW, "snow collects rain")                                                 \
    CHANGE(GACR, RAIN, GRAUPEL, "graupel collects rain")                                           \
    MOVE(SACI, ICE, SNOW, "snow collects ice")                                                     \
    MOVE(RACI_S, ICE, SNOW, "rain collects ice and makes snow")                                    \
    MOVE(RACI_G, ICE, GRAUPEL, "rain collects ice and makes graupel")                              \
    CHANGE(IACR_S, RAIN, SNOW, "ice freezes rain into snow")                                       \
    CHANGE(IACR_G, RAIN, GRAUPEL, "ice freezes rain into graupel")                                 \
    CHANGE(CSPL, CLOUD, ICE, "riming cloud splinters")                                             \
    CHANGE(RSPL, RAIN, ICE, "riming rain splinters")                                               \
    CHANGE(GCW, CLOUD, GRAUPEL, "cloud rimes snow into graupel")                                   \
    CHANGE(GCR, RAIN, GRAUPEL, "rain rimes snow into graupel")                                     \
    MOVE(RACS, SNOW, GRAUPEL, "rain collects snow")                                                \
    MOVE(SAUT, ICE, SNOW, "ice grows into snow")                                                   \
    CHANGE(IGEN, VAPOUR, ICE, "ice nucleates")                                                     \
    CHANGE(IDEP, VAPOUR, ICE, "ice grows from vapour")                                             \
    CHANGE(SDEP, VAPOUR, SNOW, "snow grows from vapour")                                           \
    CHANGE(GDEP, VAPOUR, GRAUPEL, "graupel grows from vapour")                                     \
    CHANGE(ISUB, ICE, VAPOUR, "ice sublimates")                                                    \
    CHANGE(SSUB, SNOW, VAPOUR, "snow sublimates")                                                  \
    CHANGE(GSUB, GRAUPEL, VAPOUR, "graupel sublimates")
#define LIMITED_PROCESSES(MOVE, CHANGE)                                                            \
    MELTING_PROCESSES(MOVE, CHANGE) OTHER_LIMITED_PROCESSES(MOVE, CHANGE)

#define PROCESSES(MOVE, CHANGE)                                                                    \
    LIMITED_PROCESSES(MOVE, CHANGE)                                                                \
    CHANGE(COND, VAPOUR, CLOUD, "vapour condenses")                                                \
    CHANGE(IMLT, ICE, RAIN, "ice melts")                                                           \
    CHANGE(HFRZ, CLOUD, ICE, "cloud freezes by itself")                                            \
    MOVE(FALL_QC, NOWHERE, CLOUD, "cloud falls in")                                                \
    FALLS(MOVE)                                                                                    \
    REPAIRS(MOVE)

/* The same for the numbers. The last two groups are in the order of the species. */
#define NUMBER_PROCESSES(COUNT)                                                                    \
    COUNT(AUT, NOWHERE, RAIN, "cloud turns to rain")                                               \
    COUNT(SELF, RAIN, NOWHERE, "drops merge, or break up if negative")                             \
    COUNT(REVP, RAIN, NOWHERE, "rain evaporates")                                                  \
    COUNT(SMLT, SNOW, RAIN, "snow melts")                                                          \
    COUNT(GMLT, GRAUPEL, RAIN, "graupel melts")                                                    \
    COUNT(SEVP, SNOW, NOWHERE, "melting snow evaporates")                                          \
    COUNT(GEVP, GRAUPEL, NOWHERE, "melting graupel evaporates")                                    \
    COUNT(SHED, NOWHERE, RAIN, "melting graupel sheds drops")                                      \
    COUNT(CFRZ, NOWHERE, ICE, "cloud freezes on nuclei")                                           \
    COUNT(RFRZ, RAIN, GRAUPEL, "rain freezes")                                                     \
    COUNT(SACR, RAIN, NOWHERE, "snow collects rain")                                               \
    COUNT(GACR, RAIN, NOWHERE, "graupel collects rain")                                            \
    COUNT(SAGG, SNOW, NOWHERE, "flakes merge")                                                     \
    COUNT(SACI, ICE, NOWHERE, "snow collects ice")                                                 \
    COUNT(RACI, ICE, NOWHERE, "rain collects ice")                                                 \
    COUNT(IACR_S, RAIN, SNOW, "ice freezes rain into snow")                                        \
    COUNT(IACR_G, RAIN, GRAUPEL, "ice freezes rain into graupel")                                  \
    COUNT(SPL, NOWHERE, ICE, "rime splinters")                                                     \
    COUNT(GCW, SNOW, GRAUPEL, "cloud rimes snow into graupel")                                     \
    COUNT(GCR, SNOW, GRAUPEL, "rain rimes snow into graupel")                                      \
    COUNT(SAUT, ICE, SNOW, "ice grows into snow")                                                  \
    COUNT(IGEN, NOWHERE, ICE, "ice nucleates")                                                     \
    COUNT(ISUB, ICE, NOWHERE, "ice sublimates")                                                    \
    COUNT(SSUB, SNOW, NOWHERE, "snow sublimates")                                                  \
    COUNT(GSUB, GRAUPEL, NOWHERE, "graupel sublimates")                                            \
    COUNT(IMLT, ICE, RAIN, "ice melts")                                                            \
    COUNT(HFRZ, NOWHERE, ICE, "cloud freezes by itself")                                           \
    COUNT(FALL_NR, NOWHERE, RAIN, "rain falls in")                                                 \
    COUNT(FALL_NI, NOWHERE, ICE, "ice falls in")                                                   \
    COUNT(FALL_NS, NOWHERE, SNOW, "snow falls in")                                                 \
    COUNT(FALL_NG, NOWHERE, GRAUPEL, "graupel falls in")                                           \
    COUNT(FIX_NR, NOWHERE, RAIN, "limits on rain")                                                 \
    COUNT(FIX_NI, NOWHERE, ICE, "limits on ice")                                                   \
    COUNT(FIX_NS, NOWHERE, SNOW, "limits on snow")                                                 \
    COUNT(FIX_NG, NOWHERE, GRAUPEL, "limits on graupel")

#define COUNT_ARRAY(name, ...) NRATE_##name,

enum { LAST_FIELD = MP_SR, PROCESSES(MOVE_ARRAY, CHANGE_ARRAYS) NUMBER_PROCESSES(COUNT_ARRAY) };

#endif
