/* Harwell-Boeing and Rutherford-Boeing files (Duff, Grimes and Lewis, 1992 and 1997). */
#ifndef MATRIX_BOEING_H
#define MATRIX_BOEING_H

#include "src/matrix/entries.h"

/* Whether it is a header's second line, of counts of lines. Sets whether any are right-hand sides.
 */
bool boeing_is_counts(const char *line, bool *has_right_sides);

/* Whether it is a header's third line, which begins with a type such as RUA. */
bool boeing_is_type(const char *line);

/* The current line is the type's. If the list is for right-hand sides and the file carries some,
 * it gets those in place of the matrix. */
pileus_status boeing_read(line_reader *lines, bool has_right_sides, entry_list *list,
                          pileus_error *error);

#endif
