/* One member by itself: its scaling, and the test of its factors. */
#ifndef BATCH_MEMBER_H
#define BATCH_MEMBER_H

#include "linalg/batch/plan.h"

typedef struct batch_member {
    const batch_plan *plan;
    const double *value;
    size_t real_bytes;
    double *scale[2]; /* of rows and of columns; n each */
    double *scratch;  /* n */
} batch_member;

/* Returns the first entry that is not finite, or -1. */
int64_t member_find_bad_value(const batch_member *member);

/* Sets powers of two that bring the largest entry of each row and column near to 1. */
void member_find_scales(const batch_member *member);

/* An entry whose scaled factors would lose more than the `allowed` share of one of its rows, in
 * the caller's units; or -1. */
int64_t member_find_lost_entry(const batch_member *member, double allowed);

/* Sets `scratch` to the right-hand side of a fixed, rough solution. */
void member_pose_test(const batch_member *member);

/* Both in the infinity norm, after scaling. A NaN gives infinity. */
typedef struct member_errors {
    double backward; /* |b - A x| / (|x| times A's largest entry), which is above the usual one */
    double forward;  /* relative to the known solution */
} member_errors;

/* Of `x`, as an answer to that test. It overwrites `x`. */
member_errors member_mark_test(const batch_member *member, double *x);

#endif
