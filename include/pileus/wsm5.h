/* WSM5, the single-moment five-class microphysics of Hong, Dudhia and Chen (2004) and Hong and
 * Lim (2006), as WRF 4.2.2 to 4.7 computes it. Units are SI, except where stated. These are the
 * functions of pileus/microphysics.h for one scheme, with structs in place of names. */
#ifndef PILEUS_WSM5_H
#define PILEUS_WSM5_H

#include <stdbool.h>

#include "pileus/microphysics.h"

#define PILEUS_WSM5_MAX_LEVELS PILEUS_MICROPHYSICS_MAX_LEVELS
#define PILEUS_WSM5_MAX_DT PILEUS_MICROPHYSICS_MAX_DT

/* Separate arrays, all laid out by one pileus_grid. Their values are not checked: they must be
 * finite, and the temperature and the four fixed fields positive. A NaN in an advanced field stays.
 */
typedef struct pileus_wsm5_fields {
    pileus_memory memory;

    /* Advanced, by cell. */
    float *theta;                  /* dry potential temperature */
    float *qv, *qc, *qr, *qi, *qs; /* mixing ratios of vapour, cloud, rain, ice and snow */

    /* Fixed, by cell. */
    const float *density; /* of dry air */
    const float *pressure;
    const float *exner;
    const float *thickness;

    /* Optional (NULL), by column, in mm. Precipitation includes snow, and snow includes ice. */
    float *precipitation, *snowfall;           /* totals, which grow: WRF's RAINNC and SNOWNC */
    float *step_precipitation, *step_snowfall; /* of the last step: RAINNCV and SNOWNCV */
    float *frozen_fraction;                    /* of the last step, 0 to 1: SR */

    /* Optional (NULL), by cell, written from the state after the last step. */
    float *reflectivity; /* at 10 cm, in dBZ */
    float *cloud_radius, *ice_radius, *snow_radius;
} pileus_wsm5_fields;

/* Physical constants, for a host model that has its own. A zero takes WRF's value, given here. One
 * that is far from the values for Earth is refused, with its range. */
typedef struct pileus_wsm5_constants {
    float gas_ratio;      /* Rd/Rv: 287/461.6 */
    float r_vapour;       /* 461.6 */
    float cp_dry;         /* 1004.5 */
    float cp_vapour;      /* 1846.4 */
    float c_liquid;       /* 4190 */
    float c_ice;          /* 2106 */
    float t_melt;         /* 273.15; the triple point is 0.01 K warmer */
    float e_triple;       /* the vapour pressure there: 610.78 */
    float l_vaporisation; /* at t_melt: 2.5e6 */
    float l_sublimation;  /* 2.85e6 */
    float l_fusion;       /* 3.5e5 */
    float rho_reference;  /* of the air in which the fall speeds hold: 1.28 */
    float rho_water;      /* 1000 */
    float rho_snow;       /* 100 */
    float q_tiny;         /* the least mixing ratio that counts: 1e-15 */
} pileus_wsm5_constants;

typedef struct pileus_wsm5_settings {
    float dt;      /* seconds; a step of 180 s or more is cut into sub-steps of about 120 s */
    bool conserve; /* keep each column's water, where WRF's version makes and loses some */
    pileus_wsm5_constants constants;
} pileus_wsm5_settings;

/* As pileus_microphysics. Messages call precipitation rain, and snowfall snow. */
PILEUS_API pileus_status pileus_wsm5(pileus_context *context, const pileus_grid *grid,
                                     const pileus_wsm5_fields *fields,
                                     const pileus_wsm5_settings *settings, pileus_error *error);

/* As a pileus_microphysics_state. */
typedef struct pileus_wsm5_state pileus_wsm5_state;

PILEUS_API pileus_status pileus_wsm5_state_create(pileus_context *context, const pileus_grid *grid,
                                                  const pileus_wsm5_fields *fields,
                                                  const pileus_wsm5_settings *settings,
                                                  pileus_wsm5_state **state, pileus_error *error);

/* The same bits as `steps` calls of pileus_wsm5. */
PILEUS_API pileus_status pileus_wsm5_state_advance(pileus_wsm5_state *state, int steps,
                                                   pileus_error *error);

/* Brings the host arrays up to date. */
PILEUS_API pileus_status pileus_wsm5_state_fetch(pileus_wsm5_state *state, pileus_error *error);

/* Accepts NULL. It does not fetch. */
PILEUS_API void pileus_wsm5_state_destroy(pileus_wsm5_state *state);

#endif
