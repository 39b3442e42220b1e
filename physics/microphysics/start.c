#include "physics/microphysics/start.h"

#include "base/status.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): x, y and k are names to declare. */
#define FOR_EACH_POINT(x, y, k, grid, levels)                                                      \
    for (int k = 0; (k) < (levels); (k)++)                                                         \
        for (int y = 0; (y) < (grid)->ny; (y)++)                                                   \
            for (int x = 0; (x) < (grid)->nx; (x)++)
/* NOLINTEND(bugprone-macro-parentheses) */

const valid_range TEMPERATURE_RANGE = {"K", 50.0f, 450.0f};

valid_range array_range(const microphysics_scheme *scheme, int array) {
    static const valid_range COMMON[MP_ROWS] = {
        [MP_DENSITY] = {"kg/m3", 1e-9f, 20.0f},  [MP_PRESSURE] = {"Pa", 1e-3f, 2e5f},
        [MP_EXNER] = {"(a ratio)", 1e-3f, 2.0f}, [MP_THICKNESS] = {"m", 1e-3f, 1e5f},
        [MP_THETA] = {"K", 25.0f, 1e6f},         [MP_QV] = {"kg/kg", -0.1f, 0.25f}};
    if (array < MP_ROWS)
        return COMMON[array];
    if (!array_is_state(scheme, array))
        return (valid_range){.unit = NULL};
    if (array_has(scheme, array, IS_TOTAL))
        return (valid_range){"mm", -10.0f, 1e8f};
    if (array_has(scheme, array, IS_NUMBER))
        return (valid_range){"per kg", -1e12f, 1e15f};
    return array_has(scheme, array, IS_WATER) ? (valid_range){"kg/kg", -0.1f, 0.1f}
                                              : (valid_range){.unit = NULL};
}

static pileus_status refuse(const char *what, float value, valid_range range, const int *cell,
                            pileus_error *error) {
    return BAD_INPUT(error,
                     "%s is %g %s at z=%d, y=%d, x=%d (counted from 0), which is impossible; it "
                     "must be %g to %g",
                     what, (double)value, range.unit, cell[0], cell[1], cell[2], (double)range.low,
                     (double)range.high);
}

static pileus_status check_array(const microphysics_call *call, int array, pileus_error *error) {
    const pileus_grid *grid = &call->grid;
    const valid_range range = array_range(call->scheme, array);
    if (!call->array[array] || !range.unit)
        return PILEUS_OK;
    const bool surface = array_is_surface(call->scheme, array);
    FOR_EACH_POINT (x, y, k, grid, surface ? 1 : grid->nz) {
        const float value =
            call->array[array][surface ? grid_column(grid, x, y) : grid_cell(grid, x, y, k)];
        if (!range_holds(range, value))
            return refuse(array_field(call->scheme, array)->name, value, range, (int[]){k, y, x},
                          error);
    }
    return PILEUS_OK;
}

static pileus_status check_temperature(const microphysics_call *call, pileus_error *error) {
    const pileus_grid *grid = &call->grid;
    if (!call->array[MP_THETA] || !call->array[MP_EXNER])
        return PILEUS_OK;
    FOR_EACH_POINT (x, y, k, grid, grid->nz) {
        const ptrdiff_t at = grid_cell(grid, x, y, k);
        const float t = call->array[MP_THETA][at] * call->array[MP_EXNER][at];
        if (!range_holds(TEMPERATURE_RANGE, t))
            return refuse("the temperature (from theta and the pressure)", t, TEMPERATURE_RANGE,
                          (int[]){k, y, x}, error);
    }
    return PILEUS_OK;
}

/* What falls would otherwise land on the top of the atmosphere. */
static pileus_status check_order(const microphysics_call *call, pileus_error *error) {
    const pileus_grid *grid = &call->grid;
    const float *pressure = call->array[MP_PRESSURE];
    FOR_EACH_POINT (x, y, k, grid, pressure ? 1 : 0) {
        const float lowest = pressure[grid_cell(grid, x, y, k)],
                    highest = pressure[grid_cell(grid, x, y, grid->nz - 1)];
        if (highest > lowest)
            return BAD_INPUT(error,
                             "the pressure rises from %g Pa to %g Pa up the column at y=%d, x=%d "
                             "(counted from 0); the first level must be the lowest",
                             (double)lowest, (double)highest, y, x);
    }
    return PILEUS_OK;
}

pileus_status microphysics_check_start(const microphysics_call *call, pileus_error *error) {
    for (int a = 0; a < array_count(call->scheme); a++)
        TRY(check_array(call, a, error));
    TRY(check_temperature(call, error));
    return check_order(call, error);
}

void microphysics_supply_exner(const microphysics_call *call) {
    FOR_EACH_POINT (x, y, k, &call->grid, call->grid.nz) {
        const ptrdiff_t at = grid_cell(&call->grid, x, y, k);
        call->array[MP_EXNER][at] = exner_of(call->array[MP_PRESSURE][at]);
    }
}

void microphysics_supply_density(const microphysics_call *call) {
    float *const *array = call->array;
    FOR_EACH_POINT (x, y, k, &call->grid, call->grid.nz) {
        const ptrdiff_t at = grid_cell(&call->grid, x, y, k);
        array[MP_DENSITY][at] = dry_density_of(
            array[MP_PRESSURE][at], array[MP_THETA][at] * array[MP_EXNER][at], array[MP_QV][at]);
    }
}
