/* Matrix Market files (Boisvert, Pozo and Remington, NISTIR 5935). */
#ifndef MATRIX_MARKET_H
#define MATRIX_MARKET_H

#include "src/matrix/entries.h"

bool market_is_banner(const char *line);

/* The current line is the banner. */
pileus_status market_read(line_reader *lines, entry_list *list, pileus_error *error);

#endif
