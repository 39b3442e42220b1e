#include "src/device/binding.h"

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

/* The rank's own number for the GPU that `other` holds, or NO_GPU. */
static int number_of_held(const gpu_claim *claim, const gpu_claim *other) {
    for (int g = 0; g < claim->visible; g++)
        if (holds(other, claim->uuid[g]))
            return g;
    return NO_GPU;
}

static int distance_to(const gpu_claim *claim, int gpu) {
    return gpu == NO_GPU ? 0 : claim->distance[gpu];
}

static bool may_take_place_of(const gpu_claim *claim, const gpu_claim *other) {
    return other->taken == NO_GPU ? !claim->insists : number_of_held(claim, other) != NO_GPU;
}

static bool trade_if_nearer(gpu_claim *a, gpu_claim *b) {
    if (!may_take_place_of(a, b) || !may_take_place_of(b, a))
        return false;
    const int for_a = number_of_held(a, b), for_b = number_of_held(b, a);
    if (distance_to(a, for_a) + distance_to(b, for_b) >=
        distance_to(a, a->taken) + distance_to(b, b->taken))
        return false;
    a->taken = for_a;
    b->taken = for_b;
    return true;
}

static bool move_if_nearer(const gpu_claim *claims, int ranks, gpu_claim *claim) {
    const int before = claim->taken;
    for (int g = 0; g < claim->visible; g++)
        if (claim->distance[g] < distance_to(claim, claim->taken) &&
            users_of(claims, ranks, claim->uuid[g]) == 0)
            claim->taken = g;
    return claim->taken != before;
}

/* Every change lowers the sum of the distances, so this ends. */
static void bring_nearer(gpu_claim *claims, int ranks) {
    for (bool changed = true; changed;) {
        changed = false;
        for (int a = 0; a < ranks; a++) {
            changed |= move_if_nearer(claims, ranks, &claims[a]);
            for (int b = a + 1; b < ranks; b++)
                changed |= trade_if_nearer(&claims[a], &claims[b]);
        }
    }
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
    bring_nearer(claims, ranks);
}
