// Shallow water's private interface: depth and momentum over a bed.
#pragma once

#include "devices/device.h"
#include "lists/list.h"

enum { MAX_SHALLOWS_SIDE = 16384, MAX_SPRINGS = 1024 };

// A still reservoir yields slowly, so that a river's current runs some way out into it.
static constexpr float RESERVOIR_RATE = 0.5f;

struct wake_shallows {
    device *device;
    shallows_job job;
    double center[2], size[2], cell_size;
    double datum; // The z from which the device measures the bed.
    buffer bed, springs, outside;
    buffer state; // All that a step changes: both copies of the planes, the clock and the tiles.
    size_t state_bytes;
    shallows_clock clock; // As it was last read from the device.
    double time;
    // The bed along each edge, and then the depth that the water there started with.
    LIST(double) rim;
    bool shared_out; // The caller has had its memory, and may have written to it.
};

// shallows.c
wake_status check_shallows(const wake_shallows_desc *desc);

// Makes shallow water on a device that is already open, from a description that has been checked.
wake_status shallows_make(device *device, const wake_shallows_desc *desc, wake_shallows **made);

static inline size_t shallows_cells(const wake_shallows *water) {
    return (size_t)water->job.grid.columns * (size_t)water->job.grid.rows;
}

// Floats from the start of a plane to its first cell.
static inline ptrdiff_t shallows_first_cell(const shallows_grid *grid) {
    return SHALLOWS_MARGIN_ROWS * grid->pitch + SHALLOWS_MARGIN_COLUMNS;
}

// Where an edge starts in a list of the cells along all four.
static inline ptrdiff_t rim_start(const shallows_grid *grid, int edge) {
    return int_min(edge, 2) * grid->rows + int_max(edge - 2, 0) * grid->columns;
}

// forces.c
wake_status check_forces(const wake_shallows_forces *forces, const double center[2],
                         const double size[2]);

// step.c

// Sets the edges, and finds the longest stable step.
wake_status shallows_find_step(wake_shallows *water);

// Does that after taking in what has been written to the planes.
wake_status shallows_take_writes(wake_shallows *water);

// exchange.c
wake_status check_state(const float *depth, const float *velocity, int columns, int rows);
