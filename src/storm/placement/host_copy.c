#include "src/storm/placement/host_copy.h"

#include "src/storm/exchange.h"

pileus_status host_copy_create(host_copy *copy, executor *host, const storm_case *storm,
                               column_box box) {
    *copy = (host_copy){.layout = layout_of(storm, box)};
    for (int f = 0; f < STORM_FIELDS; f++)
        if (case_has_field(storm, f))
            TRY(grid_array_create(&copy->field[f], host, &copy->layout, field_is_by_column(f)));
    return PILEUS_OK;
}

void host_copy_free(host_copy *copy, executor *host) {
    for (int f = 0; f < STORM_FIELDS; f++)
        grid_array_free(&copy->field[f], host);
}

/* A field at a time, so that little more than one copy is ever held. */
pileus_status host_copy_migrate(host_copy *copy, executor *host, const storm_case *storm,
                                const rank_team *team, const column_box *const from_and_to[2],
                                pileus_error *error) {
    copy->layout = layout_of(storm, from_and_to[1][team->rank]);
    for (int f = 0; f < STORM_FIELDS; f++) {
        if (!case_has_field(storm, f))
            continue;
        const exchange_request request = {.from.boxes = from_and_to[0],
                                          .to.boxes = from_and_to[1],
                                          .field_count = 1,
                                          .fields = {f}};
        box_exchange exchange;
        grid_array moved;
        exchange_create(&exchange, host, storm, team, &request);
        grid_array_create(&moved, host, &copy->layout, field_is_by_column(f));
        const pileus_status status = team_agree(team, executor_finish(host, error), error);
        if (status == PILEUS_OK) {
            exchange_start(&exchange, &copy->field[f].at, &moved.at);
            exchange_finish(&exchange);
        }
        exchange_free(&exchange);
        grid_array_free(&copy->field[f], host);
        copy->field[f] = moved;
        TRY(status);
    }
    return PILEUS_OK;
}
