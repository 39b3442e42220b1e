/* What pileus run shares with the commands that check or time a case. */
#ifndef CLI_RUN_REQUEST_H
#define CLI_RUN_REQUEST_H

#include "src/cli/options/options.h"
#include "src/run/run.h"

static inline run_request run_request_of(const cli_options *o) {
    return (run_request){
        {o->inputs[0], o->sets, o->set_count, o->minutes}, o->output, o->resume, o->overwrite};
}

#endif
