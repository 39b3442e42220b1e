/* The functions of include/pileus/wsm5.h. They name their structs' members, and pass them on to
 * those of pileus/microphysics.h. */
#include "pileus/wsm5.h"

#include "base/status.h"
#include "pileus/microphysics.h"

enum { ARRAYS = 19, CONSTANTS = sizeof(pileus_wsm5_constants) / sizeof(float) };

typedef struct named_arguments {
    pileus_array arrays[ARRAYS];
    pileus_parameter parameters[CONSTANTS];
    pileus_microphysics_fields fields;
    pileus_microphysics_settings settings;
} named_arguments;

#define NAMED(owner, member)                                                                       \
    { #member, (owner)->member }

static void name_fields(const pileus_wsm5_fields *f, named_arguments *named) {
    *named = (named_arguments){.arrays = {NAMED(f, theta),
                                          NAMED(f, qv),
                                          NAMED(f, qc),
                                          NAMED(f, qr),
                                          NAMED(f, qi),
                                          NAMED(f, qs),
                                          {"density", (float *)f->density},
                                          {"pressure", (float *)f->pressure},
                                          {"exner", (float *)f->exner},
                                          {"thickness", (float *)f->thickness},
                                          {"rain", f->precipitation},
                                          {"snow", f->snowfall},
                                          {"step_rain", f->step_precipitation},
                                          {"step_snow", f->step_snowfall},
                                          NAMED(f, frozen_fraction),
                                          NAMED(f, reflectivity),
                                          NAMED(f, cloud_radius),
                                          NAMED(f, ice_radius),
                                          NAMED(f, snow_radius)},
                               .fields = {named->arrays, ARRAYS, f->memory}};
}

static void name_settings(const pileus_wsm5_settings *settings, named_arguments *named) {
    const pileus_wsm5_constants *c = &settings->constants;
    const pileus_parameter all[CONSTANTS] = {
        NAMED(c, gas_ratio),     NAMED(c, r_vapour), NAMED(c, cp_dry),
        NAMED(c, cp_vapour),     NAMED(c, c_liquid), NAMED(c, c_ice),
        NAMED(c, t_melt),        NAMED(c, e_triple), NAMED(c, l_vaporisation),
        NAMED(c, l_sublimation), NAMED(c, l_fusion), NAMED(c, rho_reference),
        NAMED(c, rho_water),     NAMED(c, rho_snow), NAMED(c, q_tiny)};
    named->settings = (pileus_microphysics_settings){.scheme = "wsm5",
                                                     .dt = settings->dt,
                                                     .no_conserve = !settings->conserve,
                                                     .parameters = named->parameters};
    for (int p = 0; p < CONSTANTS; p++)
        if (all[p].value != 0.0f)
            named->parameters[named->settings.parameter_count++] = all[p];
}

static pileus_status name_arguments(const pileus_wsm5_fields *fields,
                                    const pileus_wsm5_settings *settings, named_arguments *named,
                                    pileus_error *error) {
    if (!fields || !settings)
        return BAD_INPUT(error, "the fields or the settings are NULL");
    name_fields(fields, named);
    name_settings(settings, named);
    return PILEUS_OK;
}

pileus_status pileus_wsm5(pileus_context *context, const pileus_grid *grid,
                          const pileus_wsm5_fields *fields, const pileus_wsm5_settings *settings,
                          pileus_error *error) {
    named_arguments named;
    TRY(name_arguments(fields, settings, &named, error));
    return pileus_microphysics(context, grid, &named.fields, &named.settings, error);
}

/* A pileus_wsm5_state is a pileus_microphysics_state by another name. */
pileus_status pileus_wsm5_state_create(pileus_context *context, const pileus_grid *grid,
                                       const pileus_wsm5_fields *fields,
                                       const pileus_wsm5_settings *settings,
                                       pileus_wsm5_state **state, pileus_error *error) {
    named_arguments named;
    pileus_microphysics_state *made = NULL;
    pileus_status status = name_arguments(fields, settings, &named, error);
    THEN(status, pileus_microphysics_state_create(context, grid, &named.fields, &named.settings,
                                                  state ? &made : NULL, error));
    if (state)
        *state = (pileus_wsm5_state *)made;
    return status;
}

pileus_status pileus_wsm5_state_advance(pileus_wsm5_state *state, int steps, pileus_error *error) {
    return pileus_microphysics_state_advance((pileus_microphysics_state *)state, steps, error);
}

pileus_status pileus_wsm5_state_fetch(pileus_wsm5_state *state, pileus_error *error) {
    return pileus_microphysics_state_fetch((pileus_microphysics_state *)state, error);
}

void pileus_wsm5_state_destroy(pileus_wsm5_state *state) {
    pileus_microphysics_state_destroy((pileus_microphysics_state *)state);
}
