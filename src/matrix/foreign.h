/* Files in which other programs keep matrices. */
#ifndef MATRIX_FOREIGN_H
#define MATRIX_FOREIGN_H

#include "src/io/lines.h"

/* As lines_open(), but refuses such a file with the way to convert it. */
pileus_status foreign_open(line_reader *lines, const char *path, pileus_error *error);

#endif
