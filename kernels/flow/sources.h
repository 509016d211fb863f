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
    const lane_float speed = lane_sqrt(u * u + v * v),
                     sideways = (y * u - x * v) * source->push + speed * source->lift;
    velocity[0] += weight * (speed * u - sideways * v);
    velocity[1] += weight * (speed * v + sideways * u);
}

// The bump around a hull's keel line, `width` radii to each side, at a place in radii. A long hull
// is fullest at its bow, so that the bow's waves are the highest.
KERNEL lane_float flow_hull_shape(const flow_source *source, lane_float x, lane_float y,
                                  lane_float width) {
    const float half = source->half_length;
    const lane_float along = x * source->direction[0] + y * source->direction[1];
    const lane_float across = y * source->direction[0] - x * source->direction[1];
    const lane_float on_keel = lane_clamp(along, -half, half), past_end = along - on_keel;
    const lane_float fullness = 1.0f + on_keel * (0.6f / fmaxf(half, 1.0f));
    return fullness * lane_square(lane_max(
                          1.0f - (past_end * past_end + across * across) / (width * width), 0.0f));
}

// How far a hull raises the water in a tick, by moving through it. That makes the same waves as a
// pressure of the hull's shape, but without the hollow that the hull itself fills.
//
// A bow wave is as high as the stagnation head, until the hull's size limits it to a slower growth.
// A slow hull's waves are short, so only a sharp bow makes them.
KERNEL lane_float flow_displacement(const flow_source *source, const world_map *map, int column,
                                    int row, lane_float x, lane_float y) {
    lane_float current[2];
    flow_current_of_cells(map, column, row, current);
    const lane_float u = source->velocity[0] - current[0], v = source->velocity[1] - current[1];
    const lane_float head = (u * u + v * v) * (0.5f / GRAVITY);
    const lane_float width = lane_clamp(head * (3.0f / source->radius), source->narrowest, 1.0f);
    const float moved = source->radii_per_speed;
    // The hull's last place has drifted with the current, though never out of the source's cells.
    const lane_float before =
        flow_hull_shape(source, x - lane_clamp(current[0] * moved, -1.0f, 1.0f),
                        y - lane_clamp(current[1] * moved, -1.0f, 1.0f), width);
    const lane_float after = flow_hull_shape(source, x - source->velocity[0] * moved,
                                             y - source->velocity[1] * moved, width);
    const lane_float most = 0.03f * source->radius + 0.13f * lane_sqrt(head * source->radius);
    return (after - before) * lane_min(0.5f * head, most) * source->gain;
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
    } else if (source->kind == SOURCE_DISPLACEMENT) {
        values[0] += flow_displacement(source, current, column, row, x, y);
    } else {
        // A hull moves its dimple by canceling it at the old position and adding it at the new one.
        lane_float rise = flow_dimple(x, y) * -1.0f;
        if (source->kind == SOURCE_HULL)
            rise += flow_dimple(x - source->travel * source->direction[0],
                                y - source->travel * source->direction[1]);
        values[0] += rise * source->gain;
    }
}
