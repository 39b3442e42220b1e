/* The files of input/supercell, as they were when the program was built. */
#ifndef CASE_BUILT_IN_H
#define CASE_BUILT_IN_H

extern const char BUILT_IN_NAMELIST[], BUILT_IN_SOUNDING[];

#endif
