// Rings: a damped wave equation, whose planes are the height and its rate of change.
#pragma once

#include "flow/passes.h"

// The addresses of a cell's height and of its entry among the solid cells.
typedef struct ring_neighbors {
    const float *height, *solid;
    int pitch;
} ring_neighbors;

KERNEL lane_mask ring_is_solid(ring_neighbors around, int across, int up) {
    return lane_less(0.0f, lane_load(around.solid + (around.pitch * up + across)));
}

KERNEL lane_float ring_open_rise(ring_neighbors around, int across, int up) {
    return lane_load(around.height + (2 * around.pitch * up + across)) - lane_load(around.height);
}

// How much higher a neighbor is. A solid neighbor mirrors the water's height, so rings reflect.
KERNEL lane_float ring_rise(ring_neighbors around, int across, int up) {
    const lane_float rise = ring_open_rise(around, across, up);
    if (!around.solid)
        return rise;
    const lane_mask there = ring_is_solid(around, across, up);
    if (across == 0 || up == 0)
        return lane_select(there, 0.0f, rise);
    const lane_mask beside = ring_is_solid(around, across, 0), over = ring_is_solid(around, 0, up);
    const lane_float mirrored =
        lane_select(there & beside & ~over, ring_open_rise(around, 0, up),
                    lane_select(there & over & ~beside, ring_open_rise(around, across, 0), 0.0f));
    return lane_select(there | beside | over, mirrored, rise);
}

KERNEL void flow_spread_rings(const flow_rings_job *job, int column, int row, int member) {
    const flow_pass *pass = &job->pass;
    if (flow_pass_skips(pass, column, row, member))
        return;
    const float *height = pass->from + flow_cell(&pass->grid, column, row, member);
    ring_neighbors around = {height, nullptr, pass->grid.pitch};
    if (pass->boundaries.solid)
        around.solid = pass->boundaries.solid + (row * around.pitch + column);
    // This is the isotropic nine-point Laplacian, which keeps rings round.
    const lane_float straight = ring_rise(around, -1, 0) + ring_rise(around, 1, 0) +
                                ring_rise(around, 0, -1) + ring_rise(around, 0, 1);
    const lane_float diagonal = ring_rise(around, -1, -1) + ring_rise(around, 1, -1) +
                                ring_rise(around, -1, 1) + ring_rise(around, 1, 1);
    const lane_float curvature = straight * (2.0f / 3) + diagonal * (1.0f / 6);
    const lane_float rate =
        lane_load(height + pass->grid.pitch) + curvature * (job->cells * job->cells / job->seconds);
    // A little viscosity takes out the waves that are too short for the grid to carry.
    const lane_float level =
        lane_load(height) + rate * job->seconds + curvature * (0.04f * job->cells);
    const lane_float retained =
        job->retained * (1.0f - flow_sponge(&pass->grid, column, row) * (0.4f * job->cells));
    // The height and the rate are zeroed only when both are tiny, because in a wave each passes
    // through zero while the other is largest.
    const lane_mask alive = lane_less(2e-6f, lane_abs(level) + 0.1f * lane_abs(rate));
    lane_float values[2] = {lane_select(alive, level * retained, 0.0f),
                            lane_select(alive, rate * retained, 0.0f)};
    flow_pass_store(pass, column, row, member, PLANES_rings, values);
}
