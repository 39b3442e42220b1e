/* Assignments that lie outside any group of a namelist. */
#ifndef CASE_STRAY_KEYS_H
#define CASE_STRAY_KEYS_H

#include "src/case/namelist.h"

/* For a line that begins with KEY =. Keys that matter are a problem, unless the line is prose. */
void note_stray_keys(const namelist_reader *reader, text_span line);

#endif
