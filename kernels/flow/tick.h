// Blur, advection and decay: the rest of a tick.
//
// Each back end has a general and a fused arrangement of these. Multiply-adds are explicit and
// contraction is off, so that every arrangement gives the same bits.
#pragma once

#include "flow/cells.h"

// Blurs along one axis. The zeros that lie `before` and `after` steps away stand for all beyond.
KERNEL lane_float flow_blur(const float *center, int step, int before, int after,
                            const float *weights, int radius) {
    lane_float sum = lane_load(center) * weights[0];
    for (int i = 1; i <= radius; i++) {
        lane_float pair = lane_load(center - int_min(i, before) * step) +
                          lane_load(center + int_min(i, after) * step);
        sum = lane_fma(pair, weights[i], sum);
    }
    return sum;
}

// Blurs a cell of the grid with those below and above it.
KERNEL lane_float flow_blur_rows(const flow_grid *grid, const float *cell, int row,
                                 const float *weights, int radius) {
    return flow_blur(cell, 2 * grid->pitch, row + 1, grid->rows - row, weights, radius);
}

// Where the water now at (column, row) came from.
KERNEL flow_place flow_trace(const flow_grid *grid, float offset_scale, int column, int row,
                             const lane_float blurred[2]) {
    return flow_locate(grid, lane_sequence(column), lane_integer(row), blurred[0] * -offset_scale,
                       blurred[1] * -offset_scale);
}

// One component after advection and decay. The cut to zero keeps denormals out, and lets tiles
// come to rest. It also ends any NaN that was written into a shared grid.
KERNEL lane_float flow_advance(float retained, lane_float blurred, lane_float4 upstream,
                               flow_place place) {
    const float just_under_cut = 9.999999e-6f;
    lane_float value = (blurred + flow_interpolate(upstream, place)) * (0.5f * retained);
    return lane_select(lane_less(just_under_cut, lane_abs(value)), value, 0.0f);
}
