/* WSM5's empirical constants, in SI units, with the symbols of docs/wsm5.md. */
#ifndef WSM5_CONSTANTS_H
#define WSM5_CONSTANTS_H

#include "base/constants.h"

/* WRF's values of two that a caller may set. The kernels take these from wsm5_coefficients. */
#define RHO_SNOW 100.0f
#define Q_TINY 1e-15f

#define CLOUD_DROPLETS 3e8f /* Nc */
#define Q_TRACE 1e-9f
#define CONDUCTIVITY_PER_VISCOSITY 1414.0f

/* Where droplets reach a radius of 8 micrometres, and how fast they then turn to rain, for the
 * usual densities of air and water. */
#define CLOUD_THRESHOLD 5.026548e-4f
#define AUTOCONVERSION_RATE 6.773894f

/* N(D) = N0 exp(-D/S) particles per metre of diameter, each falling at a D^b F. */
#define RAIN_N0 8e6f
#define RAIN_A 841.9f
#define RAIN_SQRT_A 29.0155131f
#define RAIN_B 0.8f
#define SNOW_N0 2e6f
#define SNOW_A 11.72f
#define SNOW_SQRT_A 3.42344855f
#define SNOW_B 0.41f

/* Gamma(3 + b), Gamma(4 + b) and Gamma(2.5 + b/2) as WRF's truncated product gives them, which is
 * up to 0.1% low. The exact values would not agree with WRF. */
#define RAIN_GAMMA_AREA 4.6907897f
#define RAIN_GAMMA_MASS 17.817297f
#define RAIN_GAMMA_VENTILATION 1.8265905f
#define SNOW_GAMMA_AREA 3.0115650f
#define SNOW_GAMMA_MASS 10.265344f
#define SNOW_GAMMA_VENTILATION 1.5502995f

#endif
