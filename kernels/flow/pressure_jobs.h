// What the host hands to the kernels of the pressure solve.
#pragma once

#include "flow/jobs.h"

#define PRESSURE_KERNELS(KERNEL_ROW)                   \
    KERNEL_ROW(pressure_find_faces, pressure_job)      \
    KERNEL_ROW(pressure_coarsen_faces, pressure_job)   \
    KERNEL_ROW(pressure_find_diagonal, pressure_job)   \
    KERNEL_ROW(pressure_find_divergence, pressure_job) \
    KERNEL_ROW(pressure_relax_from_zero, pressure_job) \
    KERNEL_ROW(pressure_relax, pressure_job)           \
    KERNEL_ROW(pressure_find_defect, pressure_job)     \
    KERNEL_ROW(pressure_restrict, pressure_job)        \
    KERNEL_ROW(pressure_prolong, pressure_job)         \
    KERNEL_ROW(pressure_multiply, pressure_job)        \
    KERNEL_ROW(pressure_turn, pressure_job)            \
    KERNEL_ROW(pressure_advance, pressure_job)         \
    KERNEL_ROW(pressure_subtract, pressure_job)

// The planes of a level. Only the finest has the last two.
enum {
    LEVEL_EAST, // How open the faces are toward the cells that lie two further along x and y.
    LEVEL_NORTH,
    LEVEL_LEAK,    // How open a cell is to the rim, where the pressure is 0.
    LEVEL_INVERSE, // 1 over the sum of all those, or 0 where there is no pressure.
    LEVEL_RESIDUAL,
    LEVEL_GUESS,
    LEVEL_SCRATCH,
    LEVEL_DIRECTION,
    LEVEL_PRESSURE,
    LEVEL_PLANES,
    COARSE_LEVEL_PLANES = LEVEL_DIRECTION,
};

// A dot product is summed in this many bands of rows, whatever the back end, so its bits agree.
enum { PRESSURE_BANDS = 16 };

// The dot products that conjugate gradients keeps for each member.
enum { DOT_RESIDUAL, DOT_LAST_RESIDUAL, DOT_CURVATURE, DOT_COUNT = 4 };

typedef struct pressure_level {
    flow_grid grid;
    float *cells;
} pressure_level;

typedef struct pressure_job {
    pressure_level level, coarse;
    flow_pass pass; // Of the velocity.
    float *bands;   // For each member, PRESSURE_BANDS rows of partial sums.
    float *dots;
    int from, to; // Planes; or for a dot product, which one to find.
    float weight; // Of the leaks, on the next level.
    float obstacle_drag;
    int first; // Whether this is the first iteration.
    int unused;
} pressure_job;
