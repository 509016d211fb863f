// What the host hands to the kernels of shallow water.
//
// The grid is staggered. A cell holds its depth, and the velocities through its west and its south
// face. The faces of the east and the north edge belong to the ghost cells beyond them.
#pragma once

#include "flow/jobs.h"
#include "lanes/integers.h"

#define SHALLOWS_TILE_KERNELS(KERNEL_ROW)   \
    KERNEL_ROW(shallows_step, shallows_job) \
    KERNEL_ROW(shallows_survey, shallows_job)

#define SHALLOWS_BLOCK_KERNELS(KERNEL_ROW)           \
    KERNEL_ROW(shallows_between_steps, shallows_job) \
    KERNEL_ROW(shallows_pour, shallows_pour_job)

enum {
    SHALLOWS_TILE_COLUMNS = 64,
    SHALLOWS_TILE_ROWS = 16,
    SHALLOWS_MARGIN_COLUMNS = 16,
    SHALLOWS_MARGIN_ROWS = 4,
    SHALLOWS_EDGES = 4 // West, east, south and north.
};

enum { SHALLOWS_DEPTH, SHALLOWS_VELOCITY, SHALLOWS_PLANES = SHALLOWS_VELOCITY + 2 };

static constexpr float SHALLOWS_MOST_DEPTH = 2e4f;

// Time is counted in whole units, so that any number of steps adds up to just what was asked.
static constexpr float SHALLOWS_TIME_UNIT = 0x1p-32f;

// The device picks each step's length, so that a GPU need not wait for the host.
typedef struct shallows_clock {
    int64_t remaining; // Units that no step has yet been chosen for.
    int64_t steps;
    float seconds;                // Of the step that has been chosen, or 0.
    float longest;                // The longest step that would have been stable.
    float fastest;                // The greatest speed of any tile, while that is being found.
    float phases[SHALLOWS_EDGES]; // Of incoming waves, in turns.
    int32_t current;              // Which of the two copies of the planes is the state.
} shallows_clock;

typedef struct shallows_tile {
    float speeds[2];    // In each copy, its fastest wave's speed. It is 0 only if the tile is dry.
    int32_t steps_left; // A tile that dries is stepped until both copies agree.
} shallows_tile;

typedef struct shallows_grid {
    const float *bed;
    float *planes; // Two copies of SHALLOWS_PLANES, and the residuals. Like `bed`, a first cell.
    shallows_tile *tiles;
    shallows_clock *clock;
    int columns, rows, pitch, plane_floats;
    int tile_columns, tile_rows;
    float cell_size, dry_depth;
} shallows_grid;

// A spring, a drain or a pouring, spread over the cells of a box. Places are in cells.
typedef struct shallows_source {
    float center[2], per_radius_squared;
    float depth; // What it adds to a cell of weight 1: in a second, or for a pouring at once.
    int32_t first[2], count[2];
} shallows_source;

typedef struct shallows_edge {
    const float *outside; // For each cell along it: a depth, or a discharge for each meter.
    int kind;             // A wake_edge_kind.
    float amplitude, hertz;
    int unused;
} shallows_edge;

enum { SURF_WAVES = 3 };

typedef struct surf_wave {
    float turns[2], phase; // Its phase in turns is dot(cell, turns) + phase.
    float amplitude;
} surf_wave;

typedef struct shallows_reservoir {
    float level, per_depth; // With no reservoir, `per_depth` is 0.
    float rate;             // The share of a difference in level that goes in a second.
    int unused;
    surf_wave surf[SURF_WAVES];
} shallows_reservoir;

typedef struct shallows_job {
    shallows_grid grid;
    shallows_reservoir reservoir;
    shallows_edge edges[SHALLOWS_EDGES];
    const shallows_source *springs;
    int64_t added; // Units of time to add to the clock. If it is negative, no step is chosen.
    int spring_count;
    float friction; // g n^2
    float rain, speed_limit;
    float longest_step;
    int unused;
} shallows_job;

typedef struct shallows_pour_job {
    shallows_grid grid;
    shallows_source source;
} shallows_pour_job;

ANYWHERE float *shallows_plane(const shallows_grid *grid, int copy, int plane) {
    return grid->planes + (int64_t)(copy * SHALLOWS_PLANES + plane) * grid->plane_floats;
}

// What rounding has left out of each depth.
ANYWHERE float *shallows_residuals(const shallows_grid *grid) {
    return shallows_plane(grid, 2, 0);
}

ANYWHERE float shallows_source_weight(const shallows_source *source, int column, int row) {
    const float x = (float)column - source->center[0], y = (float)row - source->center[1];
    const float weight = 1.0f - (x * x + y * y) * source->per_radius_squared;
    return weight > 0.0f ? weight : 0.0f;
}
