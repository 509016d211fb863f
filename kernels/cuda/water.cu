// The water stage's variants on CUDA.
#include "cuda/launch.cuh"
#include "frame/water.h"

WATER_MAP_KERNELS(MAP_LAUNCHER)

void install_water_cuda(kernel_table *table) {
    WATER_MAP_KERNELS(KERNEL_INSTALL)
}
