// What the fields' kernels share: skipping still tiles, storing cells, and semi-Lagrangian
// advection (Stam, "Stable Fluids").
#pragma once

#include "flow/boundaries.h"
#include "flow/fields/table.h"
#include "flow/tick.h"

// Loads the velocity at a cell from within another field's kernel. `grid` is that other field's.
KERNEL void flow_load_velocity(const flow_grid *grid, const float *cells, int column, int row,
                               int member, lane_float velocity[2]) {
    const ptrdiff_t member_row = member * (grid->rows + 2 * FLOW_BORDER) + row;
    for (int p = 0; p < 2; p++)
        velocity[p] = lane_load(cells + (2 * member_row + p) * grid->pitch + column);
}

// True in a tile with nothing to do, or inside an obstacle, after zeroing what an earlier pass
// left.
KERNEL bool flow_pass_skips(const flow_pass *pass, int column, int row, int member) {
    const flow_grid *grid = &pass->grid;
    const float *solid = pass->boundaries.solid;
    const int tile = flow_tile(grid, member, column / FLOW_TILE, row / FLOW_TILE);
    if (pass->nearby[tile] > 0.0f &&
        (!solid || lane_any(lane_less(lane_load(solid + (row * grid->pitch + column)), 1.0f))))
        return false;
    if (pass->to.bounds[tile] > 0.0f) {
        float *cell = pass->to.cells + flow_cell(grid, column, row, member);
        LANE_KEEP_LOOP
        for (int p = 0; p < grid->planes; p++)
            lane_store(cell + p * grid->pitch, lane(0.0f));
    }
    return true;
}

// Stores a value for each plane, or zeros in an obstacle, and marks the tile if any is not zero.
KERNEL void flow_pass_store(const flow_pass *pass, int column, int row, int member, int planes,
                            const lane_float values[]) {
    const flow_grid *grid = &pass->grid;
    lane_mask open = lane_int_less(lane_sequence(column), grid->columns);
    if (pass->boundaries.solid)
        open = open &
               lane_less(lane_load(pass->boundaries.solid + (row * grid->pitch + column)), 1.0f);
    lane_float size = lane(0.0f);
    for (int p = 0; p < planes; p++) {
        const ptrdiff_t cell = flow_cell(grid, column, row, member) + p * grid->pitch;
        const lane_float value = lane_select(open, values[p], 0.0f);
        lane_store(pass->to.cells + cell, value);
        lane_prefetch(pass->from + cell, 4 * planes * grid->pitch);
        lane_prefetch(pass->to.cells + cell, planes * grid->pitch);
        size = p == 0 ? lane_abs(value) : size + lane_abs(value);
    }
    flow_mark_active(pass->fresh + flow_tile(grid, member, column / FLOW_TILE, row / FLOW_TILE),
                     size);
}

// Traces the water at a cell back along `velocity` plus the current, and gathers the four cells
// around that place, from the plane `first` and the next. A cell behind a wall counts as
// `walled_share` of the current.
KERNEL flow_place flow_look_upstream(const flow_pass *pass, int column, int row, int member,
                                     const lane_float velocity[2], float offset_scale,
                                     float walled_share, int first, lane_float4 corners[2]) {
    const flow_grid *grid = &pass->grid;
    lane_float current[2];
    flow_current_of_cells(&pass->boundaries.current, column, row, current);
    const lane_float carrying[2] = {velocity[0] + current[0], velocity[1] + current[1]};
    const flow_place place = flow_trace(grid, offset_scale, column, row, carrying);
    flow_gather_planes(grid, pass->from + member * grid->member_floats, grid->planes, first, place,
                       corners);
    if (pass->boundaries.solid) {
        const lane_float walled[2] = {current[0] * walled_share, current[1] * walled_share};
        flow_hide_walled(grid, pass->boundaries.solid, column, row, place, walled, corners);
    }
    return place;
}

// Whether no obstacle lies within two cells along either axis.
KERNEL lane_mask is_clear(const flow_pass *pass, int column, int row) {
    lane_float sum = lane(0.0f);
    for (int i = -2; i <= 2 && pass->boundaries.solid; i++) {
        const float *solid = pass->boundaries.solid + (row * pass->grid.pitch + column);
        sum += lane_load(solid + i) + lane_load(solid + i * pass->grid.pitch);
    }
    return lane_less(sum, 0.5f);
}

// Interpolates what flow_look_upstream found in a field of two planes. In open water that moves
// under a cell in a tick, where linear interpolation smears most, it is cubic, but it makes no new
// peak.
KERNEL void flow_interpolate_sharply(const flow_pass *pass, int column, int row, int member,
                                     flow_place place, const lane_float4 near[2],
                                     lane_float samples[2]) {
    const int pitch = pass->grid.pitch;
    const float *cell = pass->from + flow_cell(&pass->grid, column, row, member);
    const lane_float x = lane_to_float(place.column - lane_sequence(column)) + place.across;
    const lane_float y = lane_to_float(place.row - row) + place.up;
    const lane_mask cubic =
        lane_less(lane_max(lane_abs(x), lane_abs(y)), 1.0f) & is_clear(pass, column, row);
    for (int p = 0; p < 2; p++, cell += pitch) {
        const lane_float most =
            lane_max(lane_max(near[p].x, near[p].y), lane_max(near[p].z, near[p].w));
        const lane_float least =
            lane_min(lane_min(near[p].x, near[p].y), lane_min(near[p].z, near[p].w));
        const lane_float correction =
            cubic_correction(cell, 1, x) + cubic_correction(cell, 2 * pitch, y);
        const lane_float sample =
            flow_interpolate(near[p], place) + lane_select(cubic, correction, 0.0f);
        samples[p] = lane_clamp(sample, least, most);
    }
}
