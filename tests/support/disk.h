/* File systems that are small, or that lack what a local one has. */
#ifndef TESTS_DISK_H
#define TESTS_DISK_H

#include <stdbool.h>

/* Makes the folder `disk`, with mounts that only this process and its children see. If this user
 * may not, it says so and gives false. */
bool disk_prepare(void);

/* Mounts an empty one there, or changes the size of the one that is there. */
void disk_mount(int kilobytes);
void disk_resize(int kilobytes);
void disk_unmount(void);

/* From now on, for this process and its children, files cannot be locked nor their space claimed,
 * as on many NFS and Lustre mounts. If the kernel cannot arrange that, it says so and gives false.
 */
bool disk_act_as_networked(void);

#endif
