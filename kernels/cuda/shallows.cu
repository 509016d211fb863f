// Shallow water on CUDA.
#include "cuda/launch.cuh"
#include "shallows/clock.h"
#include "shallows/step.h"

SHALLOWS_TILE_KERNELS(TILE_LAUNCHER)
SHALLOWS_BLOCK_KERNELS(BLOCK_LAUNCHER)

void install_shallows_cuda(kernel_table *table) {
    SHALLOWS_TILE_KERNELS(KERNEL_INSTALL)
    SHALLOWS_BLOCK_KERNELS(KERNEL_INSTALL)
}
