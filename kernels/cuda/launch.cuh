// The one way in which kernels are launched, and the launcher of map kernels.
#pragma once

#include "cuda/device.cuh"
#include "lanes/lanes.h"

// Jobs are passed by value. __grid_constant__ lets a body take a job's address without a copy.
template <typename... Arguments>
void launch(device *gpu, void (*kernel)(Arguments...), dim3 grid, dim3 block,
            Arguments... arguments) {
    if (grid.x == 0 || grid.y == 0 || grid.z == 0)
        return;
    current_device guard(gpu);
    cudaLaunchConfig_t config = {};
    config.gridDim = grid;
    config.blockDim = block;
    config.stream = as_cuda(gpu)->stream;
    cuda_check(gpu, cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

inline unsigned blocks_for(int items, unsigned block) {
    return ((unsigned)items + block - 1) / block;
}

enum { MAP_THREADS = 128 };

template <typename Job>
void launch_map(device *gpu, void (*kernel)(Job, item_count), const Job *job, item_count items) {
    // A block of a picture lies within one tile of the light lists, so its threads agree on them.
    dim3 block = items.y > 1 ? dim3(16, MAP_THREADS / 16) : dim3(MAP_THREADS);
    dim3 grid(blocks_for(items.x, block.x), blocks_for(items.y, block.y), (unsigned)items.z);
    launch(gpu, kernel, grid, block, *job, items);
}

#define MAP_LAUNCHER(name, job_type)                                                \
    static __global__ void __launch_bounds__(MAP_THREADS)                           \
        name##_kernel(const __grid_constant__ job_type job, item_count items) {     \
        int x = (int)(blockIdx.x * blockDim.x + threadIdx.x);                       \
        int y = (int)(blockIdx.y * blockDim.y + threadIdx.y);                       \
        if (x < items.x && y < items.y)                                             \
            name(&job, x, y, (int)blockIdx.z);                                      \
    }                                                                               \
    static void launch_##name(device *gpu, const job_type *job, item_count items) { \
        launch_map(gpu, name##_kernel, job, items);                                 \
    }
