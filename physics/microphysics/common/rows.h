/* The descriptions of the arrays of species.h, for a scheme's record. */
#ifndef COMMON_ROWS_H
#define COMMON_ROWS_H

#include <stddef.h>

#include "physics/microphysics/common/species.h"

#define ROW(array) [(array)-MP_ROWS]

/* clang-format off */
#define SPECIES_FIELDS \
    ROW(MP_QC) = {"qc", "QCLOUD", "kg kg-1", "cloud water mixing ratio", AT_CELLS, CONDENSATE | IS_CLOUD | IS_DROPLETS, NULL}, \
    ROW(MP_QR) = {"qr", "QRAIN", "kg kg-1", "rain mixing ratio", AT_CELLS, CONDENSATE, NULL}, \
    ROW(MP_QI) = {"qi", "QICE", "kg kg-1", "cloud ice mixing ratio", AT_CELLS, CONDENSATE | IS_CLOUD | IS_FROZEN, NULL}, \
    ROW(MP_QS) = {"qs", "QSNOW", "kg kg-1", "snow mixing ratio", AT_CELLS, CONDENSATE | IS_FROZEN, NULL}, \
    ROW(MP_RAINNC) = {"rain", "RAINNC", "mm", "accumulated precipitation", AT_COLUMNS, IS_TOTAL | IS_WATER, "lwe_thickness_of_precipitation_amount"}, \
    ROW(MP_SNOWNC) = {"snow", "SNOWNC", "mm", "accumulated snow and ice", AT_COLUMNS, IS_TOTAL, "lwe_thickness_of_snowfall_amount"}, \
    ROW(MP_RAINNCV) = {"step_rain", "RAINNCV", "mm", "TIME-STEP NONCONVECTIVE PRECIPITATION", AT_COLUMNS, IS_OUTPUT, NULL}, \
    ROW(MP_SNOWNCV) = {"step_snow", "SNOWNCV", "mm", "TIME-STEP NONCONVECTIVE SNOW AND ICE", AT_COLUMNS, IS_OUTPUT, NULL}, \
    ROW(MP_SR) = {"frozen_fraction", "SR", "-", "fraction of frozen precipitation", AT_COLUMNS, IS_OUTPUT, NULL}, \
    IF_GRAUPEL( \
    ROW(MP_QG) = {"qg", "QGRAUP", "kg kg-1", "graupel or hail mixing ratio", AT_CELLS, CONDENSATE | IS_FROZEN, NULL}, \
    ROW(MP_GRAUPELNC) = {"graupel", "GRAUPELNC", "mm", "accumulated graupel or hail", AT_COLUMNS, IS_TOTAL, NULL}, \
    ROW(MP_GRAUPELNCV) = {"step_graupel", "GRAUPELNCV", "mm", "TIME-STEP NONCONVECTIVE GRAUPEL", AT_COLUMNS, IS_OUTPUT, NULL},)

#define SPECIES_WRF_DESCRIPTIONS \
    ROW(MP_QC) = "Cloud water mixing ratio", \
    ROW(MP_QR) = "Rain water mixing ratio", \
    ROW(MP_QI) = "Ice mixing ratio", \
    ROW(MP_QS) = "Snow mixing ratio", \
    ROW(MP_RAINNC) = "ACCUMULATED TOTAL GRID SCALE PRECIPITATION", \
    ROW(MP_SNOWNC) = "ACCUMULATED TOTAL GRID SCALE SNOW AND ICE", \
    IF_GRAUPEL( \
    ROW(MP_QG) = "Graupel mixing ratio", \
    ROW(MP_GRAUPELNC) = "ACCUMULATED TOTAL GRID SCALE GRAUPEL",)
/* clang-format on */

/* These make a list of processes into rows of rates. */
#define RATE_ROW(name, units, words, from, to)                                                     \
    {{name, name, units, words, AT_CELLS, IS_RATE, NULL}, from, to},
#define MASS_ARRAY(species) ((species) == NOWHERE ? NO_ARRAY : MP_QV + (species))
#define MOVE_ROW(name, from, to, words)                                                            \
    RATE_ROW("RATE_" #name, "kg kg-1 s-1", words, MASS_ARRAY(from), MASS_ARRAY(to))
#define CHANGE_ROWS(name, from, to, words)                                                         \
    MOVE_ROW(name, from, to, words)                                                                \
    RATE_ROW("HEAT_" #name, "K s-1", "heating as " words, NO_ARRAY, MP_THETA)

#endif
