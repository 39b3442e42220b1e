/* What a WRF file's attributes say of its scheme. */
#ifndef WRF_SCHEME_H
#define WRF_SCHEME_H

#include "base/text.h"
#include "src/io/netcdf_output.h"
#include "src/wrf/file.h"

/* It lists the parameters that were not their defaults, as KEY=VALUE with blanks between. */
#define PARAMETERS_ATTRIBUTE "PILEUS_PARAMETERS"

/* The scheme of the attribute MP_PHYSICS, or NULL if Pileus has none such. */
const microphysics_scheme *wrf_own_scheme(const wrf_file *file);

/* What a run takes unless it is told otherwise: the file's own, or else the default. */
const microphysics_scheme *wrf_usual_scheme(const wrf_file *file);

/* From the attribute of the scheme's switch, if the file has it. As in WRF, 1 is hail and any other
 * number is graupel. */
pileus_status wrf_read_hail(const wrf_file *file, const microphysics_scheme *scheme,
                            hail_choice *hail, pileus_error *error);

/* The value of PARAMETERS_ATTRIBUTE, which is empty if none is set. */
text_value wrf_parameters_text(const microphysics_scheme *scheme,
                               const microphysics_settings *settings);

void wrf_record_scheme(const netcdf_output *output, const microphysics_scheme *scheme,
                       const microphysics_settings *settings);

/* The array's variable, which is empty for NO_ARRAY. */
const char *wrf_name_or_empty(const microphysics_scheme *scheme, int array);

/* Gives the variable the attributes `from` and `to`, which are empty for no array. */
void wrf_describe_rate(const netcdf_output *output, int id, const microphysics_scheme *scheme,
                       const scheme_rate *rate);

#endif
