/* Time series and benchmark charts. */
#include <math.h>
#include <sys/stat.h>

#include "src/plot/table.h"
#include "tests/plot/history.h"
#include "tests/plot/image.h"

static const char STATS[] = "time_min,w_max_ms,front_m\n0,0,nan\n30,40,1.5e3\n60,20,2000\n";

static plot_request with_second_input(plot_request request, const char *inputs[2]) {
    request.inputs = inputs;
    request.input_count = 2;
    return request;
}

static void tables_are_read_however_they_were_saved(void) {
    static const char *const FORMS[] = {
        STATS,
        "\xef\xbb\xbfTIME_MIN,\"W_MAX_MS\",front_m\r\n0,0,\r\n\r\n30,\"40\",1500\r\n60,20,2000",
        "My storm;;\n;;\nw_max_ms; time_s; front_m;\n0;0;NaN;\n40;1800;1500;\n20;3600;2000;\n;;;\n",
        "# a remark\ntime_h\tw_max_ms\tfront_m\n0\t0\n0.5\t40\t1500\n1\t20\t2000\n1.5\t2",
        ",time_min,w_max_ms,front_m,note\n0,0,0,\n1,30,40,1500,\"big, wet\"\n2,60,20,2000,3\n"};
    for (int f = 0; f < COUNT_OF(FORMS); f++) {
        write_text("form.csv", FORMS[f]);
        time_table table;
        MUST(table_read(&table, "form.csv", &test_error));
        const table_column *w = table_find(&table, "w_max_ms"),
                           *front = table_find(&table, "front_m");
        REQUIRE(w && front && table.rows == 3);
        CHECK(table.columns[0].values[1] == 30.0 && w->values[1] == 40.0 && w->values[2] == 20.0 &&
                  isnan(front->values[0]) && front->values[1] == 1500.0,
              "form %d", f);
        CHECK_HAS(w->unit.text, "m s⁻¹");
        table_free(&table);
    }
}

static void check_file_refused(const char *name, const char *text, const char *cause) {
    write_text(name, text);
    check_refused(REQUEST(name, .kind = PLOT_AUTO), cause);
}

static void bad_tables_are_refused_by_line(void) {
    check_file_refused("bad.csv", "time_min;w\n0;1,5\n",
                       "line 2: w is '1,5', which is not a finite number; write it with no comma");
    check_file_refused("bad.csv", "time_min,w\n0,1\n10,1,5\n",
                       "line 3: there are 3 cells under a header of 2");
    check_file_refused("bad.csv", "time_min,w\n,1\n", "line 2: time_min is missing");
    check_file_refused("bad.csv", "time_min,w,W\n", "two columns W");
    check_file_refused("bad.csv", "time_min,w\n", "no rows");
    check_file_refused("bad.csv", "t,w\n0,1\n", "no header with a column time_min");
    write_text("good.csv", STATS);
    check_refused(REQUEST("good.csv", .field = "w_max"), "its columns are w_max_ms, front_m");
    check_refused(REQUEST("good.csv", .labels = "a,b"), "each of 1 inputs, and gives 2");
    check_refused(REQUEST("good.csv", .kind = PLOT_RADAR), "only with --kind series");
}

static void runs_are_overlaid_on_one_time_axis(void) {
    write_text("a.csv", STATS);
    write_text("b.csv", "time_s,w_max_ms\n0,10\n1800,10\n");
    const image *chart =
        draw(with_second_input(REQUEST("", .kind = PLOT_AUTO), (const char *[]){"a.csv", "b.csv"}));
    CHECK(has_colour_near(chart, 0.25, 0.5, series_colour(0)) &&
              has_colour_near(chart, 0.75, 0.75, series_colour(0)),
          "a");
    CHECK(has_colour_near(chart, 0.4, 0.25, series_colour(1)) &&
              !has_colour_near(chart, 0.6, 0.25, series_colour(1)),
          "b");
}

static void history_gives_the_same_series_as_a_table(void) {
    MUST(mkdir("run", 0777));
    history_write("run/wrfout_d01_a", (history_style){.minutes = 10, .stretched = true});
    history_write("run/wrfout_d01_b", (history_style){.minutes = 40, .stretched = true});
    const plot_request request =
        REQUEST("run", .kind = PLOT_SERIES, .labels = "storm",
                .field = "w_max_ms,rain_total_kg,rain_mean_mm,thp_min_lowest_K");
    const uint64_t surveyed = image_hash(draw(request));
    const char *files[] = {"run/wrfout_d01_a", "run/wrfout_d01_b"};
    CHECK(image_hash(draw(with_second_input(request, files))) == surveyed, "files");
    const char *backwards[] = {files[1], files[0]};
    check_refused(with_second_input(request, backwards), "goes back from 40 to 10 minutes");
    write_text("run/stats.csv",
               "time_min,w_max_ms,rain_total_kg,rain_mean_mm,thp_min_lowest_K\n"
               "10,30,4.8e9,3.75,-5.5\n40,30,19.2e9,15,-5.5\n"); /* 48 of 64 km are wet */
    CHECK(image_hash(draw(request)) == surveyed, "stats.csv");
    const image *chart =
        draw(REQUEST("run", .kind = PLOT_SERIES, .field = "REFL_10CM", .range = "0,100"));
    CHECK(has_colour_near(chart, 0.3, 0.47, series_colour(0)), "a variable's greatest value");
}

static void write_benchmark(const char *path, double gpu_us, bool simulated) {
    char text[512];
    snprintf(
        text, sizeof text,
        "{\"results\": [{\"backend\": \"cpu\", \"kernel\": \"wsm5\", \"step_us\": [9e4, 6000, "
        "6000, 6000, 6000]},"
        "{\"backend\": \"cuda\", \"kernel\": \"wsm5\", \"step_us\": [%g], \"simulated\": %s}]}",
        gpu_us, simulated ? "true" : "false");
    write_text(path, text);
}

static void bars_are_as_long_as_the_medians(void) {
    write_benchmark("bench.json", 1500.0, false);
    const image *chart = draw(REQUEST("bench.json", .kind = PLOT_AUTO));
    CHECK(colour_in(chart, chart->panel, 0.97, 0.66) == series_colour(0), "6 of 6 ms");
    CHECK(colour_in(chart, chart->panel, 0.23, 0.34) == series_colour(1) &&
              colour_in(chart, chart->panel, 0.27, 0.34) == WHITE,
          "1.5 of 6 ms");
    const uint64_t measured = image_hash(chart);
    write_benchmark("bench.json", 1500.0, true);
    CHECK(image_hash(draw(REQUEST("bench.json", .kind = PLOT_AUTO))) != measured, "says simulated");
    write_benchmark("bench.json", 6.0, false);
    chart = draw(REQUEST("bench.json", .kind = PLOT_AUTO));
    CHECK(has_colour_near(chart, log(1.6) / log(1000.0 * 1.6 * 1.6), 0.34, series_colour(1)) &&
              colour_in(chart, chart->panel, 0.5, 0.7) != series_colour(0),
          "points on a logarithmic axis");
}

static void a_comparison_shows_its_ratios(void) {
    write_benchmark("a.json", 1000.0, false);
    write_benchmark("b.json", 1700.0, false);
    check_success(pileus(1, "bench compare a.json b.json --backends cuda,cuda --json ratio.json"));
    const image *chart = draw(REQUEST("ratio.json", .kind = PLOT_AUTO));
    CHECK(has_colour_near(chart, 0.9, 0.5, series_colour(0)), "1.7, from 0.8 to 1.8");
    check_refused(
        with_second_input(REQUEST("", .kind = PLOT_AUTO), (const char *[]){"a.json", "ratio.json"}),
        "cannot share a chart");
    check_file_refused("bad.json", "{\n\"results\": [", "line 2");
    check_file_refused("bad.json", "{\"steps\": 3}", "has no results");
    check_file_refused("bad.json", "{\"format_version\": 2}", "later release");
    check_file_refused("bad.json", "{\"rows\": [{\"kernel\": \"k\", \"ratio\": -1}]}",
                       "no benchmark gives");
}

int main(int argc, char **argv) {
    static const test_case TESTS[] = {TEST(tables_are_read_however_they_were_saved),
                                      TEST(bad_tables_are_refused_by_line),
                                      TEST(runs_are_overlaid_on_one_time_axis),
                                      TEST(history_gives_the_same_series_as_a_table),
                                      TEST(bars_are_as_long_as_the_medians),
                                      TEST(a_comparison_shows_its_ratios)};
    enter_scratch_folder();
    return suite_run(TESTS, COUNT_OF(TESTS), argc, argv);
}
