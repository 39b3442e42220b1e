#include "tests/matrix/samples.h"

#include <math.h>

/* clang-format off */
#define UNSYMMETRIC {{1.5, 0, -2}, {0, 300, 0}, {0.04, 0, 5}}
#define MIRRORED {{1, 2, 0}, {2, 3, -4}, {0, -4, 5}}
#define SKEWED {{0, -2, 0}, {2, 0, 4}, {0, -4, 0}}
#define RUA "title\n 4 1 1 2 0\nRUA 3 3 5 0\n"
#define RUA_PATTERN " 1 3 4 6\n 1 3 2 1 3\n"

const sample SAMPLES[] = {
    {"coordinate", GENERAL_BANNER "3 3 5\n1 1 1.5\n3 1 .04\n2 2 3e2\n1 3 -2\n3 3 5.\n", UNSYMMETRIC},
    {"shuffled duplicates", GENERAL_BANNER "3 3 7\n3 3 2\n3 1 4D-2\n1 3 -2\n1 1 1\n2 2 +300\n3 3 3\n1 1 .5\n",
     UNSYMMETRIC},
    {"free layout", "\n% above\n%matrixmarket\tMATRIX Coordinate DOUBLE General\n%\n\n 3\t3  5 \n"
     "1 1 1.5 % why\n\n% between\n3 1 0.04\n2 2 3Q2\n1 3 -2\n3 3 5", UNSYMMETRIC},
    {"array", BANNER "array real general\n3 3\n1.5\n0\n0.04\n0\n300\n0\n-2\n0\n5\n", UNSYMMETRIC},
    {"lower", BANNER "coordinate integer symmetric\n3 3 5\n1 1 1\n2 1 2\n2 2 3\n3 2 -4\n3 3 5\n", MIRRORED},
    {"either triangle", BANNER "coordinate real hermitian\n3 3 5\n1 1 1\n1 2 2\n2 2 3\n3 2 -4\n3 3 5\n", MIRRORED},
    {"symmetric array", BANNER "array integer symmetric\n3 3\n1\n2\n0\n3\n-4\n5\n", MIRRORED},
    {"skew", BANNER "coordinate real skew-symmetric\n3 3 2\n2 1 2\n3 2 -4\n", SKEWED},
    {"skew array", BANNER "array real skew-symmetric\n3 3\n2\n0\n-4\n", SKEWED},
    {"pattern", BANNER "coordinate pattern symmetric\n3 3 2\n3 1\n2 2\n", {{0, 0, 1}, {0, 1, 0}, {1, 0, 0}}},
    {"touching fields", RUA "(4I1)(5I1)(3D8.2)\n1346\n13213\n0.15D+010.40D-010.30D+03\n-.20D+010.50D+01\n",
     UNSYMMETRIC},
    {"a scale acts only without an exponent",
     RUA "(4I2) (5I2) (1P,3E9.2)\n" RUA_PATTERN " 1.50E+00     0.40  3.00+02\n   -20.00 5.00E 00\n", UNSYMMETRIC},
    {"implied points", RUA "(4i2) (5i2.1) (-1p3f6.3)\n" RUA_PATTERN "   150     4 30000\n  -200   500\n", UNSYMMETRIC},
    {"groups, and the restart at the last", RUA "(4I2) (5I2) (3X, 2(1X,ES7.1E1))\n" RUA_PATTERN
     "abc| 1.5E+0| 4.0E-2\n| 3.0E+2|-2.0E+0\n| 5.0E+0\n", UNSYMMETRIC},
    {"columns missed by one", RUA "(4I2) (5I2) (3E10.2)\n" RUA_PATTERN " 1.50E+00 4.00E-02 3.00E+02\n"
     "-2.00E+00 5.00E+00\n", UNSYMMETRIC},
    {"card numbers", RUA "(4I2) (5I2) (5F5.0)\n 1 3 4 6 CARD1\n 1 3 2 1 3 CARD2\n  1.5  .04 300.  -2.   5. CARD3\n",
     UNSYMMETRIC},
    {"a right-hand side", "title\n 5 1 1 1 2\nRUA 3 3 5 0\n(4I2) (5I2) (5F5.0) (4F3.0)\nFNN 2\n" RUA_PATTERN
     "  1.5  .04 300.  -2.   5.\n 1. 2. 3. 4.\n 5. 6.\n", UNSYMMETRIC},
    {"no title", "\n 3 1 1 1\nisa 3 3 5\n(4I2) (5I2) (5I3)\n 1 3 5 6\n 1 2 2 3 3\n  1  2  3 -4  5\n", MIRRORED},
    {"Boeing skew", "% title\n 3 1 1 1\nRZA 3 3 2 0\n(4I2) (5I2) (5G4.1)\n 1 2 3 3\n 2 3\n 2.0-4.0\n", SKEWED},
    {"Boeing pattern", "title\n 2 1 1 0\nPSA 3 3 2 0\n(4I2) (5I2)\n 1 2 3 3\n 3 2\n", {{0, 0, 1}, {0, 1, 0}, {1, 0, 0}}},
    {"symmetric elements", "title\n 3 1 1 1\nRSE 3 2 4 6\n(4I2) (5I2) (6F3.0)\n 1 3 5\n 1 2 3 2\n 1. 2. 1. 5.-4. 2.\n",
     MIRRORED},
    {"elements", "title\n 3 1 1 1\nRUE 3 2 3 5\n(4I2) (5I2) (5F5.0)\n 1 3 4\n 3 1 2\n   5.  -2.  .04  1.5 300.\n",
     UNSYMMETRIC},
};
/* clang-format on */

const int SAMPLE_COUNT = COUNT_OF(SAMPLES);

pileus_status read_bytes(const char *bytes, size_t length, pileus_sparse *matrix) {
    remove("sample.txt"); /* some file systems flush a file that is rewritten */
    FILE *file = fopen("sample.txt", "wb");
    REQUIRE(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
    test_error.message[0] = '\0';
    return matrix_read("sample.txt", matrix, NULL, NULL, &test_error);
}

bool is_well_formed(const pileus_sparse *a) {
    bool valid = a->column_start[0] == 0;
    for (int32_t j = 0; j < a->n && valid; j++) {
        valid = a->column_start[j] <= a->column_start[j + 1];
        for (int64_t k = a->column_start[j]; k < a->column_start[j + 1] && valid; k++)
            valid = a->row[k] > (k > a->column_start[j] ? a->row[k - 1] : -1) && a->row[k] < a->n &&
                    isfinite(a->value[k]);
    }
    return valid;
}
