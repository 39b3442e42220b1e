/* WRF's keys that Pileus honours only at some values, and those that mean nothing to it. */
#ifndef CASE_WRF_KEYS_H
#define CASE_WRF_KEYS_H

#include "pileus/status.h"
#include "src/io/spans.h"

typedef struct limited_key {
    const char *name;
    const char *allowed; /* values between blanks, of which the first is the remedy */
    const char *reason;
} limited_key;

extern const limited_key LIMITED_KEYS[];

typedef struct limit_words {
    pileus_error allowed, reason;
} limit_words;

/* The row, complete: that of mp_physics follows from the list of schemes, and uses `words`. Its
 * remedy is the scheme nearest to the one that was asked for. */
limited_key limited_key_at(int index, double asked, limit_words *words);
extern const int LIMITED_KEY_COUNT;

/* The key's place in LIMITED_KEYS, or -1. */
int limited_key_number(text_span name);

bool wrf_key_is_idle(text_span key);

/* One of WRF's, or &pileus. */
bool is_group(text_span group);

/* Whether none of its keys matters while LIMITED_KEYS have their allowed values. */
bool wrf_group_is_idle(text_span group);

#endif
