// The flow's kernels on the CPU, except for the tick in open water, which is in tick.h.
#include "cpu/map.h"
#include "cpu/targets.h"
#include "cpu/tick.h"
#include "flow/exchange.h"
#include "flow/fields/kernels.h"
#include "flow/pressure.h"
#include "flow/sources.h"
#include "flow/stream.h"
#include "flow/tiles.h"

static void add_to_band(const flow_add_job *job, const flow_source *source, int member, int band) {
    const flow_grid *grid = &job->grid;
    int bottom = int_max(source->bottom, band * FLOW_TILE);
    int top = int_min(source->top, (band + 1) * FLOW_TILE);
    for (int x = source->left & -LANE_COUNT; bottom < top && x < source->right; x += LANE_COUNT) {
        float *bound = job->field.bounds + flow_tile(grid, member, x / FLOW_TILE, band);
        lane_float most = lane(*bound);
        for (int y = bottom; y < top; y++) {
            float *cell = job->field.cells + flow_cell(grid, x, y, member);
            lane_float velocity[2] = {lane_load(cell), lane_load(cell + grid->pitch)};
            flow_add_source(source, &job->current, x, y, velocity);
            for (int p = 0; p < 2; p++) {
                lane_store(cell + p * grid->pitch, flow_inside(grid, x, velocity[p]));
                most = lane_max(most, lane_abs(velocity[p]));
            }
        }
        *bound = lane_max_across(most);
    }
}

static void add_all_to_band(const void *context, int index) {
    const flow_add_job *job = context;
    const int bands = job->tile_top - job->tile_bottom;
    for (int i = 0; i < job->source_count; i++)
        add_to_band(job, &job->sources[i], index / bands, job->tile_bottom + index % bands);
}

static void launch_flow_add(device *cpu, const flow_add_job *job) {
    const int bands = (job->tile_top - job->tile_bottom) * job->grid.members;
    const int64_t tiles = (int64_t)bands * (job->tile_right - job->tile_left);
    parallel_for(tiles < SERIAL_TILES ? 1 : cpu->threads, bands, add_all_to_band, job);
}

FLOW_MAP_KERNELS(MAP_LAUNCHER)
FLOW_ROW_KERNELS(ROW_LAUNCHER)
FLOW_STRIP_KERNELS(STRIP_LAUNCHER)

void LANE_TARGET(install_flow)(kernel_table *table) {
    FLOW_MAP_KERNELS(KERNEL_INSTALL)
    FLOW_ROW_KERNELS(KERNEL_INSTALL)
    FLOW_STRIP_KERNELS(KERNEL_INSTALL)
    table->strip_lanes = STRIP_LANES;
    table->flow_add = launch_flow_add;
    table->flow_tick = launch_flow_tick;
}
