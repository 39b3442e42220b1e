/* Finds which word a misspelt one was meant to be. */
#ifndef CASE_SPELLING_H
#define CASE_SPELLING_H

#include "src/io/spans.h"

typedef struct spelling {
    text_span typed;
    const char *best; /* the nearest word so far, or NULL if none was near */
    int edits;
} spelling;

void spelling_offer(spelling *guess, const char *word);

#endif
