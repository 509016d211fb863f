// The flow on CUDA.
#include "cuda/tick.cuh"
#include "flow/exchange.h"
#include "flow/fields/kernels.h"
#include "flow/pressure.h"
#include "flow/sources.h"
#include "flow/stream.h"
#include "flow/tiles.h"

#include <utility>

static __global__ void __launch_bounds__(BLOCK_THREADS)
    flow_add_kernel(const __grid_constant__ flow_add_job job) {
    const flow_grid &grid = job.grid;
    const tile_thread self(grid, job.tile_left + (int)blockIdx.x,
                           job.tile_bottom + (int)blockIdx.y);
    __shared__ bool touches[BLOCK_THREADS];
    lane_float added[CELLS_PER_THREAD][2] = {};
    bool touched = false;

    // The threads test a batch of sources against the tile, and then all add those that touch it.
    for (int first = 0; first < job.source_count; first += BLOCK_THREADS) {
        const flow_source *batch = job.sources + first;
        const int count = int_min(job.source_count - first, BLOCK_THREADS);
        const flow_source &mine = batch[int_min(self.rank, count - 1)];
        touches[self.rank] = mine.left < self.left + FLOW_TILE && mine.right > self.left &&
                             mine.bottom < self.bottom + FLOW_TILE && mine.top > self.bottom;
        if (!__syncthreads_or(touches[self.rank]))
            continue;
        touched = true;
        for (int s = 0; s < count; s++)
            if (touches[s])
                self.each_cell(grid, [&](int i, int row, ptrdiff_t) {
                    flow_add_source(&batch[s], &job.current, self.column, row, added[i]);
                });
        __syncthreads();
    }
    if (!touched)
        return;
    int moving = 0;
    self.each_cell(grid, [&](int i, int, ptrdiff_t offset) {
        float *cell = job.field.cells + offset;
        moving |= store_velocity(cell, grid.pitch, lane_load(cell) + added[i][0],
                                 lane_load(cell + grid.pitch) + added[i][1]);
    });
    self.publish(job.field.bounds, moving);
}

static void launch_flow_add(device *gpu, const flow_add_job *job) {
    dim3 tiles(job->tile_right - job->tile_left, job->tile_top - job->tile_bottom,
               job->grid.members);
    launch(gpu, flow_add_kernel, tiles, dim3(FLOW_TILE, BLOCK_ROWS), *job);
}

static bool launch_flow_tick(device *gpu, flow_tick_job *job) {
    if (job->radius > 1)
        return false;
    dim3 tiles(job->grid.tile_columns, job->grid.tile_rows, job->grid.members);
    launch(gpu, flow_fused_kernel, tiles, dim3(FLOW_TILE, BLOCK_ROWS), *job);
    std::swap(job->state, job->spare);
    return true;
}

FLOW_MAP_KERNELS(MAP_LAUNCHER)
FLOW_ROW_KERNELS(ROW_LAUNCHER)
FLOW_STRIP_KERNELS(STRIP_LAUNCHER)

void install_flow_cuda(kernel_table *table) {
    FLOW_MAP_KERNELS(KERNEL_INSTALL)
    FLOW_ROW_KERNELS(KERNEL_INSTALL)
    FLOW_STRIP_KERNELS(KERNEL_INSTALL)
    table->strip_lanes = STRIP_LANES;
    table->flow_add = launch_flow_add;
    table->flow_tick = launch_flow_tick;
}
