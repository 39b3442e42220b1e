/* A parcel of air that is lifted through a sounding, pseudo-adiabatically over water. */
#ifndef CASE_LIFTING_H
#define CASE_LIFTING_H

#include "src/case/sounding.h"

typedef struct lifted_parcel {
    const sounding *profile;
    int next; /* the sounding's level to which it goes next */
    double theta, qv;
    double z, exner;
    double base_exner; /* at which it saturates; 0 if it never does */
    double excess;     /* of its virtual temperature over that of the air around it */
    double work;       /* that buoyancy has done on it, in J/kg */
} lifted_parcel;

static inline bool parcel_is_cloudy(const lifted_parcel *air) {
    return air->exner <= air->base_exner;
}

/* A parcel with the height, pressure, theta and vapour of `start`, and as yet no buoyancy. */
lifted_parcel parcel_at(const sounding *profile, sounding_level start);

typedef enum parcel_choice {
    SURFACE_PARCEL,
    MIXED_LAYER_PARCEL,
    MOST_UNSTABLE_PARCEL
} parcel_choice;

/* One of those that a sounding is judged by. False if the sounding ends too low to have it. */
bool parcel_choose(const sounding *profile, parcel_choice choice, lifted_parcel *air);

/* Lifts it to the next level, or to its cloud base if that comes first. False at the top. */
bool parcel_rise(lifted_parcel *air);

/* The indices of the rest of its ascent. */
parcel_indices parcel_survey(lifted_parcel air);

#endif
