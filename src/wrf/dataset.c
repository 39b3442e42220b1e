#include "src/wrf/dataset.h"

#include <stdio.h>
#include <string.h>

static bool is_list(const void *entries, int count) {
    return count == 0 || (count > 0 && entries);
}

static bool are_whole(const pileus_wrf_attribute *attributes, int count) {
    bool whole = is_list(attributes, count);
    for (int a = 0; a < count && whole; a++)
        whole = attributes[a].name && is_list(attributes[a].numbers, attributes[a].count);
    return whole;
}

static bool is_whole(const pileus_wrf_variable *variable) {
    bool whole = variable->name && is_list(variable->dimensions, variable->rank) &&
                 are_whole(variable->attributes, variable->attribute_count);
    for (int d = 0; d < variable->rank && whole; d++)
        whole = variable->dimensions[d].name;
    return whole;
}

pileus_status dataset_check(const pileus_wrf_dataset *dataset, pileus_error *error) {
    if (!dataset || !dataset->name || !dataset->read)
        return BAD_INPUT(error, "the dataset, its name or its reader is NULL");
    if (!is_list(dataset->variables, dataset->variable_count) ||
        !are_whole(dataset->attributes, dataset->attribute_count))
        return BAD_INPUT(error, "%s has a name or a list that is NULL, or a negative count",
                         dataset->name);
    for (int id = 0; id < dataset->variable_count; id++)
        if (!is_whole(&dataset->variables[id]))
            return BAD_INPUT(
                error, "%s: variables[%d] has a name or a list that is NULL, or a negative count",
                dataset->name, id);
    return PILEUS_OK;
}

int dataset_find(const pileus_wrf_dataset *dataset, const char *name) {
    for (int id = 0; id < dataset->variable_count; id++)
        if (strcmp(dataset->variables[id].name, name) == 0)
            return id;
    return NO_VARIABLE;
}

static nc_type type_of(int integer_bytes) {
    switch (integer_bytes) {
    case 0:
        return NC_FLOAT;
    case 1:
        return NC_BYTE;
    case 2:
        return NC_SHORT;
    case 4:
        return NC_INT;
    case 8:
        return NC_INT64;
    default:
        return NC_NAT;
    }
}

wrf_variable dataset_variable(const pileus_wrf_dataset *dataset, int id) {
    if (id < 0 || id >= dataset->variable_count)
        return (wrf_variable){.id = id};
    const pileus_wrf_variable *given = &dataset->variables[id];
    wrf_variable variable = {.id = id,
                             .rank = given->rank,
                             .type = type_of(given->integer_bytes),
                             .value_bytes = given->integer_bytes > 0 ? (size_t)given->integer_bytes
                                                                     : sizeof(float)};
    snprintf(variable.name, sizeof variable.name, "%s", given->name);
    for (int d = 0; d < variable.rank && variable.rank <= WRF_MAX_RANK; d++) {
        wrf_dimension *dimension = &variable.dimension[d];
        snprintf(dimension->name, sizeof dimension->name, "%s", given->dimensions[d].name);
        dimension->length = given->dimensions[d].length;
        dimension->axis = wrf_axis_named(dimension->name);
    }
    return variable;
}

const pileus_wrf_attribute *dataset_attribute(const pileus_wrf_dataset *dataset, int variable,
                                              const char *name) {
    const bool is_global = variable == NC_GLOBAL;
    const pileus_wrf_attribute *attributes =
        is_global ? dataset->attributes : dataset->variables[variable].attributes;
    const int count =
        is_global ? dataset->attribute_count : dataset->variables[variable].attribute_count;
    for (int a = 0; a < count; a++)
        if (strcmp(attributes[a].name, name) == 0)
            return &attributes[a];
    return NULL;
}
