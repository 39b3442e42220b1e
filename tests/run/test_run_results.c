/* The ground's file, and runs that change their time step. */
#include <math.h>
#include <stdlib.h>

#include "tests/run/here.h"
#include "tests/run/small_storm.h"
#include "tests/support/dataset.h"

#define CLOSED "periodic_x=t periodic_y=t"

static double last_of(const char *folder, const char *column) {
    return strtod(shell("awk -F, 'NR == 1 { while ($++c != \"%s\" && c <= NF); } END { print $c }' "
                        "%s/stats.csv",
                        column, folder)
                      ->out,
                  NULL);
}

typedef struct map_summary {
    double sum, most;
    size_t cells, gaps;
} map_summary;

static map_summary summarise(const char *path, const char *name) {
    enum { MOST_CELLS_READ = 1000 };
    float values[MOST_CELLS_READ];
    int nc = 0, id = 0, rank = 0, dimensions[NC_MAX_VAR_DIMS];
    MUST(nc_open(path, NC_NOWRITE, &nc) || nc_inq_varid(nc, name, &id) ||
         nc_inq_var(nc, id, NULL, NULL, &rank, dimensions, NULL));
    map_summary map = {.cells = 1};
    for (int d = 0; d < rank; d++) {
        size_t length = 0;
        MUST(nc_inq_dimlen(nc, dimensions[d], &length));
        map.cells *= length;
    }
    MUST(map.cells > MOST_CELLS_READ || nc_get_var_float(nc, id, values) || nc_close(nc));
    for (size_t c = 0; c < map.cells; c++) {
        const double value = values[c] == NC_FILL_FLOAT ? 0.0 : (double)values[c];
        map.gaps += values[c] == NC_FILL_FLOAT;
        map.sum += value;
        map.most = fmax(map.most, value);
    }
    return map;
}

/* In an hour the grid of 16 x 12 km moves 43.2 km east and 18 km south. */
static void the_ground_file_holds_all_the_rain_along_the_track(void) {
    RUNS("case --minutes 25 -o track");
    RUNS("--resume --minutes 60 -o track");
    const map_summary rain = summarise("track/ground.nc", "RAINNC"),
                      under = summarise("track/wrfout_d01_2000-01-01_01:00:00", "RAINNC");
    CHECK(rain.cells == 30 * 15 && rain.gaps > 100 && rain.most > 1.0, "%zu cells, %zu gaps, %g mm",
          rain.cells, rain.gaps, rain.most);
    CHECK_NEAR(rain.most, last_of("track", "rain_max_mm"), 1e-7);
    CHECK_NEAR(rain.sum * 4e6, last_of("track", "rain_total_kg"), 1e-9);
    CHECK(under.sum < 0.5 * rain.sum, "the rain has moved with the grid");
    CHECK(summarise("track/ground.nc", "W_UP_MAX").most >=
              summarise("track" HERE_FRAME("12"), "W_UP_MAX").most,
          "the swath is not the whole run's");
    CHECK_NEAR(summarise("track/ground.nc", "y").sum / 15, -3000.0, 0.0);
    CHECK_NEAR(summarise("track/ground.nc", "time").sum, 60.0, 0.0);
}

static void in_a_closed_domain_the_water_is_kept(void) {
    RUNS("case " CLOSED " stretch_x=1.2 mix_full_fields=t --minutes 40 -o closed");
    CHECK(last_of("closed", "rain_total_kg") > 1e-3 * last_of("closed", "water_total_kg") &&
              fabs(last_of("closed", "water_change")) < 1e-5,
          "%g kg of rain, and a change of %g", last_of("closed", "rain_total_kg"),
          last_of("closed", "water_change"));
}

static const char *times_of(const char *folder) {
    return shell("tail -n +2 %s/stats.csv | cut -d, -f1 | xargs printf '%%.4g '", folder)->out;
}

/* As if it had gone unstable at 14 minutes, with a checkpoint at 8 and a joined frame at 12. */
static void stop_after_the_checkpoint(const char *sets, const char *folder) {
    RUNS("case %s --minutes 14 -o %s", sets, folder);
    check_success(shell("mv %s/checkpoint.previous %s/checkpoint", folder, folder));
}

static void a_smaller_step_replaces_what_came_after_the_checkpoint(void) {
    stop_after_the_checkpoint("frames_per_outfile=99", "halved");
    RUNS("case frames_per_outfile=99 --minutes 8 -o direct");
    check_success(shell("cp direct/stats.csv before.csv"));
    RUNS("--resume time_step=7.5 --minutes 20 -o halved");
    RUNS("--resume time_step=7.5 --minutes 20 -o direct");
    check_success(shell(SAME_RUNS "halved direct && head -n 10 halved/stats.csv | cmp - before.csv"
                                  " && test $(ls halved | grep -c wrfout) = 1"));
    CHECK_HAS(times_of("halved"), "0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 ");
    CHECK_NEAR(field_value("halved" HERE_FRAME("00"), "ITIMESTEP", 0), 160.0, 0.0);
    RUNS("case time_step=7.5 -o fine");
    CHECK_NEAR(last_of("halved", "rain_total_kg"), last_of("fine", "rain_total_kg"), 0.05);
}

/* 8 minutes are 68.6 steps of 7 s, so the first is short. The ground gives vapour at a steady rate,
 * and so the water tells how long the steps were. */
static void a_step_need_not_divide_the_checkpoints_time(void) {
    const char *sets = CLOSED " surface_vapour_flux=1e-4 frames_per_outfile=4";
    stop_after_the_checkpoint(sets, "odd");
    RUNS("--resume time_step=7 --minutes 14 -o odd");
    CHECK_HAS(times_of("odd"), " 7 8 9.1 10.03 11.08 12.02 13.07 14 ");
    CHECK_HAS(shell("ls odd | grep wrfout | cut -c 23- | xargs")->out, "00:00:00 00:12:01\n");
    CHECK_NEAR(field_value("odd" HERE_FRAME("00"), "XTIME", 0), 8.0, 0.0);
    RUNS("case %s --minutes 14 -o even", sets);
    CHECK_NEAR(last_of("odd", "water_change"), last_of("even", "water_change"), 1e-3);
}

static void the_advice_after_an_instability_works_with_resume(void) {
    static const char *const SAVES[] = {"restart_interval=2", "restart_interval=0"};
    for (int s = 0; s < COUNT_OF(SAVES); s++) {
        CHECK(run_here("case time_step=60 e_vert=21 %s --overwrite -o wild", SAVES[s]) ==
                  PILEUS_ERROR_RESULT,
              "it stayed stable");
        CHECK_HAS(test_error.message, "try --set time_step=30, or less");
        RUNS("--resume time_step=10 -o wild");
        CHECK_HAS(times_of("wild"), "0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 ");
    }
    RUNS("case time_step=10 e_vert=21 restart_interval=0 -o tame");
    check_success(shell(SAME_RUNS "-x pileus-run.txt wild tame"));
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(the_ground_file_holds_all_the_rain_along_the_track),
                               TEST(in_a_closed_domain_the_water_is_kept),
                               TEST(a_smaller_step_replaces_what_came_after_the_checkpoint),
                               TEST(a_step_need_not_divide_the_checkpoints_time),
                               TEST(the_advice_after_an_instability_works_with_resume)};
    return here_run_suite(tests, COUNT_OF(tests), argc, argv);
}
