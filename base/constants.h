/* The physical constants, with WRF's values, in SI units. A scheme's empirical constants stay with
 * the scheme.
 *
 * The plain names are floats, as the kernels compute in single precision. Code that computes in
 * double precision takes the names that end in _D: (double)9.81f is not 9.81. */
#ifndef BASE_CONSTANTS_H
#define BASE_CONSTANTS_H

#define GRAVITY_D 9.81
#define EARTH_RADIUS_D 6370e3
#define P_REFERENCE_D 1e5      /* the pressure to which potential temperature refers */
#define R_DRY_D 287.0          /* the gas constant of dry air */
#define R_VAPOUR_D 461.6       /* the gas constant of water vapour */
#define CP_DRY_D 1004.5        /* the specific heat of dry air at constant pressure */
#define T_MELT_D 273.15        /* 0 degrees Celsius */
#define E_TRIPLE_D 610.78      /* the vapour pressure at the triple point of water */
#define L_VAPORISATION_D 2.5e6 /* the latent heat at T_MELT */

#define GRAVITY ((float)GRAVITY_D)
#define P_REFERENCE ((float)P_REFERENCE_D)
#define R_DRY ((float)R_DRY_D)
#define R_VAPOUR ((float)R_VAPOUR_D)
#define CP_DRY ((float)CP_DRY_D)
#define T_MELT ((float)T_MELT_D)
#define E_TRIPLE ((float)E_TRIPLE_D)
#define L_VAPORISATION ((float)L_VAPORISATION_D)

/* The specific heats of water's three phases, and the other latent heats at T_MELT. */
#define CP_VAPOUR 1846.4f
#define C_LIQUID 4190.0f
#define C_ICE 2106.0f
#define L_SUBLIMATION 2.85e6f
#define L_FUSION 3.5e5f

#define RHO_REFERENCE 1.28f /* the density of the air for which fall speeds are given */
#define RHO_WATER 1000.0f
#define RHO_ICE 900.0f

/* Bolton's (1980) saturation pressure over water: E0 exp(A (T - T_MELT) / (T - T1)). */
#define BOLTON_E0_D 611.2
#define BOLTON_A_D 17.67
#define BOLTON_T1_D 29.65
#define BOLTON_E0 ((float)BOLTON_E0_D)
#define BOLTON_A ((float)BOLTON_A_D)
#define BOLTON_T1 ((float)BOLTON_T1_D)

#endif
