/* The steps from settings to a case, in their order. They add the user's mistakes to the settings'
 * problems, and fail only for a lack of memory. */
#ifndef CASE_PARTS_H
#define CASE_PARTS_H

#include "src/case/settings.h"
#include "src/case/sounding.h"
#include "src/case/terrain_file.h"

void make_clock(case_settings *settings, double begin, double minutes, case_clock *clock);
void make_physics(case_settings *settings, storm_case *storm);
void choose_numerics(case_settings *settings, storm_case *storm); /* after the microphysics */
microphysics_settings choose_microphysics(case_settings *settings,
                                          const microphysics_scheme *scheme);
pileus_status make_output(case_settings *settings, storm_case *storm, pileus_error *error);
void make_sides(case_settings *settings, storm_case *storm);
pileus_status make_axes(case_settings *settings, storm_case *storm, pileus_error *error);

/* With eta_levels, make_axes() only checks them, and leaves even layers until make_base_state()
 * fits them to the sounding. */
bool has_eta_levels(const case_settings *settings);
void check_eta_levels(case_settings *settings);
void fit_eta_levels(case_settings *settings, const sounding *profile, case_axis *z);

/* WRF's ideal_case */
enum { HILL = 1, SQUALL_LINE_X = 4, SQUALL_LINE_Y = 5, DENSITY_CURRENT = 6, LARGE_EDDIES = 9 };

/* Gives the keys that are not set the values of WRF's ideal_case. */
void follow_ideal_case(case_settings *settings);

/* These need the axes. */
typedef enum hill_form { AGNESI, BELL, SCHAR, UNKNOWN_HILL } hill_form;
hill_form hill_form_of(const case_settings *settings);
bool has_hill(const case_settings *settings);
pileus_status make_hill(case_settings *settings, storm_case *storm, pileus_error *error);

/* Puts them in the terrain's `height`, and makes the case's terrain_file of them. */
pileus_status take_heights(given_ground ground, storm_case *storm, pileus_error *error);

/* From those heights to the terrain. */
pileus_status fit_real_ground(case_settings *settings, storm_case *storm, pileus_error *error);

static inline bool has_real_ground(const storm_case *storm) {
    return storm->terrain_file.path != NULL;
}

/* These need the terrain too, and the first only runs with some. */
void check_terrain(case_settings *settings, const storm_case *storm);
void make_side_damping(case_settings *settings, storm_case *storm);
void choose_pressure_depth(case_settings *settings, const char *stored_identity, storm_case *storm);
void check_surface_layer(case_settings *settings, const storm_case *storm);
pileus_status make_start(case_settings *settings, storm_case *storm, pileus_error *error);
bool bubble_is_buried(const storm_case *storm, const double centre[3], const double radius[3]);
void make_nudging(case_settings *settings, storm_case *storm);
pileus_status make_base_state(case_settings *settings, sounding *profile, storm_case *storm,
                              pileus_error *error);

/* From the bytes of the case's parcel_file, which must be this rank's. Free the list of
 * parcel_release whatever happens. */
pileus_status read_releases(const storm_case *storm, const messenger *messages, item_list *list,
                            pileus_error *error);
pileus_status make_parcels(case_settings *settings, item_list from_file, storm_case *storm,
                           pileus_error *error);

/* This needs the base state too. */
void make_following(const case_settings *settings, storm_case *storm);

/* These need all of the above. */
void settle_time_step(case_settings *settings, storm_case *storm);
void doubt_cap(const case_settings *settings, const sounding *profile, const storm_case *storm);
void doubt_case(const case_settings *settings, const storm_case *storm, double minutes);
pileus_status make_identity(const case_settings *settings, const sounding *profile,
                            storm_case *storm, pileus_error *error);

/* The files of input/supercell, as they were when the program was built. */
extern const char BUILT_IN_NAMELIST[], BUILT_IN_SOUNDING[];

#endif
