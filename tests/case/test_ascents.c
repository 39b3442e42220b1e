/* The blemishes of real ascents give the clean result, in every format. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/case/loading.h"
#include "tests/case/tables.h"

enum { FACES = 41 };

static bool load_table(const table *ascent, table_format format) {
    char text[TABLE_BYTES];
    table_print(ascent, format, text);
    return load_texts(NULL, text, "e_vert=41 ztop=12000 noise_amplitude=0.1");
}

/* Within what a few metres change. `saying` is NULL for silence. */
static void check_clean(const table *ascent, const char *saying) {
    const table plain = table_clean();
    REQUIRE(load_table(&plain, AS_SPC));
    base_level clean[FACES];
    memcpy(clean, storm.interface, sizeof clean);
    for (table_format format = 0; format < TABLE_FORMATS; format++) {
        if (!LOADS(load_table(ascent, format)))
            continue;
        CHECK(saying ? strstr(said, saying) && count_of_text(said, "pileus:") == 1 : !said[0],
              "format %d: %s", format, said);
        double pressure = 0.0, theta = 0.0, wind = 0.0;
        for (int k = 0; k < FACES; k++) {
            const base_level *air = &storm.interface[k];
            pressure = fmax(pressure, fabs(air->pressure - clean[k].pressure));
            theta = fmax(theta, fabs(air->theta - clean[k].theta));
            wind = fmax(wind, hypot(air->u - clean[k].u, air->v - clean[k].v));
        }
        CHECK(pressure < 10.0 && theta < 0.05 && wind < 0.05, "format %d: %g Pa, %g K, %g m/s",
              format, pressure, theta, wind);
    }
}

static void rows_under_the_ground_are_passed_over(void) {
    const table_row under[] = {{1000, 60, NAN, NAN, NAN, NAN},  {925, 65494, NAN, NAN, NAN, NAN},
                               {1000, NAN, NAN, NAN, NAN, NAN}, {1000, -9998, NAN, NAN, 0, 0},
                               {NAN, 100, NAN, NAN, NAN, NAN},  {920.5, 900, NAN, NAN, NAN, NAN}};
    const int places[] = {0, 1, 7, 25};
    for (int u = 0; u < COUNT_OF(under); u++)
        for (int p = 0; p < COUNT_OF(places); p++) {
            table ascent = table_clean();
            table_insert(&ascent, places[p], under[u]);
            check_clean(&ascent, NULL);
        }
    table ascent = table_clean();
    table_insert(&ascent, 1, (table_row){1000, 60, 32, -20, 90, 5}); /* a model's extrapolation */
    check_clean(&ascent, NULL);
    ascent.rows[1].height = 1000;
    check_clean(&ascent, "line 3: the row is left out, as 1000 hPa is more than the 920 hPa");
}

static void heights_give_way_to_pressures(void) {
    const double units[] = {0.3048, 1000.0, 10.0, INFINITY};
    for (int u = 0; u < COUNT_OF(units); u++) {
        table ascent = table_clean();
        for (int r = 0; r < ascent.count; r++)
            ascent.rows[r].height /= units[u];
        check_clean(&ascent, "line 3: the heights disagree with the pressures and temperatures");
    }
    table ascent = table_clean();
    for (int r = 15; r < ascent.count; r++)
        ascent.rows[r].height -= 1000;
    check_clean(&ascent, "line 17: the heights disagree");
}

static void a_slip_in_one_row_is_mended(void) {
    const double slips[] = {-5000, -300, 300, 1150, 60000};
    for (int r = 1; r < table_clean().count; r += 11)
        for (int s = 0; s < COUNT_OF(slips); s++) {
            table ascent = table_clean();
            char saying[64];
            snprintf(saying, sizeof saying, "its height is taken as %.0f m", ascent.rows[r].height);
            ascent.rows[r].height += slips[s];
            check_clean(&ascent, saying);
        }
    const double factors[] = {0.1, 0.97, 1.03, 1.5};
    for (int f = 0; f < COUNT_OF(factors); f++) {
        table ascent = table_clean();
        ascent.rows[10].pressure *= factors[f];
        check_clean(&ascent, "so its pressure is taken as 502 hPa");
    }
}

static void a_slip_at_either_end_is_mended(void) {
    const double pressures[] = {1020, 960, 880, 820, 92};
    for (int p = 0; p < COUNT_OF(pressures); p++) {
        table ascent = table_clean();
        ascent.rows[0].pressure = pressures[p];
        check_clean(&ascent, "so its pressure is taken as 920 hPa");
    }
    table ascent = table_clean();
    ascent.rows[24].height += 1000;
    check_clean(&ascent, "its height is taken as 12800 m");
    ascent = table_clean();
    ascent.rows[0].height = 710;
    check_clean(&ascent, "line 2: 920 hPa at 710 m disagrees");
    ascent.rows[0].height = 0;
    check_clean(&ascent, "line 2: 920 hPa at 0 m disagrees");
    ascent.rows[0].height = 500;
    REFUSED(load_table(&ascent, AS_SPC), "line 2: the ground's 920 hPa at 500 m disagrees");
}

/* The result is that of a gap in its place, and only its own line is blamed. */
static void check_as_gap(table *ascent, double *value, int row, const char *what) {
    char saying[64];
    snprintf(saying, sizeof saying, "line %d: the %s of %g ", row + 2, what, *value);
    if (!LOADS(load_table(ascent, AS_SPC)))
        return;
    CHECK_HAS(said, saying);
    CHECK(count_of_text(said, "warning") <= 1 && !strstr(said, "disagree"), "%s", said);
    char *blemished = strdup(storm.identity);
    *value = NAN;
    if (LOADS(load_table(ascent, AS_SPC)))
        CHECK(strcmp(storm.identity, blemished) == 0, "%s is not a gap", saying);
    free(blemished);
}

static table moist_table(void) {
    table ascent = table_clean();
    for (int r = 0; r < ascent.count; r++)
        ascent.rows[r].dew_point = ascent.rows[r].temperature - 8.0;
    return ascent;
}

static void an_implausible_value_is_a_gap(void) {
    for (int r = 0; r < table_clean().count; r++) {
        table ascent = moist_table();
        table_row *row = &ascent.rows[r];
        row->temperature *= -1.0;
        if (fabs(row->temperature) > 5.0)
            check_as_gap(&ascent, &row->temperature, r, "temperature");
        ascent = moist_table();
        row->dew_point *= -1.0;
        if (fabs(row->dew_point) > 11.0 && row->temperature > -35.0)
            check_as_gap(&ascent, &row->dew_point, r, "dew point");
    }
    table ascent = table_clean();
    for (int r = 0; r < ascent.count; r++)
        ascent.rows[r].dew_point = 8.0;
    REFUSED(load_table(&ascent, AS_CSV), "does its column hold the depression");
}

static void nines_mark_a_missing_value(void) {
    const double marks[] = {-99, -99.9, 99.9, 999, -999.9, 9999, 99999};
    for (int m = 0; m < COUNT_OF(marks); m++) {
        table ascent = table_clean();
        table_row *row = &ascent.rows[m];
        row->dew_point = marks[m];
        check_as_gap(&ascent, &row->dew_point, m, "dew point");
        row->temperature = marks[m];
        check_as_gap(&ascent, &row->temperature, m, "temperature");
    }
    table ascent = table_clean();
    ascent.rows[3].speed = 999.9;
    check_as_gap(&ascent, &ascent.rows[3].speed, 3, "wind speed");
    ascent.rows[3].speed = ascent.rows[3].direction = 99;
    if (LOADS(load_table(&ascent, AS_SPC)))
        CHECK(!said[0], "%s", said);
}

static void sharp_but_real_layers_are_kept(void) {
    table ascent = moist_table();
    ascent.rows[0].temperature -= 15.0;
    ascent.rows[0].dew_point -= 15.0;
    ascent.rows[4].dew_point -= 45.0;
    for (int r = 0; r < ascent.count; r++) {
        ascent.rows[r].temperature += r >= 6 ? 10.0 : 0.0;
        ascent.rows[r].height = NAN;
    }
    if (LOADS(load_table(&ascent, AS_SPC)))
        CHECK(!said[0], "%s", said);
}

static void a_row_needs_only_a_pressure_or_a_height(void) {
    const int rows[] = {0, 1, 12, 24};
    for (int r = 0; r < COUNT_OF(rows); r++) {
        table no_height = table_clean(), no_pressure = table_clean();
        no_height.rows[rows[r]].height = no_pressure.rows[rows[r]].pressure = NAN;
        table_insert(&no_pressure, 1, (table_row){1000, 65494, NAN, NAN, NAN, NAN});
        check_clean(&no_height, NULL);
        check_clean(&no_pressure, NULL);
    }
    table ascent = table_clean();
    for (int r = 0; r < ascent.count; r++)
        ascent.rows[r].height = NAN;
    check_clean(&ascent, NULL);
}

static void a_ground_without_a_temperature_is_still_the_ground(void) {
    table ascent = table_clean();
    ascent.rows[0].temperature = NAN;
    for (table_format format = 0; format < TABLE_FORMATS; format++)
        if (LOADS(load_table(&ascent, format))) {
            CHECK_NEAR(storm.interface[0].pressure, 92000.0, 1e-12);
            CHECK_HAS(said, "the temperatures of ./input_sounding begin 500 m above the ground");
        }
}

static void split_rows_are_merged(void) {
    for (int way = 0; way < 8; way++) {
        table ascent = table_clean();
        for (int r = ascent.count - 1; r >= 0; r--) {
            table_row *air = &ascent.rows[r], wind = *air;
            air->direction = air->speed = wind.temperature = wind.dew_point = NAN;
            wind.pressure = way / 2 == 1 ? NAN : wind.pressure;
            wind.height = way / 2 == 2 ? NAN : wind.height - (way / 2 == 3 ? 0.5 : 0.0);
            table_insert(&ascent, r + way % 2, wind);
        }
        check_clean(&ascent, NULL);
    }
}

static void rows_may_go_from_the_top_down(void) {
    const table upright = table_clean();
    table ascent = {0};
    for (int r = 0; r < upright.count; r++)
        table_insert(&ascent, 0, upright.rows[r]);
    check_clean(&ascent, NULL);
    table_insert(&ascent, 0, (table_row){NAN, 1300, NAN, NAN, 200, 20});
    REFUSED(load_table(&ascent, AS_SPC), "line 2: the pressure rises");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(rows_under_the_ground_are_passed_over),
                               TEST(heights_give_way_to_pressures),
                               TEST(a_slip_in_one_row_is_mended),
                               TEST(a_slip_at_either_end_is_mended),
                               TEST(an_implausible_value_is_a_gap),
                               TEST(nines_mark_a_missing_value),
                               TEST(sharp_but_real_layers_are_kept),
                               TEST(a_row_needs_only_a_pressure_or_a_height),
                               TEST(a_ground_without_a_temperature_is_still_the_ground),
                               TEST(split_rows_are_merged),
                               TEST(rows_may_go_from_the_top_down)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
