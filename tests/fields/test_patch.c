/* Patches that move between three ranks. */
#include <string.h>

#include "base/statistics.h"
#include "src/cli/process/session.h"
#include "src/fields/patch.h"
#include "tests/support/suite.h"

enum { RANKS = 3 };

static rank_team team;

static float value_at(domain_size size, int array, int x, int y, int k) {
    return (float)(((k * size.ny + y) * size.nx + x) * MOST_MP_ARRAYS + array);
}

/* Returns how many values of the box were not their cell's own, and makes them so. */
static long label_cells(model_patch *patch) {
    const column_box box = patch->box;
    long wrong = 0;
    for (int a = 0; a < MOST_MP_ARRAYS; a++)
        for (int k = 0;
             patch->array[a] && k < (array_is_surface(patch->scheme, a) ? 1 : patch->grid.nz); k++)
            for (int c = 0; c < box.nx * box.ny; c++) {
                float *cell = patch->array[a] + c + k * patch->grid.stride_z;
                const float own =
                    value_at(patch->domain, a, box.x + c % box.nx, box.y + c / box.nx, k);
                wrong += *cell != own;
                *cell = own;
            }
    return wrong;
}

/* A strip of `south` rows, and the rest cut at `at` between rows or across x. */
static void split(domain_size size, int south, bool across_x, int at, column_box *boxes) {
    const int rest = size.ny - south;
    boxes[0] = (column_box){0, 0, size.nx, south};
    boxes[1] = (column_box){0, south, across_x ? at : size.nx, across_x ? rest : at};
    boxes[2] = across_x ? (column_box){at, south, size.nx - at, rest}
                        : (column_box){0, south + at, size.nx, rest - at};
}

static void create_labelled(model_patch *patch, domain_size size, const column_box *boxes) {
    MUST(patch_create(patch, scheme_at(0), size, boxes[team.rank], &test_error));
    label_cells(patch);
}

static void a_boundary_between_rows_moves_in_place(void) {
    const domain_size size = {37, 90, 5};
    column_box boxes[2][RANKS];
    split(size, 30, false, 30, boxes[0]);
    split(size, 33, false, 22, boxes[1]);
    model_patch patch;
    create_labelled(&patch, size, boxes[0]);
    for (int move = 0; move < 2; move++) {
        const model_patch before = patch;
        MUST(patch_migrate(&patch, &team, boxes[move], boxes[1 - move], &test_error));
        CHECK(patch.array[MP_QV] - before.array[MP_QV] ==
                  (ptrdiff_t)(patch.box.y - before.box.y) * size.nx,
              "the kept rows were copied");
        CHECK(label_cells(&patch) == 0, "move %d", move);
    }
    patch_free(&patch);
}

static void any_moves_keep_every_value(void) {
    const domain_size size = {21, 40, 3};
    column_box boxes[2][RANKS];
    split(size, 13, false, 13, boxes[0]);
    model_patch patch;
    create_labelled(&patch, size, boxes[0]);
    uint64_t seed = 1;
    for (int move = 0; move < 60; move++) {
        const bool across_x = random_uniform(&seed) < 0.3;
        const int south = move % 7 ? (int)(size.ny * random_uniform(&seed)) : 0;
        const int at = (int)((1 + (across_x ? size.nx : size.ny - south)) * random_uniform(&seed));
        split(size, south, across_x, at, boxes[1 - move % 2]);
        MUST(patch_migrate(&patch, &team, boxes[move % 2], boxes[1 - move % 2], &test_error));
        CHECK(label_cells(&patch) == 0, "move %d", move);
    }
    patch_free(&patch);
}

static void a_large_box_keeps_a_room_of_at_most_a_quarter_more(void) {
    const domain_size size = {1000, 4000, 50};
    const column_box room = patch_new_room(size, (column_box){0, 1000, 1000, 800});
    CHECK(room.y == 950 && room.ny == 900, "rows %d + %d", room.y, room.ny);
    CHECK(patch_room_suits(size, room, (column_box){0, 950, 1000, 720}), "a little smaller");
    CHECK(!patch_room_suits(size, room, (column_box){0, 950, 1000, 719}), "much smaller");
    CHECK(!patch_room_suits(size, room, (column_box){0, 949, 1000, 800}), "too far south");
    CHECK(!patch_room_suits(size, room, (column_box){0, 1051, 1000, 800}), "too far north");
    CHECK(patch_new_room(size, (column_box){0, 0, 1000, 4000}).ny == 4000, "the whole domain");
}

int main(int argc, char **argv) {
    team = team_start();
    REQUIRE(team.size == RANKS);
    const test_case tests[] = {TEST(a_boundary_between_rows_moves_in_place),
                               TEST(any_moves_keep_every_value),
                               TEST(a_large_box_keeps_a_room_of_at_most_a_quarter_more)};
    const int status = suite_run(tests, COUNT_OF(tests), argc, argv);
    team_finish(&team);
    return status;
}
