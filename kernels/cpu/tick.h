// The tick in open water on the CPU, in one pass. Each thread works along runs of moving tiles.
#pragma once

#include "cpu/advect.h"
#include "devices/device.h"
#include "devices/threads.h"

enum {
    SERIAL_TILES = 16, // Below this, waking the threads costs more than it saves.
    CACHED_TILES = 64  // The two velocity buffers of this many tiles fit a core's L2 cache.
};

// What is the same for the whole tick.
typedef struct tick_plan {
    const flow_tick_job *job;
    float fastest; // The largest velocity component.
    int run_tiles;
    int strips, stacks, bands; // A task is a stack of `bands` bands in one strip.
} tick_plan;

static void tick_run(const tick_plan *plan, run run, ring *ring) {
    const flow_tick_job *job = plan->job;
    const struct run last = ring->last;
    if (last.member != run.member || last.top != run.bottom || last.left != run.left ||
        last.right != run.right || last.reach < run.reach)
        start_ring(job, ring, run);
    run.reach = ring->last.reach;
    ring->last = run;

    const int tiles = (run.right - run.left) / FLOW_TILE;
    lane_float most[RUN_CELLS / FLOW_TILE];
    zero_span((float *)most, tiles * LANE_COUNT);
    if (run.reach <= NEAR_REACH)
        advect_near(job, ring, most);
    else
        advect_far(job, ring, most);
    for (int i = 0; i < tiles; i++)
        job->spare.bounds[run.tile + i] = lane_max_across(flow_cut(most[i]));
}

// Zeroes what an earlier tick left in the spare buffer.
static void clear_run(const flow_tick_job *job, run run) {
    for (int row = run.bottom; row < run.top; row++) {
        float *cell = flow_row(&job->grid, job->spare.cells, run.member, row) + run.left;
        for (int p = 0; p < 2; p++)
            zero_span(cell + p * job->grid.pitch, run.right - run.left);
    }
    job->spare.bounds[run.tile] = 0.0f;
}

// How many cells away a trace may read: its rounded length plus one. The 1.0001 allows for
// rounding, which is the only way that a blur can raise the largest component.
static int reach_of(const flow_rule *rule, float fastest) {
    const float cells = fastest * rule->offset_scale * 1.0001f + 0.5f;
    return cells < (float)FAR_REACH ? (int)cells + 1 : FAR_REACH + 1;
}

// Whether a three-tap blur brings any motion into a still tile from the cells that touch it.
// Dilation goes by whole tiles, so it marks a border of tiles that mostly stay still.
static bool is_touched(const flow_tick_job *job, int member, int band, int tile) {
    const flow_grid *grid = &job->grid;
    const int bottom = band * FLOW_TILE, rows = int_min(FLOW_TILE, grid->rows - bottom);
    const float *cells = flow_row(grid, job->state.cells, member, bottom) + tile * FLOW_TILE;
    const ptrdiff_t pitch = grid->pitch;
    for (ptrdiff_t p = 0; p < 2; p++)
        for (int x = 0; x < FLOW_TILE; x += LANE_COUNT)
            if (lane_any(
                    lane_less(0.0f, lane_abs(lane_load(cells + (p - 2) * pitch + x)) +
                                        lane_abs(lane_load(cells + (2 * rows + p) * pitch + x)))))
                return true;
    const float *bound = job->state.bounds + flow_tile(grid, member, tile, band);
    for (int side = -1; side <= 1; side += 2) {
        const float *column = cells + (side < 0 ? -1 : FLOW_TILE);
        // If the neighboring tile is still, only the two diagonal cells need checking.
        const bool moves =
            tile + side >= 0 && tile + side < grid->tile_columns && bound[side] > 0.0f;
        for (ptrdiff_t row = -1; row <= rows; row += moves ? 1 : rows + 1)
            if (column[2 * row * pitch] != 0.0f || column[(2 * row + 1) * pitch] != 0.0f)
                return true;
    }
    return false;
}

// Ticks the tiles of one band, from `first` up to a run's length further.
static void tick_strip(const tick_plan *plan, int member, int band, int first, ring *ring) {
    const flow_tick_job *job = plan->job;
    const flow_grid *grid = &job->grid;
    const int last = int_min(first + plan->run_tiles, grid->tile_columns);
    const int band_tile = flow_tile(grid, member, 0, band);
    float *nearby = job->nearby + band_tile;
    for (int tile = first; tile < last && job->skips && job->rules[member].radius == 1; tile++)
        if (nearby[tile] > 0.0f && job->state.bounds[band_tile + tile] == 0.0f &&
            !is_touched(job, member, band, tile))
            nearby[tile] = 0.0f;
    for (int start = first, end; start < last; start = end) {
        float fastest = nearby[start];
        for (end = start + 1; fastest > 0.0f && end < last && nearby[end] > 0.0f; end++)
            fastest = fastest > nearby[end] ? fastest : nearby[end];
        const run run = {
            .member = member,
            .left = start * FLOW_TILE,
            .right = end * FLOW_TILE,
            .bottom = band * FLOW_TILE,
            .top = int_min((band + 1) * FLOW_TILE, grid->rows),
            .tile = band_tile + start,
            .reach = reach_of(&job->rules[member], fastest < INFINITY ? fastest : plan->fastest)};
        if (fastest > 0.0f)
            tick_run(plan, run, ring);
        else if (job->spare.bounds[run.tile] > 0.0f)
            clear_run(job, run);
    }
}

// Measures the largest component of each tile whose bound is infinite. NaN counts as infinite.
static void measure_bounds(const void *context, int index) {
    const flow_tick_job *job = context;
    const flow_grid *grid = &job->grid;
    const int member = index / grid->tile_rows, band = index % grid->tile_rows;
    const int top = int_min((band + 1) * FLOW_TILE, grid->rows);
    for (int tile = 0; tile < grid->tile_columns; tile++) {
        float *bound = job->state.bounds + flow_tile(grid, member, tile, band);
        if (*bound < INFINITY)
            continue;
        lane_int bits = {};
        const float *cells = flow_row(grid, job->state.cells, member, 0) + tile * FLOW_TILE;
        for (ptrdiff_t plane = 2 * band * FLOW_TILE; plane < 2 * top; plane++)
            for (int x = 0; x < FLOW_TILE; x += LANE_COUNT)
                bits = lane_int_max(
                    bits, lane_bits(lane_abs(lane_load(cells + plane * grid->pitch + x))));
        *bound = lane_max_across(lane_min(lane_from_bits(bits), INFINITY));
    }
}

static float largest_bound(const flow_grid *grid, const float *bounds, int member) {
    lane_float most = lane(0.0f);
    for (int row = 0; row < grid->tile_rows; row++)
        for (int column = 0; column < grid->tile_columns; column += LANE_COUNT)
            most = lane_max(
                most, lane_select(lane_int_less(lane_sequence(column), grid->tile_columns),
                                  lane_load(bounds + flow_tile(grid, member, column, row)), 0.0f));
    return lane_max_across(most);
}

static int64_t count_moving(const flow_tick_job *job) {
    int64_t count = 0;
    const int end = flow_tile(&job->grid, job->grid.members, 0, 0);
    for (int tile = 0; tile < end; tile += LANE_COUNT)
        count += __builtin_popcount(lane_mask_bits(lane_less(0.0f, lane_load(job->nearby + tile))));
    return count;
}

static void run_task(const void *context, int task) {
    const tick_plan *plan = context;
    const int stack = task / plan->strips, start = stack % plan->stacks * plan->bands;
    ring ring;
    ring.last = (run){.member = -1};
    for (int band = start; band < int_min(start + plan->bands, plan->job->grid.tile_rows); band++)
        tick_strip(plan, stack / plan->stacks, band, task % plan->strips * plan->run_tiles, &ring);
}

// Splits the tick into tasks, each with enough bands to pay for filling the ring buffer. A dense
// field that fits the threads' caches is evenly loaded, so it needs only one task per thread.
static void share_out(tick_plan *plan, int reach, int64_t moving_tiles, int threads) {
    const flow_grid *grid = &plan->job->grid;
    const bool cached = moving_tiles <= CACHED_TILES * threads;
    const bool dense =
        moving_tiles == (int64_t)grid->members * grid->tile_rows * grid->tile_columns;
    const int shares = threads * (cached && dense ? 1 : 4);
    plan->strips = (grid->tile_columns + plan->run_tiles - 1) / plan->run_tiles;
    plan->bands = int_min(reach <= NEAR_REACH ? 4 : 16,
                          (grid->members * grid->tile_rows * plan->strips + shares - 1) / shares);
    plan->stacks = (grid->tile_rows + plan->bands - 1) / plan->bands;
    parallel_for(threads, grid->members * plan->stacks * plan->strips, run_task, plan);
}

static bool launch_flow_tick(device *cpu, flow_tick_job *job) {
    const flow_grid *grid = &job->grid;
    const int64_t moving_tiles = count_moving(job);
    const int threads = moving_tiles < SERIAL_TILES ? 1 : cpu->threads;
    tick_plan plan = {.job = job};
    bool measured = false;
    int reach = 0;
    for (int member = 0; member < grid->members; member++) {
        if (!measured && largest_bound(grid, job->state.bounds, member) == INFINITY) {
            parallel_for(threads, grid->members * grid->tile_rows, measure_bounds, job);
            measured = true;
        }
        const float fastest = largest_bound(grid, job->state.bounds, member);
        plan.fastest = fmaxf(plan.fastest, fastest);
        reach = int_max(reach, reach_of(&job->rules[member], fastest));
    }
    for (int member = 0; member < grid->members && measured; member++)
        reach = int_max(reach, reach_of(&job->rules[member], plan.fastest));
    if (reach > FAR_REACH)
        return false;
    plan.run_tiles = longest_run(reach, job->radius) / FLOW_TILE;

    share_out(&plan, reach, moving_tiles, threads);
    const field_buffer result = job->spare;
    job->spare = job->state;
    job->state = result;
    return true;
}
