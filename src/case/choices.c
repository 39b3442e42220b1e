/* The case's choices of physics and of output. */
#include <ctype.h>
#include <stdlib.h>

#include "base/memory.h"
#include "src/case/coarsening.h"
#include "src/case/parts.h"
#include "src/case/terrain.h"

static mixing_settings choose_mixing(case_settings *s) {
    const mixing_scheme scheme =
        is_on(&s->diff_opt) ? (mixing_scheme)value_or(&s->km_opt, MIXING_NONE) : MIXING_NONE;
    if (is_on(&s->diff_opt) && scheme == MIXING_NONE)
        problem_add(&s->problems, FROM_DEFAULT,
                    "km_opt is missing from &dynamics; for no mixing, set diff_opt = 0");
    else if (s->diff_opt.value == 1.0 && scheme != MIXING_CONSTANT)
        problem_add(&s->problems, s->diff_opt.line,
                    "diff_opt = 1 goes only with km_opt = 1; use --set diff_opt=2");
    return (mixing_settings){.scheme = scheme,
                             .isotropic = is_on(&s->mix_isotropic),
                             .full_fields = is_on(&s->mix_full_fields) && s->diff_opt.value == 2.0,
                             .horizontal = (float)s->khdif.value,
                             .vertical = (float)s->kvdif.value,
                             .prandtl = (float)s->prandtl.value,
                             .c_s = (float)s->c_s.value,
                             .c_k = (float)s->c_k.value,
                             .upper_bound = (float)s->mix_upper_bound.value};
}

/* WRF applies its constant drag if isfflx is 0, and its constant heat flux if that is 0 or 2. */
static surface_settings choose_surface(const case_settings *s) {
    const bool applies = s->diff_opt.value == 2.0;
    const double drag = applies && s->isfflx.value == 0.0 ? s->tke_drag_coefficient.value : 0.0;
    const double heat = applies && s->isfflx.value != 1.0 ? s->tke_heat_flux.value : 0.0;
    return (surface_settings){.drag = (float)value_or(&s->surface_drag, drag),
                              .heat_flux = (float)value_or(&s->surface_heat_flux, heat),
                              .vapour_flux = (float)s->surface_vapour_flux.value};
}

/* WRF's surface layer gives the stress if isfflx is 1 or 2. With 1 it also gives the fluxes of heat
 * and vapour, from the ground's temperature. */
static double choose_roughness(case_settings *s) {
    if (!is_on(&s->sf_sfclay_physics) || !is_on(&s->isfflx) || s->diff_opt.value != 2.0)
        return 0.0;
    if (s->isfflx.value == 1.0 && !is_given(&s->surface_heat_flux))
        problem_add(
            &s->problems, s->sf_sfclay_physics.line,
            "sf_sfclay_physics = %g with isfflx = 1: Pileus's ground has no temperature, so "
            "give its fluxes, as with --set surface_heat_flux=0.1 --set "
            "surface_vapour_flux=5e-5, or use --set sf_sfclay_physics=0",
            s->sf_sfclay_physics.value);
    return is_given(&s->surface_drag) ? 0.0 : s->roughness_length.value;
}

void check_surface_layer(case_settings *s, const storm_case *storm) {
    double lowest = cell_middle(&storm->z, 0);
    if (case_has_terrain(storm) && storm->roughness > 0.0)
        for (size_t c = 0; c < column_count(storm); c++)
            lowest = fmin(lowest, 0.5 * fabs(layer_depth(column_numbered(storm, c), 0)));
    if (lowest < 2.0 * storm->roughness)
        problem_add(&s->problems, s->roughness_length.line,
                    "the lowest level, at %g m, must be at least twice as high as roughness_length "
                    "= %g m",
                    lowest, storm->roughness);
}

/* Where an open side cuts through mountains, nothing else holds the mean wind, which can double in
 * hours. Air that they block rises in the layers, and does so gently only if those are wide. */
static double usual_side_damping_width(const storm_case *storm) {
    static const double USUAL_SHARE = 0.1, MOST_SHARE = 0.25, FEWEST_CELLS = 5.0;
    double cell = 0.0, length = INFINITY;
    bool is_open = false;
    for (int a = 0; a < 2; a++) {
        const case_axis *axis = axis_of(storm, a);
        if (axis->cells == 1)
            continue;
        is_open = is_open || axis->low == SIDE_OPEN || axis->high == SIDE_OPEN;
        cell = fmax(cell, cell_width(axis, 0));
        length = fmin(length, axis->face[axis->cells]);
    }
    if (!is_open || !has_real_ground(storm) || !case_has_terrain(storm))
        return 0.0;
    return fmin(fmax(USUAL_SHARE * length, FEWEST_CELLS * cell), MOST_SHARE * length);
}

void make_side_damping(case_settings *s, storm_case *storm) {
    static const double RATE_TIMES_WIDTH = 100.0; /* ten times a usual wind, in m/s */
    setting *key = &s->side_damping_width;
    const double width = key->value = value_or(key, usual_side_damping_width(storm));
    if (width > 0.0 && is_on(&s->side_damping_rate))
        storm->side_damping =
            (case_side_damping){width, value_or(&s->side_damping_rate, RATE_TIMES_WIDTH / width)};
    if (storm->side_damping.width > 0.0 && !is_given(key))
        tell_notice(
            s->problems.messages,
            "the wind and theta relax to the sounding within %g m of the sides, which keeps "
            "the mean wind from drifting; side_damping_width sets that",
            width);
    for (int a = 0; a < 2 && storm->side_damping.width > 0.0; a++) {
        const case_axis *axis = axis_of(storm, a);
        if (axis->cells > 1 && 2.0 * width >= axis->face[axis->cells])
            problem_add(&s->problems, key->line,
                        "layers of side_damping_width = %g m would fill the domain's %g m along %c",
                        width, axis->face[axis->cells], "xy"[a]);
        else if (axis->cells > 1 && width <= cell_middle(axis, 0))
            problem_add(&s->problems, key->line,
                        "side_damping_width = %g holds no cell along %c; it is in metres", width,
                        "xy"[a]);
    }
}

/* A run that goes on keeps its depth, which was 0 before there was a choice. */
void choose_pressure_depth(case_settings *s, const char *stored_identity, storm_case *storm) {
    static const char LINE[] = "\npressure_depth = ";
    setting *key = &s->pressure_depth;
    const char *stored = stored_identity ? strstr(stored_identity, LINE) : NULL;
    const int greatest = greatest_pressure_depth(storm);
    storm->has_depth_by_choice = is_given(key);
    if (!is_given(key) && !stored_identity)
        key->value = usual_pressure_depth(storm);
    else if (!is_given(key) && stored)
        key->value = fmin(fmax(floor(strtod(stored + strlen(LINE), NULL)), 0.0), greatest);
    else if (key->value > greatest)
        problem_add(&s->problems, key->line,
                    "pressure_depth = %g: a grid of %d x %d columns allows at most %d", key->value,
                    storm->x.cells, storm->y.cells, greatest);
    storm->pressure_depth = (int)key->value;
}

void make_physics(case_settings *s, storm_case *storm) {
    storm->microphysics = scheme_numbered((int)s->mp_physics.value);
    storm->scheme_settings = choose_microphysics(s, storm->microphysics);
    storm->first_velocity[0] = (float)s->frame_u.value;
    storm->first_velocity[1] = (float)s->frame_v.value;
    storm->dynamics = (dynamics_settings){
        .momentum = {(int)s->h_mom_adv_order.value, (int)s->v_mom_adv_order.value},
        .scalars = {(int)s->h_sca_adv_order.value, (int)s->v_sca_adv_order.value},
        .mixing = choose_mixing(s),
        .surface = choose_surface(s),
        .coriolis = (float)s->coriolis.value,
        .critical_courant = is_on(&s->w_damping) ? (float)s->w_crit_cfl.value : 0.0f};
    storm->roughness = choose_roughness(s);
    choose_numerics(s, storm);
    if (is_on(&s->coriolis) && !is_on(&s->pert_coriolis))
        problem_add(&s->problems, s->pert_coriolis.line,
                    "pert_coriolis = .false.: the Coriolis force acts on the departure from the "
                    "sounding's wind; use --set pert_coriolis=.true.");
}

/* A quoted item may hold several names. If `names` is NULL, it only counts them. */
static int take_field_names(case_settings *s, char (*names)[32]) {
    int count = 0;
    for (int i = 0; i < s->history_fields.count; i++) {
        const namelist_value *item = &s->history_fields.items[i].source;
        for (text_span rest = item->text; rest.first;) {
            const text_span name = span_take(&rest, ", \t");
            const size_t length = (size_t)(name.end - name.first);
            if (names && length >= sizeof *names)
                problem_add(&s->problems, item->line, "history_fields: %.*s is no field's name",
                            SHOWN(name));
            else if (names)
                for (size_t c = 0; c < length; c++)
                    names[count][c] = (char)toupper((unsigned char)name.first[c]);
            count += length > 0;
            if (count == MOST_VALUES)
                return count;
        }
    }
    return count;
}

bool history_entry_matches(const char *entry, const char *name, const char *group) {
    return word_is_listed(span_of(name), entry) || (group && strcmp(entry, group) == 0);
}

pileus_status make_output(case_settings *s, storm_case *storm, pileus_error *error) {
    storm->frames_per_file = (int)s->frames_per_outfile.value;
    storm->latitude = s->latitude.value;
    storm->longitude = s->longitude.value;
    storm->asks_to_resume = is_on(&s->restart);
    storm->history_field_count = take_field_names(s, NULL);
    TRY(ALLOCATE_IN(&storm->pool, storm->history_fields, storm->history_field_count, error));
    take_field_names(s, storm->history_fields);
    return PILEUS_OK;
}
