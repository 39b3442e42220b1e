/* Warms the lowest air of a small supercell by 1 K, and runs it for ten minutes.
 *
 *   mpicc storm_step.c $(pkg-config --cflags --libs pileus-storm) */
#include <pileus/storm.h>
#include <stdio.h>
#include <stdlib.h>

static pileus_error error;

static void must(pileus_status status) {
    if (status != PILEUS_OK) {
        fprintf(stderr, "%s\n", error.message);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

int main(int argc, char **argv) {
    int thread_level = 0, rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    const char *overrides[] = {"e_we=21", "e_sn=21", "dx=2000", "dy=2000", "time_step=12", NULL};
    const pileus_storm_options options = {.case_folder = argv[1], .overrides = overrides};
    pileus_storm *storm = NULL;
    must(pileus_storm_create(MPI_COMM_WORLD, &options, &storm, &error));

    const pileus_storm_field field = pileus_storm_get_field(storm, "theta");
    const size_t level = (size_t)field.nx * (size_t)field.ny, count = level * (size_t)field.nz;
    float *theta = malloc(count * sizeof *theta);
    must(pileus_storm_read(storm, "theta", NULL, theta, count, &error));
    for (size_t i = 0; i < level; i++)
        theta[i] += 1.0f;
    must(pileus_storm_write(storm, "theta", NULL, theta, count, &error));

    double updraft = 0.0;
    must(pileus_storm_advance_to(storm, 10.0, &error));
    must(pileus_storm_statistic(storm, "w_max_ms", &updraft, &error));
    if (rank == 0)
        printf("After 10 minutes the updraft is %.1f m/s.\n", updraft);

    free(theta);
    pileus_storm_destroy(storm);
    return MPI_Finalize();
}
