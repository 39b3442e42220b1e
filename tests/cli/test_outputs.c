/* No output of any command replaces a file that must be kept. */
#include "src/io/outputs.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define STEP "microphysics --dt 30 --steps 1 --device cpu "
#define STORM " case --minutes 0 --device cpu "

static void check_kept(int ranks, const char *arguments, const char *file, const char *cause) {
    check_success(shell("cp '%s' kept.copy", file));
    check_failure(pileus(ranks, "%s", arguments), 2, cause);
    CHECK(shell("cmp '%s' kept.copy", file)->status == 0, "%s changed by %s", file, arguments);
}

static void make_files(void) {
    MUST(shell("mkdir case rates rates/codelets rates/codelets/45")->status);
    write_text(
        "case/namelist.input",
        "&time_control\n run_minutes = 1, history_interval = 1\n/\n&domains\n time_step = 6, "
        "e_we = 9, e_sn = 9, e_vert = 9, dx = 2000, dy = 2000, ztop = 8000\n/\n"
        "&physics\n mp_physics = 4\n/\n&dynamics\n diff_opt = 0\n/\n"
        "&bdy_control\n periodic_x = .true., periodic_y = .true.\n/\n"
        "&pileus\n sounding = 'air.txt', bubble_amplitude = 1\n/\n");
    write_text("case/air.txt", "1000 300 1\n0 300 1 0 0\n20000 380 0 0 0\n");
    write_text("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 2\n2 2 4\n");
    write_text("b.mtx", "%%MatrixMarket matrix array real general\n2 1\n1\n2\n");
    write_text("order.txt", "2\n1\n");
    write_text("mine.csv", "time_min,w_max_ms\n0,1\n1,2\n");
    write_text("rates/codelets/45/pileus_wsm5_clear.node", "45\n");
    dataset_make("wrfout", NC_64BIT_OFFSET, 5, 4, false);
    dataset_make("wrfout4", NC_NETCDF4, 5, 4, false);
    MUST(shell("cp case/air.txt air.txt && cp air.txt case/input_sounding")->status);
    MUST(pileus(1, "run case --device cpu -o run")->status);
    MUST(pileus(1, "solve a.mtx -o x.mtx --save-factors f.h5")->status);
    MUST(pileus(1, STEP "wrfout -o result.nc")->status);
    MUST(shell("ln -s run/wrfout_d01_*:00:00 history && ln -s wrfout link.png && "
               "ln -s mine.csv table.svg && ln b.mtx hard.mtx")
             ->status);
}

static void files_are_known_by_their_contents(void) {
    static const struct {
        const char *path;
        file_kind kind;
    } FILES[] = {{"wrfout", FILE_FOREIGN_NETCDF},
                 {"wrfout4", FILE_FOREIGN_NETCDF},
                 {"cut", FILE_FOREIGN_NETCDF},
                 {"mine.csv", FILE_FOREIGN_TABLE},
                 {"tabs.txt", FILE_FOREIGN_TABLE},
                 {"blanks", FILE_FOREIGN_TABLE},
                 {"titled", FILE_FOREIGN_TABLE},
                 {"saved.nml", FILE_CASE},
                 {"air.txt", FILE_CASE},
                 {"a.mtx", FILE_MATRIX},
                 {"order.txt", FILE_OTHER},
                 {"absent", FILE_OTHER},
                 {"x.mtx", FILE_OTHER},
                 {"run", FILE_OTHER},
                 {"history", FILE_RUN_NETCDF},
                 {"run/ground.nc", FILE_RUN_NETCDF},
                 {"result.nc", FILE_MICROPHYSICS},
                 {"run/stats.csv", FILE_STATISTICS},
                 {"run/checkpoint", FILE_CHECKPOINT},
                 {"run/pileus-run.txt", FILE_RUN_RECORD},
                 {"f.h5", FILE_FACTORS}};
    check_success(shell("head -c 3000 wrfout4 >cut && tr , '\\t' <run/stats.csv >tabs.txt && "
                        "tr , ' ' <run/stats.csv >blanks && "
                        "(echo '! mine' && cat case/namelist.input) >saved.nml"));
    write_text("titled", "\357\273\277My storm\r\n\"w\";\"time_h\"\r\n1;0\r\n");
    for (int f = 0; f < COUNT_OF(FILES); f++)
        CHECK(file_kind_of(FILES[f].path) == FILES[f].kind, "%s is of kind %d", FILES[f].path,
              file_kind_of(FILES[f].path));
}

static void no_output_replaces_an_input(void) {
    const char *const cases[][2] = {
        {"run" STORM "-o new --json case/namelist.input", "case/namelist.input"},
        {"run" STORM "-o new --json case/../case/air.txt", "case/air.txt"},
        {"run -o new --set sounding=air.txt --json ./air.txt", "air.txt"},
        {"bench storm" STORM "--json case/input_sounding", "case/input_sounding"},
        {"plan case --json case/air.txt", "case/air.txt"},
        {"plan --rates rates --json rates/codelets/45/pileus_wsm5_clear.node",
         "rates/codelets/45/pileus_wsm5_clear.node"},
        {"devices --rates rates/codelets/45/pileus_wsm5_clear.node --export rates/",
         "rates/codelets/45/pileus_wsm5_clear.node"},
        {"solve a.mtx b.mtx -o hard.mtx", "b.mtx"},
        {"solve a.mtx b.mtx -o y.mtx --save-factors b.mtx", "b.mtx"},
        {"solve a.mtx --ordering order.txt -o order.txt", "order.txt"},
        {"solve a.mtx --factors f.h5 --save-factors f.h5 -o y.mtx", "f.h5"},
        {"bench lu a.mtx --json a.mtx", "a.mtx"},
        {"bench compare a.mtx order.txt --json order.txt", "order.txt"},
        {"solve a.mtx -o x.mtx --json ./x.mtx", "x.mtx"}};
    for (int c = 0; c < COUNT_OF(cases); c++)
        check_kept(c == 1 ? 2 : 1, cases[c][0], cases[c][1], "would replace");
    check_failure(pileus(1, STEP "-o twice --json twice"), 2, "would replace");
}

static void data_give_way_only_to_their_own_kind(void) {
    const char *const cases[][3] = {
        {STEP "-o wrfout", "wrfout", "Pileus did not write"},
        {STEP "wrfout -o wrfout4", "wrfout4", "Pileus did not write"},
        {STEP "wrfout -o history", "history", "its fields"},
        {STEP "wrfout -o run/checkpoint", "run/checkpoint", "checkpoint"},
        {"solve a.mtx -o mine.csv", "mine.csv", "a table"},
        {"run --resume -o run --json case/namelist.input", "case/namelist.input", "a namelist"},
        {"solve a.mtx -o air.txt", "air.txt", "a sounding"},
        {"solve - -o a.mtx </dev/null", "a.mtx", "a sparse matrix"},
        {STEP "history -o history", "history", "a frame of a run's history"},
        {"solve a.mtx -o f.h5", "f.h5", "saved factors"},
        {"solve a.mtx -o y.mtx --save-factors wrfout4", "wrfout4", "Pileus did not write"},
        {"devices --json result.nc", "result.nc", "microphysics"},
        {"tune --json run/stats.csv", "run/stats.csv", "statistics"},
        {"plot run -o link.png", "wrfout", "Pileus did not write"},
        {"plot run -o table.svg", "mine.csv", "a table"}};
    for (int c = 0; c < COUNT_OF(cases); c++)
        check_kept(c == 0 ? 2 : 1, cases[c][0], cases[c][1], cases[c][2]);
    check_success(pileus(1, STEP "history -o result.nc --json report.csv"));
    check_success(pileus(1, "solve a.mtx -o x.mtx --save-factors f.h5 --json report.csv"));
}

static void a_change_in_place_loses_nothing(void) {
    const char *const lost[] = {"QGRAUP", "QNGRAUPEL", "QICE2", "THM"};
    for (int n = 0; n < COUNT_OF(lost); n++) {
        dataset_make("own.nc", NC_NETCDF4, 5, 4, false);
        dataset_add("own.nc", lost[n], false, 1e-4f);
        check_kept(1, STEP "own.nc --steps 0 --diagnostics -o ./own.nc", "own.nc", lost[n]);
    }
    dataset_set_attribute("own.nc", NULL, "USE_THETA_M", 1.0f);
    check_kept(2, STEP "own.nc -o own.nc", "own.nc", "THM, which disagrees");
    dataset_make("own.nc", NC_NETCDF4, 5, 4, false);
    int nc = 0, id = 0;
    MUST(nc_open("own.nc", NC_WRITE, &nc) || nc_def_grp(nc, "notes", &id) || nc_close(nc));
    check_kept(1, STEP "own.nc -o own.nc", "own.nc", "groups");
}

static void a_file_changed_in_place_is_still_the_users(void) {
    dataset_make("own.nc", NC_64BIT_OFFSET, 5, 4, false);
    for (int ranks = 1; ranks <= 2; ranks++) {
        check_success(pileus(ranks, STEP "own.nc --steps 0 --diagnostics -o own.nc"));
        check_kept(1, STEP "-o own.nc", "own.nc", "Pileus did not write");
    }
    check_success(pileus(1, STEP "own.nc -o derived.nc"));
    check_success(pileus(1, STEP "derived.nc -o derived.nc"));
    CHECK(file_kind_of("derived.nc") == FILE_MICROPHYSICS, "a result cannot be made again");
}

/* With the marks that NCO leaves, or with none but the variable. */
static void edit(const char *path, int way) {
    char line[256];
    snprintf(line, sizeof line, "Mon Jan  1 00:00:00 2001: ncap2 -s T=T+1 in.nc %s\nolder", path);
    if (way == 0)
        dataset_add(path, "MINE", true, 1.0f);
    else
        dataset_set_text(path, NULL, "history", line);
}

/* As 0.1.0 wrote it. */
static void remove_seal(const char *path) {
    int nc = 0;
    MUST(nc_open(path, NC_WRITE, &nc) || nc_del_att(nc, NC_GLOBAL, "PILEUS_CONTENTS") ||
         nc_close(nc));
}

static void an_edited_result_is_the_users(void) {
    for (int trial = 0; trial < 4; trial++) {
        check_success(shell("cp result.nc mine.nc && rm -f next.nc"));
        if (trial >= 2)
            remove_seal("mine.nc");
        CHECK(file_kind_of("mine.nc") == FILE_MICROPHYSICS, "trial %d", trial);
        edit("mine.nc", trial % 2);
        check_kept(1, STEP "-o mine.nc", "mine.nc", "Pileus did not write");
        check_success(pileus(1 + trial % 2, STEP "mine.nc -o next.nc"));
        CHECK(file_kind_of("next.nc") == FILE_MICROPHYSICS, "trial %d", trial);
        remove_seal("next.nc");
        CHECK(file_kind_of("next.nc") == FILE_MICROPHYSICS, "trial %d, with no seal", trial);
    }
}

static void an_edited_frame_is_never_made_again(void) {
    const char *const frame = "again/wrfout_d01_2000-01-01_00:01:00";
    for (int trial = 0; trial < 4; trial++) {
        check_success(shell("rm -rf again && cp -r run again"));
        if (trial < 2) /* a frame of 0.1.0 has no seal */
            check_success(shell("cp \"$SOURCE\"/tests/released/v1/run/wrfout* %s", frame));
        CHECK(file_kind_of(frame) == FILE_RUN_NETCDF, "trial %d", trial);
        edit(frame, trial % 2);
        check_kept(1, "run case --overwrite -o again", frame, "wrote it as it is");
    }
    check_success(pileus(1, "run --resume --minutes 2 --device cpu -o again"));
    CHECK(file_kind_of(frame) == FILE_EDITED_RUN, "it was made again");
    check_success(shell("rm again/checkpoint* && cp run/checkpoint* again"));
    check_success(shell("cp again/*02:00 later.nc"));
    check_success(pileus(1, STEP "later.nc --steps 0 --diagnostics -o later.nc"));
    edit("again/wrfout_d01_2000-01-01_00:02:00", 0);
    check_kept(1, "run --resume -o again", "again/stats.csv", "02:00 has the name");
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    make_files();
    const test_case tests[] = {
        TEST(files_are_known_by_their_contents),          TEST(no_output_replaces_an_input),
        TEST(data_give_way_only_to_their_own_kind),       TEST(a_change_in_place_loses_nothing),
        TEST(a_file_changed_in_place_is_still_the_users), TEST(an_edited_result_is_the_users),
        TEST(an_edited_frame_is_never_made_again)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
