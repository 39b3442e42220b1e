/* Parcels in winds whose paths are known, and their bits on any ranks and devices. */
#include <math.h>
#include <stdlib.h>

#include "base/statistics.h"
#include "base/text.h"
#include "tests/sim/sim.h"
#include "tests/storm/rig.h"

#define BOX "parcel_count_x=9 parcel_count_y=11 parcel_count_z=4"

typedef struct found_parcel {
    double place[AXES];
    const float *values; /* its columns are `pitch` apart */
} found_parcel;

static found_parcel parcel_in(const storm_case *storm, parcel_samples samples, int slot) {
    found_parcel found = {.values = samples.values + slot};
    for (int a = 0; a < AXES; a++)
        found.place[a] = parcel_metres(axis_of(storm, a), samples.parcels[slot].at[a]);
    return found;
}

static parcel_samples sample(storm_rig *rig) {
    parcel_samples samples;
    MUST(storm_model_sample_parcels(rig->model, &samples, &test_error));
    return samples;
}

/* Dry air that nothing disturbs, with one wind at all heights. */
static void start_even_wind(storm_rig *rig, const char *sets, double u, double v) {
    rig_load(rig, &world, "dry_bubble",
             formatted("e_we=17 e_sn=13 e_vert=7 time_step=10 dx=400 bubble_amplitude=0 "
                       "symmetric_xs=f symmetric_xe=f " BOX " %s",
                       sets)
                 .text);
    for (int k = 0; k < rig->storm.z.cells; k++) {
        rig->storm.level[k].u = u;
        rig->storm.level[k].v = v;
    }
    rig_start(rig);
}

static void an_even_wind_carries_parcels_across_stretched_cells_and_any_side(void) {
    static const char *const SIDES[] = {"periodic_x=t periodic_y=t",
                                        "open_xs=t open_xe=t periodic_y=t"};
    static const double SECONDS = 120.0, WIND[] = {23.0, -17.0, 0.0}, FRAME[] = {3.0, 0.0, 0.0};
    for (int is_open = 0; is_open < COUNT_OF(SIDES); is_open++) {
        storm_rig rig;
        start_even_wind(
            &rig,
            formatted("stretch_x=1.15 stretch_y=1.1 dz_lowest=1100 frame_u=3 %s", SIDES[is_open])
                .text,
            WIND[AXIS_X], WIND[AXIS_Y]);
        rig_run_to(&rig, SECONDS);
        const parcel_samples samples = sample(&rig);
        const storm_case *storm = &rig.storm;
        int living = 0, expected = 0;
        for (int p = 0; p < storm->parcels.count; p++)
            expected +=
                !is_open || (double)storm->parcels.release[p].place[AXIS_X] + 20.0 * SECONDS <
                                storm->x.face[storm->x.cells];
        for (int slot = 0; slot < samples.count; slot++) {
            if (samples.parcels[slot].number == 0)
                continue;
            living++;
            const found_parcel found = parcel_in(storm, samples, slot);
            const float *start = storm->parcels.release[samples.parcels[slot].number - 1].place;
            for (int a = 0; a < AXES; a++) {
                const double length = axis_of(storm, a)->face[axis_of(storm, a)->cells],
                             path = (WIND[a] - FRAME[a]) * SECONDS;
                CHECK(fabs(remainder(found.place[a] - (double)start[a] - path, length)) < 0.05,
                      "along axis %d, from %g to %g m", a, (double)start[a], found.place[a]);
                CHECK(fabs((double)found.values[(size_t)a * samples.pitch] - WIND[a]) < 1e-3,
                      "the wind");
            }
        }
        CHECK_NEAR(team_sum(&world, living), expected, 0.0);
        CHECK(is_open == (expected < storm->parcels.count), "no parcel has left");
        rig_close(&rig);
    }
}

static double cubic_field(const double *place) {
    const double x = 1e-3 * place[AXIS_X], y = 1e-3 * place[AXIS_Y], z = 1e-3 * place[AXIS_Z];
    return 300.0 + 0.01 * x * x * x - 0.02 * y * y * y + 0.02 * z * z * z + 0.05 * x * y * z;
}

static void theta_is_exact_for_a_cubic_on_stretched_axes(void) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble",
             "e_we=17 e_sn=13 e_vert=13 dx=400 stretch_x=1.15 stretch_y=1.1 dz_lowest=300 "
             "periodic_y=t " BOX
             " parcel_west=2000 parcel_east=7000 parcel_south=1500 parcel_north=4000 "
             "parcel_bottom=1000 parcel_top=6000");
    const storm_case *storm = &rig.storm;
    rig_create(&rig);
    FOR_EACH_POINT (&rig, FIELD_THETA, x, y, z)
        *rig_at(&rig, FIELD_THETA, x, y, z) = (float)cubic_field((double[]){
            cell_middle(&storm->x, x), cell_middle(&storm->y, y), cell_middle(&storm->z, z)});
    rig_begin(&rig);
    const parcel_samples samples = sample(&rig);
    CHECK_NEAR(team_sum(&world, samples.count), storm->parcels.count, 0.0);
    for (int slot = 0; slot < samples.count; slot++) {
        const found_parcel found = parcel_in(storm, samples, slot);
        const double theta = (double)found.values[SAMPLE_THETA * samples.pitch];
        CHECK(fabs(theta - cubic_field(found.place)) < 2e-4, "%.5f K for %.5f", theta,
              cubic_field(found.place));
    }
    rig_close(&rig);
}

typedef struct placement {
    int ranks, threads;
    pileus_device device;
    pileus_isa isa;
    const char *fault;
} placement;

typedef struct run_bits {
    uint64_t parcels, flow;
    int moves, setbacks;
} run_bits;

static uint64_t hash_of_parcels(storm_rig *rig) {
    const parcel_samples samples = sample(rig);
    uint64_t sum = 0;
    for (int slot = 0; slot < samples.count; slot++) {
        uint64_t hash = hash_bytes(HASH_OF_NOTHING, &samples.parcels[slot], sizeof(air_parcel));
        for (int c = 0; c < sample_columns(rig_table(rig)); c++)
            hash =
                hash_bytes(hash, samples.values + (size_t)c * samples.pitch + slot, sizeof(float));
        sum += samples.parcels[slot].number > 0 ? hash : 0;
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, rig->team->all);
    return sum;
}

/* Every rank of the world gets them. It samples midway too, which must change nothing. */
static run_bits bits_of(const char *sets, placement where) {
    enum { STEPS = 10, SAMPLED_STEP = 3 };
    run_bits bits = {0};
    rank_team team;
    setenv("PILEUS_SIM_DEVICES", "3", 1);
    setenv("PILEUS_SIM_SPEEDS", "0.001,0.004,0.002", 1);
    where.fault ? setenv("PILEUS_SIM_FAULT", where.fault, 1) : unsetenv("PILEUS_SIM_FAULT");
    sim_reset();
    if (team_of_first(where.ranks, &team)) {
        storm_rig rig;
        rig_load(&rig, &team, "supercell", sets);
        rig.hardware.device = where.device;
        rig.hardware.isa = where.isa;
        rig.hardware.threads = where.threads;
        rig.balance = where.device != PILEUS_DEVICE_CPU;
        rig_start(&rig);
        const bool has_parcels = rig.storm.parcels.count > 0;
        rig_step_to(&rig, SAMPLED_STEP);
        if (has_parcels)
            sample(&rig);
        for (int tries = 0; rig.state->copy_step < STEPS && tries < STEPS; tries++) {
            rig_step_to(&rig, STEPS);
            rig_fetch(&rig);
        }
        bits.parcels = has_parcels ? hash_of_parcels(&rig) : 0;
        bits.flow = rig_fingerprint(&rig);
        bits.moves = (int)storm_model_usage(rig.model).timeline->moves;
        bits.setbacks = rig.state->setbacks;
        rig_close(&rig);
        team_dissolve(&team);
    }
    MPI_Bcast(&bits, sizeof bits, MPI_BYTE, 0, world.all);
    return bits;
}

static void parcels_have_the_same_bits_anywhere_and_leave_the_flow_alone(void) {
    static const char *const FLOWS[] = {
        "e_we=7 e_sn=25 stretch_y=1.05 dz_lowest=2000 frame_v=-30",
        "e_we=14 e_sn=6 open_xs=f open_xe=f periodic_x=t open_ys=f open_ye=f symmetric_ys=t "
        "symmetric_ye=t frame_u=-30 frame_v=0",
        "e_we=20 e_sn=3",
        "e_we=9 e_sn=14 open_ys=f open_ye=f periodic_y=t frame_u=0 frame_v=0 hill_shape=bell "
        "hill_height=1500 hill_half_width=3000"};
    static const placement PLACES[] = {{3, 1, PILEUS_DEVICE_CPU},
                                       {2, 2, PILEUS_DEVICE_CPU, PILEUS_ISA_PORTABLE},
                                       {1, 1, PILEUS_DEVICE_GPU},
                                       {3, 1, PILEUS_DEVICE_AUTO},
                                       {3, 1, PILEUS_DEVICE_AUTO, .fault = "1:fail:30:parcel"},
                                       {2, 1, PILEUS_DEVICE_AUTO, .fault = "0:wrong:30:parcel"},
                                       {1, 1, PILEUS_DEVICE_AUTO, .fault = "0:idle:25:parcel"}};
    int moves = 0;
    for (int f = 0; f < COUNT_OF(FLOWS); f++) {
        const text_value flow = formatted("%s e_vert=7 time_step=12", FLOWS[f]),
                         sets = formatted("%s " BOX " parcel_minutes=0,0.5,1.1", flow.text);
        const placement plain = {1, 1, PILEUS_DEVICE_CPU};
        const run_bits expected = bits_of(sets.text, plain);
        CHECK(bits_of(flow.text, plain).flow == expected.flow, "parcels changed %s", flow.text);
        for (int p = 0; p < (f == 0 ? COUNT_OF(PLACES) : 3); p++) {
            const run_bits found = bits_of(sets.text, PLACES[p]);
            CHECK(found.parcels == expected.parcels && found.flow == expected.flow,
                  "%s, placement %d", flow.text, p);
            CHECK((found.setbacks > expected.setbacks) == (PLACES[p].fault != NULL),
                  "the setbacks of placement %d", p);
            moves += PLACES[p].fault ? 0 : found.moves;
        }
    }
    CHECK(moves > 0, "no columns moved");
}

int main(int argc, char **argv) {
    static const test_case TESTS[] = {
        TEST(an_even_wind_carries_parcels_across_stretched_cells_and_any_side),
        TEST(theta_is_exact_for_a_cubic_on_stretched_axes),
        TEST(parcels_have_the_same_bits_anywhere_and_leave_the_flow_alone)};
    return rig_run_suite(TESTS, COUNT_OF(TESTS), argc, argv);
}
