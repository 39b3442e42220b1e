/* Small history files whose fields are known formulas of the place, in km.
 *
 *   LINEAR      x + 10 y + 100 z
 *   U, V        x and y, on their faces
 *   W           30 m/s in the column at (15.5, 7.5), and otherwise 0
 *   REFL_10CM   47 dBZ for x 10 to 20, y 4 to 10, z 2 to 4; 22 for x 24 to 30, y 12 to 18, z under
 * 1 T, T_BASE   T_BASE is 4 K a level, and T is 5.5 K less for x under 6 and z under 2 RAINNC
 * minutes / 2 mm for x over 16 */
#ifndef TESTS_PLOT_HISTORY_H
#define TESTS_PLOT_HISTORY_H

#include <stdbool.h>

enum { HISTORY_LEVELS = 10 }; /* each 0.5 km deep */

typedef struct history_style {
    int nx, ny;     /* of 1 km cells; 32 and 20 if they are zero */
    bool stretched; /* the cells beyond x = 16 km are 3 km wide */
    bool hilly;     /* the ground beyond x = 16 km is 1.5 km up */
    bool chunked, dry, lacks_phb;
    int minutes;
} history_style;

void history_write(const char *path, history_style style);

#endif
