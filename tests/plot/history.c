#include "tests/plot/history.h"

#include <netcdf.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/suite.h"

enum { TIME, Z, Y, X, Z_FACE, Y_FACE, X_FACE, LETTER, DIMENSIONS, NONE = -1 };

typedef struct place {
    double x, y, z, level;
} place;

static bool within(double value, double low, double high) {
    return value > low && value < high;
}

static double echo_at(place p) {
    if (within(p.x, 10, 20) && within(p.y, 4, 10) && within(p.z, 2, 4))
        return 47.0;
    return within(p.x, 24, 30) && within(p.y, 12, 18) && p.z < 1.0 ? 22.0 : -35.0;
}

static double value_of(const char *name, place p, const history_style *style) {
    const struct {
        const char *name;
        double value;
    } values[] = {{"LINEAR", p.x + 10.0 * p.y + 100.0 * p.z},
                  {"U", p.x},
                  {"V", p.y},
                  {"W", p.x == 15.5 && p.y == 7.5 ? 30.0 : 0.0},
                  {"REFL_10CM", echo_at(p)},
                  {"T", 4.0 * p.level - (p.x < 6.0 && p.z < 2.0 ? 5.5 : 0.0)},
                  {"T_BASE", 4.0 * p.level},
                  {"PHB", 9810.0 * p.z},
                  {"RAINNC", p.x > 16.0 ? 0.5 * style->minutes : 0.0},
                  {"X_STAG", 1000.0 * p.x}};
    for (int v = 0; v < COUNT_OF(values); v++)
        if (strcmp(name, values[v].name) == 0)
            return values[v].value;
    return 0.0;
}

typedef struct writer {
    history_style style;
    int nc, dimension[DIMENSIONS];
    size_t length[DIMENSIONS];
} writer;

static place place_of(const writer *w, const int *axes, const size_t *index) {
    place p = {(double)index[2] + (axes[2] == X ? 0.5 : 0.0),
               (double)index[1] + (axes[1] == Y ? 0.5 : 0.0),
               0.5 * ((double)index[0] + (axes[0] == Z ? 0.5 : 0.0)), (double)index[0]};
    p.x += w->style.stretched && p.x > 16.0 ? 2.0 * (p.x - 16.0) : 0.0;
    p.z += w->style.hilly && p.x > 16.0 ? 1.5 : 0.0;
    return p;
}

/* `axes` are the dimensions along z, y and x. */
static void put_field(const writer *w, const char *name, const int axes[3]) {
    int ids[4] = {w->dimension[TIME]}, rank = strcmp(name, "X_STAG") != 0, id = 0;
    size_t n[3], chunks[4] = {1};
    for (int a = 0; a < 3; a++) {
        n[a] = axes[a] == NONE ? 1 : w->length[axes[a]];
        if (axes[a] != NONE) {
            chunks[rank] = n[a] / 2 + 1;
            ids[rank++] = w->dimension[axes[a]];
        }
    }
    MUST(nc_def_var(w->nc, name, NC_FLOAT, rank, ids, &id));
    if (w->style.chunked)
        MUST(nc_def_var_chunking(w->nc, id, NC_CHUNKED, chunks));
    float *values = malloc(n[0] * n[1] * n[2] * sizeof *values);
    REQUIRE(values);
    for (size_t i = 0; i < n[0] * n[1] * n[2]; i++)
        values[i] = (float)value_of(
            name, place_of(w, axes, (size_t[]){i / n[2] / n[1], i / n[2] % n[1], i % n[2]}),
            &w->style);
    MUST(nc_put_var_float(w->nc, id, values));
    free(values);
}

static void put_heading(const writer *w) {
    static const char START[] = "2000-01-01_00:00:00";
    char date[64];
    snprintf(date, sizeof date, "2000-01-01_%02d:%02d:00", w->style.minutes / 60,
             w->style.minutes % 60);
    int id = 0;
    MUST(nc_def_var(w->nc, "Times", NC_CHAR, 2, (int[]){w->dimension[TIME], w->dimension[LETTER]},
                    &id));
    MUST(nc_put_var_text(w->nc, id, date));
    MUST(nc_put_att_text(w->nc, NC_GLOBAL, "SIMULATION_START_DATE", strlen(START), START));
    MUST(nc_put_att_float(w->nc, NC_GLOBAL, "DX", NC_FLOAT, 1, &(float){1000.0f}));
    MUST(nc_put_att_float(w->nc, NC_GLOBAL, "DY", NC_FLOAT, 1, &(float){1000.0f}));
}

void history_write(const char *path, history_style style) {
    static const char *const NAMES[] = {"Time",           "bottom_top",      "south_north",
                                        "west_east",      "bottom_top_stag", "south_north_stag",
                                        "west_east_stag", "DateStrLen"};
    const size_t nx = style.nx ? (size_t)style.nx : 32, ny = style.ny ? (size_t)style.ny : 20;
    writer w = {style,
                .length = {1, HISTORY_LEVELS, ny, nx, HISTORY_LEVELS + 1, ny + 1, nx + 1, 19}};
    MUST(nc_create(path, NC_NETCDF4, &w.nc));
    for (int d = 0; d < DIMENSIONS; d++)
        MUST(nc_def_dim(w.nc, NAMES[d], w.length[d], &w.dimension[d]));
    MUST(nc_def_dim(w.nc, "time", NC_UNLIMITED, &(int){0})); /* unused, as xarray may leave one */
    put_heading(&w);
    put_field(&w, "LINEAR", (int[]){Z, Y, X});
    put_field(&w, "U", (int[]){Z, Y, X_FACE});
    put_field(&w, "V", (int[]){Z, Y_FACE, X});
    put_field(&w, "W", (int[]){Z_FACE, Y, X});
    put_field(&w, "T", (int[]){Z, Y, X});
    put_field(&w, "QVAPOR", (int[]){Z, Y, X});
    put_field(&w, "T_BASE", (int[]){Z, NONE, NONE});
    put_field(&w, "PH", (int[]){Z_FACE, Y, X});
    if (!style.lacks_phb)
        put_field(&w, "PHB", (int[]){Z_FACE, Y, X});
    put_field(&w, "RAINNC", (int[]){NONE, Y, X});
    if (!style.dry)
        put_field(&w, "REFL_10CM", (int[]){Z, Y, X});
    if (style.stretched)
        put_field(&w, "X_STAG", (int[]){NONE, NONE, X_FACE});
    MUST(nc_close(w.nc));
}
