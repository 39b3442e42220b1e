#include "src/plot/ground.h"

#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "base/common.h"
#include "src/cli/process/console.h"
#include "src/io/pending_file.h"

bool field_is_on_ground(const char *name) {
    static const char *const NAMES[] = {"RAIN",     "RAINNC",      "SNOWNC",   "GRAUPELNC",
                                        "W_UP_MAX", "UP_HELI_MAX", "WSPD10MAX"};
    bool found = false;
    for (int n = 0; n < COUNT_OF(NAMES); n++)
        found = found || strcasecmp(name, NAMES[n]) == 0;
    return found;
}

/* A folder of WRF's may have a file of that name too. */
bool ground_find(const char *input, char path[PATH_MAX]) {
    return path_is_folder(input) &&
           snprintf(path, PATH_MAX, "%s/pileus-run.txt", input) < PATH_MAX &&
           access(path, F_OK) == 0 && snprintf(path, PATH_MAX, "%s/ground.nc", input) > 0 &&
           access(path, F_OK) == 0;
}

void ground_note_frame(const plot_frame *frame) {
    const wrf_file *file = &frame->file;
    const bool moves = wrf_number(file, NC_GLOBAL, "PILEUS_FRAME_U", 0.0) != 0.0 ||
                       wrf_number(file, NC_GLOBAL, "PILEUS_FRAME_V", 0.0) != 0.0;
    const double moved_until = wrf_number(file, NC_GLOBAL, "PILEUS_MOVED_UNTIL", 0.0);
    if (moved_until > 0.0)
        console_warning("the rain and swaths of the first %.6g minutes of %s moved with the grid, "
                        "and so are not those on the ground; run the case again for those",
                        moved_until, file->path);
    if (!moves || frame->is_ground)
        return;
    if (wrf_number(file, NC_GLOBAL, "PILEUS_HISTORY_VERSION", 0.0) == 1.0)
        console_warning("the rain and swaths of %s moved with the grid, and so are not those on "
                        "the ground; run the case again for those",
                        file->path);
    else
        console_notice("%s has only the ground under the moving grid; for the whole track, draw "
                       "the run's folder with no --minutes or --time",
                       file->path);
}
