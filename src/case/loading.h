/* A case on its way from its files. Rank 0 reads them, so those that read are collective. */
#ifndef CASE_LOADING_H
#define CASE_LOADING_H

#include "src/case/parts.h"

typedef struct loading {
    const case_request *request;
    case_copies copies;
    const rank_team *team;
    memory_pool *pool;         /* the case's */
    char *namelist, *sounding; /* the plain texts */
    case_settings settings;
    sounding profile;
    bool has_profile;
    pileus_error sounding_fault;
    bool has_clock, has_axes;
} loading;

/* Of the namelist and the request. Their notices go to `messages`, which may be NULL. */
pileus_status read_settings(loading *load, const messenger *messages, storm_case *storm,
                            pileus_error *error);

/* Reads the sounding, and scales it. */
pileus_status load_profile(loading *load, case_source *source, pileus_error *error);

/* From the caller's heights, a file or a hill, in that order. It needs the axes. */
pileus_status load_terrain(loading *load, storm_case *storm, pileus_error *error);

/* The file is read only if the rest is right, since the grid must be known. */
pileus_status load_parcels(loading *load, storm_case *storm, pileus_error *error);

/* Finds its path. The run reads it. */
pileus_status name_initial_state(const loading *load, storm_case *storm, pileus_error *error);
void loading_free(loading *load);

#endif
