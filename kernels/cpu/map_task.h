// The share of a map kernel's items that one CPU thread takes at a time.
#pragma once

#include "lanes/lanes.h"

enum {
    MAP_SPAN = 2048,    // The most items of one row in a task.
    MAP_SMALL_JOB = 512 // Bytes.
};

// A band of rows of a launch. Each task is a few whole rows, or one span of a long row.
typedef struct map_band {
    const void *job;
    int width, first_row, rows, layers;
    int spans, rows_per_task;
} map_band;

// A store to a field might change the job, for all that the compiler knows, so it would read the
// job again for each vector. A small job is therefore copied, and stays in registers.
#define MAP_TASK(function, body, job_type)                                                    \
    void function(const void *context, int task) {                                            \
        const map_band band = *(const map_band *)context;                                     \
        const job_type copy = *(const job_type *)band.job;                                    \
        const job_type *job = sizeof copy <= MAP_SMALL_JOB ? &copy : band.job;                \
        const int left = task % band.spans * MAP_SPAN,                                        \
                  right = int_min(left + MAP_SPAN, band.width);                               \
        const int first = task / band.spans * band.rows_per_task;                             \
        for (int i = first; i < int_min(first + band.rows_per_task, band.rows * band.layers); \
             i++) {                                                                           \
            const int y = band.first_row + i % band.rows, z = i / band.rows;                  \
            for (int x = left; x < right; x += LANE_COUNT)                                    \
                body(job, x, y, z);                                                           \
        }                                                                                     \
    }
