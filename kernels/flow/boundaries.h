// The flow's boundary conditions: a background current, and obstacles.
#pragma once

#include "flow/cells.h"

// Samples the current at a place in cells. It is clamped to the edge of its map, and zero outside.
KERNEL void flow_current(const world_map *map, lane_float column, lane_float row,
                         lane_float current[2]) {
    current[0] = current[1] = lane(0.0f);
    if (!map->texels)
        return;
    const lane_float x = column * map->scale[0] + map->offset[0];
    const lane_float y = row * map->scale[1] + map->offset[1];
    const lane_float inner_x = lane_clamp(x, 0.0f, (float)(map->columns - 1));
    const lane_float inner_y = lane_clamp(y, 0.0f, (float)(map->rows - 1));
    const lane_mask inside =
        lane_less(lane_max(lane_abs(x - inner_x), lane_abs(y - inner_y)), 0.5f);
    flow_place place;
    place.column = lane_to_int(inner_x);
    place.row = lane_to_int(inner_y);
    place.across = inner_x - lane_to_float(place.column);
    place.up = inner_y - lane_to_float(place.row);
    const lane_int above = lane_int_min(place.row + 1, map->rows - 1);
    const lane_float4 low = lane_gather_pairs(map->texels, place.row * map->columns + place.column);
    const lane_float4 high = lane_gather_pairs(map->texels, above * map->columns + place.column);
    const lane_float4 corners[2] = {{low.x, low.z, high.x, high.z}, {low.y, low.w, high.y, high.w}};
    for (int p = 0; p < 2; p++)
        current[p] = lane_select(inside, flow_interpolate(corners[p], place), 0.0f);
}

KERNEL void flow_current_of_cells(const world_map *map, int column, int row,
                                  lane_float current[2]) {
    flow_current(map, lane_to_float(lane_sequence(column)), lane((float)row), current);
}

// A cell is solid if any solid texel of the mask overlaps it, so that no wall is too thin to count.
KERNEL void flow_mark_solids(const flow_solids_job *job, int column, int row, int) {
    const world_map *mask = &job->mask;
    const lane_float cell[2] = {lane_to_float(lane_sequence(column)), lane((float)row)};
    lane_int low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        const float texels = (float)(axis == 0 ? mask->columns : mask->rows);
        // The margin keeps rounding from counting a texel that shares only an edge with the cell.
        const float half = 0.5f * mask->scale[axis] - 0.02f * fminf(mask->scale[axis], 1.0f);
        const lane_float middle = cell[axis] * mask->scale[axis] + (mask->offset[axis] + 0.5f);
        low[axis] = lane_to_int(lane_clamp(middle - half, 0.0f, texels));
        high[axis] = lane_to_int(lane_clamp(middle + half + 1.0f, 0.0f, texels));
    }
    lane_int count = lane_integer(0);
    for (int corner = 0; corner < 4; corner++) {
        const lane_int x = corner & 1 ? high[0] : low[0], y = corner & 2 ? high[1] : low[1];
        count += lane_bits(lane_gather(mask->texels, y * (mask->columns + 1) + x)) *
                 (corner == 1 || corner == 2 ? -1 : 1);
    }
    lane_store(job->solid + (row * job->grid.pitch + column),
               flow_inside(&job->grid, column, lane_select(lane_int_less(0, count), 1.0f, 0.0f)));
}

KERNEL lane_mask flow_is_solid(const flow_grid *grid, const float *solid, lane_int column,
                               lane_int row) {
    return lane_less(0.0f, lane_gather(solid, lane_int_clamp(row, -1, grid->rows) * grid->pitch +
                                                  lane_int_clamp(column, -1, grid->columns)));
}

KERNEL lane_int flow_nearest_cell(lane_float cells) {
    return lane_to_int(lane_floor(lane_clamp(cells, -BEYOND_ANY_GRID, BEYOND_ANY_GRID) + 0.5f));
}

// The nearest of `count` cells, or the border beside them.
KERNEL lane_int flow_nearest_within(lane_float cells, int count) {
    return lane_whole(lane_clamp(cells + 0.5f, -1.0f, (float)count));
}

// Walks from a cell to the one (across, up) from it, and tells whether it meets a solid cell or
// slips between two that touch at a corner. A path over FLOW_MAX_RADIUS counts as blocked.
KERNEL lane_mask flow_way_is_blocked(const flow_grid *grid, const float *solid, lane_int column,
                                     lane_int row, lane_int across, lane_int up) {
    const lane_float steps = lane_max(lane_abs(lane_to_float(across)), lane_abs(lane_to_float(up)));
    lane_mask blocked = lane_less((float)FLOW_MAX_RADIUS, steps);
    lane_int x = column, y = row;
    for (int step = 0; lane_any(~blocked & lane_less((float)step, steps)); step++) {
        const lane_float share = lane_min((float)(step + 1) / lane_max(steps, 1.0f), 1.0f);
        const lane_int next_x = column + flow_nearest_cell(lane_to_float(across) * share);
        const lane_int next_y = row + flow_nearest_cell(lane_to_float(up) * share);
        blocked = blocked | flow_is_solid(grid, solid, next_x, next_y) |
                  (flow_is_solid(grid, solid, next_x, y) & flow_is_solid(grid, solid, x, next_y));
        x = next_x;
        y = next_y;
    }
    return blocked;
}

// Puts `walled` in place of the corners of a sample that water cannot reach from (column, row).
KERNEL void flow_hide_walled(const flow_grid *grid, const float *solid, int column, int row,
                             flow_place place, const lane_float walled[2], lane_float4 corners[2]) {
    // The walk ends at the corner that is nearest to its start.
    const lane_mask right = lane_int_less(place.column, lane_sequence(column));
    const lane_mask top = lane_int_less(place.row, row);
    const lane_mask blocked =
        flow_way_is_blocked(grid, solid, lane_sequence(column), lane_integer(row),
                            place.column + lane_int_select(right, 1, 0) - lane_sequence(column),
                            place.row + lane_int_select(top, 1, 0) - row);
    lane_float4 planes[2];
    lane_gather_cells(solid, 0, grid->pitch, -1, place.column, place.row, planes);
    const lane_mask a = lane_less(0.0f, planes[0].x), b = lane_less(0.0f, planes[0].y);
    const lane_mask c = lane_less(0.0f, planes[0].z), d = lane_less(0.0f, planes[0].w);
    for (int p = 0; p < 2; p++) {
        corners[p].x = lane_select(blocked | a | (b & c & right & top), walled[p], corners[p].x);
        corners[p].y = lane_select(blocked | b | (a & d & ~right & top), walled[p], corners[p].y);
        corners[p].z = lane_select(blocked | c | (a & d & right & ~top), walled[p], corners[p].z);
        corners[p].w = lane_select(blocked | d | (b & c & ~right & ~top), walled[p], corners[p].w);
    }
}

// Adds the current to the grid's velocity at a place, or zeroes it inside an obstacle.
KERNEL void flow_add_boundaries(const flow_grid *grid, const flow_boundaries *boundaries,
                                lane_float column, lane_float row, lane_float velocity[2]) {
    lane_float current[2];
    flow_current(&boundaries->current, column, row, current);
    lane_mask solid = lane_less(1.0f, 0.0f);
    if (boundaries->solid)
        solid = lane_less(0.0f, lane_gather(boundaries->solid,
                                            flow_nearest_within(row, grid->rows) * grid->pitch +
                                                flow_nearest_within(column, grid->columns)));
    for (int p = 0; p < 2; p++)
        velocity[p] = lane_select(solid, 0.0f, velocity[p] + current[p]);
}

// The sponge layer: it rises from 0 to 1 toward the grid's edge, and absorbs waves there.
KERNEL lane_float flow_sponge(const flow_grid *grid, int column, int row) {
    const float width = (float)sponge_cells(grid);
    const lane_int x = lane_sequence(column);
    const lane_int to_edge =
        lane_int_min(lane_int_min(x, grid->columns - 1 - x), int_min(row, grid->rows - 1 - row));
    return lane_square(lane_saturate(1.0f - lane_to_float(to_edge) * (1.0f / width)));
}
