// Advection that reads blurred rows from the ring buffer, one run of tiles at a time.
#pragma once

#include "cpu/ring.h"

enum { RUN_GROUPS = RUN_CELLS / LANE_COUNT, TILE_GROUPS = FLOW_TILE / LANE_COUNT };

// Where the results of a row go.
typedef struct row_result {
    float *planes[2];
    const float *above[2], *upcoming[2]; // The next row to be written, and one soon to be read.
    float gain;
} row_result;

KERNEL row_result result_of(const flow_tick_job *job, const ring *ring, int row) {
    const flow_grid *grid = &job->grid;
    const run *run = &ring->last;
    const flow_rule *rule = &job->rules[run->member];
    const int ahead = int_min(row + run->reach + rule->radius + 2, grid->rows);
    float *to = flow_row(grid, job->spare.cells, run->member, row) + run->left;
    const float *upcoming = flow_row(grid, job->state.cells, run->member, ahead) + run->left;
    const ptrdiff_t pitch = grid->pitch;
    return (row_result){{to, to + pitch},
                        {to + 2 * pitch, to + 3 * pitch},
                        {upcoming, upcoming + pitch},
                        rule->gain};
}

// Stores the advected cells, and returns their largest components before flow_cut. Past the last
// column both a cell and its source are zero, so no mask is needed.
KERNEL lane_float finish_cells(row_result result, ptrdiff_t x, const lane_float here[2],
                               const lane_float upstream[2]) {
    lane_float values[2];
    for (int p = 0; p < 2; p++) {
        values[p] = flow_advance(result.gain, here[p], upstream[p]);
        // Rows are too short for the processor's own prefetching to get ahead of them.
        __builtin_prefetch(result.upcoming[p] + x, 0, 2);
        __builtin_prefetch(result.above[p] + x, 1, 2);
        lane_store(result.planes[p] + x, flow_cut(values[p]));
    }
    return lane_max(lane_abs(values[0]), lane_abs(values[1]));
}

// For each lane group of a row, the trace offset of its middle lane, rounded to whole cells.
typedef struct guesses {
    float offset[2][RUN_GROUPS];
    int column[RUN_GROUPS], row[RUN_GROUPS]; // The lower left of the 3x3 cells around the guess.
} guesses;

static void guess_traces(const float *planes, int groups, float offset_scale, guesses *guesses) {
    for (int group = 0; group < groups; group += LANE_COUNT) {
        const lane_int starts = lane_int_min(lane_sequence(group), groups - 1) * LANE_COUNT;
        lane_int whole[2];
        for (int p = 0; p < 2; p++) {
            whole[p] = lane_whole(
                flow_offset(lane_gather(planes + p * NEAR_PITCH + LANE_COUNT / 2, starts),
                            offset_scale) +
                0.5f);
            lane_store(guesses->offset[p] + group, lane_to_float(whole[p]));
        }
        lane_store(guesses->column + group, lane_from_bits(starts + whole[0] - (TRACE_BIAS + 1)));
        lane_store(guesses->row + group, lane_from_bits(whole[1] - (TRACE_BIAS + 1)));
    }
}

// Like flow_trace, but relative to each lane's own cell, for traces that stay in the ring buffer.
KERNEL flow_place trace_in_ring(const lane_float here[2], float offset_scale) {
    flow_place place =
        flow_split(flow_offset(here[0], offset_scale), flow_offset(here[1], offset_scale));
    place.column -= TRACE_BIAS;
    place.row -= TRACE_BIAS;
    return place;
}

// Advects a lane group whose traces end too far from the guess, using gathers.
RARE_KERNEL lane_float advect_stray(const flow_tick_job *job, ring *ring, int row, int x) {
    const float offset_scale = job->rules[ring->last.member].offset_scale;
    const float *from = ring_row(ring, row) + NEAR_HALO + x;
    const lane_float here[2] = {lane_load(from), lane_load(from + NEAR_PITCH)};
    const flow_place place = trace_in_ring(here, offset_scale);
    lane_float4 corners[2];
    lane_gather_apart(ring->cells + NEAR_HALO, NEAR_PITCH, 2 * NEAR_PITCH, ring->row_mask,
                      place.column + lane_sequence(x), place.row + row, corners);
    const lane_float upstream[2] = {flow_interpolate(corners[0], place),
                                    flow_interpolate(corners[1], place)};
    return finish_cells(result_of(job, ring, row), x, here, upstream);
}

// A group's traces nearly always end among the 3x3 cells around the guess. Weighing all nine takes
// plain loads, and costs less than picking out four.
KERNEL void advect_near_row(const flow_tick_job *job, ring *ring, int row, const guesses *guesses,
                            lane_float *restrict most) {
    const row_result result = result_of(job, ring, row);
    const float offset_scale = job->rules[ring->last.member].offset_scale;
    const ptrdiff_t groups = (ring->last.right - ring->last.left) / LANE_COUNT;
    const float *const *rows = ring->rows + (row & ring->row_mask) + ring->row_mask + 1;
    const float *from = rows[0];
    int strays[RUN_GROUPS], stray_count = 0;
    for (ptrdiff_t tile = 0; tile * TILE_GROUPS < groups; tile++) {
        lane_float largest = most[tile];
        for (ptrdiff_t i = 0; i < TILE_GROUPS; i++) {
            const ptrdiff_t group = tile * TILE_GROUPS + i, x = group * LANE_COUNT;
            const lane_float here[2] = {lane_load(from + x), lane_load(from + x + NEAR_PITCH)};
            lane_float weights[2][3], error[2], upstream[2];
            for (int axis = 0; axis < 2; axis++) {
                error[axis] = flow_offset(here[axis], offset_scale) - guesses->offset[axis][group];
                flow_spread_weights(error[axis], weights[axis]);
            }
            if (__builtin_expect(
                    lane_any(~lane_less(lane_max(lane_abs(error[0]), lane_abs(error[1])), 1.0f)),
                    0)) {
                strays[stray_count++] = (int)group;
                continue;
            }
            const float *const *lowest = rows + guesses->row[group];
            lane_float sums[2][3];
            for (int up = 0; up < 3; up++) {
                const float *first = lowest[up] + guesses->column[group];
                __asm__("" : "+r"(first)); // Makes both planes share one address computation.
                for (int p = 0; p < 2; p++, first += NEAR_PITCH) {
                    const lane_float cells[3] = {lane_load(first), lane_load(first + 1),
                                                 lane_load(first + 2)};
                    sums[p][up] = flow_weighted_sum(cells, weights[0], 3);
                }
            }
            for (int p = 0; p < 2; p++)
                upstream[p] = flow_weighted_sum(sums[p], weights[1], 3);
            largest = lane_max(largest, finish_cells(result, x, here, upstream));
        }
        most[tile] = largest;
    }
    for (int i = 0; i < stray_count; i++) {
        lane_float *largest = &most[strays[i] / TILE_GROUPS];
        *largest = lane_max(*largest, advect_stray(job, ring, row, strays[i] * LANE_COUNT));
    }
}

// `most` gets each tile's largest components.
[[gnu::noinline]] static void advect_near(const flow_tick_job *job, ring *ring, lane_float *most) {
    const run run = ring->last;
    guesses guesses;
    for (int row = run.bottom; row < run.top; row++) {
        fill_ring(job, ring, row + run.reach);
        // The field is smooth, so a guess serves for a few rows.
        if (row % 4 == 0)
            guess_traces(ring_row(ring, row + 1) + NEAR_HALO, (run.right - run.left) / LANE_COUNT,
                         job->rules[run.member].offset_scale, &guesses);
        advect_near_row(job, ring, row, &guesses, most);
    }
}

// Tracing and gathering are separate loops, because one loop's dependency chain would be too long
// for the CPU to overlap iterations.
KERNEL void advect_far_row(const flow_tick_job *job, ring *ring, int row,
                           lane_float *restrict most) {
    const run run = ring->last;
    const row_result result = result_of(job, ring, row);
    const float offset_scale = job->rules[run.member].offset_scale;
    const int cells = run.right - run.left, pitch = ring->pitch, halo = ring->halo;
    const int row_mask = ring->row_mask;
    const float *from = ring_row(ring, row) + 2 * halo;
    alignas(64) int32_t offsets[2][SHORT_RUN_CELLS];
    for (int x = 0; x < cells; x += LANE_COUNT) {
        lane_float here[2];
        lane_load2(from + 2 * x, &here[0], &here[1]);
        const flow_place place = trace_in_ring(here, offset_scale);
        for (int i = 0; i < 2; i++)
            lane_store(offsets[i] + x,
                       lane_from_bits(2 * (((place.row + (row + i)) & row_mask) * pitch +
                                           place.column + lane_sequence(x + halo))));
    }
    for (int x = 0; x < cells; x += LANE_COUNT) {
        const lane_float4 low = lane_load_records(ring->cells, offsets[0] + x);
        const lane_float4 high = lane_load_records(ring->cells, offsets[1] + x);
        lane_float here[2];
        lane_load2(from + 2 * x, &here[0], &here[1]);
        const flow_place place = trace_in_ring(here, offset_scale);
        const lane_float upstream[2] = {
            flow_interpolate((lane_float4){low.x, low.z, high.x, high.z}, place),
            flow_interpolate((lane_float4){low.y, low.w, high.y, high.w}, place)};
        lane_float *largest = &most[(unsigned)x / FLOW_TILE];
        *largest = lane_max(*largest, finish_cells(result, x, here, upstream));
    }
}

[[gnu::noinline]] static void advect_far(const flow_tick_job *job, ring *ring, lane_float *most) {
    for (int row = ring->last.bottom; row < ring->last.top; row++) {
        fill_ring(job, ring, row + ring->last.reach);
        advect_far_row(job, ring, row, most);
    }
}
