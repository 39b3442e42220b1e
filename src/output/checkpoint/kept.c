/* The checkpoints that a run keeps for replays, and the choice among them. A kept checkpoint is a
 * second name of a file that was once the newest, so it takes no time to write. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/output/checkpoint/parts.h"
#include "src/output/schedule.h"

text_value checkpoint_kept_name(double minutes) {
    return formatted(KEPT_PREFIX "%.10g", minutes);
}

pileus_status checkpoint_keep(const run_output *output, const char *path, const char *name,
                              pileus_error *error) {
    const text_value kept = folder_path(output->folder, name);
    TRY(folder_remove(output->folder, name, error));
    if (link(path, kept.text) != 0)
        tell_warning(output->team->messages, "cannot keep %s for replays: %s", kept.text,
                     strerror(errno));
    return PILEUS_OK;
}

pileus_status checkpoint_drop_kept(const char *folder, double minutes, pileus_error *error) {
    AUTO(file_list_free) const file_list files = folder_list(folder, KEPT_PATTERN);
    for (int f = 0; f < files.count; f++) {
        const char *name = files.entries[f]->d_name;
        const double kept = strtod(name + strlen(KEPT_PREFIX), NULL);
        if (kept > minutes && strcmp(name, checkpoint_kept_name(minutes).text) != 0)
            TRY(folder_remove(folder, name, error));
    }
    return PILEUS_OK;
}

/* The first of the choice is the latest. Of two names for one time, it takes one that will last. */
static void consider(checkpoint_choice *choice, const char *name, double minutes) {
    int place = choice->count;
    while (place > 0 && choice->minutes[place - 1] < minutes)
        place--;
    const bool is_there = place > 0 && choice->minutes[place - 1] == minutes;
    if (is_there && strcmp(name, CHECKPOINT_NAME) != 0 && strcmp(name, PREVIOUS_NAME) != 0)
        snprintf(choice->name[place - 1], sizeof *choice->name, "%s", name);
    if (place == MOST_CHOSEN || is_there)
        return;
    choice->count += choice->count < MOST_CHOSEN;
    for (int later = choice->count - 1; later > place; later--) {
        choice->minutes[later] = choice->minutes[later - 1];
        memcpy(choice->name[later], choice->name[later - 1], sizeof *choice->name);
    }
    choice->minutes[place] = minutes;
    snprintf(choice->name[place], sizeof *choice->name, "%s", name);
}

checkpoint_choice checkpoint_choose(const char *folder, const storm_case *storm, minute_span span,
                                    const messenger *messages) {
    checkpoint_choice choice = {0};
    AUTO(file_list_free) const file_list files = folder_list(folder, ANY_CHECKPOINT_PATTERN);
    for (int f = 0; f < files.count; f++) {
        const text_value path = folder_path(folder, files.entries[f]->d_name);
        AUTO(header_free) checkpoint_header header = {0};
        pileus_error cause;
        if (header_read(path.text, &header, &cause) != PILEUS_OK ||
            identity_compare(path.text, header.identity, storm->identity, &cause) != PILEUS_OK) {
            tell_warning(messages, "a checkpoint is passed over: %s", cause.message);
            continue;
        }
        const double seconds = stored_seconds(header.index.time), minutes = seconds / 60.0;
        choice.latest = minutes > choice.latest ? minutes : choice.latest;
        if (!schedule_is_later(span.first, minutes) &&
            schedule_is_later(span.last, (seconds - header.index.pace.seconds) / 60.0))
            consider(&choice, files.entries[f]->d_name, minutes);
    }
    return choice;
}
