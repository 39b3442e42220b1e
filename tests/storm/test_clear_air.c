/* What the host remembers of clear air never leaves old values in a halo. */
#include "base/common.h"
#include "base/isa.h"
#include "physics/dynamics/cpu/host.h"
#include "tests/support/suite.h"

enum { COLUMNS = 40, ROW = 48 };

/* One row of one level, between its levels of zeros, and then its marks. */
typedef struct small_field {
    _Alignas(64) float below[ROW], row[ROW], above[2 * ROW];
} small_field;

/* Sets the westmost cell, and repeats it in `width` columns of the halo. */
static void set_west_side(small_field *field, dynamics_host host, float value, int width) {
    const box_copy copy = {.to_at = -width, .count = {width, 1, 1}, .to_stride = {1}, .sign = 1.0f};
    const dynamics_grid grid = {.nx = COLUMNS,
                                .ny = 1,
                                .nz = 1,
                                .stride_y = 4L * ROW,
                                .stride_z = ROW,
                                .owns_x_halos = true};
    const dynamics_call call = {.range.high = {COLUMNS, 1, 1},
                                .scalar.is_sparse = true,
                                .in = field->row,
                                .out = {field->row},
                                .copies = &copy,
                                .copy_count = 1};
    double seconds = 0.0;
    field->row[0] = value;
    dynamics_host_mark(host, &grid, call.range, field->row);
    dynamics_host_run(host, (dynamics_pass){&grid, (const dynamics_call *[]){&call}, 1}, &seconds);
}

static void a_narrow_copy_of_zeros_does_not_stand_for_a_wide_one(void) {
    for (int isa = PILEUS_ISA_PORTABLE; isa <= PILEUS_ISA_AVX512; isa++) {
        const dynamics_host host = {(pileus_isa)isa, 1};
        if (!isa_supported(host.isa))
            continue;
        small_field field = {0};
        const float *outermost = &field.below[ROW - 3];
        for (int round = 0; round < 2; round++) {
            set_west_side(&field, host, 2.0f, 3);
            CHECK(*outermost == 2.0f, "%s: the cloud was not copied", isa_name(host.isa));
            set_west_side(&field, host, 0.0f, 1);
            set_west_side(&field, host, 0.0f, 3);
            CHECK(*outermost == 0.0f, "%s: the cloud stayed in the halo", isa_name(host.isa));
        }
    }
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(a_narrow_copy_of_zeros_does_not_stand_for_a_wide_one)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
