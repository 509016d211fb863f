// A block owns a tile of the flow, and a thread every BLOCK_ROWS-th cell of a column of it.
#pragma once

#include "cuda/launch.cuh"
#include "flow/cells.h"

#include <cmath>

enum {
    BLOCK_ROWS = 8,
    BLOCK_THREADS = FLOW_TILE * BLOCK_ROWS,
    CELLS_PER_THREAD = FLOW_TILE / BLOCK_ROWS,
};

// A thread's place in its tile.
struct tile_thread {
    int member, tile, left, bottom, column, rank;

    __device__ tile_thread(const flow_grid &grid, int tile_column, int tile_row)
        : member((int)blockIdx.z), tile(flow_tile(&grid, member, tile_column, tile_row)),
          left(tile_column * FLOW_TILE), bottom(tile_row * FLOW_TILE),
          column(left + (int)threadIdx.x), rank((int)(threadIdx.y * FLOW_TILE + threadIdx.x)) {}

    __device__ explicit tile_thread(const flow_grid &grid)
        : tile_thread(grid, (int)blockIdx.x, (int)blockIdx.y) {}

    __device__ int row(int index) const { return bottom + index * BLOCK_ROWS + (int)threadIdx.y; }

    // Calls visit(i, row, offset of the cell from cell 0) for each of the thread's cells.
    template <typename Visit> __device__ void each_cell(const flow_grid &grid, Visit visit) const {
#pragma unroll
        for (int i = 0; i < CELLS_PER_THREAD; i++) {
            if (column < grid.columns && row(i) < grid.rows)
                visit(i, row(i), flow_cell(&grid, column, row(i), member));
        }
    }

    // The GPU's kernels only ask whether a tile moves, so a moving tile's bound is infinity.
    __device__ void publish(float *bounds, int moving) const {
        moving = __syncthreads_or(moving);
        if (rank == 0)
            bounds[tile] = moving ? INFINITY : 0.0f;
    }
};

// Stores a velocity, and returns bits that are all zero if the cell is still.
KERNEL int store_velocity(float *cell, int pitch, lane_float u, lane_float v) {
    lane_store(cell, u);
    lane_store(cell + pitch, v);
    return lane_int_first(lane_bits(u) | lane_bits(v));
}
