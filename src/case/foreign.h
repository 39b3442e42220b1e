/* Namelists that no change of a few keys would make into the case that they describe. Each gets one
 * message, in place of its problems. */
#ifndef CASE_FOREIGN_H
#define CASE_FOREIGN_H

#include "src/case/settings.h"

/* Refuses another program's namelist, and text that is no namelist. */
pileus_status refuse_other_model(const char *path, const char *text, pileus_error *error);

/* Refuses WRF's idealised cases that Pileus cannot run. `folder` is the name of the case's. */
pileus_status refuse_other_case(const case_settings *settings, const char *folder,
                                pileus_error *error);

#endif
