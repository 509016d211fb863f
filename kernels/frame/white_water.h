// What simulated water carries and leaves: foam, wet ground, and the current for the flow.
#pragma once

#include "flow/cells.h"
#include "frame/shallows_jobs.h"

// How the water at a cell's center is moving.
typedef struct cell_motion {
    lane_float velocity[2];
    lane_float climb;     // The surface's upward speed, for water that rides it.
    lane_float squeeze;   // How much faster water comes into the cell than it leaves.
    lane_float steepness; // 1 + the square of the surface's slope.
} cell_motion;

KERNEL cell_motion motion_of_cell(const shallows_grid *grid, int cell) {
    const int copy = grid->clock->current;
    const float *depths = shallows_plane(grid, copy, SHALLOWS_DEPTH) + cell,
                *beds = grid->bed + cell;
    cell_motion motion = {{lane(0.0f), lane(0.0f)}, lane(0.0f), lane(0.0f), lane(1.0f)};
    for (int axis = 0; axis < 2; axis++) {
        const int stride = axis ? grid->pitch : 1;
        lane_float slope = lane(0.0f);
        for (int side = 0; side < 2; side++) {
            const int upper = side * stride, lower = upper - stride;
            const lane_float speed =
                lane_load(shallows_plane(grid, copy, SHALLOWS_VELOCITY + axis) + cell + upper);
            const lane_float rise = (lane_load(depths + upper) - lane_load(depths + lower)) +
                                    (lane_load(beds + upper) - lane_load(beds + lower));
            slope += lane_select(lane_less(0.0f, lane_abs(speed)), rise * (0.5f / grid->cell_size),
                                 0.0f);
            motion.velocity[axis] += 0.5f * speed;
            motion.squeeze += side ? -speed : speed;
        }
        motion.climb += slope * motion.velocity[axis];
        motion.steepness += slope * slope;
    }
    return motion;
}

// The foam that a cell gains from a front that moves out a whole cell (Rouy and Tourin 1992).
KERNEL lane_float foam_front(const float *foam, int pitch) {
    lane_float squares = lane(0.0f);
    for (int axis = 0; axis < 2; axis++) {
        const int stride = axis ? pitch : 1;
        squares += lane_square(lane_max(
            lane_max(lane_load(foam - stride), lane_load(foam + stride)) - lane_load(foam), 0.0f));
    }
    return lane_sqrt(squares);
}

KERNEL lane_float carried_foam(const white_water_job *job, int x, int y,
                               const lane_float velocity[2], lane_float depth) {
    const shallows_grid *grid = &job->grid;
    const float cells = job->seconds / grid->cell_size;
    const flow_place place =
        flow_split(lane_clamp(lane_to_float(lane_sequence(x)) - velocity[0] * cells, 0.0f,
                              (float)(grid->columns - 1)),
                   lane_clamp((float)y - velocity[1] * cells, 0.0f, (float)(grid->rows - 1)));
    lane_float4 corners[2];
    lane_gather_cells(job->foam_before, 0, grid->pitch, -1, place.column, place.row, corners);
    // In deep water, the air that a fall drives down boils up and spreads at about a meter a
    // second.
    const lane_float boil = lane_min(lane_saturate(1.3f * depth - 0.5f) * (1.2f * cells), 0.7f);
    return lane_min(flow_interpolate(corners[0], place) +
                        boil * foam_front(job->foam_before + y * grid->pitch + x, grid->pitch),
                    1.0f);
}

KERNEL void carry_white_water(const white_water_job *job, int x, int y, int) {
    const shallows_grid *grid = &job->grid;
    const int cell = y * grid->pitch + x;
    const lane_float depth = lane_select(
        lane_int_less(lane_sequence(x), grid->columns),
        lane_load(shallows_plane(grid, grid->clock->current, SHALLOWS_DEPTH) + cell), 0.0f);
    const lane_mask wet = lane_less(grid->dry_depth, depth);
    lane_float current[2] = {lane(0.0f), lane(0.0f)}, foam = lane(0.0f), shown = lane(0.0f);
    if (lane_any(wet)) {
        const cell_motion motion = motion_of_cell(grid, cell);
        // Water shows from a depth of a few centimeters, and sooner where it falls and splashes.
        shown = lane_smoothstep((depth * (1.0f + lane_min(lane_abs(motion.climb), 4.0f)) - 0.004f) *
                                (1.0f / 0.03f));
        // Down a fall, the water's speed is along the slope, and its way across the map is short.
        for (int axis = 0; axis < 2; axis++)
            current[axis] = lane_clamp(motion.velocity[axis] * shown * lane_rsqrt(motion.steepness),
                                       -job->fastest, job->fastest);
        // Air is drawn in where the surface plunges or leaps, and where water runs into slower
        // water.
        const lane_float breaking =
            lane_clamp(lane_max(lane_abs(motion.climb), motion.squeeze) - 0.3f, 0.0f, 3.0f) * shown;
        foam = lane_mix(carried_foam(job, x, y, current, depth) * job->foam_kept, 1.0f,
                        lane_min(breaking * job->made, 1.0f));
        foam = lane_select(wet & lane_less(1e-4f, foam), foam, 0.0f);
    }
    lane_store(job->foam + cell, foam);
    lane_store(job->shown + cell, shown);
    lane_store(job->wetness + cell,
               lane_max(lane_load(job->wetness + cell) * job->wetness_kept - 1e-7f, shown));
    lane_store2(job->current + 2 * (ptrdiff_t)(y * job->padded_columns + x), current[0],
                current[1]);
}
