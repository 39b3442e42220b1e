/* From the arguments of include/pileus/microphysics.h to a call, with their checks. */
#ifndef MICROPHYSICS_ARGUMENTS_H
#define MICROPHYSICS_ARGUMENTS_H

#include "physics/microphysics/call.h"
#include "pileus/microphysics.h"

pileus_status arguments_find_scheme(const char *name, const microphysics_scheme **scheme,
                                    pileus_error *error);
pileus_status arguments_find_array(const microphysics_scheme *scheme, const char *name, int *array,
                                   pileus_error *error);

/* Adds the keys that the scheme takes to a message. */
void arguments_list_keys(const microphysics_scheme *scheme, pileus_error *error);

/* It leaves the ranges to microphysics_prepare(). */
pileus_status arguments_take_settings(const microphysics_scheme *scheme,
                                      const pileus_microphysics_settings *settings,
                                      microphysics_settings *step, pileus_error *error);

/* The call is prepared, and has whichever arrays are given. */
pileus_status arguments_make_call(const pileus_grid *grid, const pileus_microphysics_fields *fields,
                                  const pileus_microphysics_settings *settings,
                                  microphysics_call *call, pileus_error *error);

pileus_status arguments_require(const microphysics_call *call, int array, pileus_error *error);

static inline pileus_scheme_info scheme_info(const microphysics_scheme *scheme) {
    return (pileus_scheme_info){scheme->name, scheme->title, scheme->mp_physics, scheme->hail_key,
                                scheme->usually_hail};
}

#endif
