/* Checks a few columns of a GPU's microphysics on the host. */
#include "base/common.h"
#include "src/executor/executor.h"

_Static_assert((int)MOST_MP_FIELDS <= MOST_COPIED_ARRAYS, "one copy must take them all");

/* One launch copies all the arrays of one row. */
static copy_call plan_copy(box_copy *table, const microphysics_call *from,
                           const microphysics_call *to) {
    copy_call call = {.copies = table};
    for (int a = 0; a < array_count(from->scheme); a++) {
        if (!from->array[a])
            continue;
        const bool is_surface = array_is_surface(from->scheme, a);
        const int levels = is_surface ? 1 : from->grid.nz;
        table[call.count++] =
            (box_copy){.to_array = a,
                       .from_array = a,
                       .from_at = is_surface ? from->grid.surface_offset : from->grid.offset,
                       .count = {from->grid.nx, 1, levels},
                       .to_stride = {1, 0, to->grid.stride_z},
                       .from_stride = {from->grid.stride_x, 0, from->grid.stride_z},
                       .sign = 1.0f,
                       .cells_before = call.cells};
        call.from[a] = from->array[a];
        call.to[a] = to->array[a];
        call.cells += (size_t)from->grid.nx * (size_t)levels;
    }
    return call;
}

void column_check_run(column_check *check, executor *place, const microphysics_call *call, int x,
                      int y) {
    const int width = LESSER(call->grid.nx, SAMPLE_COLUMNS);
    microphysics_call part =
        microphysics_part(call, (column_box){LESSER(x, call->grid.nx - width), y, width, 1});
    for (int a = 0; a < array_count(part.scheme); a++)
        if (array_is_rate(part.scheme, a)) /* too many for one copy; the trial storm checks them */
            part.array[a] = NULL;
    const size_t floats = microphysics_compact_floats(&part);
    if (!check->columns.memory && place->status == PILEUS_OK) {
        executor_allocate(place, &check->table, MOST_MP_FIELDS * sizeof(box_copy),
                          GPU_MEMORY_PINNED);
        executor_allocate(place, &check->columns, 2 * floats * sizeof(float), GPU_MEMORY_PINNED);
    }
    if (place->status != PILEUS_OK)
        return;
    check->before = microphysics_compact(&part, check->columns.memory);
    check->after = microphysics_compact(&part, (float *)check->columns.memory + floats);
    const copy_call before = plan_copy(check->table.memory, &part, &check->before),
                    after = plan_copy(check->table.memory, &part, &check->after);
    executor_copy(place, &before);
    executor_microphysics(place, call);
    executor_copy(place, &after);
    place->host_bytes += (before.cells + after.cells) * sizeof(float) + check->table.bytes;
    check->is_pending = true;
}

void column_check_finish(column_check *check, executor *place) {
    const bool is_due = check->is_pending && place->status == PILEUS_OK;
    check->is_pending = false;
    if (!is_due)
        return;
    sample_take(&check->sample, &check->before, (column_box){0, 0, check->before.grid.nx, 1});
    sample_advance(&check->sample, context_host(place->context), check->before.steps);
    executor_note(place, sample_check(&check->sample, &check->after, &place->cause));
}

void column_check_free(column_check *check, executor *place) {
    executor_release(place, &check->table);
    executor_release(place, &check->columns);
    sample_free(&check->sample);
}
