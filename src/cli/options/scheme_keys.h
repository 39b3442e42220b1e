/* What --hail and --set mean to a scheme that runs alone. */
#ifndef CLI_OPTIONS_SCHEME_KEYS_H
#define CLI_OPTIONS_SCHEME_KEYS_H

#include "src/cli/options/options.h"

/* Leaves *hail as HAIL_AS_USUAL if the options do not choose. */
pileus_status keys_choose_hail(const cli_options *options, const microphysics_scheme *scheme,
                               hail_choice *hail, pileus_error *error);

/* Once the hail is chosen. A parameter that is set to its default stays 0. */
pileus_status keys_set_parameters(const cli_options *options, const microphysics_scheme *scheme,
                                  microphysics_settings *settings, pileus_error *error);

#endif
