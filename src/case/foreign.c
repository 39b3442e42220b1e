/* Namelists that no change of a few keys would turn into a case that Pileus can run. */

#include "base/common.h"
#include "src/case/settings.h"
#include "src/case/wrf_keys.h"

static const struct {
    const char *name, *groups;
} OTHER_MODELS[] = {{"CM1", "param0 param1 param2 param3"},
                    {"WRF's preprocessor, WPS", "share geogrid ungrib metgrid"},
                    {"MPAS", "nhyd_model decomposition"},
                    {"ARPS", "jobname"},
                    {"RAMS", "model_grids"},
                    {"ICON", "run_nml grid_nml"},
                    {"COSMO", "lmgrid runctl"},
                    {"Meso-NH", "nam_conf* nam_dimn_pre"},
                    {"PALM", "initialization_parameters inipar"},
                    {"DALES", "namsubgrid namsurface"}};

typedef struct other_case {
    const char *name;
    int ideal_case;       /* 0 if it has none; the key came with WRF 4 */
    const char *sign;     /* NULL, or a key in LIMITED_KEYS that gives this case away */
    double value_of_sign; /* by having this value */
    const char *reason;
} other_case;

static const other_case OTHER_CASES[] = {
    {"em_hill2d_x", 0, NULL, 0, "it lacks the hill, which --set ideal_case=1 gives"},
    {"em_convrad", 3, NULL, 0, "radiation and a warm sea drive it, and Pileus has neither"},
    {"em_b_wave", 7, NULL, 0, "it starts from a jet, and Pileus starts from one sounding"},
    {"em_seabreeze2d_x", 8, NULL, 0,
     "the sun on a strip of land drives it, and Pileus has no radiation and no land surface"},
    {"em_tropical_cyclone", 0, "rad_nudge", 1,
     "it starts from a vortex over a warm sea, and Pileus has neither"},
    {"em_heldsuarez", 0, "ra_lw_physics", 31, "it covers the globe, and Pileus's grid is a plane"},
    {"em_fire", 0, "ifire", 2, "Pileus has no model of fire"},
    {"em_scm_xy", 0, NULL, 0, "it tests WRF's schemes in a single column, and Pileus lacks them"}};

/* Moves past the next & or $ that is not in a comment, and returns the name after it. */
static text_span take_group(text_span *rest) {
    while (rest->first) {
        const text_span skipped = span_take(rest, "&$!");
        if (rest->first && *skipped.end == '!')
            span_take(rest, "\n");
        else if (rest->first)
            return (text_span){rest->first, rest->first + strcspn(rest->first, " \t\n/!,&$")};
    }
    return (text_span){0};
}

pileus_status refuse_other_model(const char *path, const char *text, pileus_error *error) {
    const char *model = NULL;
    text_span first = {0};
    bool has_ours = false;
    for (text_span rest = span_of(text); rest.first;) {
        const text_span group = take_group(&rest);
        if (span_is_empty(group))
            continue;
        if (word_is_listed(group, "time_control domains"))
            return PILEUS_OK;
        has_ours |= word_is_listed(group, "bdy_control pileus");
        first = first.first ? first : group;
        for (int m = 0; m < COUNT_OF(OTHER_MODELS) && !model; m++)
            model = word_is_listed(group, OTHER_MODELS[m].groups) ? OTHER_MODELS[m].name : NULL;
    }
    if (model)
        return BAD_INPUT(error,
                         "%s is a namelist of %s, and Pileus reads those of WRF's idealised runs; "
                         "copy input/supercell, and write the case with the keys in docs/cases.md",
                         path, model);
    if (has_ours)
        return PILEUS_OK;
    return BAD_INPUT(error,
                     "%s is not a namelist %s: it has no group &domains or &time_control; "
                     "docs/cases.md says how to write a case",
                     path, first.first ? "of WRF's or Pileus's" : "at all");
}

static bool limited_is(const case_settings *settings, const char *name, double wanted) {
    const namelist_value *given = &settings->limited[limited_key_number(span_of(name))];
    double value = 0.0;
    return given->line != FROM_DEFAULT && value_parse(given, REAL | LOGICAL, &value) &&
           value == wanted;
}

static bool has_own_start(const case_settings *settings) {
    for (const setting *key = settings->all; key < settings->all + KEY_COUNT; key++)
        if (key->count > 0 &&
            word_is_listed(span_of(key->rule->name),
                           "bubble_* cold_pool_* noise_amplitude hill_* terrain_file"))
            return true;
    return is_given(&settings->ideal_case);
}

/* A namelist with its own bubble, cold pool, noise or ground is the user's, wherever it came from.
 */
static bool is_of_case(const case_settings *s, const char *folder, const other_case *other) {
    if (has_own_start(s))
        return other->ideal_case > 0 && s->ideal_case.value == other->ideal_case;
    if (limited_is(s, "specified", 1.0))
        return false;
    const bool is_column = s->e_we.value == 3.0 && s->e_sn.value == 3.0;
    return strcmp(is_column ? "em_scm_xy" : folder, other->name) == 0 ||
           (other->sign && limited_is(s, other->sign, other->value_of_sign));
}

pileus_status refuse_other_case(const case_settings *settings, const char *folder,
                                pileus_error *error) {
    for (int c = 0; c < COUNT_OF(OTHER_CASES); c++) {
        const other_case *other = &OTHER_CASES[c];
        if (!is_of_case(settings, folder, other))
            continue;
        error_set(error, "%s: Pileus cannot run this case, which is WRF's %s",
                  settings->problems.path, other->name);
        if (is_given(&settings->ideal_case))
            error_append(error, " (ideal_case = %d)", other->ideal_case);
        error_append(error, ": %s; docs/cases.md lists the cases that it can run", other->reason);
        return PILEUS_ERROR_INPUT;
    }
    return PILEUS_OK;
}
