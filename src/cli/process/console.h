/* Notices and progress, on standard error. Only one rank speaks. */
#ifndef PROCESS_CONSOLE_H
#define PROCESS_CONSOLE_H

#include "base/messenger.h"

/* `quiet` silences progress and notices. */
void console_configure(bool speaks, bool quiet);

/* A messenger that prints its messages. */
const messenger *console_messenger(void);

#define console_notice(...) tell_notice(console_messenger(), __VA_ARGS__)
#define console_warning(...) tell_warning(console_messenger(), __VA_ARGS__)
#define progress_say(...) tell_info(console_messenger(), __VA_ARGS__)

/* These two speak on whichever rank calls them, and even when quiet. */
void console_alert(const char *notice);
void console_error(const char *message);

#endif
