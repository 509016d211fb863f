// Samples the surface of simulated water.
#pragma once

#include "flow/cells.h"
#include "frame/shallows_jobs.h"

typedef struct shallows_place {
    flow_place cell;
    lane_float outside; // Cells from the nearest cell's center.
    lane_float inside;  // 1 within the grid, and 0 from a cell beyond it.
} shallows_place;

KERNEL shallows_place place_in_shallows(const shallows_sampler *shallows, lane_float x,
                                        lane_float y) {
    const lane_float column = x * shallows->cells_per_meter + shallows->origin[0],
                     row = y * shallows->cells_per_meter + shallows->origin[1];
    const lane_float inner_column = lane_clamp(column, 0.0f, shallows->last[0]),
                     inner_row = lane_clamp(row, 0.0f, shallows->last[1]);
    const lane_float outside = lane_max(lane_abs(column - inner_column), lane_abs(row - inner_row));
    const shallows_place place = {flow_split(inner_column, inner_row), outside,
                                  lane_saturate(1.5f - outside)};
    return place;
}

// One of the two records of shallows_surface_job.
KERNEL lane_float4 sample_shallows(const shallows_sampler *shallows, int which, flow_place place) {
    return interpolate_records(shallows->records[which], shallows->padded_columns, place);
}

// The distance that decides the mesh's level of detail, which keeps up with the cells.
KERNEL lane_float refined_distance(const shallows_sampler *shallows, lane_float x, lane_float y,
                                   lane_float distance) {
    const lane_float apart = place_in_shallows(shallows, x, y).outside / shallows->cells_per_meter;
    return lane_clamp(shallows->finest_distance + apart, distance * (1.0f / MOST_REFINEMENT),
                      distance);
}

// How wet something at a position is. It is dry above the water that is or was there.
KERNEL lane_float wetness_at(const shallows_sampler *shallows, lane_float x, lane_float y,
                             lane_float z) {
    const shallows_place place = place_in_shallows(shallows, x, y);
    if (!lane_any(lane_less(0.0f, place.inside)))
        return lane(0.0f);
    const lane_float wetness = sample_shallows(shallows, 1, place.cell).w * place.inside;
    if (!lane_any(lane_less(0.0f, wetness)))
        return wetness;
    const lane_float4 surface = sample_shallows(shallows, 0, place.cell);
    // Away from the water, the surface lies up to a cell under the ground.
    const lane_float reach = 0.15f + (1.0f - lane_saturate(surface.w)) / shallows->cells_per_meter;
    return wetness * (1.0f - surface.z) *
           lane_saturate(2.0f - (z - shallows->level - surface.x) / reach);
}
