/* Parcels in the host's memory. */
#ifndef PARCELS_LIST_H
#define PARCELS_LIST_H

#include "base/grid.h"
#include "physics/dynamics/parcels/call.h"
#include "src/case/case.h"

/* Some of a storm's parcels, in any order. All zeros are a storm that has released none. */
typedef struct parcel_list {
    air_parcel *items;
    int count, room;
    int released; /* of the case's, by all ranks together. They may have ended since */
} parcel_list;

void parcel_list_free(parcel_list *list);

/* Keeps the items. */
pileus_status parcel_list_reserve(parcel_list *list, int room, pileus_error *error);

parcel_axis parcel_axis_of(const storm_case *storm, int axis, column_box box);

/* From a place in fixed point to metres on the grid, as that lies over flat ground. */
double parcel_metres(const case_axis *axis, uint32_t at);

/* The true ones, from z = 0. */
typedef struct parcel_heights {
    double own, ground;
} parcel_heights;

parcel_heights parcel_heights_of(const storm_case *storm, const air_parcel *parcel);

/* Whether a release at that time is due by `seconds`. */
static inline bool release_is_due(double release, double seconds) {
    return release <= seconds + 1e-7 + 1e-12 * seconds;
}

/* Releases the case's parcels that are due by then, and adds those that lie in the box. */
pileus_status parcels_release(parcel_list *list, const storm_case *storm, column_box box,
                              double seconds, pileus_error *error);

/* Collective. Sends each parcel to the rank whose box holds it, and drops the empty slots. */
pileus_status parcels_deal(parcel_list *list, const storm_case *storm, const rank_team *team,
                           const column_box *boxes, pileus_error *error);

/* Copies the parcels that lie in the box, in the order of the fields' rows. `to` has room for all.
 */
pileus_status parcels_sort(const parcel_list *from, parcel_list *to, const parcel_axis *axes,
                           pileus_error *error);

#endif
