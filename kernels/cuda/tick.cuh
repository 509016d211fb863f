// The fused tick, for three-tap blurs in open water. A block blurs a window around its tile into
// shared memory, and advects from there. A sample that falls outside the window blurs its own four
// cells, so the host never needs to know how fast the water is.
#pragma once

#include "cuda/tiles.cuh"
#include "flow/tick.h"

enum {
    // The window starts this many cells before the tile, so that the cells which its blur reads
    // start on a 16-byte boundary.
    HALO = 3,
    SPAN = FLOW_TILE + 8,
    PATCH = 4, // A thread blurs a square of this many cells a side, in one plane.
    PATCHES = SPAN / PATCH,
};

struct alignas(float4) tile_window {
    float cells[2][SPAN][SPAN];
};

// Hides from the compiler how a global address was computed. nvcc would otherwise repeat the 64-bit
// arithmetic for each address that is derived from it.
template <typename Float> KERNEL Float *computed_once(Float *address) {
#if defined(__CUDA_ARCH__)
    asm("" : "+l"(address));
    __builtin_assume(__isGlobal(address));
#endif
    return address;
}

// True for a tile with nothing to do, after zeroing what an earlier tick left in the spare buffer.
static __device__ bool skip_still_tile(const flow_tick_job &job, const tile_thread &self) {
    if (job.nearby[self.tile] > 0.0f)
        return false;
    if (job.spare.bounds[self.tile] > 0.0f) {
        self.each_cell(job.grid, [&](int, int, ptrdiff_t offset) {
            store_velocity(job.spare.cells + offset, job.grid.pitch, lane(0.0f), lane(0.0f));
        });
        self.publish(job.spare.bounds, 0);
    }
    return true;
}

static __device__ bool in_grid(const flow_grid &grid, int column, int row) {
    return (unsigned)column < (unsigned)grid.columns && (unsigned)row < (unsigned)grid.rows;
}

// The three-tap blur of the middle of nine cells, whose rows are `stride` apart.
static __device__ __forceinline__ float blur_nine(const float *middle, int stride,
                                                  const float *weights) {
    float columns[3];
    for (int i = 0; i < 3; i++)
        columns[i] = flow_blur(middle + i - 1, stride, 1, 1, weights, 1).value;
    return flow_blur(columns + 1, 1, 1, 1, weights, 1).value;
}

// Blurs the patch that starts at (column, row) into a window. The zero border of the grid stands
// for all that lies outside it, so the loads need no tests.
static __device__ __forceinline__ void blur_patch(const flow_grid &grid, const float *plane,
                                                  int column, int row, const float *weights,
                                                  bool at_edge, float *window) {
    plane = computed_once(plane + column - 1);
    float cells[PATCH + 2][PATCH + 2], blurred[PATCH][PATCH];
#pragma unroll
    for (int y = 0; y < PATCH + 2; y++) {
        const int held = int_min(int_max(row + y - 1, -1), grid.rows);
        const float *first = plane + held * 2 * grid.pitch;
        const float4 four = *reinterpret_cast<const float4 *>(first);
        const float2 two = *reinterpret_cast<const float2 *>(first + 4);
        const float loaded[] = {four.x, four.y, four.z, four.w, two.x, two.y};
        memcpy(cells[y], loaded, sizeof loaded);
    }
#pragma unroll
    for (int i = 0; i < PATCH * PATCH; i++)
        blurred[i / PATCH][i % PATCH] =
            blur_nine(&cells[i / PATCH + 1][i % PATCH + 1], PATCH + 2, weights);
    if (at_edge) {
#pragma unroll
        for (int i = 0; i < PATCH * PATCH; i++)
            if (!in_grid(grid, column + i % PATCH, row + i / PATCH))
                blurred[i / PATCH][i % PATCH] = 0.0f;
    }
#pragma unroll
    for (int y = 0; y < PATCH; y++)
        *reinterpret_cast<float4 *>(window + y * SPAN) = {blurred[y][0], blurred[y][1],
                                                          blurred[y][2], blurred[y][3]};
}

// The blurred velocity upstream of a cell, from the grid itself.
KERNEL void sample_far(const flow_tick_job &job, int column, int row, const lane_float velocity[2],
                       lane_float upstream[2]) {
    const flow_grid &grid = job.grid;
    const flow_rule &rule = job.rules[blockIdx.z];
    const float *cells = flow_row(&grid, job.state.cells, (int)blockIdx.z, 0);
    const flow_place place = flow_trace(&grid, rule.offset_scale, column, row, velocity);
#pragma unroll
    for (int p = 0; p < 2; p++) {
        float around[4][4];
#pragma unroll
        for (int i = 0; i < 16; i++) {
            const int y = int_min(int_max(place.row.value + i / 4 - 1, -1), grid.rows);
            around[i / 4][i % 4] = cells[(2 * y + p) * grid.pitch + place.column.value + i % 4 - 1];
        }
        auto corner = [&](int x, int y) {
            const bool inside = in_grid(grid, place.column.value + x, place.row.value + y);
            return lane(inside ? blur_nine(&around[y + 1][x + 1], 4, rule.weights) : 0.0f);
        };
        upstream[p] =
            flow_interpolate({corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1)}, place);
    }
}

// One of a thread's cells, and how far back it traces.
struct traced_cell {
    int at[2]; // In the window.
    lane_float blurred[2], offset[2];
    bool near = true; // Whether its sample falls in the window. False for NaN.

    traced_cell() = default;

    __device__ traced_cell(const tile_window &window, int index, float offset_scale)
        : at{(int)threadIdx.x + HALO, (int)threadIdx.y + HALO + index * BLOCK_ROWS} {
        for (int p = 0; p < 2; p++) {
            blurred[p] = lane(window.cells[p][at[1]][at[0]]);
            offset[p] = flow_offset(blurred[p], offset_scale);
            const float half = 0.5f * (SPAN - 1);
            const float start = (float)(HALO + p * index * BLOCK_ROWS - TRACE_BIAS) - half;
            const float from_middle =
                offset[p].value + ((float)(p ? threadIdx.y : threadIdx.x) + start);
            near &= fabsf(from_middle) < half - 0.01f; // The margin allows for rounding.
        }
    }

    __device__ void sample_near(const tile_window &window, lane_float upstream[2]) const {
        const flow_place place = flow_split(offset[0], offset[1]);
        lane_float4 corners[2];
        lane_gather_cells(&window.cells[0][0][0], SPAN * SPAN, SPAN, -1,
                          place.column + (at[0] - TRACE_BIAS), place.row + (at[1] - TRACE_BIAS),
                          corners);
        for (int p = 0; p < 2; p++)
            upstream[p] = flow_interpolate(corners[p], place);
    }

    __device__ int store(float *cell, int pitch, float gain, const lane_float upstream[2]) const {
        return store_velocity(cell, pitch, flow_cut(flow_advance(gain, blurred[0], upstream[0])),
                              flow_cut(flow_advance(gain, blurred[1], upstream[1])));
    }
};

// The slow path, for a thread with a cell that is outside the grid or traces out of the window.
RARE_KERNEL int advect_with_care(const flow_tick_job &job, const tile_window &window) {
    const tile_thread self(job.grid);
    const flow_rule &rule = job.rules[self.member];
    int moving = 0;
#pragma unroll 1
    for (int i = 0; i < CELLS_PER_THREAD; i++) {
        const int row = self.row(i);
        if (!in_grid(job.grid, self.column, row))
            break;
        const traced_cell cell(window, i, rule.offset_scale);
        lane_float upstream[2];
        if (cell.near)
            cell.sample_near(window, upstream);
        else
            sample_far(job, self.column, row, cell.blurred, upstream);
        moving |= cell.store(flow_row(&job.grid, job.spare.cells, self.member, row) + self.column,
                             job.grid.pitch, rule.gain, upstream);
    }
    return moving;
}

static __global__ void flow_fused_kernel(const __grid_constant__ flow_tick_job job) {
    const flow_grid &grid = job.grid;
    const tile_thread self(grid);
    const flow_rule &rule = job.rules[self.member];
    const float offset_scale = rule.offset_scale, gain = rule.gain;
    const float weights[2] = {rule.weights[0], rule.weights[1]};
    if (skip_still_tile(job, self))
        return;
    __shared__ tile_window window;
    if (self.rank < 2 * PATCHES * PATCHES) {
        const int left = self.left - HALO, bottom = self.bottom - HALO;
        const unsigned rank = (unsigned)self.rank;
        const int x = (int)(rank % PATCHES) * PATCH, y = (int)(rank / PATCHES % PATCHES) * PATCH;
        const int p = (int)(rank / (PATCHES * PATCHES));
        const bool at_edge =
            !in_grid(grid, left, bottom) || !in_grid(grid, left + SPAN - 1, bottom + SPAN - 1);
        blur_patch(grid, flow_row(&grid, job.state.cells, self.member, 0) + p * grid.pitch,
                   left + x, bottom + y, weights, at_edge, &window.cells[p][y][x]);
    }
    __syncthreads();

    traced_cell cells[CELLS_PER_THREAD];
    bool plain = in_grid(grid, self.column, self.row(CELLS_PER_THREAD - 1));
    int moving = 0;
#pragma unroll
    for (int i = 0; i < CELLS_PER_THREAD; i++) {
        cells[i] = traced_cell(window, i, offset_scale);
        plain &= cells[i].near;
    }
    if (plain) {
        float *first =
            computed_once(flow_row(&grid, job.spare.cells, self.member, self.row(0)) + self.column);
#pragma unroll
        for (int i = 0; i < CELLS_PER_THREAD; i++) {
            lane_float upstream[2];
            cells[i].sample_near(window, upstream);
            moving |=
                cells[i].store(first + i * BLOCK_ROWS * 2 * grid.pitch, grid.pitch, gain, upstream);
        }
    } else {
        moving = advect_with_care(job, window);
    }
    self.publish(job.spare.bounds, moving);
}
