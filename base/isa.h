/* Which of the host kernels' instruction sets this processor runs. */
#ifndef BASE_ISA_H
#define BASE_ISA_H

#include <stdbool.h>

#include "pileus/context.h"

bool isa_supported(pileus_isa isa);
pileus_isa isa_best(void);
const char *isa_name(pileus_isa isa);

#endif
