// Splats and stirs: the first step of a tick.
#pragma once

#include "flow/cells.h"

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

// Adds one source to the cells from (column, row).
KERNEL void flow_add_source(const flow_source *source, int column, int row,
                            lane_float velocity[2]) {
    lane_float x = lane_to_float(lane_sequence(column - source->column)) - source->fraction[0];
    lane_float y = lane((float)(row - source->row) - source->fraction[1]);
    x *= source->radii_per_cell;
    y *= source->radii_per_cell;

    lane_float weight;
    if (source->travel > 0.0f) {
        lane_float along = x * source->direction[0] + y * source->direction[1];
        lane_float across = y * source->direction[0] - x * source->direction[1];
        weight = flow_mean_bump(along, across, source->travel);
        // A moving body pushes sideways only.
        x = across * -source->direction[1];
        y = across * source->direction[0];
    } else {
        weight = lane_square(lane_max(1.0f - x * x - y * y, 0.0f));
    }
    velocity[0] += weight * (source->velocity[0] + source->push * x);
    velocity[1] += weight * (source->velocity[1] + source->push * y);
}
