// What the host hands to the kernels that give simulated water its foam and its drawn surface.
#pragma once

#include "shallows/jobs.h"

// The cells along the side of a block, by which the host knows where there is water to draw.
enum { WET_BLOCK_LOG2 = 2 };

// The mesh is refined by at most this factor, so that cells much smaller than a pixel cost nothing.
static constexpr float MOST_REFINEMENT = 24.0f;

// Its planes are laid out as the solver's. Its other arrays have `padded_columns` in a row.
typedef struct white_water_job {
    shallows_grid grid;
    const float *foam_before;
    float *foam, *wetness;
    float *shown;   // From 0 where the water is too thin to be drawn, to 1.
    float *current; // Pairs.
    int padded_columns;
    float seconds;
    float made, foam_kept, wetness_kept; // In those seconds.
    float fastest;                       // The limit on each component of the current.
} white_water_job;

// For each cell, it makes two records:
//
// - The surface's height over the body's level, the depth, how open the water is, and how much of
//   it is near. Open water is as the body's waves have it, and not simulated.
// - The surface's slope along x and y, its foam, and how wet the ground is.
typedef struct shallows_surface_job {
    shallows_grid grid;
    shallows_reservoir reservoir;
    const float *foam, *wetness, *shown;
    float *records[2];
    float *wet_blocks;
    int padded_columns, block_columns;
} shallows_surface_job;

typedef struct shallows_sampler {
    const float *records[2]; // null if the body is not simulated.
    float origin[2],
        cells_per_meter; // The cell at a position is position * cells_per_meter + origin.
    float last[2];
    int padded_columns;
    float finest_distance; // The mesh is as fine there as it is at this distance from the eye.
    float level;           // Of the body, at rest.
} shallows_sampler;
