/* StarPU's format: files as they are saved and damaged, and tasks placed on them. */
#include <math.h>
#include <stdlib.h>

#include "base/statistics.h"
#include "src/device/rates/starpu.h"
#include "tests/support/program.h"

static const char MODEL[] =
    "# Performance Model Version\n45\n\n2\n"
    "# a GPU\n1\n1\n3\n1\n1\n2\n0 0 0 0 nan nan 0 0 0\nnan nan nan\n0\n"
    "afdd228b\t4000\t0\t4.0e+02\t1\t4000\t1600010\t10\n"
    "cea37d6d\t1000\tnan\t1.0e+02\t1\t1000\t100010\t10\n"
    "# the CPUs\n1\n0\n0\n1\n1\n1\n0 0 0 0 -nan -nan 0 0 0\nnan nan nan\n0\n"
    "cea37d6d\t1000\t3.0e+02\t2\t3000\t900040\t10\n";

static pileus_status read_and_free(const char *path) {
    starpu_model model;
    const pileus_status status = starpu_read(path, &model, &test_error);
    for (int c = 0; c < model.combinations && status == PILEUS_OK; c++)
        starpu_best_curve(&model.combination[c], 1000.0);
    starpu_free(&model);
    return status;
}

static void tasks_go_where_they_end_soonest_however_the_file_was_saved(void) {
    const char *const savings[] = {"cat", "sed 's/$/\\r/'",
                                   "sed '1s/^/\\xef\\xbb\\xbf/; s/\\t/   /g; s/nan/NaN/g'",
                                   "grep -v '#' | sed G | head -c -2"};
    write_text("model", MODEL);
    for (int s = 0; s < COUNT_OF(savings); s++) {
        shell("cat model | %s > saved", savings[s]);
        check_success(pileus(1, "plan --rates saved --size 1000 --tasks 9 --json p.json"));
        CHECK_HAS(json_text_at("p.json", "devices.1.name"), "cuda3");
        CHECK(json_number_at("p.json", "devices.0.tasks") == 2.0 &&
                  json_number_at("p.json", "devices.1.tasks") == 7.0,
              "%s", savings[s]);
        CHECK_NEAR(json_number_at("p.json", "makespan_s"), 700e-6, 1e-12);
    }
    CHECK_HAS(pileus(1, "plan --rates model --size 2000 --tasks 1 --json p.json")->out, "fitted");
    CHECK_NEAR(json_number_at("p.json", "makespan_s"), 200e-6, 1e-9);
    check_failure(pileus(1, "plan --rates model --tasks 9"), 2, "--size");
}

static void what_is_written_reads_back(void) {
    write_text("model", MODEL);
    check_success(pileus(1, "devices --rates model --export out --json first.json"));
    check_success(pileus(1, "devices --rates out/codelets/45/model --json second.json"));
    CHECK(json_number_at("first.json", "devices.1.rates") == 2.0 &&
              shell("cmp first.json second.json")->status == 0,
          "the figures changed");
}

static void malformed_files_are_refused_by_line(void) {
    const char *const edits[][2] = {{"s/^45/44/", "line 2:"},
                                    {"13d", "line 13:"},
                                    {"15s/4.0e+02/-4/", "line 15:"},
                                    {"15s/4.0e+02/4,0/", "line 15:"},
                                    {"11s/2/99999999999/", "line 11:"},
                                    {"$d", "line 27: the file ends"},
                                    {"$a7", "line 28:"}};
    write_text("model", MODEL);
    for (int e = 0; e < COUNT_OF(edits); e++) {
        shell("sed '%s' model > bad", edits[e][0]);
        CHECK(read_and_free("bad") == PILEUS_ERROR_INPUT, "%s was accepted", edits[e][0]);
        CHECK_HAS(test_error.message, edits[e][1]);
    }
    check_failure(pileus(2, "plan --rates bad --size 1000 --tasks 9"), 2, "line 28:");
}

static void random_damage_is_read_or_refused(void) {
    uint64_t seed = 1;
    int refused = 0;
    for (int trial = 0; trial < 3000; trial++) {
        char text[sizeof MODEL];
        memcpy(text, MODEL, sizeof text);
        for (int change = 0; change <= trial % 3; change++)
            text[(int)(random_uniform(&seed) * (sizeof text - 1))] =
                "0123456789-e.#\n \xff"[(int)(17.0 * random_uniform(&seed))];
        write_text("damaged", text);
        refused += read_and_free("damaged") != PILEUS_OK &&
                   CHECK_HAS(test_error.message, "damaged, line ");
    }
    CHECK(refused > 1000 && refused < 3000, "%d were refused", refused);
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    const test_case tests[] = {TEST(tasks_go_where_they_end_soonest_however_the_file_was_saved),
                               TEST(what_is_written_reads_back),
                               TEST(malformed_files_are_refused_by_line),
                               TEST(random_damage_is_read_or_refused)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
