// Which tiles have work, and the move of the window.
//
// A cell whose blurred velocity is zero traces back only as far as the current takes it. So a tile
// needs a tick only if a moving cell lies within that and the blur radius of it, however fast the
// flow is elsewhere.
#pragma once

#include "flow/cells.h"

KERNEL void flow_dilate(const flow_dilate_job *job, int tile_column, int tile_row, int member) {
    const flow_grid *grid = &job->grid;
    int last_row = int_min(tile_row + job->top, grid->tile_rows - 1);
    const int tile = flow_tile(grid, member, tile_column, tile_row);
    lane_float most = job->stirred ? lane_load(job->stirred + tile) : lane(0.0f);
    most = lane_max(most, job->least);
    for (int row = int_max(tile_row + job->bottom, 0); row <= last_row; row++) {
        for (int offset = job->left; offset <= job->right; offset++) {
            lane_int column = lane_sequence(tile_column + offset);
            lane_int inside = lane_int_clamp(column, 0, grid->tile_columns - 1);
            lane_float bound = lane_gather(job->bounds + flow_tile(grid, member, 0, row), inside);
            most = lane_max(most, lane_select(lane_int_equal(column, inside), bound, 0.0f));
        }
    }
    lane_store(job->nearby + tile, most);
}

KERNEL void flow_move(const flow_move_job *job, int column, int row, int member) {
    const flow_grid *grid = &job->grid;
    int tile = flow_tile(grid, member, column / FLOW_TILE, row / FLOW_TILE);
    if (job->nearby[tile] == 0.0f && job->to.bounds[tile] == 0.0f)
        return;
    int from_row = int_min(int_max(row + job->shift[1], -1), grid->rows);
    int from_column = int_min(int_max(column + job->shift[0], -LANE_COUNT), grid->columns);
    const float *from = job->from.cells + flow_cell(grid, from_column, from_row, member);
    float *to = job->to.cells + flow_cell(grid, column, row, member);
    LANE_KEEP_LOOP
    for (int p = 0; p < grid->planes; p++)
        lane_store(to + p * grid->pitch,
                   flow_inside(grid, column, lane_load(from + p * grid->pitch)));
}
