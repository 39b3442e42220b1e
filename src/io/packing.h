/* How a NetCDF variable is stored, by the CF conventions: its packing, and its marks of gaps. */
#ifndef IO_PACKING_H
#define IO_PACKING_H

#include <netcdf.h>
#include <stdbool.h>

enum { MOST_MARKS = 16 };

typedef struct packing {
    double scale, offset;
    double wrap; /* added to negative integers that are really unsigned */
    int marks;
    float mark[MOST_MARKS];
} packing;

/* A variable of numbers, in a file or in memory. `read` is as netcdf_numbers(). */
typedef struct packed_variable {
    int (*read)(const void *file, int id, const char *name, double *numbers, int room);
    const void *file;
    int id;
    nc_type type;
    bool is_unsigned; /* its _Unsigned is "true" */
} packed_variable;

/* False if the scale_factor or the add_offset is not one number. */
bool packing_find(packed_variable variable, packing *code);

static inline bool packing_marks(const packing *code, float stored) {
    for (int m = 0; m < code->marks; m++)
        if (stored == code->mark[m])
            return true;
    return false;
}

static inline float unpacked(const packing *code, float stored) {
    return (float)(((double)stored + (stored < 0.0f ? code->wrap : 0.0)) * code->scale +
                   code->offset);
}

#endif
