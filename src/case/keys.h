/* Every key that Pileus uses, as docs/cases.md describes them. Units are SI, but for WRF's times.
 */
#ifndef CASE_KEYS_H
#define CASE_KEYS_H

#include <math.h>

#include "src/case/case.h"

typedef enum key_flag {
    WHOLE = 1,
    REAL = 2,
    LOGICAL = 4,
    TEXT = 8,
    LIST = 16,     /* otherwise one value, or WRF's one for each domain */
    REQUIRED = 32, /* it has no default */
    FREE = 64,     /* it may change when a run is resumed */
    SINGLE = 128,  /* WRF has one value of it for all domains */
    AMOUNT = 256,  /* a whole number that is no date and no choice, so a comma may be within it */
    ACROSS = 512   /* a length along x or y */
} key_flag;

#define DERIVED NAN /* a default that depends on other keys */
#define FAR 1e8     /* in metres */

/* KEY(group, name, flags, default, least, most) */
#define CASE_KEYS(KEY)                                                                             \
    KEY(time_control, run_days, WHOLE | FREE | SINGLE, 0, 0, 36500)                                \
    KEY(time_control, run_hours, WHOLE | FREE | SINGLE, 0, 0, 1e6)                                 \
    KEY(time_control, run_minutes, WHOLE | FREE | SINGLE, 0, 0, 1e8)                               \
    KEY(time_control, run_seconds, WHOLE | FREE | SINGLE, 0, 0, 1e9)                               \
    KEY(time_control, start_year, WHOLE, 1, 1, 9999)                                               \
    KEY(time_control, start_month, WHOLE, 1, 1, 12)                                                \
    KEY(time_control, start_day, WHOLE, 1, 1, 31)                                                  \
    KEY(time_control, start_hour, WHOLE, 0, 0, 1e6)                                                \
    KEY(time_control, start_minute, WHOLE, 0, 0, 1e8)                                              \
    KEY(time_control, start_second, WHOLE, 0, 0, 1e9)                                              \
    KEY(time_control, end_year, WHOLE | FREE, DERIVED, 0, 9999)                                    \
    KEY(time_control, end_month, WHOLE | FREE, DERIVED, 0, 12)                                     \
    KEY(time_control, end_day, WHOLE | FREE, DERIVED, 0, 1e4)                                      \
    KEY(time_control, end_hour, WHOLE | FREE, 0, 0, 1e6)                                           \
    KEY(time_control, end_minute, WHOLE | FREE, 0, 0, 1e8)                                         \
    KEY(time_control, end_second, WHOLE | FREE, 0, 0, 1e9)                                         \
    KEY(time_control, history_interval, WHOLE | AMOUNT, 0, 0, 1e8)                                 \
    KEY(time_control, history_interval_d, WHOLE | AMOUNT, 0, 0, 36500)                             \
    KEY(time_control, history_interval_h, WHOLE | AMOUNT, 0, 0, 1e6)                               \
    KEY(time_control, history_interval_m, WHOLE | AMOUNT, 0, 0, 1e8)                               \
    KEY(time_control, history_interval_s, WHOLE | AMOUNT, 0, 0, 1e9)                               \
    KEY(time_control, frames_per_outfile, WHOLE, 1, 1, 1e9)                                        \
    KEY(time_control, restart, LOGICAL | FREE, 0, 0, 1)                                            \
    KEY(time_control, restart_interval, WHOLE | FREE | SINGLE, 0, 0, 1e9)                          \
    KEY(time_control, restart_interval_d, WHOLE | FREE | SINGLE, 0, 0, 36500)                      \
    KEY(time_control, restart_interval_h, WHOLE | FREE | SINGLE, 0, 0, 1e6)                        \
    KEY(time_control, restart_interval_m, WHOLE | FREE | SINGLE, 0, 0, 1e8)                        \
    KEY(time_control, restart_interval_s, WHOLE | FREE | SINGLE, 0, 0, 1e9)                        \
    KEY(domains, time_step, REAL | REQUIRED | SINGLE, 0, 0, 3600)                                  \
    KEY(domains, time_step_fract_num, WHOLE | SINGLE, 0, 0, 1e6)                                   \
    KEY(domains, time_step_fract_den, WHOLE | SINGLE, 1, 0, 1e6)                                   \
    KEY(domains, e_we, WHOLE | REQUIRED | AMOUNT, 0, 2, MOST_CELLS + 1)                            \
    KEY(domains, e_sn, WHOLE | REQUIRED | AMOUNT, 0, 2, MOST_CELLS + 1)                            \
    KEY(domains, e_vert, WHOLE | REQUIRED | AMOUNT, 0, LEAST_CELLS + 1, MOST_LEVELS + 1)           \
    KEY(domains, dx, REAL | REQUIRED, 0, 0.1, 1e5)                                                 \
    KEY(domains, dy, REAL, DERIVED, 0.1, 1e5)                                                      \
    KEY(domains, ztop, REAL | REQUIRED, 0, 100, 5e4)                                               \
    KEY(physics, mp_physics, WHOLE | REQUIRED, 0, -1e3, 1e3)                                       \
    KEY(physics, isfflx, WHOLE, 1, 0, 2)                                                           \
    KEY(dynamics, diff_opt, WHOLE, 2, 0, 2)                                                        \
    KEY(dynamics, km_opt, WHOLE, DERIVED, -1e3, 1e3)                                               \
    KEY(dynamics, khdif, REAL, 0, 0, 1e6)                                                          \
    KEY(dynamics, kvdif, REAL, 0, 0, 1e6)                                                          \
    KEY(dynamics, c_s, REAL, 0.25, 0, 2)                                                           \
    KEY(dynamics, c_k, REAL, 0.15, 0.01, 2)                                                        \
    KEY(dynamics, mix_isotropic, WHOLE, 0, 0, 1)                                                   \
    KEY(dynamics, mix_full_fields, LOGICAL, 0, 0, 1)                                               \
    KEY(dynamics, mix_upper_bound, REAL, 0.1, 0, 0.25)                                             \
    KEY(dynamics, tke_drag_coefficient, REAL, 0, 0, 0.1)                                           \
    KEY(dynamics, tke_heat_flux, REAL, 0, -2, 2)                                                   \
    KEY(dynamics, damp_opt, WHOLE, 0, -1e3, 1e3)                                                   \
    KEY(dynamics, zdamp, REAL, 5000, 0, FAR)                                                       \
    KEY(dynamics, dampcoef, REAL, 0.2, 0, 100)                                                     \
    KEY(dynamics, h_mom_adv_order, WHOLE, 5, -1e3, 1e3)                                            \
    KEY(dynamics, v_mom_adv_order, WHOLE, 3, -1e3, 1e3)                                            \
    KEY(dynamics, h_sca_adv_order, WHOLE, 5, -1e3, 1e3)                                            \
    KEY(dynamics, v_sca_adv_order, WHOLE, 3, -1e3, 1e3)                                            \
    KEY(dynamics, pert_coriolis, LOGICAL, 1, 0, 1)                                                 \
    KEY(bdy_control, periodic_x, LOGICAL, 0, 0, 1)                                                 \
    KEY(bdy_control, periodic_y, LOGICAL, 0, 0, 1)                                                 \
    KEY(bdy_control, symmetric_xs, LOGICAL, 0, 0, 1)                                               \
    KEY(bdy_control, symmetric_xe, LOGICAL, 0, 0, 1)                                               \
    KEY(bdy_control, symmetric_ys, LOGICAL, 0, 0, 1)                                               \
    KEY(bdy_control, symmetric_ye, LOGICAL, 0, 0, 1)                                               \
    KEY(bdy_control, open_xs, LOGICAL, 0, 0, 1)                                                    \
    KEY(bdy_control, open_xe, LOGICAL, 0, 0, 1)                                                    \
    KEY(bdy_control, open_ys, LOGICAL, 0, 0, 1)                                                    \
    KEY(bdy_control, open_ye, LOGICAL, 0, 0, 1)                                                    \
    KEY(ideal, ideal_case, WHOLE, 0, -1e3, 1e3)                                                    \
    KEY(pileus, sounding, TEXT | FREE, DERIVED, 0, 0)                                              \
    KEY(pileus, extend_sounding, LOGICAL, 0, 0, 1)                                                 \
    KEY(pileus, stretch_x, REAL, 1, 1, 1.3)                                                        \
    KEY(pileus, stretch_y, REAL, 1, 1, 1.3)                                                        \
    KEY(pileus, even_cells_x, WHOLE, 0, 0, MOST_CELLS)                                             \
    KEY(pileus, even_cells_y, WHOLE, 0, 0, MOST_CELLS)                                             \
    KEY(pileus, dx_greatest, REAL, DERIVED, 0.1, 1e6)                                              \
    KEY(pileus, dy_greatest, REAL, DERIVED, 0.1, 1e6)                                              \
    KEY(pileus, dz_lowest, REAL, DERIVED, 0.1, 1e4)                                                \
    KEY(pileus, dz_greatest, REAL, DERIVED, 0.1, 5e4)                                              \
    KEY(pileus, z_faces, REAL | LIST, DERIVED, 0, 5e4)                                             \
    KEY(pileus, frame_u, REAL, 0, -200, 200)                                                       \
    KEY(pileus, frame_v, REAL, 0, -200, 200)                                                       \
    KEY(pileus, coriolis, REAL, 0, -0.01, 0.01)                                                    \
    KEY(pileus, prandtl, REAL, 1.0 / 3.0, 0.01, 100)                                               \
    KEY(pileus, conserve, LOGICAL, 1, 0, 1)                                                        \
    KEY(pileus, surface_drag, REAL, DERIVED, 0, 0.1)                                               \
    KEY(pileus, surface_heat_flux, REAL, DERIVED, -2, 2)                                           \
    KEY(pileus, surface_vapour_flux, REAL, 0, -0.002, 0.002)                                       \
    KEY(pileus, bubble_x, REAL | LIST | ACROSS, DERIVED, -FAR, FAR)                                \
    KEY(pileus, bubble_y, REAL | LIST | ACROSS, DERIVED, -FAR, FAR)                                \
    KEY(pileus, bubble_z, REAL | LIST, DERIVED, -FAR, FAR)                                         \
    KEY(pileus, bubble_radius_x, REAL | LIST | ACROSS, DERIVED, 0, FAR)                            \
    KEY(pileus, bubble_radius_y, REAL | LIST | ACROSS, DERIVED, 0, FAR)                            \
    KEY(pileus, bubble_radius_z, REAL | LIST, DERIVED, 0, FAR)                                     \
    KEY(pileus, bubble_amplitude, REAL | LIST, DERIVED, -50, 50)                                   \
    KEY(pileus, bubble_is_temperature, LOGICAL | LIST, DERIVED, 0, 1)                              \
    KEY(pileus, cold_pool_amplitude, REAL, 0, -50, 0)                                              \
    KEY(pileus, cold_pool_depth, REAL, 2500, 0.1, 5e4)                                             \
    KEY(pileus, cold_pool_west, REAL, -INFINITY, -FAR, FAR)                                        \
    KEY(pileus, cold_pool_east, REAL, INFINITY, -FAR, FAR)                                         \
    KEY(pileus, cold_pool_south, REAL, -INFINITY, -FAR, FAR)                                       \
    KEY(pileus, cold_pool_north, REAL, INFINITY, -FAR, FAR)                                        \
    KEY(pileus, noise_amplitude, REAL, 0, 0, 10)                                                   \
    KEY(pileus, noise_top, REAL, INFINITY, 0, FAR)                                                 \
    KEY(pileus, noise_seed, WHOLE, 1, 0, 1e14)                                                     \
    KEY(pileus, tracer_west, REAL | LIST | ACROSS, -INFINITY, -FAR, FAR)                           \
    KEY(pileus, tracer_east, REAL | LIST | ACROSS, INFINITY, -FAR, FAR)                            \
    KEY(pileus, tracer_south, REAL | LIST | ACROSS, -INFINITY, -FAR, FAR)                          \
    KEY(pileus, tracer_north, REAL | LIST | ACROSS, INFINITY, -FAR, FAR)                           \
    KEY(pileus, tracer_bottom, REAL | LIST, -INFINITY, -FAR, FAR)                                  \
    KEY(pileus, tracer_top, REAL | LIST, INFINITY, -FAR, FAR)                                      \
    KEY(pileus, history_fields, TEXT | LIST, DERIVED, 0, 0)                                        \
    KEY(pileus, stats_interval_s, WHOLE, 60, 0, 1e9)                                               \
    KEY(pileus, latitude, REAL, 0, -85, 85)                                                        \
    KEY(pileus, longitude, REAL, 0, -180, 180)

#endif
