#include "src/io/packing.h"

/* What the library leaves in a cell that was never written, if the variable names no other. */
static float default_fill(nc_type type) {
    static const double FILLS[] = {[NC_BYTE] = NC_FILL_BYTE,
                                   [NC_UBYTE] = NC_FILL_UBYTE,
                                   [NC_SHORT] = NC_FILL_SHORT,
                                   [NC_USHORT] = NC_FILL_USHORT,
                                   [NC_INT] = NC_FILL_INT,
                                   [NC_UINT] = NC_FILL_UINT,
                                   [NC_INT64] = (double)NC_FILL_INT64,
                                   [NC_UINT64] = (double)NC_FILL_UINT64,
                                   [NC_FLOAT] = (double)NC_FILL_FLOAT,
                                   [NC_DOUBLE] = NC_FILL_DOUBLE};
    return (float)FILLS[type];
}

static double wrap_of(nc_type type) {
    static const double WRAPS[NC_UINT64 + 1] = {
        [NC_BYTE] = 0x1p8, [NC_UBYTE] = 0x1p8, [NC_SHORT] = 0x1p16, [NC_USHORT] = 0x1p16,
        [NC_INT] = 0x1p32, [NC_UINT] = 0x1p32, [NC_INT64] = 0x1p64, [NC_UINT64] = 0x1p64};
    return WRAPS[type];
}

/* A mark that is text, as some tools write it, marks nothing. */
static bool add_marks(packing *code, packed_variable variable, const char *name) {
    double marks[MOST_MARKS];
    const int count =
        variable.read(variable.file, variable.id, name, marks, MOST_MARKS - code->marks);
    for (int m = 0; m < count; m++)
        code->mark[code->marks++] = (float)marks[m];
    return count > 0;
}

bool packing_find(packed_variable variable, packing *code) {
    *code = (packing){.scale = 1.0,
                      .wrap = variable.is_unsigned ? wrap_of(variable.type) : 0.0,
                      .marks = 1,
                      .mark = {NC_FILL_FLOAT}};
    /* A signed type's default lies in the middle of the unsigned values. */
    if (!add_marks(code, variable, "_FillValue") && code->wrap == 0.0)
        code->mark[0] = default_fill(variable.type);
    add_marks(code, variable, "missing_value");
    return variable.read(variable.file, variable.id, "scale_factor", &code->scale, 1) >= 0 &&
           variable.read(variable.file, variable.id, "add_offset", &code->offset, 1) >= 0;
}
