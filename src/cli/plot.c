/* pileus plot, which hands over to the Python package. */
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "src/cli/commands.h"
#include "src/io/pending_file.h"
#include "src/submit/process.h"

#define LAUNCHER "plot/_launch.py"

pileus_status command_plot(const cli_options *options, const rank_team *team, pileus_error *error) {
    return team->rank == 0 ? pending_probe_text(options->output, error) : PILEUS_OK;
}

typedef struct python_place {
    text_value launcher;
    text_value interpreter; /* a build folder's own, or empty */
} python_place;

/* The package lies in a build folder, round a wheel's program, or in an installed tree. */
static pileus_status find_package(python_place *place, pileus_error *error) {
    static const char *const PACKAGES[] = {"python/pileus", "..", PILEUS_PYTHON_FROM_BIN "/pileus"};
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return BAD_INPUT(error, "cannot find the program's own file: %s", strerror(errno));
    const char *folder = dirname(program);
    for (int p = 0; p < COUNT_OF(PACKAGES); p++) {
        place->launcher = formatted("%s/%s/" LAUNCHER, folder, PACKAGES[p]);
        place->interpreter = p == 0 ? folder_path(folder, "venv/bin/python") : (text_value){""};
        if (access(place->launcher.text, R_OK) == 0)
            return PILEUS_OK;
    }
    return BAD_INPUT(error,
                     "pileus plot needs the Python package that is installed with the program, "
                     "and %s is missing; install Pileus again, as a whole",
                     place->launcher.text);
}

/* NAME=VALUE for each option that was given, and then "--" and the inputs. */
static pileus_status add_request(word_list *words, const cli_options *o, pileus_error *error) {
    const plot_options *p = &o->plot;
    const text_value minutes = formatted("%.17g", o->minutes), time = formatted("%ld", o->time),
                     dpi = formatted("%d", p->dpi), fps = formatted("%.17g", p->fps);
    const struct {
        const char *name, *value;
    } options[] = {{"output", o->output},
                   {"kind", p->kind},
                   {"field", p->field},
                   {"height", p->height},
                   {"along", p->along},
                   {"at", p->at},
                   {"window", p->window},
                   {"range", p->range},
                   {"title", p->title},
                   {"labels", p->labels},
                   {"motion", p->motion},
                   {"minutes", o->minutes >= 0.0 ? minutes.text : NULL},
                   {"time", o->time != -1 ? time.text : NULL},
                   {"dpi", p->dpi > 0 ? dpi.text : NULL},
                   {"fps", p->fps > 0.0 ? fps.text : NULL},
                   {"plain", p->plain ? "on" : NULL},
                   {"relative", p->relative ? "on" : NULL},
                   {"quiet", o->quiet ? "on" : NULL}};
    for (int n = 0; n < COUNT_OF(options); n++)
        if (options[n].value)
            TRY(words_add(words, error, "%s=%s", options[n].name, options[n].value));
    TRY(words_add(words, error, "--"));
    for (int i = 0; i < o->input_count; i++)
        TRY(words_add(words, error, "%s", o->all_inputs[i]));
    return PILEUS_OK;
}

/* It returns only if the interpreter cannot be started. */
static pileus_status try_interpreter(const char *python, word_list *words, pileus_error *error) {
    free(words->word[0]);
    words->word[0] = strdup(python); /* by which Python finds its own environment */
    if (!words->word[0])
        return OUT_OF_MEMORY(error);
    execvp(python, words->word);
    return PILEUS_OK;
}

pileus_status plot_hand_over(const cli_options *options, pileus_error *error) {
    python_place place;
    AUTO(words_free) word_list words = {0};
    TRY(find_package(&place, error));
    TRY(words_add(&words, error, "python3"));
    TRY(words_add(&words, error, "%s", place.launcher.text));
    TRY(add_request(&words, options, error));
    const char *chosen = getenv("PILEUS_PYTHON");
    if (chosen && *chosen) {
        TRY(try_interpreter(chosen, &words, error));
        error_set(error, "cannot start PILEUS_PYTHON, %s: %s", chosen, strerror(errno));
    } else {
        const char *const usual[] = {place.interpreter.text, "python3", "/usr/bin/python3"};
        for (int u = 0; u < COUNT_OF(usual); u++)
            TRY(try_interpreter(usual[u], &words, error));
        error_set(error, "there is no python3");
    }
    error_append(error, "; pileus plot needs Python 3.9 or later and some packages: `sudo apt-get "
                        "install python3-cffi python3-matplotlib python3-netcdf4 python3-scipy "
                        "python3-xarray`, or `pip install cffi matplotlib metpy netCDF4 scipy "
                        "xarray`");
    return PILEUS_ERROR_INPUT;
}
