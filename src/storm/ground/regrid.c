/* A branch may set the grid moving along an axis on which it stood still. There the ground has had
 * the grid's own cells, and gets even ones. */
#include <stdlib.h>

#include "base/common.h"
#include "src/storm/ground/ground.h"

typedef struct regridding {
    const storm_ground *old;
    storm_ground *fresh;
    int along;
    const ground_axis *axis;  /* the fresh one */
    const ground_link *links; /* from its slots to the old cells */
} regridding;

/* As the laying does it: a total by the overlaps, and a swath from under the middle. */
static float blend(const ground_link *link, const float old[2], bool is_total) {
    if (is_total)
        return link->share[0] * old[0] + link->share[1] * old[1];
    return old[link->middle != link->cell[0]];
}

/* `all` has every rank's band of the old window. */
static float window_value(const regridding *r, const float *all, int x, int y, int plane) {
    const storm_ground *old = r->old;
    const ground_link *link = &r->links[r->along == AXIS_X ? x : y];
    float pair[2] = {0.0f, 0.0f};
    for (int end = 0; end < 2; end++) {
        const ptrdiff_t i = r->along == AXIS_X ? link->cell[end] : x,
                        j = r->along == AXIS_Y ? link->cell[end] : y;
        if (link->cell[end] != NO_CELL)
            pair[end] = all[(j * old->planes + plane) * old->x.slots + i];
    }
    return blend(link, pair, plane < old->totals);
}

static pileus_status regrid_window(const regridding *r, pileus_error *error) {
    const storm_ground *old = r->old, *fresh = r->fresh;
    AUTO(item_list_free) item_list rows = {0};
    TRY(team_join_lists(old->team, TO_ALL_RANKS, (item_list){old->kept.values, old->band.ny},
                        (size_t)old->planes * (size_t)old->x.slots * sizeof(float), &rows, error));
    for (int y = fresh->band.y; y < fresh->band.y + fresh->band.ny; y++)
        for (int plane = 0; plane < fresh->planes; plane++)
            for (int x = 0; x < fresh->x.slots; x++)
                fresh->kept.values[ground_row(fresh, y, plane) + (size_t)x] =
                    window_value(r, rows.items, x, y, plane);
    return PILEUS_OK;
}

static int compare_lines(const void *first, const void *second, void *along) {
    const ground_cell *a = first, *b = second;
    const int64_t gap[] = {(int64_t)a->x - b->x, (int64_t)a->y - b->y};
    const int axis = *(const int *)along;
    const int64_t sign = a->order != b->order ? (int64_t)a->order - b->order
                         : gap[1 - axis] != 0 ? gap[1 - axis]
                                              : gap[axis];
    return (sign > 0) - (sign < 0);
}

/* `line` has a cell for each of the grid's along the axis. */
static ground_cell left_cell(const regridding *r, const ground_cell *line, int64_t place) {
    const ground_link *link = &r->links[ring_index(place, r->axis->slots)];
    ground_cell cell = *line;
    *(r->along == AXIS_X ? &cell.x : &cell.y) = (int32_t)place;
    for (int p = 0; p < r->old->fields; p++) {
        float pair[2];
        for (int end = 0; end < 2; end++)
            pair[end] = link->cell[end] == NO_CELL ? 0.0f : line[link->cell[end]].value[p];
        cell.value[p] = blend(link, pair, p < r->old->totals);
    }
    return cell;
}

/* The window has moved only along the other axis, so it has left whole lines. */
static pileus_status regrid_left(const regridding *r, pileus_error *error) {
    const storm_ground *old = r->old;
    const int cells = r->axis->grid->cells, slots = r->axis->slots;
    AUTO(item_list_free) item_list all = {0};
    TRY(team_join_lists(old->team, TO_ALL_RANKS, (item_list){old->left, (int)old->kept.left_count},
                        sizeof(ground_cell), &all, error));
    const ground_cell *lines = all.items;
    if (all.count > 0)
        qsort_r(all.items, (size_t)all.count, sizeof *lines, compare_lines, &(int){r->along});
    const size_t count = (size_t)(all.count / cells) * (size_t)slots;
    AUTO_FREE ground_cell *made = NULL;
    pileus_status status = ALLOCATE(made, count, error);
    for (size_t c = 0; c < count && made; c++)
        made[c] = left_cell(r, lines + c / (size_t)slots * (size_t)cells,
                            ground_first(r->axis, 0.0) + (int64_t)(c % (size_t)slots));
    THEN(status, ground_take_back(r->fresh, made, count, error));
    return team_agree(old->team, status, error);
}

pileus_status ground_set_moving(storm_ground *ground, int along, pileus_error *error) {
    AUTO(ground_free) storm_ground old = *ground;
    *ground = (storm_ground){
        .team = old.team, .threads = old.threads, .frame = old.frame, .storm = old.storm};
    const bool moves[] = {old.x.moves || along == AXIS_X, old.y.moves || along == AXIS_Y};
    TRY(team_agree(old.team, ground_reshape(ground, moves, error), error));
    ground->kept.laid_at = old.kept.laid_at;
    ground->kept.left_rain = old.kept.left_rain;
    ground_link *links = along == AXIS_X ? ground->x_links : ground->y_links;
    const regridding r = {&old, ground, along, along == AXIS_X ? &ground->x : &ground->y, links};
    ground_link_slots(r.axis, ground_first(r.axis, 0.0), 0.0, links);
    TRY(regrid_window(&r, error));
    TRY(regrid_left(&r, error));
    ground->taken = 0;
    return PILEUS_OK;
}
