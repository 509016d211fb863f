// Between the caller's arrays and the grid.
#pragma once

#include "flow/cells.h"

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

KERNEL void fill_words(const fill_job *job, int word, int unused_y, int unused_z) {
    (void)unused_y, (void)unused_z;
    lane_store(job->to + word, lane(job->value));
}

KERNEL void flow_import(const flow_exchange_job *job, int column, int row, int unused) {
    (void)unused;
    float *cell = flow_row(&job->grid, job->cells, 0, row) + column;
    for (int p = 0; p < 2; p++)
        lane_store(cell + p * job->grid.pitch,
                   flow_inside(&job->grid, column, load_strided(&job->from, column, row, p)));
}

KERNEL void flow_export(const flow_exchange_job *job, int column, int row, int unused) {
    (void)unused;
    const float *cell = flow_row(&job->grid, job->cells, 0, row) + column;
    lane_store2(job->to + 2 * ((ptrdiff_t)row * job->grid.pitch + column), lane_load(cell),
                lane_load(cell + job->grid.pitch));
}
