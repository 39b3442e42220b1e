/* Copies an input's variables to the output. */
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/io/outputs.h"
#include "src/wrf/scheme.h"
#include "src/wrf/write_parts.h"

static int dimension_in_output(const wrf_copier *copier, const wrf_dimension *dimension) {
    const size_t length = dimension->axis == DIM_TIME ? NC_UNLIMITED : dimension->length;
    int id = 0;
    return nc_inq_dimid(copier->output->nc, dimension->name, &id) == NC_NOERR
               ? id
               : output_dimension(copier->output, dimension->name, length);
}

/* The dimension of QVAPOR, or else of T, along an axis. One that both lack has length 1. */
static wrf_dimension field_dimension(const wrf_file *input, wrf_axis axis) {
    const int fields[] = {wrf_find(input, "QVAPOR"), input->temperature};
    for (int f = 0; f < COUNT_OF(fields); f++) {
        const wrf_variable field = wrf_variable_of(input, fields[f]);
        for (int d = 0; d < field.rank; d++)
            if (field.dimension[d].axis == axis)
                return field.dimension[d];
    }
    wrf_dimension added = {.id = -1, .length = 1, .axis = axis};
    strncat(added.name, wrf_axis_name(axis), NC_MAX_NAME);
    return added;
}

pileus_status wrf_copy_start(wrf_copier *copier, const wrf_file *input, netcdf_output *output,
                             pileus_error *error) {
    *copier = (wrf_copier){.input = input, .output = output};
    int count = input->dimensions;
    AUTO_FREE int *ids = NULL;
    TRY(team_agree(output->team, ALLOCATE(ids, count, error), error));
    output_must(output, nc_inq_dimids(input->nc, &count, ids, 0));
    const wrf_axis axes[] = {DIM_TIME, DIM_LEVEL, DIM_Y, DIM_X};
    for (int d = 0; d < count + COUNT_OF(axes); d++) {
        const wrf_dimension dimension =
            d < count ? wrf_dimension_of(input, ids[d]) : field_dimension(input, axes[d - count]);
        copier->axis_dimension[dimension.axis] = dimension_in_output(copier, &dimension);
        copier->is_added[dimension.axis] = dimension.id < 0;
    }
    return PILEUS_OK;
}

/* Other names that start with an underscore belong to the library. */
static bool is_carried_over(const char *name, bool repacked) {
    static const char OF_STORED_VALUES[] =
        "@(_FillValue|_Unsigned|_Encoding|units|missing_value|scale_factor|add_offset|valid_range|"
        "valid_min|valid_max|actual_range|least_significant_digit)";
    if (fnmatch(OF_STORED_VALUES, name, FNM_EXTMATCH) == 0)
        return !repacked;
    return name[0] != '_' && strcmp(name, IN_PLACE_ATTRIBUTE) != 0 &&
           strcmp(name, PARAMETERS_ATTRIBUTE) != 0;
}

void wrf_copy_attributes(const wrf_copier *copier, int from, int to, bool repacked) {
    const int nc = copier->input->nc;
    int count = 0;
    nc_type variable_type = NC_NAT;
    output_must(copier->output, nc_inq_varnatts(nc, from, &count));
    if (from != NC_GLOBAL)
        output_must(copier->output, nc_inq_vartype(nc, from, &variable_type));
    for (int a = 0; a < count; a++) {
        char name[NC_MAX_NAME + 1] = "";
        nc_type type = NC_NAT;
        output_must(copier->output, nc_inq_attname(nc, from, a, name));
        output_must(copier->output, nc_inq_atttype(nc, from, name, &type));
        /* Classic files allow a fill value of another type, which marks nothing. */
        const bool void_fill = strcmp(name, "_FillValue") == 0 && type != variable_type;
        if (type <= NC_STRING && !void_fill && is_carried_over(name, repacked))
            output_must(copier->output, nc_copy_att(nc, from, name, copier->output->nc, to));
    }
}

bool wrf_can_copy(const wrf_variable *variable) {
    return variable->type <= NC_STRING && variable->rank < WRF_MAX_RANK;
}

/* A variable's dimensions in the output's order. `source` is each one's place in the input, or
 * ADDED for one that the input had lost. */
typedef struct output_order {
    int rank, source[WRF_MAX_RANK];
    wrf_axis added;
} output_order;

enum { ADDED = -1 };

static bool wants_time(const wrf_variable *variable) {
    bool horizontal = false;
    for (int d = 0; d < variable->rank; d++) {
        if (variable->dimension[d].axis == DIM_TIME ||
            strcmp(variable->name, variable->dimension[d].name) == 0)
            return false;
        horizontal |= variable->dimension[d].axis >= DIM_Y;
    }
    return horizontal || fnmatch("@(Time|Times|XTIME)", variable->name, FNM_EXTMATCH) == 0;
}

static output_order order_of(const wrf_copier *copier, const wrf_variable *variable) {
    output_order order = {.added = DIM_TIME};
    const int last = variable->rank - 1;
    /* The characters of a text stay together, at the end. */
    const bool is_text =
        variable->type == NC_CHAR && last >= 0 && variable->dimension[last].axis == DIM_OTHER;
    /* A scalar that is named after a lost dimension is its coordinate. */
    for (wrf_axis axis = DIM_Y; axis <= DIM_X && variable->rank == 0; axis += DIM_X - DIM_Y)
        if (copier->is_added[axis] && strcmp(variable->name, wrf_axis_name(axis)) == 0)
            order.added = axis;
    if (order.added != DIM_TIME || (copier->is_added[DIM_TIME] && wants_time(variable)))
        order.source[order.rank++] = ADDED;
    for (int axis = 0; axis < WRF_DIMS; axis++)
        for (int d = 0; d < variable->rank - is_text; d++)
            if (variable->dimension[d].axis == (wrf_axis)axis)
                order.source[order.rank++] = d;
    if (is_text)
        order.source[order.rank++] = last;
    return order;
}

void wrf_copy_definition(const wrf_copier *copier, const wrf_variable *variable) {
    const output_order order = order_of(copier, variable);
    int dimensions[WRF_MAX_RANK];
    for (int d = 0; d < order.rank; d++)
        dimensions[d] = order.source[d] == ADDED
                            ? copier->axis_dimension[order.added]
                            : dimension_in_output(copier, &variable->dimension[order.source[d]]);
    const int id =
        output_define(copier->output, variable->name, variable->type, order.rank, dimensions);
    wrf_copy_attributes(copier, variable->id, id, false);
}

static size_t copied_length(const wrf_dimension *dimension) {
    return dimension->axis == DIM_TIME ? LESSER(dimension->length, 1) : dimension->length;
}

double wrf_copy_bytes(const wrf_variable *variable) {
    double bytes = (double)variable->value_bytes;
    for (int d = 0; d < variable->rank; d++)
        bytes *= (double)copied_length(&variable->dimension[d]);
    return bytes;
}

/* One piece of a variable: where it is read, where it is written, and for each output dimension
 * the step through what was read. */
typedef struct piece {
    size_t read_start[WRF_MAX_RANK], read_count[WRF_MAX_RANK];
    size_t write_start[WRF_MAX_RANK], write_count[WRF_MAX_RANK];
    ptrdiff_t first, stride[WRF_MAX_RANK];
    size_t values, value_bytes;
    int rank;
} piece;

/* Pieces are cut across the longest dimension, and across y if that is about as long. */
static int dimension_to_cut(const wrf_variable *variable) {
    int best = 0;
    size_t best_score = 0;
    for (int d = 0; d < variable->rank; d++) {
        const wrf_axis axis = variable->dimension[d].axis;
        const size_t score =
            copied_length(&variable->dimension[d]) * (axis == DIM_Y || axis == DIM_Y_FACE ? 8 : 1);
        best = score > best_score ? d : best;
        best_score = GREATER(score, best_score);
    }
    return best;
}

static piece piece_of(const wrf_copier *copier, const wrf_variable *variable, size_t index,
                      size_t pieces) {
    const wrf_file *input = copier->input;
    const output_order order = order_of(copier, variable);
    piece p = {.values = 1, .value_bytes = variable->value_bytes, .rank = order.rank};
    size_t start[WRF_MAX_RANK] = {0};
    ptrdiff_t stride[WRF_MAX_RANK] = {0};
    for (int d = variable->rank - 1; d >= 0; d--) {
        const wrf_dimension *dimension = &variable->dimension[d];
        const size_t length = copied_length(dimension),
                     parts = d == dimension_to_cut(variable) ? pieces : 1;
        const size_t each = CEIL_DIV(length, parts);
        start[d] = parts > 1 ? LESSER(index * each, length) : 0;
        p.read_count[d] = LESSER(each, length - start[d]);
        const bool reversed = input->reversed[dimension->axis];
        p.read_start[d] = dimension->axis == DIM_TIME ? input->time
                          : reversed                  ? length - start[d] - p.read_count[d]
                                                      : start[d];
        stride[d] = reversed ? -(ptrdiff_t)p.values : (ptrdiff_t)p.values;
        p.first += reversed ? (ptrdiff_t)p.values * ((ptrdiff_t)p.read_count[d] - 1) : 0;
        p.values *= p.read_count[d];
    }
    for (int d = 0; d < order.rank; d++) {
        const int source = order.source[d];
        p.write_start[d] = source == ADDED || p.values == 0 ? 0 : start[source];
        p.write_count[d] = source == ADDED ? 1 : p.read_count[source];
        p.stride[d] = source == ADDED ? 0 : stride[source];
    }
    return p;
}

/* Appends the values under output dimension `d` to `to`, and returns the new end. */
static char *reorder(const piece *p, int d, const char *from, char *to) {
    const bool contiguous = d == p->rank - 1 && p->stride[d] == 1;
    if (d == p->rank || contiguous)
        return mempcpy(to, from, p->value_bytes * (contiguous ? p->write_count[d] : 1));
    for (size_t i = 0; i < p->write_count[d]; i++)
        to = reorder(p, d + 1, from + (ptrdiff_t)(i * p->value_bytes) * p->stride[d], to);
    return to;
}

static pileus_status copy_piece(const wrf_copier *copier, const wrf_variable *variable,
                                const piece *p, pileus_error *error) {
    const netcdf_output *output = copier->output;
    AUTO_FREE char *read = memory_allocate(2 * p->values, p->value_bytes, error);
    pileus_status status = read ? PILEUS_OK : PILEUS_ERROR_MEMORY;
    const int result = read && p->values ? nc_get_vara(copier->input->nc, variable->id,
                                                       p->read_start, p->read_count, read)
                                         : NC_NOERR;
    if (result != NC_NOERR)
        status = wrf_refuse_read(copier->input, variable, result, error);
    TRY(output->parallel ? team_agree(output->team, status, error) : status);
    char *ordered = read + p->values * p->value_bytes;
    if (p->values)
        reorder(p, 0, read + p->first * (ptrdiff_t)p->value_bytes, ordered);
    output_put(output, variable->name, p->write_start, p->write_count, ordered);
    if (variable->type == NC_STRING)
        output_must(output, nc_free_string(p->values, (char **)(void *)read));
    return PILEUS_OK;
}

/* No piece is much larger than a rank's even share of one field. */
pileus_status wrf_copy_values(const wrf_copier *copier, const wrf_variable *variable,
                              pileus_error *error) {
    const double bytes = wrf_copy_bytes(variable);
    const rank_team *team = copier->output->team;
    const size_t ranks = copier->output->parallel ? (size_t)team->size : 1;
    const double field_bytes = 1.2 * sizeof(float) * domain_cells(copier->input->size);
    const size_t rounds = (size_t)ceil(bytes / fmax(field_bytes, 4e6 * (double)ranks));
    for (size_t round = 0; round < rounds; round++) {
        const piece p = piece_of(
            copier, variable, round * ranks + (ranks > 1 ? (size_t)team->rank : 0), rounds * ranks);
        TRY(copy_piece(copier, variable, &p, error));
    }
    return PILEUS_OK;
}
