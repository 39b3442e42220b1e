/* Which rank takes which GPU, for each way in which launchers show them. */
#include <stdio.h>

#include "src/device/binding.h"
#include "src/device/hardware.h"
#include "tests/support/program.h"

/* `seen` has a word for each rank, with a letter for each GPU that it sees, or "-". A "!" first
 * makes it insist. A digit after a letter is that GPU's distance. The result has the letter that
 * each takes. */
static const char *assign(const char *seen) {
    static gpu_claim claims[16];
    static char taken[17];
    int ranks = 0;
    memset(claims, 0, sizeof claims);
    for (const char *c = seen; *c; c++) {
        gpu_claim *claim = &claims[ranks];
        claim->insists |= *c == '!';
        if (*c >= 'A')
            claim->uuid[claim->visible++][0] = *c;
        if (*c >= '0' && *c <= '9')
            claim->distance[claim->visible - 1] = *c - '0';
        ranks += *c == ' ' || !c[1];
    }
    binding_assign(claims, ranks);
    memset(taken, 0, sizeof taken);
    for (int r = 0; r < ranks; r++)
        taken[r] = *(claims[r].taken == NO_GPU ? "-" : claims[r].uuid[claims[r].taken]);
    return taken;
}

static void each_gpu_goes_to_one_rank_that_sees_it(void) {
    const char *const cases[][2] = {
        {"ABCD ABCD ABCD ABCD", "ABCD"}, /* --gres */
        {"D C B A", "DCBA"},             /* --gpus-per-task: each is its rank's device 0 */
        {"AB AB CD CD", "ABCD"},
        {"AB AB AB AB", "AB--"}, /* those left over use their cores */
        {"AB A", "BA"},          /* the first must give way */
        {"AB BC A", "BCA"},
        {"- A -", "-A-"},
        {"!AB !AB !AB !AB !AB", "ABABA"}, /* --device gpu shares evenly */
        {"A !A", "-A"},
        {"!- !A", "-A"},
        {"A2B1 A1B2", "BA"}, /* each takes the nearest */
        {"A2B1", "B"},
        {"A1B2 A1B2 A2B1 A2B1", "A-B-"}, /* the first ranks all lie on one socket */
        {"!A1B2 !A1B2 !A2B1 !A2B1", "AABB"},
        {"!A2 A1", "A-"},  /* nearness takes a GPU from no rank that insists */
        {"A1B2 A2", "BA"}, /* and leaves none idle */
    };
    for (int c = 0; c < COUNT_OF(cases); c++)
        CHECK(strcmp(assign(cases[c][0]), cases[c][1]) == 0, "%s gave %s", cases[c][0],
              assign(cases[c][0]));
}

static int distance_from(const char *pci, int first_core, int last_core) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    for (int core = first_core; core <= last_core; core++)
        CPU_SET(core, &cores);
    return topology_distance("sys", pci, &cores);
}

/* The nodes' numbers have a gap, and do not sort as text does. */
static void distances_and_cards_come_from_sysfs(void) {
    enter_scratch_folder();
    check_success(
        shell("mkdir -p sys/devices/system/node/node2/cpu0 sys/devices/system/node/node2/cpu1 "
              "sys/devices/system/node/node10/cpu2 sys/bus/pci/devices/0000:ca:00.0 "
              "sys/bus/pci/devices/0000:17:00.0"));
    write_text("sys/devices/system/node/node2/distance", "10 22\n");
    write_text("sys/devices/system/node/node10/distance", "22 10\n");
    write_text("sys/bus/pci/devices/0000:ca:00.0/numa_node", "10\n");
    write_text("sys/bus/pci/devices/0000:17:00.0/numa_node", "-1\n");
    CHECK_NEAR(distance_from("0000:ca:00.0", 2, 2), 1000, 0);
    CHECK_NEAR(distance_from("0000:ca:00.0", 0, 1), 2200, 0);
    CHECK_NEAR(distance_from("0000:ca:00.0", 0, 2), 1800, 0);
    CHECK(distance_from("0000:17:00.0", 0, 2) == 0 && distance_from("", 0, 2) == 0, "unknown");

    write_text("sys/bus/pci/devices/0000:ca:00.0/vendor", "0x10de\n");
    write_text("sys/bus/pci/devices/0000:ca:00.0/class", "0x060400\n");
    write_text("sys/bus/pci/devices/0000:17:00.0/vendor", "0x1a03\n");
    write_text("sys/bus/pci/devices/0000:17:00.0/class", "0x030000\n");
    CHECK(!topology_has_nvidia_gpu("sys"), "a bridge, or another maker's display");
    write_text("sys/bus/pci/devices/0000:ca:00.0/class", "0x030200\n");
    CHECK(topology_has_nvidia_gpu("sys") && !topology_has_nvidia_gpu("nowhere"), "a GPU");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(each_gpu_goes_to_one_rank_that_sees_it),
                               TEST(distances_and_cards_come_from_sysfs)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
