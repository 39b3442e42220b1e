/* Maps and sections of a field, read a tile and a level at a time. The caller frees *values, also
 * after a failure. */
#ifndef PLOT_CUTS_H
#define PLOT_CUTS_H

#include "src/plot/field.h"
#include "src/plot/mesh.h"

typedef enum map_kind { MAP_LOWEST, MAP_GREATEST, MAP_LEAST, MAP_AT_HEIGHT } map_kind;

typedef struct map_cut {
    map_kind kind;
    double height; /* in km above the sea; it gives NaN below the ground and above the top */
} map_cut;

pileus_status cut_map(plot_field *field, map_cut cut, float **values, pileus_error *error);

typedef struct section_cut {
    int along; /* ALONG_X or ALONG_Y */
    int row;   /* along the other axis */
} section_cut;

pileus_status cut_section(plot_field *field, section_cut cut, float **values, pileus_error *error);

/* Free a mesh whatever happens. */
pileus_status map_mesh(const plot_frame *frame, plot_mesh *mesh, pileus_error *error);
pileus_status section_mesh(const plot_frame *frame, section_cut cut, plot_mesh *mesh,
                           pileus_error *error);
void mesh_free(plot_mesh *mesh);

#endif
