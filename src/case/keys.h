/* Every key that Pileus uses, as docs/cases.md describes them. Units are SI, but for WRF's times.
 * A new key is a row here, which gives case_settings a member of that name. The row is all that
 * reading, checking, --set and resuming need. Its default must do what Pileus did without the key,
 * because runs stored before the key existed are resumed with that default. */
#ifndef CASE_KEYS_H
#define CASE_KEYS_H

#include <math.h>

#include "src/case/coarsening.h"

typedef enum key_flag {
    WHOLE = 1,
    REAL = 2,
    LOGICAL = 4,
    TEXT = 8,
    LIST = 16,      /* without this, only the first value is used: that of WRF's outer domain */
    REQUIRED = 32,  /* it has no default */
    FREE = 64,      /* it may change when a run is resumed */
    SINGLE = 128,   /* WRF has one value of it for all domains */
    AMOUNT = 256,   /* a count, which a user may write with a comma between thousands */
    ACROSS = 512,   /* a length along x or y */
    WATCHES = 1024, /* it cannot change the flow, so a replay may change it */
    STARTS = 2048,  /* it shapes the first state or the sounding, so a branch may not change it */
    PACES = 4096,   /* it sets the length of the steps, which a resumed run may change */
    /* Runs were stored while it could be given but was not recorded, so they agree with any value.
     */
    ADOPTED = 1 << 16,
    SELDOM = 1 << 17 /* an identity has it only if it is not the default */
} key_flag;

/* The step in parts.h that uses a key. A step is skipped if one of its keys has a bad value. */
typedef enum case_part {
    PART_OUTPUT,
    PART_SIDES,
    PART_PHYSICS,
    PART_CLOCK,
    PART_GRID,
    PART_TERRAIN,
    PART_START,
    PART_PARCELS,
    PART_BASE_STATE
} case_part;

#define DERIVED NAN /* a default that depends on other keys */
#define FAR 1e8     /* in metres */

/* KEY(group, name, part, flags, default, least, most) */
#define CASE_KEYS(KEY)                                                                             \
    KEY(time_control, run_days, CLOCK, WHOLE | FREE | SINGLE, 0, 0, 36500)                         \
    KEY(time_control, run_hours, CLOCK, WHOLE | FREE | SINGLE, 0, 0, 1e6)                          \
    KEY(time_control, run_minutes, CLOCK, WHOLE | FREE | SINGLE, 0, 0, 1e8)                        \
    KEY(time_control, run_seconds, CLOCK, WHOLE | FREE | SINGLE, 0, 0, 1e9)                        \
    KEY(time_control, start_year, CLOCK, WHOLE, 1, 1, 9999)                                        \
    KEY(time_control, start_month, CLOCK, WHOLE, 1, 1, 12)                                         \
    KEY(time_control, start_day, CLOCK, WHOLE, 1, 1, 31)                                           \
    KEY(time_control, start_hour, CLOCK, WHOLE, 0, 0, 1e6)                                         \
    KEY(time_control, start_minute, CLOCK, WHOLE, 0, 0, 1e8)                                       \
    KEY(time_control, start_second, CLOCK, WHOLE, 0, 0, 1e9)                                       \
    KEY(time_control, end_year, CLOCK, WHOLE | FREE, DERIVED, 0, 9999)                             \
    KEY(time_control, end_month, CLOCK, WHOLE | FREE, DERIVED, 0, 12)                              \
    KEY(time_control, end_day, CLOCK, WHOLE | FREE, DERIVED, 0, 1e4)                               \
    KEY(time_control, end_hour, CLOCK, WHOLE | FREE, 0, 0, 1e6)                                    \
    KEY(time_control, end_minute, CLOCK, WHOLE | FREE, 0, 0, 1e8)                                  \
    KEY(time_control, end_second, CLOCK, WHOLE | FREE, 0, 0, 1e9)                                  \
    KEY(time_control, history_interval, CLOCK, WHOLE | AMOUNT, 0, 0, 1e8)                          \
    KEY(time_control, history_interval_d, CLOCK, WHOLE | AMOUNT, 0, 0, 36500)                      \
    KEY(time_control, history_interval_h, CLOCK, WHOLE | AMOUNT, 0, 0, 1e6)                        \
    KEY(time_control, history_interval_m, CLOCK, WHOLE | AMOUNT, 0, 0, 1e8)                        \
    KEY(time_control, history_interval_s, CLOCK, WHOLE | AMOUNT, 0, 0, 1e9)                        \
    KEY(time_control, frames_per_outfile, OUTPUT, WHOLE, 1, 1, 1e9)                                \
    KEY(time_control, restart, OUTPUT, LOGICAL | FREE, 0, 0, 1)                                    \
    KEY(time_control, restart_interval, CLOCK, WHOLE | FREE | SINGLE, 0, 0, 1e9)                   \
    KEY(time_control, restart_interval_d, CLOCK, WHOLE | FREE | SINGLE, 0, 0, 36500)               \
    KEY(time_control, restart_interval_h, CLOCK, WHOLE | FREE | SINGLE, 0, 0, 1e6)                 \
    KEY(time_control, restart_interval_m, CLOCK, WHOLE | FREE | SINGLE, 0, 0, 1e8)                 \
    KEY(time_control, restart_interval_s, CLOCK, WHOLE | FREE | SINGLE, 0, 0, 1e9)                 \
    KEY(domains, time_step, CLOCK, REAL | REQUIRED | SINGLE | PACES, 0, 0, 3600)                   \
    KEY(domains, time_step_fract_num, CLOCK, WHOLE | SINGLE | PACES, 0, 0, 1e6)                    \
    KEY(domains, time_step_fract_den, CLOCK, WHOLE | SINGLE | PACES, 1, 0, 1e6)                    \
    KEY(domains, use_adaptive_time_step, CLOCK, LOGICAL | PACES, 0, 0, 1)                          \
    KEY(domains, target_cfl, CLOCK, REAL | PACES, 1.2, 0.01, 10)                                   \
    KEY(domains, target_hcfl, CLOCK, REAL | PACES, 0.84, 0.01, 10)                                 \
    KEY(domains, max_step_increase_pct, CLOCK, WHOLE | PACES, 5, 0, 1000)                          \
    KEY(domains, starting_time_step, CLOCK, REAL | PACES, -1, -1, 1e6)                             \
    KEY(domains, starting_time_step_den, CLOCK, WHOLE | PACES, 0, 0, 1e6)                          \
    KEY(domains, max_time_step, CLOCK, REAL | PACES, -1, -1, 1e6)                                  \
    KEY(domains, max_time_step_den, CLOCK, WHOLE | PACES, 0, 0, 1e6)                               \
    KEY(domains, min_time_step, CLOCK, REAL | PACES, -1, -1, 1e6)                                  \
    KEY(domains, min_time_step_den, CLOCK, WHOLE | PACES, 0, 0, 1e6)                               \
    KEY(domains, e_we, GRID, WHOLE | REQUIRED | AMOUNT, 0, 2, MOST_CELLS + 1)                      \
    KEY(domains, e_sn, GRID, WHOLE | REQUIRED | AMOUNT, 0, 2, MOST_CELLS + 1)                      \
    KEY(domains, e_vert, GRID, WHOLE | REQUIRED | AMOUNT, 0, LEAST_CELLS + 1, MOST_LEVELS + 1)     \
    KEY(domains, dx, GRID, REAL | REQUIRED, 0, 0.1, 1e5)                                           \
    KEY(domains, dy, GRID, REAL, DERIVED, 0.1, 1e5)                                                \
    KEY(domains, ztop, GRID, REAL | REQUIRED, 0, 100, 5e4)                                         \
    KEY(domains, eta_levels, GRID, REAL | LIST, -1, -1, 1)                                         \
    KEY(physics, mp_physics, PHYSICS, WHOLE | REQUIRED, 0, -1e3, 1e3)                              \
    KEY(physics, sf_sfclay_physics, PHYSICS, WHOLE, 0, -1e3, 1e3)                                  \
    KEY(physics, isfflx, PHYSICS, WHOLE, 1, 0, 2)                                                  \
    KEY(dynamics, diff_opt, PHYSICS, WHOLE, 2, 0, 2)                                               \
    KEY(dynamics, km_opt, PHYSICS, WHOLE, DERIVED, -1e3, 1e3)                                      \
    KEY(dynamics, khdif, PHYSICS, REAL, 0, 0, 1e6)                                                 \
    KEY(dynamics, kvdif, PHYSICS, REAL, 0, 0, 1e6)                                                 \
    KEY(dynamics, c_s, PHYSICS, REAL, 0.25, 0, 2)                                                  \
    KEY(dynamics, c_k, PHYSICS, REAL, 0.15, 0.01, 2)                                               \
    KEY(dynamics, mix_isotropic, PHYSICS, WHOLE, 0, 0, 1)                                          \
    KEY(dynamics, mix_full_fields, PHYSICS, LOGICAL, 0, 0, 1)                                      \
    KEY(dynamics, mix_upper_bound, PHYSICS, REAL, 0.1, 0, 0.25)                                    \
    KEY(dynamics, tke_drag_coefficient, PHYSICS, REAL, 0, 0, 0.1)                                  \
    KEY(dynamics, tke_heat_flux, PHYSICS, REAL, 0, -2, 2)                                          \
    KEY(dynamics, damp_opt, BASE_STATE, WHOLE, 0, -1e3, 1e3)                                       \
    KEY(dynamics, zdamp, BASE_STATE, REAL, 5000, 0, FAR)                                           \
    KEY(dynamics, dampcoef, BASE_STATE, REAL, 0.2, 0, 100)                                         \
    KEY(dynamics, w_damping, PHYSICS, WHOLE, 0, 0, 1)                                              \
    KEY(dynamics, w_crit_cfl, PHYSICS, REAL, 1, 0.1, 10)                                           \
    KEY(dynamics, h_mom_adv_order, PHYSICS, WHOLE, 5, -1e3, 1e3)                                   \
    KEY(dynamics, v_mom_adv_order, PHYSICS, WHOLE, 3, -1e3, 1e3)                                   \
    KEY(dynamics, h_sca_adv_order, PHYSICS, WHOLE, 5, -1e3, 1e3)                                   \
    KEY(dynamics, v_sca_adv_order, PHYSICS, WHOLE, 3, -1e3, 1e3)                                   \
    KEY(dynamics, moist_adv_opt, PHYSICS, WHOLE, 1, -1e3, 1e3)                                     \
    KEY(dynamics, scalar_adv_opt, PHYSICS, WHOLE | ADOPTED, 1, 0, 4)                               \
    KEY(dynamics, tke_adv_opt, PHYSICS, WHOLE, 1, -1e3, 1e3)                                       \
    KEY(dynamics, tracer_adv_opt, PHYSICS, WHOLE | ADOPTED, 2, -1e3, 1e3)                          \
    KEY(dynamics, diff_6th_opt, PHYSICS, WHOLE, 0, 0, 2)                                           \
    KEY(dynamics, diff_6th_factor, PHYSICS, REAL | ADOPTED, 0.12, 0, 1)                            \
    KEY(dynamics, moist_mix6_off, PHYSICS, LOGICAL | ADOPTED, 0, 0, 1)                             \
    KEY(dynamics, scalar_mix6_off, PHYSICS, LOGICAL | ADOPTED, 0, 0, 1)                            \
    KEY(dynamics, tke_mix6_off, PHYSICS, LOGICAL | ADOPTED, 0, 0, 1)                               \
    KEY(dynamics, tracer_mix6_off, PHYSICS, LOGICAL | ADOPTED, 0, 0, 1)                            \
    KEY(dynamics, pert_coriolis, PHYSICS, LOGICAL, 1, 0, 1)                                        \
    KEY(bdy_control, periodic_x, SIDES, LOGICAL, 0, 0, 1)                                          \
    KEY(bdy_control, periodic_y, SIDES, LOGICAL, 0, 0, 1)                                          \
    KEY(bdy_control, symmetric_xs, SIDES, LOGICAL, 0, 0, 1)                                        \
    KEY(bdy_control, symmetric_xe, SIDES, LOGICAL, 0, 0, 1)                                        \
    KEY(bdy_control, symmetric_ys, SIDES, LOGICAL, 0, 0, 1)                                        \
    KEY(bdy_control, symmetric_ye, SIDES, LOGICAL, 0, 0, 1)                                        \
    KEY(bdy_control, open_xs, SIDES, LOGICAL, 0, 0, 1)                                             \
    KEY(bdy_control, open_xe, SIDES, LOGICAL, 0, 0, 1)                                             \
    KEY(bdy_control, open_ys, SIDES, LOGICAL, 0, 0, 1)                                             \
    KEY(bdy_control, open_ye, SIDES, LOGICAL, 0, 0, 1)                                             \
    KEY(ideal, ideal_case, START, WHOLE, 0, -1e3, 1e3)                                             \
    KEY(pileus, sounding, BASE_STATE, TEXT | FREE | STARTS, DERIVED, 0, 0)                         \
    KEY(pileus, extend_sounding, BASE_STATE, LOGICAL | STARTS, 0, 0, 1)                            \
    KEY(pileus, shear_scale, BASE_STATE, REAL | STARTS, 1, 0, 10)                                  \
    KEY(pileus, vapour_scale, BASE_STATE, REAL | STARTS, 1, 0, 10)                                 \
    KEY(pileus, initial_state, START, TEXT | STARTS, DERIVED, 0, 0)                                \
    KEY(pileus, stretch_x, GRID, REAL, 1, 1, 1.3)                                                  \
    KEY(pileus, stretch_y, GRID, REAL, 1, 1, 1.3)                                                  \
    KEY(pileus, even_cells_x, GRID, WHOLE, 0, 0, MOST_CELLS)                                       \
    KEY(pileus, even_cells_y, GRID, WHOLE, 0, 0, MOST_CELLS)                                       \
    KEY(pileus, dx_greatest, GRID, REAL, DERIVED, 0.1, 1e6)                                        \
    KEY(pileus, dy_greatest, GRID, REAL, DERIVED, 0.1, 1e6)                                        \
    KEY(pileus, dz_lowest, GRID, REAL, DERIVED, 0.1, 1e4)                                          \
    KEY(pileus, dz_greatest, GRID, REAL, DERIVED, 0.1, 5e4)                                        \
    KEY(pileus, z_faces, GRID, REAL | LIST, DERIVED, 0, 5e4)                                       \
    KEY(pileus, hill_shape, TERRAIN, TEXT | STARTS, DERIVED, 0, 0)                                 \
    KEY(pileus, hill_height, TERRAIN, REAL | STARTS | SELDOM, DERIVED, 0, 1e4)                     \
    KEY(pileus, hill_half_width, TERRAIN, REAL | STARTS | SELDOM, DERIVED, 0.1, FAR)               \
    KEY(pileus, hill_wavelength, TERRAIN, REAL | STARTS | SELDOM, DERIVED, 0.1, FAR)               \
    KEY(pileus, hill_x, TERRAIN, REAL | STARTS | SELDOM, DERIVED, -FAR, FAR)                       \
    KEY(pileus, hill_y, TERRAIN, REAL | STARTS | SELDOM, DERIVED, -FAR, FAR)                       \
    KEY(pileus, terrain_file, TERRAIN, TEXT | FREE | STARTS, DERIVED, 0, 0)                        \
    KEY(pileus, terrain_smoothing, TERRAIN, WHOLE | STARTS | SELDOM, 0, 0, 100)                    \
    KEY(pileus, terrain_blend_cells, TERRAIN, WHOLE | STARTS | SELDOM, DERIVED, 0, MOST_CELLS)     \
    KEY(pileus, side_damping_width, PHYSICS, REAL | SELDOM, 0, 0, FAR)                             \
    KEY(pileus, side_damping_rate, PHYSICS, REAL | SELDOM, DERIVED, 0, 100)                        \
    KEY(pileus, pressure_depth, PHYSICS, WHOLE | SELDOM, 0, 0, MOST_PRESSURE_DEPTH)                \
    KEY(pileus, frame_u, PHYSICS, REAL, 0, -200, 200)                                              \
    KEY(pileus, frame_v, PHYSICS, REAL, 0, -200, 200)                                              \
    KEY(pileus, follow_storm, PHYSICS, LOGICAL, 0, 0, 1)                                           \
    KEY(pileus, follow_left_mover, PHYSICS, LOGICAL, DERIVED, 0, 1)                                \
    KEY(pileus, follow_start_u, PHYSICS, REAL, DERIVED, -200, 200)                                 \
    KEY(pileus, follow_start_v, PHYSICS, REAL, DERIVED, -200, 200)                                 \
    KEY(pileus, updraft_nudging, START, LOGICAL, 0, 0, 1)                                          \
    KEY(pileus, nudging_x, START, REAL, DERIVED, -FAR, FAR)                                        \
    KEY(pileus, nudging_y, START, REAL, DERIVED, -FAR, FAR)                                        \
    KEY(pileus, nudging_z, START, REAL, 1500, -FAR, FAR)                                           \
    KEY(pileus, nudging_radius_x, START, REAL, 10000, 0, FAR)                                      \
    KEY(pileus, nudging_radius_y, START, REAL, 10000, 0, FAR)                                      \
    KEY(pileus, nudging_radius_z, START, REAL, 1500, 0, FAR)                                       \
    KEY(pileus, nudging_speed, START, REAL, 10, 0.01, 100)                                         \
    KEY(pileus, nudging_rate, START, REAL, 0.5, 1e-6, 100)                                         \
    KEY(pileus, nudging_fade_s, START, REAL, DERIVED, 0, 1e9)                                      \
    KEY(pileus, nudging_end_s, START, REAL, DERIVED, 0, 1e9)                                       \
    KEY(pileus, coriolis, PHYSICS, REAL, 0, -0.01, 0.01)                                           \
    KEY(pileus, prandtl, PHYSICS, REAL, 1.0 / 3.0, 0.01, 100)                                      \
    KEY(pileus, conserve, PHYSICS, LOGICAL, 1, 0, 1)                                               \
    KEY(pileus, surface_drag, PHYSICS, REAL, DERIVED, 0, 0.1)                                      \
    KEY(pileus, roughness_length, PHYSICS, REAL, 0.1, 1e-6, 10)                                    \
    KEY(pileus, surface_heat_flux, PHYSICS, REAL, DERIVED, -2, 2)                                  \
    KEY(pileus, surface_vapour_flux, PHYSICS, REAL, 0, -0.002, 0.002)                              \
    KEY(pileus, bubble_x, START, REAL | LIST | ACROSS, DERIVED, -FAR, FAR)                         \
    KEY(pileus, bubble_y, START, REAL | LIST | ACROSS, DERIVED, -FAR, FAR)                         \
    KEY(pileus, bubble_z, START, REAL | LIST, DERIVED, -FAR, FAR)                                  \
    KEY(pileus, bubble_radius_x, START, REAL | LIST | ACROSS, DERIVED, 0, FAR)                     \
    KEY(pileus, bubble_radius_y, START, REAL | LIST | ACROSS, DERIVED, 0, FAR)                     \
    KEY(pileus, bubble_radius_z, START, REAL | LIST, DERIVED, 0, FAR)                              \
    KEY(pileus, bubble_amplitude, START, REAL | LIST, DERIVED, -50, 50)                            \
    KEY(pileus, bubble_is_temperature, START, LOGICAL | LIST, DERIVED, 0, 1)                       \
    KEY(pileus, cold_pool_amplitude, START, REAL, 0, -50, 0)                                       \
    KEY(pileus, cold_pool_depth, START, REAL, 2500, 0.1, 5e4)                                      \
    KEY(pileus, cold_pool_west, START, REAL, -INFINITY, -FAR, FAR)                                 \
    KEY(pileus, cold_pool_east, START, REAL, INFINITY, -FAR, FAR)                                  \
    KEY(pileus, cold_pool_south, START, REAL, -INFINITY, -FAR, FAR)                                \
    KEY(pileus, cold_pool_north, START, REAL, INFINITY, -FAR, FAR)                                 \
    KEY(pileus, noise_amplitude, START, REAL, 0, 0, 10)                                            \
    KEY(pileus, noise_top, START, REAL, INFINITY, 0, FAR)                                          \
    KEY(pileus, noise_seed, START, WHOLE, 1, 0, 1e14)                                              \
    KEY(pileus, tracer_west, START, REAL | LIST | ACROSS, -INFINITY, -FAR, FAR)                    \
    KEY(pileus, tracer_east, START, REAL | LIST | ACROSS, INFINITY, -FAR, FAR)                     \
    KEY(pileus, tracer_south, START, REAL | LIST | ACROSS, -INFINITY, -FAR, FAR)                   \
    KEY(pileus, tracer_north, START, REAL | LIST | ACROSS, INFINITY, -FAR, FAR)                    \
    KEY(pileus, tracer_bottom, START, REAL | LIST, -INFINITY, -FAR, FAR)                           \
    KEY(pileus, tracer_top, START, REAL | LIST, INFINITY, -FAR, FAR)                               \
    KEY(pileus, history_fields, OUTPUT, TEXT | LIST, DERIVED, 0, 0)                                \
    KEY(pileus, keep_checkpoint_interval, CLOCK, WHOLE | FREE, 0, 0, 1e8)                          \
    KEY(pileus, stats_interval_s, CLOCK, WHOLE, 60, 0, 1e9)                                        \
    KEY(pileus, parcels, PARCELS, TEXT | FREE | WATCHES, DERIVED, 0, 0)                            \
    KEY(pileus, parcel_west, PARCELS, REAL | WATCHES, DERIVED, 0, FAR)                             \
    KEY(pileus, parcel_east, PARCELS, REAL | WATCHES, DERIVED, 0, FAR)                             \
    KEY(pileus, parcel_south, PARCELS, REAL | WATCHES, DERIVED, 0, FAR)                            \
    KEY(pileus, parcel_north, PARCELS, REAL | WATCHES, DERIVED, 0, FAR)                            \
    KEY(pileus, parcel_bottom, PARCELS, REAL | WATCHES, DERIVED, 0, FAR)                           \
    KEY(pileus, parcel_top, PARCELS, REAL | WATCHES, DERIVED, 0, FAR)                              \
    KEY(pileus, parcel_count_x, PARCELS, WHOLE | AMOUNT | WATCHES, DERIVED, 1, MOST_PARCELS)       \
    KEY(pileus, parcel_count_y, PARCELS, WHOLE | AMOUNT | WATCHES, DERIVED, 1, MOST_PARCELS)       \
    KEY(pileus, parcel_count_z, PARCELS, WHOLE | AMOUNT | WATCHES, DERIVED, 1, MOST_PARCELS)       \
    KEY(pileus, parcel_spacing_x, PARCELS, REAL | WATCHES, DERIVED, 0.01, FAR)                     \
    KEY(pileus, parcel_spacing_y, PARCELS, REAL | WATCHES, DERIVED, 0.01, FAR)                     \
    KEY(pileus, parcel_spacing_z, PARCELS, REAL | WATCHES, DERIVED, 0.01, FAR)                     \
    KEY(pileus, parcel_minutes, PARCELS, REAL | LIST | WATCHES, DERIVED, 0, 1e8)                   \
    KEY(pileus, parcel_interval_s, CLOCK, WHOLE | AMOUNT | WATCHES, DERIVED, 1, 1e9)               \
    KEY(pileus, latitude, OUTPUT, REAL, 0, -85, 85)                                                \
    KEY(pileus, longitude, OUTPUT, REAL, 0, -180, 180)

#endif
