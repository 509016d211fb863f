// The waves of each cascade, from the spectrum, for a significant height of 1 m.
//
// A wave's phase depends only on the seed, and its frequency only on the depth. So the sea changes
// smoothly with the wind, and is the same however many of its cascades are used.
#pragma once

#include "lists/list.h"
#include "sea/jobs.h"
#include "sea/spectrum.h"

// All that the modes depend on. Doubles only, so that two can be compared as bytes.
typedef struct sea_desc {
    sea_state state;
    double tile, size, count, seed;
} sea_desc;

typedef struct cascade {
    double tile;
    double fewest_waves; // Across the tile: where its band starts.
    // Standard deviations. Those of vectors are of their lengths.
    double height, slope, displacement, convergence;
    // The covariance of height and convergence. Wide troughs and narrow crests lower the mean level
    // by this.
    double set_down;
} cascade;

// Zero-initialize it.
typedef struct sea_modes {
    cascade cascades[MAX_CASCADES]; // Also those that are not used, whose waves become roughness.
    LIST(float) words;              // As sea_transform_job has them.
    LIST(double) scratch;
} sea_modes;

wake_status find_modes(const sea_desc *desc, int strip_lanes, int threads, sea_modes *modes);
void release_modes(sea_modes *modes);
