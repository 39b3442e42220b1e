/* From a WRF file's variables to the fields that a scheme takes. */
#ifndef WRF_READ_H
#define WRF_READ_H

#include "base/messenger.h"
#include "src/wrf/file.h"

#define WRF_BASE_THETA 300.0f /* T is theta minus this, whatever T00 says */

/* Fills the patch's box, and refuses a state that no atmosphere has, naming the cell. */
pileus_status wrf_read_patch(const wrf_file *file, model_patch *patch, int threads,
                             pileus_error *error);

/* Of a first column that is far from hydrostatic, as after a change of units that is not stated. */
void wrf_warn_of_imbalance(const wrf_file *file, const model_patch *patch,
                           const messenger *messages);

/* Tells the user how the file's units, theta and water were fitted to the scheme. */
void wrf_give_notices(const wrf_file *file, const microphysics_scheme *scheme,
                      const messenger *messages);

#endif
