/* No profiler watches a simulated device. */
#ifndef SIM_NVTOOLSEXT_H
#define SIM_NVTOOLSEXT_H

#define nvtxRangePushA(name) ((void)(name))
#define nvtxRangePop() ((void)0)

#endif
