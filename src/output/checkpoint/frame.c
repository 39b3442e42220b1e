/* The grid's motion and the storm's tracker, in a checkpoint's header. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/io/report_file.h"
#include "src/output/checkpoint/parts.h"

void header_add_frame(json_t *json, const checkpoint_index *index) {
    const storm_frame *f = &index->frame;
    const storm_tracker *t = &index->tracker;
    ADD_MEMBERS(json, "{s{s[ff] sf s[ff] s[bb]}}", "frame", "velocity", (double)f->velocity[0],
                (double)f->velocity[1], "since_s", f->since, "place", f->place[0], f->place[1],
                "ground_moves", index->ground.moves[0], index->ground.moves[1]);
    if (t->is_on)
        ADD_MEMBERS(json, "{s{sf sf sf s[ff] s[ff] s[ff]}}", "tracker", "strongest", t->strongest,
                    "looked_at_s", t->looked_at, "seen_at_s", t->seen_at, "place", t->place[0],
                    t->place[1], "over_ground", t->over_ground[0], t->over_ground[1], "motion",
                    t->motion[0], t->motion[1]);
}

static double setting_in(const char *identity, const char *line) {
    const char *found = strstr(identity, line);
    return found ? strtod(found + strlen(line), NULL) : 0.0;
}

static bool parse_tracker(json_t *json, storm_tracker *t) {
    t->is_on = true;
    return json_unpack(json, "{sF sF sF s[FF] s[FF] s[FF]}", "strongest", &t->strongest,
                       "looked_at_s", &t->looked_at, "seen_at_s", &t->seen_at, "place",
                       &t->place[0], &t->place[1], "over_ground", &t->over_ground[0],
                       &t->over_ground[1], "motion", &t->motion[0], &t->motion[1]) == 0;
}

/* Without a frame, the grid has always had its case's velocity. */
bool header_parse_frame(json_t *json, const char *identity, checkpoint_index *index) {
    static const double FASTEST = 1e3;
    storm_frame *f = &index->frame;
    json_t *frame = json_object_get(json, "frame"), *tracker = json_object_get(json, "tracker");
    double velocity[] = {setting_in(identity, "\nframe_u = "),
                         setting_in(identity, "\nframe_v = ")};
    int moves[] = {(float)velocity[0] != 0.0f, (float)velocity[1] != 0.0f};
    bool is_sound = !frame || json_unpack(frame, "{s[FF] sF s[FF] s[bb]}", "velocity", &velocity[0],
                                          &velocity[1], "since_s", &f->since, "place", &f->place[0],
                                          &f->place[1], "ground_moves", &moves[0], &moves[1]) == 0;
    for (int axis = 0; axis < 2; axis++) {
        f->velocity[axis] = (float)velocity[axis];
        index->ground.moves[axis] = moves[axis];
        is_sound = is_sound && fabs(velocity[axis]) <= FASTEST &&
                   fabs(f->place[axis]) <= FASTEST * f->since;
    }
    return is_sound && f->since <= index->ground.laid_at &&
           (!tracker || parse_tracker(tracker, &index->tracker));
}
