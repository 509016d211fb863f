// The backdrop and the water's variants on CUDA.
#ifndef WAKELAB_SOFTWARE_SAMPLER
#define TEXTURE_UNITS
#endif

#include "cuda/launch.cuh"
#include "frame/backdrop.h"
#include "frame/water.h"

SHADING_MAP_KERNELS(MAP_LAUNCHER)

void install_shading_cuda(kernel_table *table) {
    SHADING_MAP_KERNELS(KERNEL_INSTALL)
}
