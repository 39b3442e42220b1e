/* A run's ground.nc: its rain, snow and swaths along the whole track. It is read as a frame. */
#ifndef PLOT_GROUND_H
#define PLOT_GROUND_H

#include <limits.h>

#include "src/plot/frames.h"

/* Whether the field of that name is one that lies on the ground. */
bool field_is_on_ground(const char *name);

/* Whether `input` is a folder with such a file, whose path it then gives. */
bool ground_find(const char *input, char path[PATH_MAX]);

/* Says what a history file's field on the ground leaves out, if its grid moves. */
void ground_note_frame(const plot_frame *frame);

#endif
