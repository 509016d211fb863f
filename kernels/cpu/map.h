// Runs map kernels and row kernels on the CPU's threads.
#pragma once

#include "devices/device.h"
#include "lanes/lanes.h"

enum {
    MAP_SPAN = 2048,           // Items of one row that a thread takes at a time.
    MAP_SERIAL_ITEMS = 4096,   // Below this, waking the threads costs more than it saves.
    MAP_ITEMS_PER_TURN = 4096, // Roughly what a thread claims at once.
    MAP_BAND_ITEMS = 1 << 21   // Between two chances to abandon a launch.
};

// clang-format off
#define MAP_LAUNCHER(name, job_type)                                                           \
    static void launch_##name(device *cpu, const job_type *job, item_count items) {            \
        const int spans = (items.x + MAP_SPAN - 1) / MAP_SPAN;                                 \
        const int turn = 1 + MAP_ITEMS_PER_TURN / int_max(items.x, 1);                         \
        const int threads =                                                                    \
            (int64_t)items.x * items.y * items.z < MAP_SERIAL_ITEMS ? 1 : cpu->threads;        \
        const int band = cpu->may_abandon ? 1 + MAP_BAND_ITEMS / int_max(items.x, 1) : items.y;\
        for (int first = 0; first < items.y && !device_abandons(cpu); first += band) {         \
            const int last = int_min(first + band, items.y);                                   \
            _Pragma("omp parallel for collapse(3) schedule(dynamic, turn) num_threads(threads)")\
            for (int z = 0; z < items.z; z++)                                                  \
                for (int y = first; y < last; y++)                                             \
                    for (int span = 0; span < spans; span++) {                                 \
                        const int end = int_min((span + 1) * MAP_SPAN, items.x);               \
                        for (int x = span * MAP_SPAN; x < end; x += LANE_COUNT)                \
                            name(job, x, y, z);                                                \
                    }                                                                          \
        }                                                                                      \
    }

#define ROW_LAUNCHER(name, job_type)                                                           \
    static void launch_##name(device *cpu, const job_type *job, item_count items) {            \
        const int threads = items.x * items.y < MAP_SERIAL_ITEMS ? 1 : cpu->threads;           \
        const int band = int_max(MAP_BAND_ITEMS / items.x, threads);                           \
        for (int first = 0; first < items.y && !device_abandons(cpu); first += band) {         \
            const int last = int_min(first + band, items.y);                                   \
            _Pragma("omp parallel for schedule(dynamic) num_threads(threads)")                 \
            for (int row = first; row < last; row++)                                           \
                name(job, row);                                                                \
        }                                                                                      \
    }
// clang-format on
