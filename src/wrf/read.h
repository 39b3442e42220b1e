/* From a WRF file's variables to the fields that a scheme takes. */
#ifndef WRF_READ_H
#define WRF_READ_H

#include "base/messenger.h"
#include "src/wrf/file.h"

#define WRF_BASE_THETA 300.0f /* T is theta minus this, whatever T00 says */

#define FOR_EACH_CELL(at, patch)                                                                   \
    for (ptrdiff_t level = 0, columns = (ptrdiff_t)box_columns((patch)->box);                      \
         level < (patch)->grid.nz; level++)                                                        \
        for (ptrdiff_t at = level * (patch)->grid.stride_z;                                        \
             (at) < level * (patch)->grid.stride_z + columns; (at)++)

/* Fills the patch's box, and refuses a state that no atmosphere has, naming the cell. */
pileus_status wrf_read_patch(const wrf_file *file, model_patch *patch, int threads,
                             pileus_error *error);

/* After wrf_read_patch(). Makes the numbers that the file lacks from their masses, and adds
 * particles for any class of ice that was merged into a species with a number. */
pileus_status wrf_supply_numbers(const wrf_file *file, model_patch *patch,
                                 const microphysics_settings *settings, pileus_error *error);
void wrf_name_supplied_numbers(const wrf_file *file, const microphysics_scheme *scheme,
                               const messenger *messages);

/* Of a first column that is far from hydrostatic, as after a change of units that is not stated. */
void wrf_warn_of_imbalance(const wrf_file *file, const model_patch *patch,
                           const messenger *messages);

/* Tells the user how the file's units, theta and water were fitted to the scheme. */
void wrf_give_notices(const wrf_file *file, const microphysics_scheme *scheme,
                      const messenger *messages);

/* Since version 4, WRF stores theta twice. T is dry. THM is what the model steps, and is moist if
 * the attribute USE_THETA_M is 1. Either may be stale, or have been edited alone. */

/* In K. It allows for rounding, and for packing into 16 bits. */
#define WRF_THETA_TOLERANCE 0.02

/* The attribute USE_THETA_M, or -1 if the file has none. */
double use_theta_m(const wrf_file *file);

/* Sets the file's `temperature`, which is T unless that is absent, and its `spare_temperature`. */
pileus_status wrf_theta_find(wrf_file *file, pileus_error *error);

/* Once the grid is known. WRF 4.0 left T at zero for nests and restarts, and then THM is taken. The
 * first column decides, so that all ranks agree. */
pileus_status wrf_theta_choose(wrf_file *file, pileus_error *error);

/* The greatest difference in K between the patch's theta, as it was read, and the spare one. */
pileus_status wrf_theta_gap(const wrf_file *file, const model_patch *patch, double *gap,
                            pileus_error *error);

void wrf_theta_give_notices(const wrf_file *file, const messenger *messages);

/* The classes of ice in WRF's schemes, beyond cloud ice and snow. Where a scheme lacks such a
 * class, its mass is added to the snow, or for hail to any graupel. */
enum { OTHER_ICES = 7 };

const char *wrf_other_ice(int index); /* the variable that holds its mass */
bool wrf_is_other_ice(const char *name);

/* If it is the mass or another moment of such a class, the array that gets its mass. Otherwise
 * NO_ARRAY. */
int wrf_merged_into(const microphysics_scheme *scheme, const char *name);

/* Whether it is a rate, another scheme's diagnostic, or a number that the file's own scheme steps
 * and this one does not. */
bool wrf_is_outdated(const wrf_file *file, const microphysics_scheme *scheme, const char *name);

/* The scheme's array that WRF calls `name`, or NO_ARRAY. */
int wrf_array_named(const microphysics_scheme *scheme, const char *name);

#endif
