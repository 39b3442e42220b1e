/* pileus microphysics --rates */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "physics/microphysics/scheme.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define SIM "PILEUS_CUDA_MODULE=\"$SIM\" "
#define RUN "microphysics \"$DATA/morrison/sweep6_sharp.nc\" --dt 20 --steps 6 --rates "

/* Whether the rate's attribute `end` names that variable. */
static bool is_end(int nc, int rate, const char *end, const char *name) {
    char text[NC_MAX_NAME + 1] = "";
    return nc_get_att_text(nc, rate, end, text) == NC_NOERR && strcmp(text, name) == 0;
}

/* By the file's attributes alone. Rounding is allowed for in proportion to all the terms. */
static void check_rates_add_up(const char *input, const char *name, double seconds) {
    int nc = 0;
    MUST(nc_open("out.nc", NC_NOWRITE, &nc));
    const field left = field_in(nc, name), before = field_read(input, name);
    double *size = calloc(before.count, sizeof *size), changed = 0.0;
    REQUIRE(left.values && before.values && size);
    for (size_t i = 0; i < before.count; i++) {
        size[i] = fabs(left.values[i]) + fabs(before.values[i]) + (name[0] == 'T' ? 600.0 : 0.0);
        left.values[i] -= before.values[i];
        changed += fabs(left.values[i]);
    }
    char rate_name[NC_MAX_NAME + 1] = "";
    for (int id = 0; nc_inq_varname(nc, id, rate_name) == NC_NOERR; id++) {
        const int sign = is_end(nc, id, "to", name) - is_end(nc, id, "from", name);
        const field rate = sign ? field_in(nc, rate_name) : (field){0};
        for (size_t i = 0; i < rate.count; i++) {
            left.values[i] -= sign * rate.values[i] * seconds;
            size[i] += fabs(rate.values[i]) * seconds;
        }
        free(rate.values);
    }
    size_t wrong = 0;
    double missing = 0.0;
    for (size_t i = 0; i < before.count; i++) {
        wrong += !(fabs(left.values[i]) <= 1e-5 * size[i] + 1e-9);
        missing += fabs(left.values[i]);
    }
    CHECK(wrong == 0 && missing < 1e-3 * changed, "%s of %s: %zu cells, and %g of the change %g",
          name, input, wrong, missing, changed);
    free(size);
    free(left.values);
    free(before.values);
    nc_close(nc);
}

static void the_mean_rates_add_up_to_each_change(void) {
    const char *const cases[][2] = {{"wsm5", "sweep7.nc"},
                                    {"wsm6", "wsm6/sweep6_sharp.nc"},
                                    {"morrison", "morrison/sweep6_sharp.nc"}};
    for (int c = 0; c < COUNT_OF(cases); c++) {
        const microphysics_scheme *scheme = scheme_named(cases[c][0]);
        shell("cp \"$DATA/%s\" in.nc", cases[c][1]);
        REQUIRE(check_success(pileus(1, "microphysics in.nc --dt 25 --steps 3 --rates -o out.nc")));
        for (int a = 0; a < array_count(scheme); a++)
            if (array_has(scheme, a, IS_CARRIED))
                check_rates_add_up("in.nc", array_field(scheme, a)->wrf_name, 75.0);
    }
}

static void rates_change_no_other_bit_and_are_not_copied_on(void) {
    check_success(
        pileus(1, "microphysics \"$DATA/morrison/sweep6_sharp.nc\" --dt 20 --steps 6 -o plain.nc"));
    check_same_variables("plain.nc", "expected.nc");
    CHECK_HAS(pileus(1, "microphysics expected.nc --dt 20 --steps 1 -o out.nc")->err,
              "leaves out RATE_");
    CHECK(isnan(field_value("out.nc", "HEAT_COND", 0)), "a stale rate is in the output");
    check_failure(pileus(1, "microphysics expected.nc --dt 20 --steps 1 -o expected.nc"), 2,
                  "lose RATE_");
    check_success(pileus(1, "microphysics expected.nc --dt 20 --steps 0 --rates -o out.nc"));
    CHECK(field_value("out.nc", "RATE_COND", 9) == 0.0, "no step has a rate");
}

static void any_ranks_and_devices_give_the_same_rates(void) {
    check_success(launch_unlike_ranks(
        "", (const char *[]){"\"$PILEUS\" " RUN "-o out.nc",
                             "\"$PILEUS\" " RUN "-o out.nc --slowdown 8", NULL}));
    check_same_variables("expected.nc", "out.nc");
    /* The fields stay on the first GPU, and pass through the second. */
    const char *const gpus[] = {SIM, SIM "PILEUS_SIM_MEMORY=1200000"};
    for (int g = 0; g < COUNT_OF(gpus); g++) {
        check_success(pileus_with(gpus[g], 1, RUN "-o out.nc --device gpu"));
        check_same_variables("expected.nc", "out.nc");
    }
    /* The device was calibrated above, so the fault comes during the steps. */
    const outcome *result =
        pileus_with(SIM "PILEUS_SIM_DEVICES=2 PILEUS_SIM_FAULT=0:wrong:12", 2, RUN "-o out.nc");
    check_success(result);
    CHECK_HAS(result->err, "on rank 0, ");
    check_same_variables("expected.nc", "out.nc");
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    MUST(pileus(1, RUN "-o expected.nc --device cpu --threads 1")->status);
    const test_case tests[] = {TEST(the_mean_rates_add_up_to_each_change),
                               TEST(rates_change_no_other_bit_and_are_not_copied_on),
                               TEST(any_ranks_and_devices_give_the_same_rates)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
