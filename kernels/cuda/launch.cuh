// The one way in which kernels are launched, and the launchers of map, row and strip kernels.
#pragma once

#include "cuda/device.cuh"
#include "cuda/map_kernel.cuh"

// The address that identifies a kernel to CUDA. The tests' mock of CUDA defines its own.
#ifndef KERNEL_ADDRESS
#define KERNEL_ADDRESS(kernel) reinterpret_cast<void *>(kernel)
#endif

// A kernel takes one struct by value. __grid_constant__ lets it take the address without a copy.
template <typename Job>
void launch(device *gpu, void (*kernel)(Job), dim3 grid, dim3 block, const Job &job) {
    static_assert(sizeof job <= 4096, "a kernel's arguments are limited to 4 KB");
    cuda_launch(gpu, KERNEL_ADDRESS(kernel), grid, block, &job, sizeof job);
}

inline unsigned blocks_for(int items, unsigned block) {
    return ((unsigned)items + block - 1) / block;
}

enum { ROW_THREADS = 1024, STRIP_THREADS = 256, TILE_THREADS = 256 };

template <typename Job>
void launch_map(device *gpu, void (*kernel)(map_job<Job>), const Job *job, item_count items) {
    // A block of a picture lies within one tile of the light lists, so its threads agree on them.
    dim3 block = items.y > 1 ? dim3(16, MAP_THREADS / 16) : dim3(MAP_THREADS);
    dim3 grid(blocks_for(items.x, block.x), blocks_for(items.y, block.y), (unsigned)items.z);
    launch(gpu, kernel, grid, block, {*job, items});
}

#define MAP_LAUNCHER(name, job_type)                                            \
    static MAP_KERNEL(name##_kernel, name, job_type) static void launch_##name( \
        device *gpu, const job_type *job, item_count items) {                   \
        launch_map(gpu, name##_kernel, job, items);                             \
    }

#define ROW_LAUNCHER(name, job_type)                                                \
    static __global__ void __launch_bounds__(ROW_THREADS)                           \
        name##_kernel(const __grid_constant__ job_type job) {                       \
        name(&job, (int)blockIdx.x);                                                \
    }                                                                               \
    static void launch_##name(device *gpu, const job_type *job, item_count items) { \
        launch(gpu, name##_kernel, dim3((unsigned)items.y),                         \
               dim3((unsigned)int_min(round_up(items.x, 32), ROW_THREADS)), *job);  \
    }

// A strip has a thread for each column of each butterfly of four rows.
#define STRIP_LAUNCHER(name, job_type)                                                         \
    static __global__ void __launch_bounds__(STRIP_THREADS)                                    \
        name##_kernel(const __grid_constant__ job_type job) {                                  \
        __shared__ float scratch[FFT_SCRATCH_FLOATS];                                          \
        name(&job, (int)blockIdx.x, scratch);                                                  \
    }                                                                                          \
    static void launch_##name(device *gpu, const job_type *job, item_count items) {            \
        launch(gpu, name##_kernel, dim3((unsigned)items.x / STRIP_LANES),                      \
               dim3(STRIP_LANES, (unsigned)int_min(items.y / 4, STRIP_THREADS / STRIP_LANES)), \
               *job);                                                                          \
    }

#define TILE_LAUNCHER(name, job_type)                                                              \
    static __global__ void __launch_bounds__(TILE_THREADS)                                         \
        name##_kernel(const __grid_constant__ job_type job) {                                      \
        __shared__ tile_scratch scratch;                                                           \
        name(&job, (int)blockIdx.x, (int)blockIdx.y, &scratch);                                    \
    }                                                                                              \
    static void launch_##name(device *gpu, const job_type *job, item_count items) {                \
        launch(gpu, name##_kernel, dim3((unsigned)items.x, (unsigned)items.y), dim3(TILE_THREADS), \
               *job);                                                                              \
    }

#define BLOCK_LAUNCHER(name, job_type)                                              \
    static __global__ void __launch_bounds__(ROW_THREADS)                           \
        name##_kernel(const __grid_constant__ job_type job) {                       \
        name(&job);                                                                 \
    }                                                                               \
    static void launch_##name(device *gpu, const job_type *job, item_count items) { \
        launch(gpu, name##_kernel, dim3(1),                                         \
               dim3((unsigned)int_min(round_up(items.x, 32), ROW_THREADS)), *job);  \
    }
