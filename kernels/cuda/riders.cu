// The kernels of riders (things that the flow carries), on CUDA.
#include "cuda/launch.cuh"
#include "riders/motion.h"
#include "riders/poses.h"

RIDER_MAP_KERNELS(MAP_LAUNCHER)

void install_riders_cuda(kernel_table *table) {
    RIDER_MAP_KERNELS(KERNEL_INSTALL)
}
