/* Damaged namelists, arguments and soundings are refused, or give a case that a model can take. */
#include <math.h>
#include <string.h>

#include "src/case/keys.h"
#include "tests/case/ascents.h"
#include "tests/case/loading.h"
#include "tests/support/mutate.h"

enum { ROOM = 4096 };

static bool rises(const case_axis *axis) {
    bool holds = axis->face[0] == 0.0 && (axis->cells >= LEAST_CELLS || axis == &storm.y);
    for (int i = 0; i < axis->cells; i++)
        holds &= axis->face[i + 1] > axis->face[i] && isfinite(axis->face[i + 1]);
    return holds;
}

static bool is_sound(void) {
    bool holds = rises(&storm.x) && rises(&storm.y) && rises(&storm.z) && storm.clock.step > 0 &&
                 storm.clock.end > 0 && isfinite(storm.cape + storm.cin + storm.shear);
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
    const long rounds = mutate_rounds(500);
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
             " dz_lowest = 500, stretch_x = 1.1, tracer_top = , 2e3 sounding='input_sounding' /\n");
    mutate_text(text, ROOM);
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

static bool load_damaged_sounding(char *text) {
    snprintf(text, ROOM, "%s",
             mutate_below(3)
                 ? ONE_OF(ASCENTS)
                 : "1000.0 300.0 14.0\n500.0 301.0 12.0 1.0 2.0\n6000.0 320.0 1.00 9.0 -2.0\n"
                   "12000.0 345.00 0.010 20.00 0.000\n");
    mutate_text(text, ROOM);
    return load_texts(NULL, text, mutate_below(2) ? "" : "extend_sounding=t ztop=3e4");
}

static void namelists(void) {
    fuzz(load_damaged_namelist);
}

static void arguments(void) {
    fuzz(load_odd_arguments);
}

static void soundings(void) {
    fuzz(load_damaged_sounding);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(namelists), TEST(arguments), TEST(soundings)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
