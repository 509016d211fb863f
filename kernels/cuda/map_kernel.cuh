// A map kernel on a GPU, with a thread for each item.
#pragma once

#include "lanes/lanes.h"

extern "C" {
#include "catalog.h"
}

enum { MAP_THREADS = 128 };

template <typename Job> struct map_job {
    Job job;
    item_count items;
    int unused = 0; // Replaces padding, whose stray bytes would look like a changed argument.
};

#define MAP_KERNEL(function, body, job_type)                      \
    __global__ void __launch_bounds__(MAP_THREADS)                \
        function(const __grid_constant__ map_job<job_type> map) { \
        int x = (int)(blockIdx.x * blockDim.x + threadIdx.x);     \
        int y = (int)(blockIdx.y * blockDim.y + threadIdx.y);     \
        if (x < map.items.x && y < map.items.y)                   \
            body(&map.job, x, y, (int)blockIdx.z);                \
    }
