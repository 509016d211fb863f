// Kernels that copy between the caller's arrays and the grid.
#pragma once

#include "flow/boundaries.h"

// Lanes past the last column repeat it.
KERNEL lane_float load_strided(const strided_floats *values, int column, int row, int component) {
    return lane_gather(
        values->first + (row * values->row_stride + component * values->component_stride),
        lane_int_min(lane_sequence(column), values->columns - 1) * values->column_stride);
}

KERNEL void check_floats(const check_job *job, int column, int row, int component) {
    const lane_float value = load_strided(&job->values, column, row, component);
    const lane_mask is_nan = lane_int_less(lane_bits(lane(INFINITY)), lane_bits(value) & INT32_MAX);
    if (lane_any(is_nan | lane_less(value, job->minimum) | lane_less(job->maximum, value)))
        *job->failed = 1;
}

KERNEL void fill_words(const fill_job *job, int word, int, int) {
    lane_store(job->to + word, lane(job->value));
}

KERNEL void flow_import(const flow_exchange_job *job, int column, int row, int) {
    float *cell = flow_row(&job->grid, job->cells, 0, row) + column;
    lane_float values[2];
    for (int p = 0; p < 2; p++) {
        values[p] = flow_inside(&job->grid, column, load_strided(&job->from, column, row, p));
        lane_store(cell + p * job->grid.pitch, values[p]);
    }
    const int tile_row = (job->first_row + row) / FLOW_TILE;
    flow_mark_active(job->bounds + flow_tile(&job->grid, 0, column / FLOW_TILE, tile_row),
                     lane_abs(values[0]) + lane_abs(values[1]));
}

KERNEL void flow_export(const flow_exchange_job *job, int column, int row, int) {
    const float *cell = flow_row(&job->grid, job->cells, 0, row) + column;
    lane_store2(job->to + 2 * ((ptrdiff_t)row * job->grid.pitch + column), lane_load(cell),
                lane_load(cell + job->grid.pitch));
}

KERNEL void flow_export_boundaries(const flow_boundaries_job *job, int column, int row, int) {
    const int grid_row = job->first_row + row;
    lane_float pair[2] = {lane(0.0f), lane(0.0f)};
    if (!job->solids)
        flow_current_of_cells(&job->boundaries.current, column, grid_row, pair);
    else if (job->boundaries.solid)
        pair[0] = lane_load(job->boundaries.solid + (grid_row * job->grid.pitch + column));
    lane_store2(job->to + 2 * ((ptrdiff_t)row * job->grid.pitch + column), pair[0], pair[1]);
}

KERNEL void flow_resample(const flow_resample_job *job, int column, int row, int) {
    const flow_place place =
        flow_locate(&job->grid, lane_integer(0), lane_integer(0),
                    lane_to_float(lane_sequence(column)) * job->scale + job->offset[0],
                    lane((float)row * job->scale + job->offset[1]));
    lane_float4 corners[2];
    lane_gather_cells(job->plane, 0, job->grid.planes * job->grid.pitch, -1, place.column,
                      place.row, corners);
    lane_store(job->to + (row * job->pitch + column), flow_interpolate(corners[0], place));
}

KERNEL void flow_sample(const flow_sample_job *job, int point, int, int member) {
    const lane_float4 record = lane_load4(job->points + point);
    const lane_int column = lane_bits(record.x), row = lane_bits(record.y);
    lane_float velocity[2];
    flow_velocity(&job->grid, job->cells + member * job->grid.member_floats,
                  flow_locate(&job->grid, column, row, record.z, record.w), velocity);
    flow_add_boundaries(&job->grid, &job->boundaries, lane_to_float(column) + record.z,
                        lane_to_float(row) + record.w, velocity);
    lane_store2(job->velocities + 2 * ((ptrdiff_t)member * job->stride + point), velocity[0],
                velocity[1]);
}
