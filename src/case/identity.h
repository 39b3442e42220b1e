/* What a stored run's identity leaves unsaid. */
#ifndef CASE_IDENTITY_H
#define CASE_IDENTITY_H

#include "base/status.h"

/* The identity's lines for a case that gives no key, without the sounding's. A new key's default
 * means what Pileus did before it had that key. The caller frees *text. */
pileus_status identity_of_defaults(char **text, pileus_error *error);

#endif
