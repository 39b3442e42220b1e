/* The choices of a storm's dynamics. Units are SI. */
#ifndef DYNAMICS_SETTINGS_H
#define DYNAMICS_SETTINGS_H

#include <stdbool.h>

/* Numbered as WRF's km_opt. */
typedef enum mixing_scheme {
    MIXING_NONE = 0,
    MIXING_CONSTANT = 1,
    MIXING_ENERGY = 2, /* from prognostic turbulent energy */
    MIXING_SMAGORINSKY = 3
} mixing_scheme;

typedef struct mixing_settings {
    mixing_scheme scheme;
    bool isotropic;             /* one mixing length for all directions: mix_isotropic */
    bool full_fields;           /* otherwise only departures from the sounding mix vertically */
    float horizontal, vertical; /* the constant viscosities: khdif and kvdif */
    float prandtl;              /* viscosity over diffusivity */
    float c_s, c_k;
    float upper_bound; /* of K dt / spacing^2, where K is not constant */
} mixing_settings;

/* Each is 3 or 5. */
typedef struct advection_orders {
    int horizontal, vertical;
} advection_orders;

typedef struct surface_settings {
    float drag;        /* the stress is drag |U| U, with U the lowest wind over the ground */
    float heat_flux;   /* upward, in K m/s */
    float vapour_flux; /* upward, in kg/kg m/s */
} surface_settings;

typedef struct dynamics_settings {
    advection_orders momentum, scalars;
    mixing_settings mixing;
    surface_settings surface;
    float coriolis;         /* f, which acts on the departure from the sounding's wind */
    float nudged_speed;     /* at the centre of the updraft nudging */
    float critical_courant; /* beyond which w is damped; 0 if it is not */
} dynamics_settings;

#endif
