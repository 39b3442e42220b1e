/* The inside of a solver. */
#ifndef LINALG_SOLVER_H
#define LINALG_SOLVER_H

#include "linalg/ranks/mapping.h"
#include "linalg/solve/sweeps.h"

struct pileus_lu {
    lu_host host;
    lu_device device;
    pileus_lu_options options; /* with the defaults resolved */
    lu_ranks ranks;

    int n; /* these three are of the pattern that was analysed, or whose factors were loaded */
    int64_t entry_count;
    uint64_t pattern_hash;
    bool is_analysed;
    uint64_t analysed_hash; /* of the values that the analysis saw, or 0 */
    bool is_careful;        /* the first factors were unstable: see analysis_kind */
    lu_analysis analysis;   /* after loading, only its numbering */
    lu_mapping mapping;

    bool is_factored;
    uint64_t value_hash;
    lu_factors factors;
    lu_sweeper sweeper;
    pileus_lu_report report;
};

static inline const lu_group *solver_ranks(const pileus_lu *lu) {
    return &lu->ranks.at[0];
}

/* The first drops the factors too. */
void solver_drop_analysis(pileus_lu *lu);
void solver_drop_factors(pileus_lu *lu);

/* The rest are collective. */

/* Refuses a matrix that is not of the solver's pattern, or whose values are not finite. */
pileus_status solver_check_matrix(const pileus_lu *lu, const pileus_sparse *matrix,
                                  pileus_error *error);

/* Refuses ranks whose matrices have different hashes. */
pileus_status solver_check_same(const pileus_lu *lu, uint64_t hash, pileus_error *error);

/* After the first, the caller's order may be gone, and the analysis's own stands for it. A careful
 * one shuffles each front, and factoring then pivots strictly. That undoes the patterns on which
 * threshold pivoting lets the factors grow. */
typedef enum analysis_kind { ANALYSIS_FIRST, ANALYSIS_AGAIN, ANALYSIS_CAREFUL } analysis_kind;

pileus_status solver_analyse(pileus_lu *lu, const pileus_sparse *matrix, analysis_kind kind,
                             pileus_error *error);

/* Scales, factors and estimates the condition, with no verdict. It leaves what factors there are
 * after a failure too. */
pileus_status solver_factor(pileus_lu *lu, const pileus_sparse *matrix, pileus_error *error);

/* Analyses anew, and then does as pileus_lu_factor(). */
pileus_status solver_refactor(pileus_lu *lu, const pileus_sparse *matrix, analysis_kind kind,
                              pileus_error *error);

/* Once the numbering and factors are in place: counts them into the report, and prepares to solve.
 */
pileus_status solver_adopt_factors(pileus_lu *lu, pileus_error *error);

#endif
