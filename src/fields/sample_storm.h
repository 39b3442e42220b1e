/* A mature storm drawn from formulas, for demonstrations, tests and calibration: a cloudy tower, a
 * rain shaft and an anvil, in the sounding of Weisman and Klemp (1982). */
#ifndef FIELDS_SAMPLE_STORM_H
#define FIELDS_SAMPLE_STORM_H

#include "src/fields/patch.h"

#define SAMPLE_STORM_TOP 20000.0 /* metres; the layers are even */

/* The cloud, as cloud_map counts it, per cell of sample_storm_fill_cloudy() on 40 levels. */
#define SAMPLE_STORM_CLOUD 0.52

/* Fills the patch's part of the domain, where the storm stands in the south-west. */
void sample_storm_fill(model_patch *patch);

/* The same air with no cloud at all, or with every column inside the storm. */
void sample_storm_fill_clear(model_patch *patch);
void sample_storm_fill_cloudy(model_patch *patch);

#endif
