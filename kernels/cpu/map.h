// Runs map, row and strip kernels on the CPU's threads.
#pragma once

#include "cpu/map_task.h"
#include "devices/device.h"
#include "devices/threads.h"
#include "lanes/lanes.h"

enum {
    MAP_SERIAL_ITEMS = 4096,   // Below this, waking the threads costs more than it saves.
    MAP_SERIAL_TILES = 4,      // The same for a tile kernel.
    MAP_ITEMS_PER_TASK = 4096, // Roughly the items in one task.
    MAP_BAND_ITEMS = 1 << 21   // Items between checks for an abandoned launch.
};

static inline void launch_bands(device *cpu, loop_body *task, map_band band, item_count items) {
    const int threads = (int64_t)items.x * items.y * items.z < MAP_SERIAL_ITEMS ? 1 : cpu->threads;
    const int most = cpu->may_abandon ? threads + MAP_BAND_ITEMS / int_max(items.x, 1) : items.y;
    band.width = items.x;
    band.layers = items.z;
    for (; band.first_row < items.y && !device_abandons(cpu); band.first_row += most) {
        band.rows = int_min(most, items.y - band.first_row);
        const int stacks = (band.rows * band.layers + band.rows_per_task - 1) / band.rows_per_task;
        parallel_for(threads, stacks * band.spans, task, &band);
    }
}

static inline void launch_map(device *cpu, loop_body *task, const void *job, item_count items) {
    const map_band band = {.job = job,
                           .spans = (items.x + MAP_SPAN - 1) / MAP_SPAN,
                           .rows_per_task = 1 + MAP_ITEMS_PER_TASK / int_max(items.x, 1)};
    launch_bands(cpu, task, band, items);
}

#define MAP_LAUNCHER(name, job_type)                                           \
    static MAP_TASK(task_of_##name, name, job_type) static void launch_##name( \
        device *cpu, const job_type *job, item_count items) {                  \
        launch_map(cpu, task_of_##name, job, items);                           \
    }

#define ROW_LAUNCHER(name, job_type)                                                              \
    static void task_of_##name(const void *context, int task) {                                   \
        const map_band *band = context;                                                           \
        name(band->job, band->first_row + task);                                                  \
    }                                                                                             \
    static void launch_##name(device *cpu, const job_type *job, item_count items) {               \
        launch_bands(cpu, task_of_##name, (map_band){.job = job, .spans = 1, .rows_per_task = 1}, \
                     items);                                                                      \
    }

#define STRIP_LAUNCHER(name, job_type)                                              \
    static void task_of_##name(const void *job, int strip) {                        \
        alignas(64) float scratch[FFT_SCRATCH_FLOATS];                              \
        name(job, strip, scratch);                                                  \
    }                                                                               \
    static void launch_##name(device *cpu, const job_type *job, item_count items) { \
        parallel_for(items.x * items.y <= MAP_SERIAL_ITEMS ? 1 : cpu->threads,      \
                     items.x / STRIP_LANES, task_of_##name, job);                   \
    }

#define TILE_LAUNCHER(name, job_type)                                                             \
    static void task_of_##name(const void *context, int tile) {                                   \
        const map_band *band = context;                                                           \
        alignas(64) tile_scratch scratch;                                                         \
        name(band->job, tile % band->width, tile / band->width, &scratch);                        \
    }                                                                                             \
    static void launch_##name(device *cpu, const job_type *job, item_count items) {               \
        parallel_for(items.x * items.y <= MAP_SERIAL_TILES ? 1 : cpu->threads, items.x * items.y, \
                     task_of_##name, &(map_band){.job = job, .width = items.x});                  \
    }

#define BLOCK_LAUNCHER(name, job_type)                                     \
    static void launch_##name(device *, const job_type *job, item_count) { \
        name(job);                                                         \
    }
