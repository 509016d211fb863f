// What simulated water carries and leaves: foam, wet ground, and the current for the flow.
#pragma once

#include "flow/cells.h"
#include "frame/shallows_jobs.h"

// From 0 for a film that is too thin to be seen, to 1 at a few centimeters.
KERNEL lane_float visible_share(lane_float depth) {
    return lane_smoothstep((depth - 0.003f) * (1.0f / 0.03f));
}

KERNEL void carry_white_water(const white_water_job *job, int x, int y, int) {
    const shallows_grid *grid = &job->grid;
    const int cell = y * grid->pitch + x, copy = grid->clock->current;
    const float *depths = shallows_plane(grid, copy, SHALLOWS_DEPTH) + cell,
                *beds = grid->bed + cell;
    const lane_float depth =
        lane_select(lane_int_less(lane_sequence(x), grid->columns), lane_load(depths), 0.0f);
    const lane_float wet = visible_share(depth);
    lane_store(job->wetness + cell,
               lane_max(lane_load(job->wetness + cell) * job->wetness_kept - 1e-6f, wet));
    lane_float velocity[2] = {lane(0.0f), lane(0.0f)}, foam = lane(0.0f);
    if (lane_any(lane_less(grid->dry_depth, depth))) {
        lane_float climb = lane(0.0f), squeeze = lane(0.0f), steepness = lane(1.0f);
        for (int axis = 0; axis < 2; axis++) {
            const int stride = axis ? grid->pitch : 1;
            lane_float slope = lane(0.0f);
            for (int side = 0; side < 2; side++) {
                const int upper = side * stride, lower = upper - stride;
                const lane_float speed =
                    lane_load(shallows_plane(grid, copy, SHALLOWS_VELOCITY + axis) + cell + upper);
                const lane_float rise = (lane_load(depths + upper) - lane_load(depths + lower)) +
                                        (lane_load(beds + upper) - lane_load(beds + lower));
                slope += lane_select(lane_less(0.0f, lane_abs(speed)),
                                     rise * (0.5f / grid->cell_size), 0.0f);
                velocity[axis] += 0.5f * speed;
                squeeze += side ? -speed : speed;
            }
            climb += slope * velocity[axis];
            steepness += slope * slope;
        }
        // Down a fall, the water's speed is along the slope, and its way across the map is short.
        for (int axis = 0; axis < 2; axis++)
            velocity[axis] = lane_clamp(velocity[axis] * wet * lane_rsqrt(steepness), -job->fastest,
                                        job->fastest);
        const float cells = job->seconds / grid->cell_size;
        const flow_place place =
            flow_split(lane_clamp(lane_to_float(lane_sequence(x)) - velocity[0] * cells, 0.0f,
                                  (float)(grid->columns - 1)),
                       lane_clamp((float)y - velocity[1] * cells, 0.0f, (float)(grid->rows - 1)));
        lane_float4 corners[2];
        lane_gather_cells(job->foam_before, 0, grid->pitch, -1, place.column, place.row, corners);
        // Air is drawn in where the surface plunges or leaps, and where water runs into slower
        // water.
        const lane_float breaking =
            lane_saturate(lane_max(lane_abs(climb), 1.2f * squeeze) - 0.25f) * wet;
        foam = lane_mix(flow_interpolate(corners[0], place) * job->foam_kept, 1.0f,
                        breaking * job->made);
        foam = lane_select(lane_less(1e-4f, foam) & lane_less(grid->dry_depth, depth), foam, 0.0f);
    }
    lane_store(job->foam + cell, foam);
    lane_store2(job->current + 2 * (ptrdiff_t)(y * job->padded_columns + x), velocity[0],
                velocity[1]);
}
