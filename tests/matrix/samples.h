/* Small files of every kind, with the matrices that they hold. */
#ifndef TESTS_SOLVER_SAMPLES_H
#define TESTS_SOLVER_SAMPLES_H

#include "src/matrix/matrix_file.h"
#include "tests/support/program.h"

#define BANNER "%%MatrixMarket matrix "
#define GENERAL_BANNER BANNER "coordinate real general\n"

typedef struct sample {
    const char *name, *text;
    double dense[3][3];
} sample;

extern const sample SAMPLES[];
extern const int SAMPLE_COUNT;

/* Through the file sample.txt. The message is left in test_error. */
pileus_status read_bytes(const char *bytes, size_t length, pileus_sparse *matrix);

/* Its starts rise from 0, its rows rise within its order, and its values are finite. */
bool is_well_formed(const pileus_sparse *matrix);

#endif
