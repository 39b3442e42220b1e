/* Damaged namelists, arguments and soundings are refused, or give a case that a model can take. */
#include <math.h>
#include <string.h>

#include "src/case/keys.h"
#include "tests/case/ascents.h"
#include "tests/case/loading.h"
#include "tests/case/tables.h"
#include "tests/support/mutate.h"

enum { ROOM = TABLE_BYTES };

static bool rises(const case_axis *axis) {
    bool holds = axis->face[0] == 0.0 && (axis->cells >= LEAST_CELLS || axis->cells == 1);
    for (int i = 0; i < axis->cells; i++)
        holds &= axis->face[i + 1] > axis->face[i] && isfinite(axis->face[i + 1]);
    return holds;
}

static bool is_sound(void) {
    bool holds = rises(&storm.x) && rises(&storm.y) && rises(&storm.z) && storm.clock.step > 0 &&
                 storm.clock.end > 0 &&
                 !isinf(storm.indices.surface.cape + storm.indices.surface.cin) &&
                 isfinite(storm.indices.wind.shear_6km + storm.indices.wind.mean.u);
    for (int k = 0; k < storm.z.cells; k++) {
        const base_level *air = &storm.level[k];
        holds &= air->density > 0.0 && air->qv >= 0.0 && air->damping >= 0.0 &&
                 air->pressure < storm.interface[k].pressure &&
                 isfinite(air->theta + air->u + air->v + air->density);
    }
    return holds;
}

/* `attempt` returns whether its case loaded. Both outcomes must come up. */
static void fuzz(bool (*attempt)(char *text)) {
    const long rounds = mutate_rounds(400);
    long loaded = 0;
    for (long r = 0; r < rounds; r++) {
        char text[ROOM] = "";
        const bool loads = attempt(text);
        CHECK(loads ? is_sound() : strlen(said) > 20, "round %ld:\n%s\n%s", r, text, said);
        loaded += loads;
    }
    CHECK(loaded > rounds / 100 && loaded < rounds, "%ld of %ld loaded", loaded, rounds);
}

static bool load_damaged_namelist(char *text) {
    snprintf(text, ROOM, "%s%s", PLAIN_NAMELIST,
             "&pileus bubble_x(1:2) = 2*5e3, history_fields = 'U', \"it''s\" ! a comment\n"
             " bubble_amplitude = 2,3 zdamp = 4000,4000 ideal_case = 2 rad_nudge = 0\n"
             " dz_lowest = 500, stretch_x = 1.1, tracer_top = , 2e3 sounding='input_sounding' /\n");
    const size_t kept =
        mutate_below(2) ? 0 : strlen(PLAIN_NAMELIST); /* so that more of them load */
    mutate_text(text + kept, ROOM - kept);
    return load_texts(text, NULL, "");
}

#define KEY_NAME(group, name, ...) #name,

static bool load_odd_arguments(char *text) {
    static const char *const NAMES[] = {CASE_KEYS(KEY_NAME)};
    const size_t first = mutate_below(COUNT_OF(NAMES)); /* keys that act together lie together */
    for (size_t sets = 1 + mutate_below(3); sets > 0; sets--) {
        const char *name = NAMES[(first + mutate_below(6)) % COUNT_OF(NAMES)],
                   *number = mutate_number();
        snprintf(text + strlen(text), ROOM - strlen(text), "%s=%s ", name, number);
    }
    if (mutate_below(4) == 0)
        mutate_text(text, ROOM);
    return load_texts(NULL, NULL, text);
}

static bool load_as_sounding(const char *text) {
    return load_texts(NULL, text, mutate_below(2) ? "" : "extend_sounding=t ztop=3e4");
}

static const char *original; /* of the format in hand */

static bool load_damaged_sounding(char *text) {
    snprintf(text, ROOM, "%s", original);
    mutate_text(text, ROOM);
    return load_as_sounding(text);
}

/* Damage that leaves a table readable: gaps, wrong numbers, and rows that are out of place. */
static bool load_blemished_table(char *text) {
    table ascent = table_clean();
    ascent.count = 2 + (int)mutate_below((size_t)ascent.count - 1);
    for (size_t blemishes = 1 + mutate_below(12); blemishes > 0; blemishes--) {
        table_row *row = &ascent.rows[mutate_below((size_t)ascent.count)];
        double *cells[] = {&row->pressure, &row->height, &row->temperature, &row->dew_point,
                           &row->speed};
        const double factors[] = {NAN, NAN, NAN, 0.0, -1.0, 1e-4, 0.1, 0.99, 1.01, 1.2, 700.0};
        double *cell = ONE_OF(cells);
        if (mutate_below(6) == 0)
            table_insert(&ascent, (int)mutate_below((size_t)ascent.count), *row);
        else
            *cell *= ONE_OF(factors);
    }
    table_print(&ascent, (table_format)mutate_below(TABLE_FORMATS), text);
    return load_texts(NULL, text, "extend_sounding=t");
}

static void namelists(void) {
    fuzz(load_damaged_namelist);
}

static void arguments(void) {
    fuzz(load_odd_arguments);
}

static void idealised_soundings(void) {
    original = "1000.0 300.0 14.0\n500.0 301.0 12.0 1.0 2.0\n6000.0, 320.0, 1.00, 9.0, -2.0\n"
               "12000.0 345.00 -0.001 20.00 0.000 ! the top\n";
    fuzz(load_damaged_sounding);
}

static void observed_soundings(void) {
    for (int a = 0; a < COUNT_OF(ASCENTS); a++) {
        original = ASCENTS[a];
        fuzz(load_damaged_sounding);
    }
}

static void blemished_tables(void) {
    fuzz(load_blemished_table);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(namelists), TEST(arguments), TEST(idealised_soundings),
                               TEST(observed_soundings), TEST(blemished_tables)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
