// Splats, stirs and drops: the first step of a tick.
#pragma once

#include "flow/boundaries.h"

// The mean of the bump k = max(1 - |q|^2, 0)^2 over a straight move of `travel` radii, at a point
// that starts `along` ahead of the body and `across` beside it.
//
// This is (F(b) - F(a)) / travel for the antiderivative F, with b - a divided out by hand so that
// it stays exact as the body comes to rest.
KERNEL lane_float flow_mean_bump(lane_float along, lane_float across, float travel) {
    lane_float m = lane_max(1.0f - across * across, 0.0f);
    lane_float half_chord = lane_sqrt(m);
    lane_float end = along - travel;
    lane_float a = lane_clamp(end, -half_chord, half_chord);
    lane_float b = lane_clamp(along, -half_chord, half_chord);
    lane_float missed = lane_max(along - half_chord, 0.0f) + lane_max(-half_chord - end, 0.0f);
    lane_float covered = lane_max(1.0f - missed / travel, 0.0f);
    lane_float ab = a * b, squares = a * a + b * b;
    lane_float cubic = squares + ab, quintic = squares * cubic - ab * ab;
    return lane_select(lane_less(a, b) | lane_less(lane_abs(along), half_chord),
                       covered * (m * m - m * cubic * (2.0f / 3) + quintic * 0.2f), 0.0f);
}

// A bump inside a trough of the same volume, so that adding it does not change the mean level.
KERNEL lane_float flow_dimple(lane_float x, lane_float y) {
    const lane_float squared = lane_min(x * x + y * y, 1.0f);
    return lane_square(1.0f - squared) * (1.0f - 4.0f * squared);
}

// A moving body drags the water by their relative velocity, and pushes it out to the sides.
KERNEL void flow_add_stir(const flow_source *source, const world_map *map, int column, int row,
                          lane_float x, lane_float y, lane_float velocity[2]) {
    const lane_float along = x * source->direction[0] + y * source->direction[1];
    const lane_float across = y * source->direction[0] - x * source->direction[1];
    lane_float current[2];
    flow_current_of_cells(map, column, row, current);
    const lane_float u = source->velocity[0] - current[0], v = source->velocity[1] - current[1];
    const lane_float weight = flow_mean_bump(along, across, source->travel) * source->gain;
    const lane_float speed = lane_sqrt(u * u + v * v), sideways = (y * u - x * v) * source->push;
    velocity[0] += weight * (speed * u - sideways * v);
    velocity[1] += weight * (speed * v + sideways * u);
}

// Adds one source to the cells from (column, row).
KERNEL void flow_add_source(const flow_source *source, const world_map *current, int column,
                            int row, lane_float values[2]) {
    lane_float x = lane_to_float(lane_sequence(column - source->column)) - source->fraction[0];
    lane_float y = lane((float)(row - source->row) - source->fraction[1]);
    x *= source->radii_per_cell;
    y *= source->radii_per_cell;
    if (source->kind == SOURCE_STIR) {
        flow_add_stir(source, current, column, row, x, y, values);
    } else if (source->kind == SOURCE_SPLAT) {
        const lane_float weight = lane_square(lane_max(1.0f - x * x - y * y, 0.0f)) * source->gain;
        values[0] += weight * (source->velocity[0] + source->push * x);
        values[1] += weight * (source->velocity[1] + source->push * y);
    } else {
        // A hull moves its dimple by canceling it at the old position and adding it at the new one.
        lane_float rise = flow_dimple(x, y) * -1.0f;
        if (source->kind == SOURCE_HULL)
            rise += flow_dimple(x - source->travel * source->direction[0],
                                y - source->travel * source->direction[1]);
        values[0] += rise * source->gain;
    }
}
