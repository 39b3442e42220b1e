#include "src/storm/host_copy.h"

#include "src/storm/route.h"

pileus_status host_copy_create(host_copy *copy, workplace *host, const storm_case *storm,
                               column_box box) {
    *copy = (host_copy){.layout = layout_of(storm, box)};
    for (int f = 0; f < STORM_FIELDS; f++)
        if (case_has_field(storm, f))
            TRY(sheet_create(&copy->field[f], host, &copy->layout, field_is_by_column(f)));
    return PILEUS_OK;
}

void host_copy_free(host_copy *copy, workplace *host) {
    for (int f = 0; f < STORM_FIELDS; f++)
        sheet_free(&copy->field[f], host);
}

/* A field at a time, so that little more than one copy is ever held. */
pileus_status host_copy_migrate(host_copy *copy, workplace *host, const storm_case *storm,
                                const rank_team *team, const column_box *const from_and_to[2],
                                pileus_error *error) {
    copy->layout = layout_of(storm, from_and_to[1][team->rank]);
    for (int f = 0; f < STORM_FIELDS; f++) {
        if (!case_has_field(storm, f))
            continue;
        const route_request request = {.from.boxes = from_and_to[0],
                                       .to.boxes = from_and_to[1],
                                       .field_count = 1,
                                       .fields = {f}};
        storm_route route;
        sheet moved;
        route_create(&route, host, storm, team, &request);
        sheet_create(&moved, host, &copy->layout, field_is_by_column(f));
        const pileus_status status = team_agree(team, workplace_finish(host, error), error);
        if (status == PILEUS_OK) {
            route_start(&route, &copy->field[f].at, &moved.at);
            route_finish(&route);
        }
        route_free(&route);
        sheet_free(&copy->field[f], host);
        copy->field[f] = moved;
        TRY(status);
    }
    return PILEUS_OK;
}
