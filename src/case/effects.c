/* Notices about a valid case: an odd base state, settings that have no effect, and air that nothing
 * will move. */
#include "base/common.h"
#include "base/text.h"
#include "src/case/parts.h"
#include "src/case/terrain.h"

#define SPARING_KEYS "moist_mix6_off scalar_mix6_off tke_mix6_off tracer_mix6_off"

typedef struct idle_keys {
    bool are_idle;
    const char *names; /* between blanks; a * stands for any ending */
    const char *reason;
} idle_keys;

/* WRF's namelists spell out many defaults, and those deserve no notice. */
static bool asks_for_something(const setting *key) {
    return key->line == FROM_ARGUMENT || (key->count > 0 && key->value != key->rule->fallback);
}

typedef struct idle_list {
    bool is_named[MOST_KEYS];
    pileus_error text;
} idle_list;

/* A key is named once, for the first reason that holds. */
static void name_idle(idle_list *list, const case_settings *s, const idle_keys *rows, int count) {
    for (const idle_keys *row = rows; row < rows + count; row++) {
        int named = 0;
        for (int k = 0; k < s->keys.count && row->are_idle; k++) {
            if (list->is_named[k] || !asks_for_something(&s->all[k]) ||
                !word_is_listed(span_of(s->keys.rule[k].name), row->names))
                continue;
            list->is_named[k] = true;
            const char *before = named++ ? ", " : *list->text.message ? "; " : "";
            error_append(&list->text, "%s%s", before, s->keys.rule[k].name);
        }
        if (named > 0)
            error_append(&list->text, " (%s)", row->reason);
    }
}

static bool has_bubble(const storm_case *storm, bool needs_sides) {
    for (const case_bubble *bubble = storm->bubbles; bubble < storm->bubbles + storm->bubble_count;
         bubble++)
        if (bubble->amplitude != 0.0 &&
            (!needs_sides || bubble->radius[0] > 0.0 || bubble->radius[1] > 0.0))
            return true;
    return false;
}

static bool any_is_argument(const case_settings *s, int first, int last) {
    for (int k = first; k <= last; k++)
        if (s->all[k].line == FROM_ARGUMENT)
            return true;
    return false;
}

static bool has_length(const case_settings *s) {
    return is_on(&s->run_days) || is_on(&s->run_hours) || is_on(&s->run_minutes) ||
           is_on(&s->run_seconds);
}

static pileus_error keys_of_other_schemes(const case_settings *s, const storm_case *storm) {
    pileus_error names = {""};
    for (int k = KEY_COUNT; k < s->keys.count; k++)
        if (s->all[k].count > 0 && !scheme_has_key(storm->microphysics, s->keys.rule[k].name))
            error_append(&names, "%s ", s->keys.rule[k].name);
    return names;
}

static void name_idle_physics(idle_list *list, const case_settings *s, const storm_case *storm) {
    const pileus_error of_others = keys_of_other_schemes(s, storm);
    const text_value chosen = formatted("mp_physics is %g", s->mp_physics.value);
    const mixing_scheme scheme = storm->dynamics.mixing.scheme;
    const idle_keys rows[] = {
        {scheme == MIXING_NONE, "km_opt khdif kvdif c_s c_k mix_* prandtl", "diff_opt is 0"},
        {scheme != MIXING_CONSTANT, "khdif kvdif", "km_opt is not 1"},
        {scheme != MIXING_ENERGY, "c_k", "km_opt is not 2"},
        {scheme != MIXING_SMAGORINSKY, "c_s", "km_opt is not 3"},
        {scheme == MIXING_CONSTANT, "mix_isotropic mix_upper_bound", "km_opt is 1"},
        {scheme == MIXING_CONSTANT && !is_on(&s->khdif) && !is_on(&s->kvdif),
         "prandtl mix_full_fields", "khdif and kvdif are 0"},
        {scheme == MIXING_ENERGY && is_on(&s->mix_isotropic), "prandtl",
         "km_opt is 2 and mix_isotropic is 1"},
        {s->diff_opt.value != 2.0, "mix_full_fields isfflx tke_drag_coefficient tke_heat_flux",
         "diff_opt is not 2"},
        {is_given(&s->surface_heat_flux), "tke_heat_flux", "surface_heat_flux takes its place"},
        {is_given(&s->surface_drag), "tke_drag_coefficient", "surface_drag takes its place"},
        {s->isfflx.value == 1.0, "tke_heat_flux", "isfflx is not 0 or 2"},
        {s->isfflx.value != 0.0, "tke_drag_coefficient", "isfflx is not 0"},
        {s->diff_opt.value != 2.0, "sf_sfclay_physics", "diff_opt is not 2"},
        {!is_on(&s->isfflx), "sf_sfclay_physics", "isfflx is 0"},
        {is_given(&s->surface_drag), "sf_sfclay_physics", "surface_drag takes its place"},
        {storm->roughness == 0.0, "roughness_length", "there is no surface layer"},
        {!is_on(&s->diff_6th_opt), "diff_6th_factor " SPARING_KEYS, "diff_6th_opt is 0"},
        {!is_on(&s->diff_6th_factor), "diff_6th_opt " SPARING_KEYS, "diff_6th_factor is 0"},
        {scheme != MIXING_ENERGY, "tke_adv_opt tke_mix6_off", "km_opt is not 2"},
        {storm->tracer_count == 0, "tracer_adv_opt tracer_mix6_off", "there are no tracers"},
        {!storm->microphysics || storm->microphysics->number_count == 0,
         "scalar_adv_opt scalar_mix6_off", "no numbers of particles are carried"},
        {!is_on(&s->damp_opt), "zdamp dampcoef", "damp_opt is 0"},
        {!is_on(&s->w_damping), "w_crit_cfl", "w_damping is 0"},
        {!is_on(&s->updraft_nudging), "nudging_*", "updraft_nudging is off"},
        {!is_on(&s->follow_storm), "follow_left_mover follow_start_*", "follow_storm is off"},
        {storm->following.steers[0], "frame_u", "follow_storm moves the grid"},
        {storm->following.steers[1], "frame_v", "follow_storm moves the grid"},
        {!storm->following.steers[0], "follow_start_u", "the grid is not steered along x"},
        {!storm->following.steers[1], "follow_start_v", "the grid is not steered along y"},
        {is_on(&s->follow_storm) && !case_follows(storm), "follow_storm follow_left_mover",
         "walls hold the grid"},
        {is_on(&s->damp_opt) && storm->level[storm->z.cells - 1].damping == 0.0 &&
             storm->interface[storm->z.cells - 1].w_damping == 0.0,
         "damp_opt zdamp dampcoef", "no level is damped, as zdamp or dampcoef is too small"},
        {!is_on(&s->coriolis) && s->pert_coriolis.line == FROM_ARGUMENT, "pert_coriolis",
         "coriolis is 0"},
        {storm->parcels.count == 0, "parcel_interval_s", "there are no parcels"},
        {!storm->microphysics, "conserve", chosen.text},
        {true, of_others.message, chosen.text}};
    name_idle(list, s, rows, COUNT_OF(rows));
}

static void name_idle_terrain(idle_list *list, const case_settings *s, const storm_case *storm) {
    const hill_form form = hill_form_of(s);
    const bool is_along_y = storm->x.cells == 1;
    const idle_keys rows[] = {
        {has_real_ground(storm), s->ideal_case.value == HILL ? "hill_* ideal_case" : "hill_*",
         "the heights of a file or an array take the hill's place"},
        {!has_hill(s), "hill_*", "there is no hill_shape or hill_height"},
        {form != SCHAR, "hill_wavelength", "hill_shape is not 'schar'"},
        {form != BELL || case_is_two_dimensional(storm), is_along_y ? "hill_x" : "hill_y",
         "the hill is a ridge"},
        {!has_real_ground(storm), "terrain_smoothing terrain_blend_cells",
         "there is no terrain_file"},
        {!wraps_around(&storm->x) && !wraps_around(&storm->y), "terrain_blend_cells",
         "no side is periodic"},
        {!is_on(&s->side_damping_width), "side_damping_rate", "side_damping_width is 0"},
        {!is_on(&s->side_damping_rate), "side_damping_width", "side_damping_rate is 0"}};
    name_idle(list, s, rows, COUNT_OF(rows));
}

static void note_idle_settings(const case_settings *s, const storm_case *storm, double minutes) {
    const bool sets_end = any_is_argument(s, KEY_end_year, KEY_end_second);
    const idle_keys rows[] = {
        {storm->x.cells == 1,
         "open_x* symmetric_x* stretch_x even_cells_x dx_greatest bubble_x bubble_radius_x "
         "nudging_x nudging_radius_x",
         "the case is two-dimensional"},
        {storm->y.cells == 1,
         "open_y* symmetric_y* stretch_y even_cells_y dy_greatest bubble_y bubble_radius_y "
         "nudging_y nudging_radius_y",
         "the case is two-dimensional"},
        {s->stretch_x.value == 1.0, "even_cells_x dx_greatest", "stretch_x is 1"},
        {s->stretch_y.value == 1.0, "even_cells_y dy_greatest", "stretch_y is 1"},
        {s->even_cells_x.value + 2 > storm->x.cells, "stretch_x dx_greatest",
         "even_cells_x covers the axis"},
        {s->even_cells_y.value + 2 > storm->y.cells, "stretch_y dy_greatest",
         "even_cells_y covers the axis"},
        {!has_bubble(storm, false), "bubble_x bubble_y bubble_z bubble_radius_* bubble_is_*",
         "bubble_amplitude is 0"},
        {!is_on(&s->cold_pool_amplitude),
         "cold_pool_depth cold_pool_west cold_pool_east cold_pool_south cold_pool_north",
         "cold_pool_amplitude is 0"},
        {!is_on(&s->noise_amplitude), "noise_top noise_seed", "noise_amplitude is 0"},

        /* WRF's namelists all have an end date and a length, so only --set's count. */
        {minutes >= 0.0 && any_is_argument(s, KEY_run_days, KEY_run_seconds), "run_*",
         "--minutes gives the length"},
        {minutes >= 0.0 && sets_end, "end_*", "--minutes gives the length"},
        {has_length(s) && sets_end, "end_*", "run_days to run_seconds give the length"},
        {!is_on(&s->time_step_fract_num), "time_step_fract_den", "time_step_fract_num is 0"},
        {is_on(&s->history_interval_m) && is_given(&s->history_interval) &&
             s->history_interval.items[0].value != 0.0,
         "history_interval", "history_interval_m takes its place"},
        {is_on(&s->restart_interval_m) && is_given(&s->restart_interval) &&
             s->restart_interval.items[0].value != 0.0,
         "restart_interval", "restart_interval_m takes its place"},
        {storm->clock.history == 0, "frames_per_outfile history_fields latitude longitude",
         "history_interval is 0"}};
    idle_list list = {0};
    name_idle_physics(&list, s, storm);
    name_idle_terrain(&list, s, storm);
    name_idle(&list, s, rows, COUNT_OF(rows));
    if (*list.text.message)
        tell_notice(s->problems.messages, "these settings have no effect: %s", list.text.message);
}

static bool ends_within(const case_region *region, int a, const case_axis *axis) {
    return region->low[a] > cell_middle(axis, 0) ||
           region->high[a] <= cell_middle(axis, axis->cells - 1);
}

static bool has_wall(const case_axis *axis) {
    return axis->low == SIDE_WALL || axis->high == SIDE_WALL;
}

/* Warns, and returns true, if the sounding's wind blows into a wall. */
static bool doubt_wind_into_wall(const storm_case *storm, const messenger *messages) {
    for (int k = 0; k < storm->z.cells; k++) {
        const double u = has_wall(&storm->x) ? storm->level[k].u - storm->first_velocity[0] : 0.0;
        const double v = has_wall(&storm->y) ? storm->level[k].v - storm->first_velocity[1] : 0.0;
        if (fmax(fabs(u), fabs(v)) > 0.01) {
            tell_warning(messages, "the sounding's wind blows into a wall, at %.3g m/s at %.0f m",
                         fmax(fabs(u), fabs(v)), cell_middle(&storm->z, k));
            return true;
        }
    }
    return false;
}

/* Once friction has slowed a wind along a wall, the Coriolis force turns it into the wall. */
static bool wind_turns_into_wall(const storm_case *storm) {
    const dynamics_settings *dynamics = &storm->dynamics;
    const base_level *lowest = storm->level;
    const bool has_drag = dynamics->surface.drag > 0.0f || storm->roughness > 0.0;
    const bool is_slowed = (has_drag && hypot(lowest->u, lowest->v) > 0.0) ||
                           (dynamics->mixing.full_fields && storm->indices.wind.shear_6km > 0.0);
    return is_slowed && dynamics->coriolis != 0.0f && (has_wall(&storm->x) || has_wall(&storm->y));
}

/* Air that is alike in all columns stays so, however unstable it is or becomes. */
static void doubt_motion(const storm_case *storm, const messenger *messages) {
    const case_cold_pool *pool = &storm->cold_pool;
    const bool has_pool = pool->amplitude != 0.0 && (ends_within(&pool->region, 0, &storm->x) ||
                                                     ends_within(&pool->region, 1, &storm->y));
    if (doubt_wind_into_wall(storm, messages) || wind_turns_into_wall(storm) ||
        has_bubble(storm, true) || storm->nudging.is_on || has_pool || storm->initial_state ||
        storm->noise.amplitude > 0.0 || case_has_terrain(storm))
        return;
    const bool is_layer = has_bubble(storm, false) || pool->amplitude != 0.0;
    tell_warning(messages,
                 "nothing disturbs the air, so it will neither rise nor sink%s, or noise with "
                 "--set noise_amplitude=0.1",
                 is_layer ? ": a bubble or cold pool as wide as the domain is only a layer; add "
                            "sides with bubble_radius_x or cold_pool_east"
                          : "; add a bubble with --set bubble_amplitude=3, one of WRF's with "
                            "--set ideal_case=2 (or 4, 5 or 6)");
}

static void note_saturation(const storm_case *storm, const messenger *messages) {
    for (int k = 0; k < storm->z.cells && storm->microphysics; k++) {
        const base_level *air = &storm->level[k];
        if (air->qv > 1.02 * saturation_qv(air->theta * air->exner, air->pressure)) {
            tell_notice(messages,
                        "the sounding is supersaturated at %.0f m, so cloud forms there at once",
                        cell_middle(&storm->z, k));
            return;
        }
    }
}

static void note_numerics(const storm_case *storm, const messenger *messages) {
    if (storm->roughness > 0.0)
        tell_notice(messages,
                    "the surface layer gives only the stress, by Monin-Obukhov similarity with "
                    "roughness_length = %g m and the stability of a heat flux of %g K m/s",
                    storm->roughness, (double)storm->dynamics.surface.heat_flux);
    if (storm->tracer_count > 0 && !storm->advects_monotonically[OF_TRACERS])
        tell_notice(messages,
                    "tracers may overshoot their first range, as tracer_adv_opt is not 2");
}

void doubt_case(const case_settings *s, const storm_case *storm, double minutes) {
    const messenger *messages = s->problems.messages;
    if (!is_given(&s->damp_opt))
        tell_notice(messages, "damp_opt is not set, so there is no damping layer; for WRF's "
                              "default, use --set damp_opt=3");
    if (storm->nudging.is_on && has_bubble(storm, false))
        tell_notice(messages, "the case's bubble acts together with updraft_nudging; for the "
                              "nudging alone, use --set bubble_amplitude=0");
    if (is_on(&s->damp_opt) && s->zdamp.value > 0.5 * s->ztop.value && !case_has_terrain(storm))
        tell_warning(messages, "the damping layer of zdamp = %g m fills over half of ztop = %g m",
                     s->zdamp.value, s->ztop.value);
    note_saturation(storm, messages);
    note_numerics(storm, messages);
    note_idle_settings(s, storm, minutes);
    doubt_motion(storm, messages);
}
