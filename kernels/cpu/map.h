// Runs map kernels and row kernels on the CPU's threads.
#pragma once

#include "devices/device.h"
#include "devices/threads.h"
#include "lanes/lanes.h"

enum {
    MAP_SPAN = 2048,           // Items of one row that a thread takes at a time.
    MAP_SERIAL_ITEMS = 4096,   // Below this, waking the threads costs more than it saves.
    MAP_ITEMS_PER_TURN = 4096, // Roughly what a thread claims at once.
    MAP_BAND_ITEMS = 1 << 21   // Between two chances to abandon a launch.
};

// Some rows of a launch. A turn is a few whole rows, or one span of a long row.
typedef struct map_band {
    const void *job;
    int width, first_row, rows, layers;
    int spans, rows_per_turn;
} map_band;

static inline void launch_bands(device *cpu, loop_body *turn, map_band band, item_count items) {
    const int threads = (int64_t)items.x * items.y * items.z < MAP_SERIAL_ITEMS ? 1 : cpu->threads;
    const int most = cpu->may_abandon ? threads + MAP_BAND_ITEMS / int_max(items.x, 1) : items.y;
    band.width = items.x;
    band.layers = items.z;
    for (; band.first_row < items.y && !device_abandons(cpu); band.first_row += most) {
        band.rows = int_min(most, items.y - band.first_row);
        const int stacks = (band.rows * band.layers + band.rows_per_turn - 1) / band.rows_per_turn;
        parallel_for(threads, stacks * band.spans, turn, &band);
    }
}

#define MAP_LAUNCHER(name, job_type)                                                           \
    static void turn_of_##name(const void *context, int turn) {                                \
        const map_band band = *(const map_band *)context;                                      \
        const int left = turn % band.spans * MAP_SPAN,                                         \
                  right = int_min(left + MAP_SPAN, band.width);                                \
        const int first = turn / band.spans * band.rows_per_turn;                              \
        for (int i = first; i < int_min(first + band.rows_per_turn, band.rows * band.layers);  \
             i++) {                                                                            \
            const int y = band.first_row + i % band.rows, z = i / band.rows;                   \
            for (int x = left; x < right; x += LANE_COUNT)                                     \
                name(band.job, x, y, z);                                                       \
        }                                                                                      \
    }                                                                                          \
    static void launch_##name(device *cpu, const job_type *job, item_count items) {            \
        const map_band band = {.job = job,                                                     \
                               .spans = (items.x + MAP_SPAN - 1) / MAP_SPAN,                   \
                               .rows_per_turn = 1 + MAP_ITEMS_PER_TURN / int_max(items.x, 1)}; \
        launch_bands(cpu, turn_of_##name, band, items);                                        \
    }

#define ROW_LAUNCHER(name, job_type)                                                              \
    static void turn_of_##name(const void *context, int turn) {                                   \
        const map_band *band = context;                                                           \
        name(band->job, band->first_row + turn);                                                  \
    }                                                                                             \
    static void launch_##name(device *cpu, const job_type *job, item_count items) {               \
        launch_bands(cpu, turn_of_##name, (map_band){.job = job, .spans = 1, .rows_per_turn = 1}, \
                     items);                                                                      \
    }
