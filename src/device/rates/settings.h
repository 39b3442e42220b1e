/* Chooses a device's settings. One that was never tuned borrows from the tuned devices of its
 * architecture, or else of its vendor and type. Failing that, it takes unmeasured defaults. */
#ifndef RATES_SETTINGS_H
#define RATES_SETTINGS_H

#include "src/device/rates/record.h"

typedef enum settings_level {
    LEVEL_DEVICE,
    LEVEL_ARCHITECTURE,
    LEVEL_VENDOR,
    LEVEL_BUILT_IN
} settings_level;

typedef struct chosen_settings {
    pileus_tuning tuning;
    settings_level level[KNOBS];
} chosen_settings;

/* `known` are the records of any devices. A group's value is the one with the least sum, over the
 * group's tuned devices, of its time relative to that device's best. */
chosen_settings settings_choose(const device_record *own, const device_record *known, int count);

/* Whether `known` would make no difference. */
bool settings_are_own(const device_record *own);

extern const char *const settings_level_names[];

#endif
