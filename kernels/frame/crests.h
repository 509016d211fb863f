// Foam that breaking crests leave to the flow.
#pragma once

#include "flow/passes.h"
#include "frame/texture.h"

// From 0 to 1: a flipbook's whitecap is thick only where the crest is breaking now.
KERNEL lane_float flipbook_breaking(const crests_job *job, lane_float x, lane_float y) {
    const lane_float whitecap =
        sample_uv(&job->whitecaps, lane(job->log2_size), map_u(job->mappings, x, y),
                  map_v(job->mappings, x, y), 16)
            .y;
    return lane_saturate(whitecap * 4.0f - 1.6f);
}

// From 0 to 1, where the spectral sea has lately converged by over two standard deviations.
KERNEL lane_float cascades_breaking(const crests_job *job, lane_float x, lane_float y) {
    const int log2_size = (int)job->log2_size, size = 1 << log2_size;
    lane_float sum = lane(job->bias);
    for (int i = 0; i < FOAMING_CASCADES; i++) {
        const mapping *mapping = &job->mappings[i];
        const flow_place place =
            flow_split(lane_fraction(map_u(mapping, x, y) - 0.5f / (float)size) * (float)size,
                       lane_fraction(map_v(mapping, x, y) - 0.5f / (float)size) * (float)size);
        lane_float4 corners[2];
        lane_gather_cells(job->held + held_cell(log2_size, i, 0, 0), 0, held_pitch(log2_size),
                          size - 1, place.column, place.row, corners);
        sum += flow_interpolate(corners[0], place) * job->weights[i];
    }
    return lane_saturate(2.0f * (sum - 2.1f));
}

KERNEL void crests_leave_foam(const crests_job *job, int column, int row, int) {
    const flow_grid *grid = &job->grid;
    const lane_float x = lane_to_float(lane_sequence(column)) - 0.5f * (float)(grid->columns - 1);
    const lane_float y = lane((float)row - 0.5f * (float)(grid->rows - 1));
    const lane_float breaking =
        job->held ? cascades_breaking(job, x, y) : flipbook_breaking(job, x, y);
    // Foam fades toward the edge of the flow's window, to hide that edge.
    const lane_float outward =
        lane_max(lane_abs(x) / (float)grid->columns, lane_abs(y) / (float)grid->rows);
    const lane_float made =
        flow_inside(grid, column, breaking * lane_saturate(4.0f - 8.0f * outward) * job->made);
    if (!lane_any(lane_less(0.0f, made)))
        return;
    float *foam = job->tracers.cells + flow_cell(grid, column, row, 0);
    lane_store(foam, lane_min(lane_load(foam) + made, 1.0f));
    flow_mark_active(job->tracers.bounds + flow_tile(grid, 0, column / FLOW_TILE, row / FLOW_TILE),
                     made);
}
