// Blur, advection and decay: the rest of a tick.
//
// fields/velocity.h has the general arrangement of these, and each back end a faster one for open
// water. Multiply-adds are explicit and contraction is off, so that every arrangement gives the
// same bits.
#pragma once

#include "flow/cells.h"

// Describes the line of cells on both sides of a center cell, along one axis.
typedef struct flow_line {
    int step;
    int before, after;  // Steps to the zero border, where taps are clamped.
    const float *solid; // At the middle cell; null where there are no obstacles.
    int solid_step;
} flow_line;

// Adds the two cells at one distance to a blur's sum, which starts as the middle one's share.
KERNEL lane_float flow_add_taps(lane_float sum, lane_float before, lane_float after, float weight) {
    return lane_fma(before + after, weight, sum);
}

enum { MAX_BLUR_GROUPS = 4 };

// Blurs `count` groups of lanes that lie side by side. Like the edge of the grid, a solid cell and
// all behind it count as still water.
KERNEL void flow_blur_groups(const float *center, flow_line line, const float *weights, int radius,
                             int count, lane_float sums[]) {
    lane_float open[MAX_BLUR_GROUPS][2];
    for (int group = 0; group < count; group++) {
        sums[group] = lane_load(center + group * LANE_COUNT) * weights[0];
        open[group][0] = open[group][1] = lane(1.0f);
    }
    for (int i = 1; i <= radius; i++) {
        const ptrdiff_t steps[2] = {-int_min(i, line.before), int_min(i, line.after)};
        for (int group = 0; group < count; group++) {
            lane_float taps[2];
            for (int side = 0; side < 2; side++) {
                taps[side] = lane_load(center + steps[side] * line.step + group * LANE_COUNT);
                if (line.solid) {
                    open[group][side] *=
                        1.0f -
                        lane_load(line.solid + steps[side] * line.solid_step + group * LANE_COUNT);
                    taps[side] *= open[group][side];
                }
            }
            sums[group] = flow_add_taps(sums[group], taps[0], taps[1], weights[i]);
        }
    }
}

KERNEL lane_float flow_blur(const float *center, int step, int before, int after,
                            const float *weights, int radius) {
    const flow_line line = {step, before, after, nullptr, 0};
    lane_float sum;
    flow_blur_groups(center, line, weights, radius, 1, &sum);
    return sum;
}

// Blurs a cell of the grid with those below and above it.
KERNEL lane_float flow_blur_rows(const flow_grid *grid, const float *cell, int row,
                                 const float *weights, int radius) {
    return flow_blur(cell, 2 * grid->pitch, row + 1, grid->rows - row, weights, radius);
}

// Trace offsets are biased by this many cells. Short offsets then have the same floating-point
// precision, so subtracting whole cells is exact in whatever order a back end does it.
enum { TRACE_BIAS = 16 };

KERNEL lane_float flow_offset(lane_float velocity, float offset_scale) {
    return lane_fma(velocity, -offset_scale, (float)TRACE_BIAS);
}

// Where the water now at (column, row) came from.
KERNEL flow_place flow_trace(const flow_grid *grid, float offset_scale, int column, int row,
                             const lane_float velocity[2]) {
    return flow_locate(grid, lane_sequence(column - TRACE_BIAS), lane_integer(row - TRACE_BIAS),
                       flow_offset(velocity[0], offset_scale),
                       flow_offset(velocity[1], offset_scale));
}

// Flushes tiny values to zero, which avoids denormals and lets tiles come to rest. It also clears
// any NaN that a caller wrote into a shared grid.
KERNEL lane_float flow_cut(lane_float value) {
    const float just_under_cut = 9.999999e-6f;
    return lane_select(lane_less(just_under_cut, lane_abs(value)), value, 0.0f);
}

// One component after advection and decay, before the cut.
KERNEL lane_float flow_advance(float gain, lane_float blurred, lane_float upstream) {
    return (blurred + upstream) * gain;
}
