// A lake or a sea that shallow water runs into. Where it is deep, its level is held.
#pragma once

#include "shallows/edges.h"

// From 0 where the reservoir's still water is as deep as its `depth`, to 1 at twice that.
KERNEL lane_float held_share(const shallows_reservoir *reservoir, lane_float bed) {
    return lane_smoothstep((reservoir->level - bed) * reservoir->per_depth - 1.0f);
}

// Relaxes the surface toward the reservoir's, with its surf.
KERNEL void shallows_hold_level(const shallows_job *job, int x, int y, int) {
    const shallows_grid *grid = &job->grid;
    const shallows_reservoir *reservoir = &job->reservoir;
    const int cell = y * grid->pitch + x;
    const lane_float bed = lane_load(grid->bed + cell);
    const lane_float held = lane_select(lane_int_less(lane_sequence(x), grid->columns),
                                        held_share(reservoir, bed), 0.0f);
    if (!lane_any(lane_less(0.0f, held)))
        return;
    lane_float wanted = reservoir->level - bed;
    for (int i = 0; i < SURF_WAVES && reservoir->surf[0].amplitude > 0.0f; i++) {
        const surf_wave *wave = &reservoir->surf[i];
        wanted +=
            wave->amplitude * lane_sin_turns(lane_to_float(lane_sequence(x)) * wave->turns[0] +
                                             ((float)y * wave->turns[1] + wave->phase));
    }
    // Ground that the reservoir floods may be in a tile that was dry. Any speed marks it as wet.
    float *speed = speed_of_tile_at(grid, grid->clock->current, x, y);
    if (*speed == 0.0f)
        *speed = 1e-6f;
    float *depth = shallows_plane(grid, grid->clock->current, SHALLOWS_DEPTH) + cell;
    const lane_float share = held * fminf(reservoir->rate * grid->clock->seconds, 0.25f);
    lane_store(depth, lane_select(lane_less(0.0f, held), lane_mix(lane_load(depth), wanted, share),
                                  lane_load(depth)));
}
