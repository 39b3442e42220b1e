/* What Linux says of the node's GPUs, with no help from their driver. `sys` is where sysfs is. */
#ifndef DEVICE_TOPOLOGY_H
#define DEVICE_TOPOLOGY_H

#include <sched.h>
#include <stdbool.h>

/* The mean NUMA distance from the cores to the card at a PCI address, in hundredths of the
 * firmware's units, so 1000 for local. 0 if it is not known. */
int topology_distance(const char *sys, const char *pci, const cpu_set_t *cores);

bool topology_has_nvidia_gpu(const char *sys);

#endif
