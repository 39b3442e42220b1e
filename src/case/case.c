#include "src/case/case.h"

#include <stdlib.h>

#include "src/case/loading.h"

/* A fault in the sounding is kept, to be reported together with those in the namelist. */
static pileus_status read_profile(loading *load, storm_case *storm, pileus_error *error) {
    if (load->settings.sounding.is_faulty)
        return PILEUS_OK;
    pileus_error *fault = &load->sounding_fault;
    pileus_status status = load_profile(load, &storm->sounding, fault);
    if (status == PILEUS_OK && load->profile.wind_top < 0.0)
        status = BAD_INPUT(fault, "%s has no row with a wind", load->profile.path);
    load->has_profile = status == PILEUS_OK;
    return status == PILEUS_ERROR_MEMORY ? FAIL(error, status, "%s", fault->message) : PILEUS_OK;
}

/* Here and in work_out(), a step is taken whenever what it needs is good, so that one pass finds
 * every problem that it can. */
static pileus_status lay_out(loading *load, storm_case *storm, pileus_error *error) {
    case_settings *s = &load->settings;
    if (settings_are_valid(s, PART_OUTPUT))
        TRY(make_output(s, storm, error));
    if (settings_are_valid(s, PART_SIDES))
        make_sides(s, storm);
    follow_ideal_case(s);
    if (settings_are_valid(s, PART_PHYSICS))
        make_physics(s, storm);

    int known = s->problems.count;
    if (settings_are_valid(s, PART_CLOCK))
        make_clock(s, load->copies.begin, load->request->minutes, &storm->clock);
    load->has_clock = settings_are_valid(s, PART_CLOCK) && s->problems.count == known;

    known = s->problems.count;
    if (settings_are_valid(s, PART_GRID))
        TRY(make_axes(s, storm, error));
    load->has_axes = settings_are_valid(s, PART_GRID) && s->problems.count == known;
    return PILEUS_OK;
}

static pileus_status work_out(loading *load, storm_case *storm, pileus_error *error) {
    case_settings *s = &load->settings;
    if (!load->has_axes)
        return PILEUS_OK;
    const bool has_physics = settings_are_valid(s, PART_PHYSICS);
    if (has_physics) {
        make_side_damping(s, storm);
        choose_pressure_depth(s, load->copies.identity, storm);
    }
    const int known = s->problems.count;
    bool has_base_state = load->has_profile && settings_are_valid(s, PART_BASE_STATE);
    if (has_base_state)
        TRY(make_base_state(s, &load->profile, storm, error));
    if (case_has_terrain(storm))
        check_terrain(s, storm);
    has_base_state = has_base_state && s->problems.count == known;
    if (settings_are_valid(s, PART_START)) {
        TRY(make_start(s, storm, error));
        make_nudging(s, storm);
    }
    check_surface_layer(s, storm);
    if (!has_base_state || !has_physics)
        return PILEUS_OK;
    make_following(s, storm);
    if (load->has_clock)
        settle_time_step(s, storm);
    return PILEUS_OK;
}

static pileus_status conclude(loading *load, storm_case *storm, pileus_error *error) {
    case_settings *settings = &load->settings;
    const char *fault = load->sounding_fault.message;
    if (!load->has_profile && settings->problems.count == 0)
        return BAD_INPUT(error, "%s", fault);
    if (!load->has_profile && *fault)
        problem_add(&settings->problems, FROM_DEFAULT, "%s", fault);
    TRY(problems_verdict(&settings->problems, error));
    TRY(name_initial_state(load, storm, error));
    doubt_cap(settings, &load->profile, storm);
    doubt_case(settings, storm, load->request->minutes);
    return make_identity(settings, &load->profile, storm, error);
}

pileus_status case_load_with_copies(const case_request *request, case_copies copies,
                                    const rank_team *team, storm_case *storm, pileus_error *error) {
    *storm = (storm_case){0};
    AUTO(loading_free)
    loading load = {.request = request, .copies = copies, .team = team, .pool = &storm->pool};
    pileus_status status = read_settings(&load, team->messages, storm, error);
    THEN(status, read_profile(&load, storm, error));
    THEN(status, lay_out(&load, storm, error));
    status = team_agree(team, status, error);
    THEN(status, load_terrain(&load, storm, error));
    THEN(status, work_out(&load, storm, error));
    status = team_agree(team, status, error);
    THEN(status, load_parcels(&load, storm, error));
    THEN(status, conclude(&load, storm, error));
    return team_agree(team, status, error);
}

static pileus_status check_only_scales_are_set(const case_settings *s, pileus_error *error) {
    for (int k = 0; k < s->keys.count; k++)
        if (s->all[k].line == FROM_ARGUMENT && k != KEY_shear_scale && k != KEY_vapour_scale)
            return BAD_INPUT(error, "a sounding alone takes shear_scale and vapour_scale, not %s",
                             s->keys.rule[k].name);
    return PILEUS_OK;
}

pileus_status case_survey_sounding(const case_request *request, const char *sounding_path,
                                   const rank_team *team, sounding_report *report,
                                   pileus_error *error) {
    *report = (sounding_report){0};
    AUTO(case_free) storm_case storm = {0};
    AUTO(loading_free)
    loading load = {.request = request,
                    .copies = {.sounding = sounding_path},
                    .team = team,
                    .pool = &storm.pool};
    TRY(read_settings(&load, NULL, &storm, error));
    if (!request->folder)
        TRY(check_only_scales_are_set(&load.settings, error));
    TRY(problems_verdict(&load.settings.problems, error));
    TRY(team_agree(team, load_profile(&load, &storm.sounding, error), error));
    const sounding *profile = &load.profile;
    *report = (sounding_report){formatted("%s", profile->path), profile->surface_pressure,
                                sounding_top(profile),          profile->wind_top >= 0.0,
                                sounding_survey(profile),       NULL};
    TRY(team_agree(team, ALLOCATE(report->profile, 1, error), error));
    *report->profile = *profile;
    report->profile->path = NULL;
    load.profile.levels = NULL;
    return PILEUS_OK;
}

void sounding_report_free(sounding_report *report) {
    if (report->profile)
        free(report->profile->levels);
    free(report->profile);
    report->profile = NULL;
}

pileus_status case_load(const case_request *request, const rank_team *team, storm_case *storm,
                        pileus_error *error) {
    return case_load_with_copies(request, (case_copies){0}, team, storm, error);
}

void case_free(storm_case *storm) {
    pool_free(&storm->pool);
    free(storm->identity);
    *storm = (storm_case){0};
}
