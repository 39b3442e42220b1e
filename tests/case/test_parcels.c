/* Files and boxes of parcels. */
#include <stdio.h>

#include "tests/case/loading.h"

static bool load_file(const char *text, const char *sets) {
    write_text("p.csv", text);
    char all[256];
    snprintf(all, sizeof all, "parcels=p.csv %s", sets);
    return SET(all);
}

static void a_table_is_read_as_any_program_saves_it(void) {
    static const char *const TABLES[] = {
        "x,y,z,minute\n1500.5,2000,250,\n20000,0,10000,1.5\n",
        "\xef\xbb\xbfMinute;Z;Y;X;\r\n;250;2000;1500,5;\r\n;;;;\r\n1,5;10000;0;20000;\r\n",
        "sep=;\r\nx;y;z;minute\r\n1500.5;2000;250\r\n20000;0;10000;1.5",
        ",x,y,z,minute\n0,1500.5,2000.0,250.0,\n1,20000.0,0.0,10000.0,1.5\n",
        "\"\",\"x\",\"y\",\"z\",\"minute\"\n\"1\",1500.5,2000,250,NA\n\"2\",2e+04,-0,1e+04,1.5\n",
        "name,x (m),y_m,Z [m],minutes\n\"a, "
        "\"\"b\"\"\nc\",\"1500,5\",2000,250,\nd,20000,0,10000,\"1,5\"\n",
        "# x y z minute\n1.5005e+03  2.0e+03 2.5e+02 nan\n# the last\n2.0e+04 0.0e+00 1.0e+04 "
        "1.5\n",
        "# x and y are in metres\nx\ty\tz\tminute\tnote\n1500.5\t2000\t250\t\tlow "
        "one\n20000\t0\t10000\t1.5\t\n",
        " x , y , z , minute \r 1500.5 , 2000 , 250 , \r\r 20000 , 0 , 10000 , 1.5 \r"};
    uint64_t hash = 0;
    for (int t = 0; t < COUNT_OF(TABLES); t++) {
        REQUIRE(LOADS(load_file(TABLES[t], "")));
        const parcel_release *r = storm.parcels.release;
        hash = t == 0 ? storm.parcels.hash : hash;
        CHECK(storm.parcels.count == 2 && storm.parcels.hash == hash && r[0].place[0] == 1500.5f &&
                  r[0].place[1] == 2000.0f && r[0].place[2] == 250.0f &&
                  r[0].seconds == AT_THE_BEGINNING && r[1].seconds == 90.0,
              "%s", TABLES[t]);
    }
    LOADS(load_file("x,z\n100,200\n", "e_sn=3"));
    LOADS(load_file("x,y,z,time\n1,2,3,4\n", ""));
    CHECK_HAS(said, "has a column 'time', which is not used");
}

static void a_wrong_table_is_refused_by_its_line(void) {
    static const char *const TABLES[][2] = {
        {"", "has no header"},
        {"1,2,3\n4,5,6\n", "has no header"},
        {"x_km,y_km,z_km\n1,2,3\n", "which are in metres"},
        {"x,y,z\n", "no parcels"},
        {"x,z\n1,2\n", "line 1: there is no column y"},
        {"x,y,z,X\n1,2,3,4\n", "line 1: there are two columns x"},
        {"x,y,z\n1,2,3\n\n20001,2,3\n",
         "line 4: x = 20001 lies outside the grid, which runs from 0 to 20000 m"},
        {"x,y,z\n1,2,-1\n", "line 2: z = -1 lies outside"},
        {"x,y,z\n#N/A,2,3\n", "line 2: the x '#N/A' is not a number"},
        {"x,y,z\n1,2\n", "line 2: the z is missing"},
        {"x,y,z\n1,nan,3\n", "line 2: the y 'nan' is not finite"},
        {"x,y,z\n1,5,2,3\n", "line 2: there are 4 cells under a header of 3"},
        {"x,y,z\n\"12,500\",2,3\n", "may part decimals or thousands"},
        {"x;y;z\n12.500;2,5;3\n", "use one mark for decimals"},
        {"x;y;z\n12.500,5;2;3\n", "nothing between thousands"},
        {"x,y,z,minute\n1,2,3,-4\n", "line 2: the minute is -4"},
        {"x,y,z,note\n1,2,3,\"a\nb\"\n1,2,3,\"open\n", "line 4: a quote is opened"}};
    for (int t = 0; t < COUNT_OF(TABLES); t++)
        REFUSED(load_file(TABLES[t][0], ""), TABLES[t][1]);
    REFUSED(SET("parcels=absent.csv"), "cannot read absent.csv");
}

static void a_box_follows_the_file_and_is_released_at_each_minute(void) {
    REQUIRE(
        LOADS(load_file("x,y,z,minute\n1,2,3,7\n",
                        "parcel_west=1000 parcel_east=2000 parcel_spacing_x=300 parcel_count_y=2 "
                        "parcel_bottom=50 parcel_top=50 parcel_minutes=9,5,6")));
    const parcel_release *r = storm.parcels.release;
    REQUIRE(storm.parcels.count == 1 + 3 * (3 * 2));
    CHECK(r[0].seconds == 300.0 && r[0].number == 8 && r[12].number == 1 && r[13].number == 2,
          "the order");
    CHECK(r[0].place[0] == 1200.0f && r[2].place[0] == 1800.0f && r[0].place[1] == 2500.0f &&
              r[5].place[1] == 7500.0f && r[5].place[2] == 50.0f,
          "the places");
    CHECK(storm.clock.parcels == 60 * storm.clock.ticks_per_second, "the interval of a few");
    LOADS(SET("parcel_count_z=101"));
    CHECK(storm.parcels.count == 20200 && storm.clock.parcels == 300 * storm.clock.ticks_per_second,
          "that of many");
    LOADS(SET("parcel_interval_s=30"));
    CHECK(storm.parcels.count == 0 && storm.clock.parcels == 0, "an interval alone made parcels");
    CHECK_HAS(said, "no effect: parcel_interval_s");

    REFUSED(SET("parcel_top=10001"), "parcel_top = 10001 lies outside the grid");
    REFUSED(SET("parcel_south=500 parcel_north=400"),
            "parcel_south = 500 lies beyond parcel_north");
    REFUSED(SET("parcel_count_x=2 parcel_spacing_x=100"), "and not both");
    REFUSED(SET("parcel_spacing_x=0.01 parcel_spacing_y=0.01"), "the limit is 10000000");
}

/* The ridge's crest lies between two columns, 500 m from each. */
#define RIDGE "hill_shape=agnesi hill_height=1000 hill_half_width=2000 "

static void over_terrain_a_box_follows_the_levels_and_a_file_must_keep_above_the_ground(void) {
    const double crest = 1000.0 / (1.0 + 500.0 * 500.0 / (2000.0 * 2000.0));
    REQUIRE(LOADS(SET(RIDGE "parcel_count_x=1 parcel_count_y=1 parcel_top=0")));
    CHECK_NEAR(storm.parcels.release[0].place[2], crest, 1e-6);
    REQUIRE(LOADS(SET(RIDGE "parcel_count_x=1 parcel_count_y=1 parcel_bottom=10000")));
    CHECK_NEAR(storm.parcels.release[0].place[2], 10000.0, 1e-6);

    REQUIRE(LOADS(load_file("x,y,z\n10000,2,941.18\n0,2,50\n", RIDGE)));
    CHECK(storm.parcels.release[0].place[2] == 941.18f, "a file's heights count from z = 0");
    REFUSED(load_file("x,y,z\n0,2,50\n10000,2,941\n", RIDGE),
            "line 3: z = 941 lies under the ground, which is 941.18 m high at x = 10000, y = 2");
}

int main(int argc, char **argv) {
    static const test_case TESTS[] = {
        TEST(a_table_is_read_as_any_program_saves_it), TEST(a_wrong_table_is_refused_by_its_line),
        TEST(a_box_follows_the_file_and_is_released_at_each_minute),
        TEST(over_terrain_a_box_follows_the_levels_and_a_file_must_keep_above_the_ground)};
    return case_suite_run(TESTS, COUNT_OF(TESTS), argc, argv);
}
