/* The solver's rates in tune, devices and the store, and its ranks with a GPU each. */
#include <math.h>

#include "tests/support/program.h"

#define SIM "PILEUS_CUDA_MODULE=\"$SIM\" "

static void tune_measures_the_solver_and_older_records_still_load(void) {
    CHECK_HAS(pileus_with(SIM, 1, "devices --threads 1 --kernels")->out, "defaults, unmeasured");
    check_success(pileus_with(SIM, 1, "tune --threads 1 --seconds 0.05"));
    const outcome *shown = pileus_with(SIM, 1, "devices --threads 1 --kernels --json d.json");
    CHECK_HAS(shown->out, "lu_cublas");
    CHECK(json_number_at("d.json", "devices.0.solver.host_flops_per_second.3") > 0.0, "the host");
    CHECK(json_number_at("d.json", "devices.1.solver.gpu_flops_per_second.3") > 0.0, "the GPU");
    CHECK(json_number_at("d.json", "devices.1.solver.cublas_flops_per_second.3") >
              json_number_at("d.json", "devices.1.solver.gpu_flops_per_second.3"),
          "the trial gave the simulated cuBLAS, which is the faster, no work");
    CHECK(json_number_at("d.json", "devices.1.solver.launch_seconds") > 0.0, "the launches");

    shell("sed -i 's/\"solver\"/\"unknown\"/' cache/*/*.json");
    shown = pileus_with(SIM, 1, "devices --threads 1 --json d.json");
    CHECK(!strstr(shown->err, "damaged"), "%s", shown->err);
    CHECK(isnan(json_number_at("d.json", "devices.1.solver.launch_seconds")), "rates from nowhere");
    CHECK(json_number_at("d.json", "devices.1.rates.wsm5_cloudy") > 0.0, "the others were lost");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(tune_measures_the_solver_and_older_records_still_load)};
    enter_scratch_folder();
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
