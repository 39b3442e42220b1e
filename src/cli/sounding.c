/* pileus sounding */
#include <math.h>

#include "base/common.h"
#include "src/case/lifting.h"
#include "src/cli/commands.h"
#include "src/cli/report.h"
#include "src/io/paths.h"
#include "src/output/kept_case.h"

/* A table is an object with a list for each column, in which null is what is not known. */
static void add_cell(json_t *table, const char *column, double value) {
    if (!json_object_get(table, column))
        json_object_set_new(table, column, json_array());
    json_array_append_new(json_object_get(table, column),
                          isfinite(value) ? json_real(value) : json_null());
}

static void add_air(json_t *table, const sounding_level *air) {
    const double temperature = air->theta * air->exner;
    add_cell(table, "height_m", air->z);
    add_cell(table, "pressure_hpa", pressure_of(air->exner) / 100.0);
    add_cell(table, "temperature_c", temperature - T_MELT_D);
    add_cell(table, "virtual_temperature_c", temperature * virtual_factor(air->qv) - T_MELT_D);
}

static json_t *levels_to_json(const sounding *profile) {
    json_t *table = json_object();
    const sounding_level *end = profile->levels + profile->count;
    for (const sounding_level *air = profile->levels; air < end && air->exner > 0.0; air++) {
        const bool is_moist = air->qv > 0.0 && air->z <= profile->vapour_top;
        add_air(table, air);
        add_cell(table, "dew_point_c",
                 is_moist ? dew_point(air->qv, pressure_of(air->exner)) - T_MELT_D : NAN);
        add_cell(table, "u", air->z <= profile->wind_top ? air->u : NAN);
        add_cell(table, "v", air->z <= profile->wind_top ? air->v : NAN);
    }
    return table;
}

static json_t *ascent_to_json(const sounding *profile, parcel_choice choice) {
    lifted_parcel air;
    if (!parcel_choose(profile, choice, &air))
        return json_null();
    json_t *table = json_object();
    do {
        add_air(table, &(sounding_level){
                           .z = air.z, .theta = air.theta, .qv = air.qv, .exner = air.exner});
        add_cell(table, "excess_k", air.excess);
    } while (parcel_rise(&air));
    return table;
}

/* Jansson makes nothing of a NaN, and "o?" then packs a null. */
static json_t *parcel_to_json(const parcel_indices *parcel) {
    return json_pack("{so? so? so? so? so? so? sf sb}", "cape", json_real(parcel->reported_cape),
                     "cape_to_top", json_real(parcel->cape), "cin", json_real(parcel->cin), "lcl_m",
                     json_real(parcel->lcl), "lfc_m", json_real(parcel->lfc), "el_m",
                     json_real(parcel->el), "origin_m", parcel->origin, "buoyant_at_top",
                     parcel->is_cut_short);
}

static json_t *wind_to_json(wind_vector wind) {
    return isnan(wind.u) ? json_null() : json_pack("[ff]", wind.u, wind.v);
}

static json_t *survey_to_json(const sounding_report *survey) {
    const sounding_indices *indices = &survey->indices;
    const wind_indices *wind = &indices->wind;
    json_t *report =
        json_pack("{ss si so sf sf}", "version", pileus_version(), "format_version",
                  REPORT_FORMAT_VERSION, "path", report_text(survey->path.text),
                  "surface_pressure_hpa", survey->surface_pressure / 100.0, "top_m", survey->top);
    ADD_MEMBERS(report, "{so so so so?}", "surface", parcel_to_json(&indices->surface),
                "mixed_layer", parcel_to_json(&indices->mixed_layer), "most_unstable",
                parcel_to_json(&indices->most_unstable), "precipitable_water_mm",
                json_real(indices->precipitable_water));
    ADD_MEMBERS(report, "{so? so? so? so?}", "shear_1km", json_real(wind->shear_1km), "shear_6km",
                json_real(wind->shear_6km), "srh_1km", json_real(wind->srh_1km), "srh_3km",
                json_real(wind->srh_3km));
    ADD_MEMBERS(report, "{so so so}", "mean_wind", wind_to_json(wind->mean), "right_mover",
                wind_to_json(wind->right_mover), "left_mover", wind_to_json(wind->left_mover));
    const sounding *profile = survey->profile;
    ADD_MEMBERS(report, "{so s{so so so}}", "levels", levels_to_json(profile), "ascents", "surface",
                ascent_to_json(profile, SURFACE_PARCEL), "mixed_layer",
                ascent_to_json(profile, MIXED_LAYER_PARCEL), "most_unstable",
                ascent_to_json(profile, MOST_UNSTABLE_PARCEL));
    return report;
}

static text_value whole_or(double value, const char *word) {
    return isnan(value) ? formatted("%s", word) : formatted("%ld", lround(value));
}

static bool outruns_dew_points(const parcel_indices *parcel) {
    return parcel->reported_cape < parcel->cape;
}

static void print_parcel(const char *name, const parcel_indices *parcel) {
    const char *absent = isnan(parcel->cape) ? "unknown" : "none";
    printf("%-14s %7.0f %10s %9s %13s %8s %8s\n", name, parcel->origin,
           formatted("%s%s", parcel->is_cut_short || outruns_dew_points(parcel) ? "over " : "",
                     whole_or(parcel->reported_cape, absent).text)
               .text,
           whole_or(isnan(parcel->lfc) ? NAN : parcel->cin, absent).text,
           whole_or(parcel->lcl, absent).text, whole_or(parcel->lfc, absent).text,
           whole_or(parcel->el, parcel->is_cut_short ? "unknown" : absent).text);
}

static void print_parcels(const sounding_indices *indices) {
    printf("%-14s %7s %10s %9s %13s %8s %8s\n", "parcel", "from m", "CAPE J/kg", "CIN J/kg",
           "cloud base m", "LFC m", "EL m");
    const parcel_indices *const parcels[] = {&indices->surface, &indices->mixed_layer,
                                             &indices->most_unstable};
    static const char *const NAMES[] = {"surface", "mixed layer", "most unstable"};
    bool is_short = false, lacks_dew_points = false;
    for (int p = 0; p < COUNT_OF(parcels); p++) {
        print_parcel(NAMES[p], parcels[p]);
        is_short = is_short || parcels[p]->is_cut_short || isnan(parcels[p]->cape);
        lacks_dew_points = lacks_dew_points || outruns_dew_points(parcels[p]);
    }
    if (lacks_dew_points)
        printf("CAPE is counted up to the last dew point. With dry air above, as in a run, it is "
               "%s, %s and %s J/kg.\n",
               whole_or(parcels[0]->cape, "unknown").text,
               whole_or(parcels[1]->cape, "unknown").text,
               whole_or(parcels[2]->cape, "unknown").text);
    if (is_short)
        puts("The sounding ends too low to give a parcel's whole CAPE.");
}

static void print_figure(const char *name, double value, int decimals, const char *unit,
                         const char *why_not) {
    if (isnan(value))
        printf("%-22s %s\n", name, why_not);
    else
        printf("%-22s %.*f %s\n", name, decimals, value, unit);
}

static void print_motion(const char *name, wind_vector wind, const char *why_not) {
    if (isnan(wind.u))
        printf("%-22s %s\n", name, why_not);
    else
        printf("%-22s u %.1f, v %.1f m/s\n", name, wind.u, wind.v);
}

static void print_survey(const sounding_report *survey) {
    const wind_indices *wind = &survey->indices.wind;
    const char *unknown = survey->has_wind ? "unknown, as the winds end too low"
                                           : "unknown, as the sounding has no winds";
    const char *no_mover = isnan(wind->mean.u) ? unknown : "none, as there is no shear";
    printf("%s: from %.1f hPa at the ground up to %.0f m above it\n\n", survey->path.text,
           survey->surface_pressure / 100.0, survey->top);
    print_parcels(&survey->indices);
    putchar('\n');
    print_figure("precipitable water", survey->indices.precipitable_water, 1, "mm",
                 "unknown, as the sounding ends too low");
    print_figure("shear to 1 km", wind->shear_1km, 1, "m/s", unknown);
    print_figure("shear to 6 km", wind->shear_6km, 1, "m/s", unknown);
    print_motion("mean wind to 6 km", wind->mean, unknown);
    print_motion("Bunkers's right mover", wind->right_mover, no_mover);
    print_motion("Bunkers's left mover", wind->left_mover, no_mover);
    print_figure("helicity to 1 km", wind->srh_1km, 0, "m2/s2, for the right mover", no_mover);
    print_figure("helicity to 3 km", wind->srh_3km, 0, "m2/s2, for the right mover", no_mover);
}

pileus_status command_sounding(const cli_options *options, const rank_team *team,
                               pileus_error *error) {
    const char *input = options->inputs[0];
    const bool is_case = team_any(team, path_is_folder(input));
    const case_request request = {is_case ? input : NULL, options->sets, options->set_count, -1.0};
    AUTO(sounding_report_free) sounding_report survey = {0};
    TRY(is_case ? kept_case_survey_sounding(&request, team, &survey, error)
                : case_survey_sounding(&request, input, team, &survey, error));
    if (team->rank != 0)
        return PILEUS_OK;
    if (options->json)
        TRY(outputs_check_apart((named_output){"--json", options->json, FILE_REPORT},
                                survey.path.text, error));
    print_survey(&survey);
    json_auto_t *report = survey_to_json(&survey);
    return report_write(report, options, error);
}
