/* The storm model. docs/storm-library.md describes it, and examples/storm_step.c uses it.
 *
 * The functions that give a status, and pileus_storm_destroy(), are collective: every rank of the
 * storm calls them, with the same arguments unless a comment says otherwise, and gets the same
 * status and message. PILEUS_ERROR_INPUT changes nothing. After a step or a checkpoint has failed,
 * the storm can only be destroyed. Call all storms from one thread at a time, as NetCDF requires.
 */
#ifndef PILEUS_STORM_H
#define PILEUS_STORM_H

#include <mpi.h>
#include <stdint.h>

#include "pileus/context.h"
#include "pileus/message.h"

/* All zeros are the defaults. Most are options of `pileus run`, and messages call them so. */
typedef struct pileus_storm_options {
    const char *case_folder;      /* NULL for the built-in supercell, or for the one resumed */
    const char *const *overrides; /* "KEY=VALUE" as for --set; a NULL ends the list */
    double minutes;               /* the time at which the run ends; 0 for the namelist's */
    bool ends_at_start;           /* as --minutes 0 */

    const char *output; /* the folder; a storm that has none writes nothing unasked */
    bool resume, overwrite;
    const char *from; /* the folder of a run to replay or to branch from, as --from and --at */
    double at_minutes;
    double checkpoint_seconds; /* by the wall clock, if there is no restart_interval; 0 for 600 */

    /* These may differ between ranks, and change no result. */
    pileus_device device;
    int threads; /* 0 for OMP_NUM_THREADS, or else the rank's share of the cores */
    pileus_isa isa;
    int slowdown; /* makes the rank so many times slower, to try the balancing */

    bool keeps_split; /* as --balance off */

    /* Either may be NULL. They are called on the calling thread, with `data`, and may use only
     * the functions that give no status. If should_stop() is true on any rank before a step, the
     * storm takes that step, writes a checkpoint if it has a folder, and gives PILEUS_STOPPED. */
    pileus_listener *listener;
    bool (*should_stop)(void *data);
    void *data;

    /* NULL, or the ground's height above the sea in m, as [terrain_ny][terrain_nx]. It takes the
     * place of terrain_file, is treated like its heights, and is read only during the call. */
    const float *terrain;
    int terrain_nx, terrain_ny;
} pileus_storm_options;

typedef struct pileus_storm pileus_storm;

/* MPI must be running, with MPI_THREAD_FUNNELED or more if there are several threads. The storm
 * keeps a duplicate of `ranks`, and its own copy of the options, which may be NULL. On failure
 * *storm is NULL. It locks the output folder, but leaves what is there until it first advances. */
PILEUS_API pileus_status pileus_storm_create(MPI_Comm ranks, const pileus_storm_options *options,
                                             pileus_storm **storm, pileus_error *error);

/* The same for a Fortran handle, which is also what mpi4py's Comm.py2f() gives. */
PILEUS_API pileus_status pileus_storm_create_f(MPI_Fint ranks, const pileus_storm_options *options,
                                               pileus_storm **storm, pileus_error *error);

/* Accepts NULL. It writes nothing. */
PILEUS_API void pileus_storm_destroy(pileus_storm *storm);

/* Time. Both ways of advancing write the output that falls due, and refuse to pass the end. */

typedef struct pileus_storm_time {
    int64_t step, last_step; /* the steps done, and those of the whole run if the step stays */
    double minutes, last_minutes;
    double step_seconds; /* an adaptive step is at most this long, and changes */
} pileus_storm_time;

PILEUS_API pileus_storm_time pileus_storm_get_time(const pileus_storm *storm);
PILEUS_API pileus_status pileus_storm_advance(pileus_storm *storm, int64_t steps,
                                              pileus_error *error);

/* To the first step that reaches that time, which is counted from the case's start. */
PILEUS_API pileus_status pileus_storm_advance_to(pileus_storm *storm, double minutes,
                                                 pileus_error *error);

/* The grid. The storm owns what these point to, and all names below. */

typedef struct pileus_storm_grid {
    int nx, ny, nz;                            /* cells; nx or ny is 1 in two dimensions */
    const double *x_faces, *y_faces, *z_faces; /* in m, from 0; each has one more than the cells */
    double frame_u, frame_v; /* the grid's present motion over the ground, in m/s */
} pileus_storm_grid;

PILEUS_API pileus_storm_grid pileus_storm_get_grid(const pileus_storm *storm);

/* Over terrain, z_faces are those of a column whose ground is at z = 0. */
typedef struct pileus_storm_terrain {
    const float *height; /* [ny][nx], in m above z = 0; NULL if the ground is flat */
    double datum;        /* the height of z = 0 above the sea, which the history adds */
} pileus_storm_terrain;

PILEUS_API pileus_storm_terrain pileus_storm_get_terrain(const pileus_storm *storm);

/* Gives the true heights above z = 0 of the faces in `ny` rows from `y` on, as [nz + 1][ny][nx],
 * which must be `count` values. A cell's centre is midway between two. It is not collective. */
PILEUS_API pileus_status pileus_storm_face_heights(const pileus_storm *storm, int y, int ny,
                                                   double *heights, size_t count,
                                                   pileus_error *error);

/* Fields. The name is NULL past the last. */

/* Of a field's points, counted from 0, with all their levels. */
typedef struct pileus_box {
    int x, y, nx, ny;
} pileus_box;

typedef struct pileus_storm_field {
    const char *name, *units, *description;
    int nx, ny, nz;    /* a wind lies on faces, and so has one point more along its axis */
    bool is_by_column; /* it is of the ground under the grid, and can only be read */
    bool is_read_only; /* as those of the ground are, and the rates and the diagnostics */
    pileus_box own;    /* this rank's points. They may be none, and they move as it advances */
} pileus_storm_field;

/* The second lists the diagnostics that history_fields names, such as ZVORT. They too can be read.
 */
PILEUS_API const char *pileus_storm_field_name(const pileus_storm *storm, int index);
PILEUS_API const char *pileus_storm_diagnostic_name(const pileus_storm *storm, int index);

/* All zeros if the storm has no such field. */
PILEUS_API pileus_storm_field pileus_storm_get_field(const pileus_storm *storm, const char *name);

/* Copies the field into a C array [nz][box->ny][box->nx] of `count` values. Each rank may ask for
 * any box: NULL is the whole field, and an empty one is nothing. */
PILEUS_API pileus_status pileus_storm_read(pileus_storm *storm, const char *name,
                                           const pileus_box *box, float *values, size_t count,
                                           pileus_error *error);

/* The reverse. Either all ranks give the same box, and each takes its own points from it, or their
 * boxes do not overlap. It refuses NaN, an infinity, and a negative amount. Winds on a wall, and on
 * the last face of a periodic axis, are passed over. Written winds are made free of divergence
 * together, at the next collective call that is not a read or a write. */
PILEUS_API pileus_status pileus_storm_write(pileus_storm *storm, const char *name,
                                            const pileus_box *box, const float *values,
                                            size_t count, pileus_error *error);

/* Statistics, by the names of the columns of stats.csv. The name is NULL past the last. */

PILEUS_API const char *pileus_storm_statistic_name(const pileus_storm *storm, int index);
PILEUS_API pileus_status pileus_storm_statistic(pileus_storm *storm, const char *name,
                                                double *value, pileus_error *error);

/* Output besides that which falls due. */

/* Writes the present state as a history file of one frame. It needs no output folder. */
PILEUS_API pileus_status pileus_storm_write_history(pileus_storm *storm, const char *path,
                                                    pileus_error *error);

/* Into the output folder, from which a storm or `pileus run` can then resume. */
PILEUS_API pileus_status pileus_storm_write_checkpoint(pileus_storm *storm, pileus_error *error);

/* A study, as `pileus run --vary` makes it. `varies` has "KEY=A,B,..." for each key, and a NULL
 * ends it; a resume needs none. It gives PILEUS_ERROR_RESULT if a member has failed. Progress is
 * counted in members, and the other messages about a member come on the first of its ranks. */
PILEUS_API pileus_status pileus_study_run(MPI_Comm ranks, const pileus_storm_options *options,
                                          const char *const *varies, pileus_error *error);
PILEUS_API pileus_status pileus_study_run_f(MPI_Fint ranks, const pileus_storm_options *options,
                                            const char *const *varies, pileus_error *error);

/* For a language that has no MPI of its own. Only the first two change the process. */

/* Starts MPI unless it has been started, with or without a launcher, and sets the variables of the
 * environment that the `pileus` program sets. */
PILEUS_API void pileus_mpi_start(void);

/* Ends MPI and NetCDF, if MPI is running and that function started it. */
PILEUS_API void pileus_mpi_finish(void);

typedef struct pileus_ranks {
    MPI_Fint handle;
    int rank, size;
} pileus_ranks;

/* These three are collective. The first duplicates a communicator, or MPI_COMM_WORLD for NULL. */
PILEUS_API pileus_status pileus_ranks_open(const MPI_Fint *original, pileus_ranks *ranks,
                                           pileus_error *error);

/* Gives every rank the bytes[r] bytes of each rank r, at starts[r] in `all`. */
PILEUS_API pileus_status pileus_ranks_gather(const pileus_ranks *ranks, const void *own,
                                             const int *bytes, const int *starts, void *all,
                                             pileus_error *error);
PILEUS_API void pileus_ranks_close(pileus_ranks *ranks);

#endif
