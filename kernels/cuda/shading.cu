// The backdrop and the water's variants on CUDA.
#ifndef WAKELAB_SOFTWARE_SAMPLER
#define TEXTURE_UNITS
#endif

#include "cuda/launch.cuh"
#include "frame/backdrop.h"
#include "frame/built_in_water.h"

SHADING_MAP_KERNELS(MAP_LAUNCHER)

// The runtime takes a cudaKernel_t wherever it takes a kernel's address.
static void launch_loaded(device *gpu, void *kernel, const water_job *job, item_count items) {
    launch_map(gpu, reinterpret_cast<void (*)(map_job<water_job>)>(kernel), job, items);
}

void install_shading_cuda(kernel_table *table) {
    SHADING_MAP_KERNELS(KERNEL_INSTALL)
    table->loaded = launch_loaded;
}
