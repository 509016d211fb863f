// Addressing and interpolation of the fields.
#pragma once

#include "flow/jobs.h"
#include "lanes/lanes.h"

static constexpr float BEYOND_ANY_GRID = 32768.0f; // Cells.

// Where a bilinear sample falls.
typedef struct flow_place {
    lane_int column, row;
    lane_float across, up;
} flow_place;

// The offset of a cell's first plane from the first cell of the field that has this grid.
KERNEL ptrdiff_t flow_cell(const flow_grid *grid, int column, int row, int member) {
    return member * grid->member_floats + (row * grid->planes * grid->pitch + column);
}

// The start of a row in a field of two planes, such as the velocity. `grid` must be that field's.
KERNEL float *flow_row(const flow_grid *grid, float *cells, int member, int row) {
    return cells + member * grid->member_floats + (ptrdiff_t)row * 2 * grid->pitch;
}

KERNEL int flow_tile(const flow_grid *grid, int member, int tile_column, int tile_row) {
    return (member * grid->tile_rows + tile_row) * grid->tile_pitch + tile_column;
}

// Marks a tile as active if any `size` is above 0. All of a tile's items write the same bound, so
// they need no atomics.
KERNEL void flow_mark_active(float *bound, lane_float size) {
    if (*bound < INFINITY && lane_any(lane_less(0.0f, size)))
        *bound = INFINITY;
}

// Zeroes the lanes that are past the last column.
KERNEL lane_float flow_inside(const flow_grid *grid, int column, lane_float value) {
    return lane_select(lane_int_less(lane_sequence(column), grid->columns), value, 0.0f);
}

// The place (x, y) cells from the center of cell (0, 0). Both must fit an integer.
KERNEL flow_place flow_split(lane_float x, lane_float y) {
    const flow_place place = {lane_whole(x), lane_whole(y), lane_fraction(x), lane_fraction(y)};
    return place;
}

// The place (x, y) cells from (column, row). One outside the grid is clamped to the border of
// zeros.
KERNEL flow_place flow_locate(const flow_grid *grid, lane_int column, lane_int row, lane_float x,
                              lane_float y) {
    flow_place place = flow_split(lane_clamp(x, -BEYOND_ANY_GRID, BEYOND_ANY_GRID),
                                  lane_clamp(y, -BEYOND_ANY_GRID, BEYOND_ANY_GRID));
    place.column = lane_int_clamp(column + place.column, -FLOW_BORDER, grid->columns);
    place.row = lane_int_clamp(row + place.row, -FLOW_BORDER, grid->rows);
    return place;
}

// The weighted sum of `count` cells in a line. Cells of weight 0 leave the sum bit-identical, so a
// back end may include more cells than a sample needs.
KERNEL lane_float flow_weighted_sum(const lane_float cells[], const lane_float weights[],
                                    int count) {
    lane_float sum = cells[0] * weights[0];
    for (int i = 1; i < count; i++)
        sum = lane_fma(cells[i], weights[i], sum);
    return sum;
}

KERNEL lane_float flow_interpolate(lane_float4 corners, flow_place place) {
    const lane_float across[2] = {1.0f - place.across, place.across};
    const lane_float up[2] = {1.0f - place.up, place.up};
    const lane_float low[2] = {corners.x, corners.y}, high[2] = {corners.z, corners.w};
    const lane_float rows[2] = {flow_weighted_sum(low, across, 2),
                                flow_weighted_sum(high, across, 2)};
    return flow_weighted_sum(rows, up, 2);
}

// What cubic interpolation adds to linear along one axis, at `offset` from a cell: from -1 to 1.
KERNEL lane_float cubic_correction(const float *cell, int step, lane_float offset) {
    const lane_float before = lane_load(cell - step), here = lane_load(cell),
                     after = lane_load(cell + step);
    const lane_float upstream =
        lane_select(lane_less(offset, 0.0f), (lane_load(cell - 2 * step) + here) - 2.0f * before,
                    (lane_load(cell + 2 * step) + here) - 2.0f * after);
    const lane_float t = lane_abs(offset), own = (before + after) - 2.0f * here;
    return t * (t - 1.0f) * (1.0f / 6) * lane_fma(own, 2.0f - t, upstream * (1.0f + t));
}

// Linear interpolation weights for three cells in a line, at `error` cells from the middle one.
// `error` is between -1 and 1.
KERNEL void flow_spread_weights(lane_float error, lane_float weights[3]) {
    weights[2] = lane_max(error, 0.0f);
    weights[1] = 1.0f - lane_abs(error);
    weights[0] = weights[2] - error;
}

// The four cells around a place, from the plane `first` and the next. The last plane has no next,
// and is given twice.
KERNEL void flow_gather_planes(const flow_grid *grid, const float *cells, int planes, int first,
                               flow_place place, lane_float4 corners[2]) {
    lane_gather_cells(cells + first * grid->pitch, first + 1 < planes ? grid->pitch : 0,
                      planes * grid->pitch, -1, place.column, place.row, corners);
}

// Interpolates every plane of a field at a place.
KERNEL void flow_sample_planes(const flow_grid *grid, const float *cells, int planes,
                               flow_place place, lane_float values[]) {
    for (int first = 0; first < planes; first += 2) {
        lane_float4 corners[2];
        flow_gather_planes(grid, cells, planes, first, place, corners);
        for (int p = first; p < first + 2 && p < planes; p++)
            values[p] = flow_interpolate(corners[p - first], place);
    }
}

// Interpolates a grid of four-word records, which has `pitch` of them in a row.
KERNEL lane_float4 interpolate_records(const float *records, int pitch, flow_place place) {
    const lane_int first = place.row * pitch + place.column;
    lane_float4 sum = {lane(0.0f), lane(0.0f), lane(0.0f), lane(0.0f)};
    for (int corner = 0; corner < 4; corner++) {
        const lane_float4 record =
            lane_gather4(records + 4 * (corner & 1), first + (corner >> 1) * pitch);
        const lane_float weight = (corner & 1 ? place.across : 1.0f - place.across) *
                                  (corner & 2 ? place.up : 1.0f - place.up);
        sum.x += record.x * weight;
        sum.y += record.y * weight;
        sum.z += record.z * weight;
        sum.w += record.w * weight;
    }
    return sum;
}

KERNEL void flow_velocity(const flow_grid *grid, const float *cells, flow_place place,
                          lane_float velocity[2]) {
    flow_sample_planes(grid, cells, 2, place, velocity);
}
