// Foam that breaking crests leave to the flow.
#pragma once

#include "flow/passes.h"
#include "frame/texture.h"

KERNEL void crests_leave_foam(const crests_job *job, int column, int row, int unused) {
    (void)unused;
    const flow_grid *grid = &job->grid;
    const lane_float x = lane_to_float(lane_sequence(column)) - 0.5f * (float)(grid->columns - 1);
    const lane_float y = lane((float)row - 0.5f * (float)(grid->rows - 1));
    const lane_float whitecap =
        sample_uv(&job->whitecaps, lane(job->log2_size), map_u(&job->mapping, x, y),
                  map_v(&job->mapping, x, y), 16)
            .y;
    // A whitecap is thick only where the crest is breaking now. Foam fades toward the edge of the
    // flow's window, to hide that edge.
    const lane_float outward =
        lane_max(lane_abs(x) / (float)grid->columns, lane_abs(y) / (float)grid->rows);
    const lane_float made = flow_inside(grid, column,
                                        lane_saturate(whitecap * 4.0f - 1.6f) *
                                            lane_saturate(4.0f - 8.0f * outward) * job->made);
    if (!lane_any(lane_less(0.0f, made)))
        return;
    float *foam = job->tracers.cells + flow_cell(grid, column, row, 0);
    lane_store(foam, lane_min(lane_load(foam) + made, 1.0f));
    flow_mark_active(job->tracers.bounds + flow_tile(grid, 0, column / FLOW_TILE, row / FLOW_TILE),
                     made);
}
