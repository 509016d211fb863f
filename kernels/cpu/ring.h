// Each thread's ring buffer of blurred rows, which holds all that a run of tiles can trace back to.
#pragma once

#include "flow/tick.h"

#include <limits.h>

enum {
    // Long rows stream best from memory. A wide blur or a long trace keeps more rows in the buffer,
    // so it uses short runs.
    RUN_CELLS = 2048,
    SHORT_RUN_CELLS = 512,

    // Up to this reach, neighboring lanes read neighboring cells, and the buffer is planar.
    NEAR_REACH = 7,
    NEAR_HALO = LANE_COUNT > NEAR_REACH ? LANE_COUNT : NEAR_REACH + 1,
    NEAR_PITCH = RUN_CELLS + 2 * NEAR_HALO + LANE_COUNT,

    // Up to this reach, the buffer holds interleaved (u, v) pairs, for gathers.
    FAR_REACH = 31,
    LONGEST_ROW = SHORT_RUN_CELLS + 2 * (FAR_REACH + 1) + LANE_COUNT,
    RING_FLOATS = 2 * (FAR_REACH + 1) * 2 * LONGEST_ROW,

    BLUR_CELLS = MAX_BLUR_GROUPS * LANE_COUNT,
    WIDE_ROWS = 8, // Rows that a wide blur adds at once.
    UPRIGHT_PITCH = LONGEST_ROW + 2 * (FLOW_MAX_RADIUS + 2 * LANE_COUNT) + LANE_COUNT,
};

static_assert(RING_FLOATS >= 2 * (NEAR_REACH + 1) * 2 * NEAR_PITCH,
              "the ring must hold planes too");

static int longest_run(int reach, int radius) {
    return reach <= NEAR_REACH && radius == 1 ? RUN_CELLS : SHORT_RUN_CELLS;
}

// A run is a horizontal sequence of tiles within one band (row of tiles).
typedef struct run {
    int member;
    int left, right, bottom, top; // Cells; right is a whole tile's edge.
    int tile;                     // The index of the first tile.
    int reach;                    // The cells around a trace's end are at most this far away.
} run;

// The ring buffer keeps its rows from one band to the next if the run covers the same columns.
typedef struct ring {
    alignas(64) float cells[RING_FLOATS];
    run last;
    int filled; // The next row to add.
    int halo;   // Halo cells on each side of the run.
    int pitch, row_mask;
    const float *rows[3 * 2 * (NEAR_REACH + 1)]; // Planar row starts, repeated to avoid wrapping.
} ring;

// Several groups at a time hide the latency of a wide blur's sums.
KERNEL void blur_groups(const float *from, flow_line line, const float *weights, int radius,
                        int count, float *restrict to) {
    lane_float sums[MAX_BLUR_GROUPS];
    flow_blur_groups(from, line, weights, radius, count, sums);
    for (int group = 0; group < count; group++)
        lane_store(to + group * LANE_COUNT, sums[group]);
}

KERNEL void zero_span(float *to, int cells) {
    for (int x = 0; x < cells; x += LANE_COUNT) {
        __asm__("" : "+r"(x)); // Prevents a memset call, which is slow for such short spans.
        lane_store(to + x, lane(0.0f));
    }
}

// Blurs columns [first, last) of `rows` rows of a plane with those below and above. Going up the
// rows for a few columns at a time finds most taps in the L1 cache.
KERNEL void blur_up(const flow_grid *grid, const float *weights, int radius, const float *plane,
                    int row, int rows, int first, int last, float *to) {
    const int step = 2 * grid->pitch;
    const bool inner = row >= radius && row + rows + radius <= grid->rows;
    int x = first;
    for (; inner && x + BLUR_CELLS <= last; x += BLUR_CELLS)
        for (ptrdiff_t i = 0; i < rows; i++)
            blur_groups(plane + (row + i) * step + x,
                        (flow_line){step, INT_MAX, INT_MAX, nullptr, 0}, weights, radius,
                        MAX_BLUR_GROUPS, to + i * UPRIGHT_PITCH + (x - first));
    for (; x < last; x += LANE_COUNT)
        for (int i = 0; i < rows; i++)
            lane_store(to + i * UPRIGHT_PITCH + (x - first),
                       flow_blur_rows(grid, plane + (ptrdiff_t)(row + i) * step + x, row + i,
                                      weights, radius));
}

// Zeroes what the blur spilled past the grid's edges. `to` points at column `left`.
KERNEL void still_outside(const flow_grid *grid, int left, int cells, float *to) {
    zero_span(to, -left);
    for (int x = (grid->columns - left) & -LANE_COUNT; x < cells; x += LANE_COUNT)
        lane_store(to + x, flow_inside(grid, left + x, lane_load(to + x)));
}

// The horizontal blur. `from` and `to` both point at column `left`.
KERNEL void blur_across(const flow_grid *grid, const float *weights, int radius, const float *from,
                        int left, int cells, float *to) {
    const flow_line line = {1, INT_MAX, INT_MAX, nullptr, 0};
    int x = 0;
    for (; x + BLUR_CELLS <= cells; x += BLUR_CELLS)
        blur_groups(from + x, line, weights, radius, MAX_BLUR_GROUPS, to + x);
    for (; x < cells; x += LANE_COUNT)
        blur_groups(from + x, line, weights, radius, 1, to + x);
    still_outside(grid, left, cells, to);
}

KERNEL float *ring_row(ring *ring, int row) {
    return ring->cells + (row & ring->row_mask) * 2 * ring->pitch;
}

// Adds `rows` rows of the grid to the ring.
KERNEL void blur_rows(const flow_tick_job *job, ring *ring, const float *weights, int radius,
                      int rows) {
    alignas(64) float upright[2][WIDE_ROWS * UPRIGHT_PITCH], planes[2][LONGEST_ROW];
    const flow_grid grid = job->grid;
    const int row = ring->filled, near = ring->last.reach <= NEAR_REACH;
    const int left = ring->last.left - ring->halo, cells = ring->last.right + ring->halo - left;
    // Traces reach only part of the halo, so the blur's extra columns often fit within it. The
    // outer halo cells are never read, so their taps may come from a group of zeros.
    const int beyond = round_up(
        ring->halo + radius - int_min(ring->halo - ring->last.reach, LANE_COUNT), LANE_COUNT);
    const int start = ring->last.left - beyond, end = ring->last.right + beyond;
    const int first = int_max(start, 0), last = int_min(end, grid.tile_columns * FLOW_TILE);
    const float *cell = flow_row(&grid, job->state.cells, ring->last.member, 0);
    for (int p = 0; p < 2; p++) {
        float *to = upright[p] + LANE_COUNT;
        blur_up(&grid, weights, radius, cell + p * grid.pitch, row, rows, first, last,
                to + (first - start));
        for (int i = 0; i < rows; i++, to += UPRIGHT_PITCH) {
            zero_span(to - LANE_COUNT, first - start + LANE_COUNT);
            zero_span(to + (last - start), end - last + LANE_COUNT);
        }
    }
    for (int i = 0; i < rows; i++) {
        float *to = ring_row(ring, row + i);
        for (int p = 0; p < 2; p++)
            blur_across(&grid, weights, radius,
                        upright[p] + (i * UPRIGHT_PITCH + LANE_COUNT + left - start), left, cells,
                        near ? to + p * NEAR_PITCH : planes[p]);
        for (int x = 0; x < cells && !near; x += LANE_COUNT)
            lane_store2(to + 2 * x, lane_load(planes[0] + x), lane_load(planes[1] + x));
    }
    ring->filled += rows;
}

// The usual case: a three-tap blur into a planar buffer, done entirely in registers.
static void blur_narrow_row(const flow_tick_job *job, ring *ring) {
    const flow_grid grid = job->grid;
    const flow_rule *rule = &job->rules[ring->last.member];
    const float weights[2] = {rule->weights[0], rule->weights[1]};
    const ptrdiff_t left = ring->last.left - NEAR_HALO, right = ring->last.right + NEAR_HALO;
    // The halo reaches into the zeros around the grid, and its outermost column is never read.
    const float *from = flow_row(&grid, job->state.cells, ring->last.member, ring->filled) + left;
    float *to = ring_row(ring, ring->filled++);
    lane_float groups[2][3] = {};
    for (int p = 0; p < 2; p++)
        groups[p][1] = flow_blur(from + p * grid.pitch, 2 * grid.pitch, 1, 1, weights, 1);
    for (ptrdiff_t x = 0; x < right - left; x += LANE_COUNT)
        for (int p = 0; p < 2; p++) {
            lane_float *up = groups[p];
            up[2] =
                flow_blur(from + p * grid.pitch + x + LANE_COUNT, 2 * grid.pitch, 1, 1, weights, 1);
            lane_store(to + p * NEAR_PITCH + x,
                       flow_add_taps(up[1] * weights[0], lane_preceding(up[0], up[1]),
                                     lane_following(up[1], up[2]), weights[1]));
            up[0] = up[1];
            up[1] = up[2];
        }
    for (int p = 0; p < 2; p++)
        still_outside(&grid, (int)left, (int)(right - left), to + p * NEAR_PITCH);
}

// Makes the ring hold every row up to `row`.
static void fill_ring(const flow_tick_job *job, ring *ring, int row) {
    const flow_rule *rule = &job->rules[ring->last.member];
    const float narrow[2] = {rule->weights[0], rule->weights[1]};
    while (ring->filled <= row)
        if (ring->filled < 0 || ring->filled >= job->grid.rows)
            zero_span(ring_row(ring, ring->filled++), 2 * ring->pitch);
        else if (rule->radius == 1 && ring->last.reach <= NEAR_REACH)
            blur_narrow_row(job, ring);
        else if (rule->radius == 1)
            blur_rows(job, ring, narrow, 1, 1);
        else
            blur_rows(job, ring, rule->weights, rule->radius,
                      int_min(int_min(WIDE_ROWS, job->grid.rows - ring->filled),
                              ring->row_mask + 1 - 2 * ring->last.reach));
}

static void start_ring(const flow_tick_job *job, ring *ring, run run) {
    const bool near = run.reach <= NEAR_REACH;
    ring->last = run;
    ring->filled = run.bottom - run.reach;
    ring->halo = near ? NEAR_HALO : round_up(run.reach, LANE_COUNT);
    // An odd number of groups keeps the rows out of each other's cache sets.
    ring->pitch = near ? NEAR_PITCH : (run.right - run.left + 2 * ring->halo) | LANE_COUNT;
    const int spare = near && job->rules[run.member].radius > 1 ? WIDE_ROWS - 1 : 0;
    for (ring->row_mask = 3; ring->row_mask < int_min(2 * run.reach + spare, near ? 15 : INT_MAX);)
        ring->row_mask = 2 * ring->row_mask + 1;
    for (int row = 0; near && row < 3 * (ring->row_mask + 1); row++)
        ring->rows[row] = ring_row(ring, row) + NEAR_HALO;
}
