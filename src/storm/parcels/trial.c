/* The parcels of a GPU's trial. */
#include "base/statistics.h"
#include "src/storm/inside.h"

/* Some lie on the sides, the ground and the lid, so that they meet those. */
void trial_choose_parcels(storm_case *small, parcel_release *releases) {
    if (small->parcels.count == 0)
        return;
    uint64_t seed = 1;
    for (int p = 0; p < TRIAL_PARCELS; p++) {
        releases[p] = (parcel_release){.seconds = AT_THE_BEGINNING, .number = p + 1};
        for (int a = 0; a < AXES; a++) {
            const case_axis *axis = axis_of(small, a);
            releases[p].place[a] =
                (float)((1.2 * random_uniform(&seed) - 0.1) * axis->face[axis->cells]);
        }
    }
    small->parcels = (case_parcels){.count = TRIAL_PARCELS, .release = releases};
}

uint64_t trial_hash_parcels(subdomain *sub) {
    uint64_t hash = HASH_OF_NOTHING;
    if (sub->setting.storm->parcels.count == 0)
        return hash;
    const parcel_samples samples = subdomain_sample_parcels(sub);
    for (int p = 0; p < samples.count; p++) {
        if (samples.parcels[p].number == 0)
            continue;
        hash = hash_bytes(hash, &samples.parcels[p], sizeof *samples.parcels);
        for (int c = 0; c < sample_columns(sub->table); c++)
            hash = hash_bytes(hash, samples.values + (size_t)c * samples.pitch + p, sizeof(float));
    }
    return hash;
}
