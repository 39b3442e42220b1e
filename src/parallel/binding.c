#include "src/parallel/binding.h"

#include <string.h>

static bool holds(const gpu_claim *claim, const char *uuid) {
    return claim->taken != NO_GPU && strcmp(claim->uuid[claim->taken], uuid) == 0;
}

static int users_of(const gpu_claim *claims, int ranks, const char *uuid) {
    int users = 0;
    for (int r = 0; r < ranks; r++)
        users += holds(&claims[r], uuid);
    return users;
}

int binding_users(const gpu_claim *claims, int ranks, int rank) {
    const gpu_claim *claim = &claims[rank];
    return claim->taken == NO_GPU ? 0 : users_of(claims, ranks, claim->uuid[claim->taken]);
}

/* An augmenting path: takes a free GPU, or one whose holder can move on to another. */
static bool find_own_gpu(gpu_claim *claims, int ranks, gpu_claim *claim) {
    claim->visited = true;
    for (int g = 0; g < claim->visible; g++)
        if (users_of(claims, ranks, claim->uuid[g]) == 0) {
            claim->taken = g;
            return true;
        }
    for (int g = 0; g < claim->visible; g++)
        for (gpu_claim *holder = claims; holder < claims + ranks; holder++)
            if (!holder->visited && holds(holder, claim->uuid[g]) &&
                find_own_gpu(claims, ranks, holder)) {
                claim->taken = g;
                return true;
            }
    return false;
}

static void share_gpu(gpu_claim *claims, int ranks, gpu_claim *claim) {
    int best = 0;
    for (int g = 1; g < claim->visible; g++)
        if (users_of(claims, ranks, claim->uuid[g]) < users_of(claims, ranks, claim->uuid[best]))
            best = g;
    claim->taken = best;
}

void binding_assign(gpu_claim *claims, int ranks) {
    for (int r = 0; r < ranks; r++)
        claims[r].taken = NO_GPU;
    for (int turn = 0; turn < 2 * ranks; turn++) {
        gpu_claim *claim = &claims[turn % ranks];
        if (claim->insists != (turn < ranks))
            continue;
        for (int r = 0; r < ranks; r++)
            claims[r].visited = false;
        find_own_gpu(claims, ranks, claim);
    }
    for (int r = 0; r < ranks; r++)
        if (claims[r].insists && claims[r].visible > 0 && claims[r].taken == NO_GPU)
            share_gpu(claims, ranks, &claims[r]);
}
