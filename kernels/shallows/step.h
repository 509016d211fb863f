// One step of a tile, by Stelling and Duinmeijer's (2003) staggered scheme, which conserves volume
// and momentum. Its three passes go through scratch memory, so the grid is read and written once.
//
// Flows are in meters of depth that cross a face in the step.
#pragma once

#include "lanes/lanes.h"
#include "shallows/jobs.h"

// A step takes at most this share of a cell's water. So no depth is negative, and what is left is
// never so little that the momentum which it lost could fling it.
static constexpr float MOST_OUTFLOW = 2.0f / 3;

// On a steeper bed, water is pulled as on this slope. Otherwise a film that falls into a pool would
// push the whole pool with the height of the cliff.
static constexpr float STEEPEST_SLOPE = 1.0f;

enum {
    SCRATCH_PITCH = (SHALLOWS_TILE_COLUMNS + 3 + LANE_COUNT - 1) / LANE_COUNT * LANE_COUNT,
    SCRATCH_SLACK = LANE_COUNT
};

// Along an axis, a cell has a lower face and an upper one.
enum { LOWER, UPPER };

typedef struct tile_scratch {
    // From two cells before the tile to one after it: what leaves each cell by each face.
    float outflows[2][2][(SHALLOWS_TILE_ROWS + 3) * SCRATCH_PITCH + SCRATCH_SLACK];
    // From one cell before the tile to one after it. The momentum along each axis flows through
    // the cells' centers along that axis, and through their southwest corners across it.
    float gained[(SHALLOWS_TILE_ROWS + 2) * SCRATCH_PITCH];
    float through_center[2][(SHALLOWS_TILE_ROWS + 2) * SCRATCH_PITCH];
    float through_corner[2][(SHALLOWS_TILE_ROWS + 2) * SCRATCH_PITCH];
    float fastest;
    bool is_stepped;
} tile_scratch;

// A tile of one copy of the planes. The pointers are to its first cell.
typedef struct tile_cells {
    const float *bed;
    float *depth, *velocity[2], *residual;
    int strides[2];
    int columns, rows; // Those that lie within the grid.
} tile_cells;

KERNEL tile_cells cells_of_tile(const shallows_grid *grid, int copy, int tile_column,
                                int tile_row) {
    const int left = tile_column * SHALLOWS_TILE_COLUMNS, bottom = tile_row * SHALLOWS_TILE_ROWS;
    const int first = bottom * grid->pitch + left;
    const tile_cells cells = {grid->bed + first,
                              shallows_plane(grid, copy, SHALLOWS_DEPTH) + first,
                              {shallows_plane(grid, copy, SHALLOWS_VELOCITY) + first,
                               shallows_plane(grid, copy, SHALLOWS_VELOCITY + 1) + first},
                              shallows_residuals(grid) + first,
                              {1, grid->pitch},
                              int_min(grid->columns - left, SHALLOWS_TILE_COLUMNS),
                              int_min(grid->rows - bottom, SHALLOWS_TILE_ROWS)};
    return cells;
}

KERNEL int scratch_stride(int axis) {
    return axis ? SCRATCH_PITCH : 1;
}

// The smaller of two slopes, or 0 if their signs differ.
KERNEL lane_float minmod(lane_float a, lane_float b) {
    return lane_max(lane_min(a, b), lane_min(lane_max(a, b), 0.0f));
}

// How many cells to follow a slope toward a face. It is less than a half, because the water that
// crosses the face during the step starts upstream of it. Without that, fast flows grow ripples.
KERNEL lane_float reach_of_slopes(const tile_cells *from, float per_speed, int cell) {
    const lane_float speed = lane_abs(lane_load(from->velocity[0] + cell)) +
                             lane_abs(lane_load(from->velocity[1] + cell));
    return lane_fma(speed, -0.5f * per_speed, 0.5f);
}

KERNEL void store_outflows(tile_scratch *scratch, int x, int y, lane_float flows[2][2]) {
    for (int face = 0; face < 4; face++)
        lane_store(scratch->outflows[face / 2][face % 2] + (y + 2) * SCRATCH_PITCH + x + 2,
                   flows[face / 2][face % 2]);
}

KERNEL void find_outflows(const tile_cells *from, float per_speed, int x, int y,
                          tile_scratch *scratch) {
    const int cell = y * from->strides[1] + x;
    const lane_float depth = lane_load(from->depth + cell), bed = lane_load(from->bed + cell);
    lane_float slopes[2], speeds[2][2], flows[2][2] = {};
    if (!lane_any(lane_less(0.0f, depth))) {
        store_outflows(scratch, x, y, flows);
        return;
    }
    // As in Hancock's method, the faces see the depth as it will be during the step. The divergence
    // counts in full, for the velocities' half too. With less, waves grow on any current.
    lane_float falling = lane(0.0f);
    for (int axis = 0; axis < 2; axis++) {
        const int stride = from->strides[axis];
        slopes[axis] = minmod(depth - lane_load(from->depth + cell - stride),
                              lane_load(from->depth + cell + stride) - depth);
        for (int side = LOWER; side <= UPPER; side++)
            speeds[axis][side] = lane_load(from->velocity[axis] + cell + side * stride) * per_speed;
        falling =
            lane_fma(slopes[axis] * 0.25f, speeds[axis][UPPER] + speeds[axis][LOWER], falling);
        falling = lane_fma(depth, speeds[axis][UPPER] - speeds[axis][LOWER], falling);
    }
    // Without a floor, water that runs off a peak on every side would seem gone, and never leave.
    const lane_float soon = lane_max(depth - falling, 0.5f * depth);
    for (int axis = 0; axis < 2; axis++)
        for (int side = LOWER; side <= UPPER; side++) {
            // Only the water near the top of a step in the bed can pass over it.
            const lane_float above =
                depth + (bed - lane_load(from->bed + cell + (2 * side - 1) * from->strides[axis]));
            const lane_float at_face = lane_fma(slopes[axis], side == UPPER ? 0.5f : -0.5f, soon);
            const lane_float crossed = side == UPPER ? speeds[axis][side] : -speeds[axis][side];
            flows[axis][side] =
                lane_max(crossed, 0.0f) * lane_max(lane_min(above + above, at_face), 0.0f);
        }
    const lane_float all =
        (flows[0][LOWER] + flows[0][UPPER]) + (flows[1][LOWER] + flows[1][UPPER]);
    const lane_mask too_much = lane_less(MOST_OUTFLOW * depth, all);
    if (lane_any(too_much)) {
        const lane_float share = lane_select(too_much, MOST_OUTFLOW * depth / all, 1.0f);
        for (int face = 0; face < 4; face++)
            flows[face / 2][face % 2] *= share;
    }
    store_outflows(scratch, x, y, flows);
}

// The flow through the lower face of a cell of the outflows.
KERNEL lane_float flow_through(const tile_scratch *scratch, int axis, int at) {
    return lane_load(scratch->outflows[axis][UPPER] + at - scratch_stride(axis)) -
           lane_load(scratch->outflows[axis][LOWER] + at);
}

// A flow times the velocity that it carries from upstream, half way from `before` to the next.
KERNEL lane_float carried(lane_float flow, lane_float reach, const float *before, int stride) {
    const lane_float a = lane_load(before - stride), b = lane_load(before),
                     c = lane_load(before + stride), d = lane_load(before + 2 * stride);
    const lane_mask forward = lane_less(0.0f, flow);
    const lane_float slope = minmod(c - b, lane_select(forward, b - a, d - c));
    return lane_fma(lane_abs(flow) * reach, slope, flow * lane_select(forward, b, c));
}

// The flows of momentum are left doubled, since each is of the sum of two flows.
KERNEL void find_fluxes(const tile_cells *from, float per_speed, int x, int y,
                        tile_scratch *scratch) {
    const int cell = y * from->strides[1] + x, at = (y + 2) * SCRATCH_PITCH + x + 2;
    const int to = at - SCRATCH_PITCH - 1;
    const lane_float reach = reach_of_slopes(from, per_speed, cell);
    lane_float gained[2];
    for (int axis = 0; axis < 2; axis++) {
        const int across = 1 - axis;
        const lane_float lower = flow_through(scratch, axis, at),
                         upper = flow_through(scratch, axis, at + scratch_stride(axis)),
                         beside = flow_through(scratch, axis, at - scratch_stride(across));
        gained[axis] = lower - upper;
        lane_store(scratch->through_center[axis] + to,
                   carried(lower + upper, reach, from->velocity[axis] + cell, from->strides[axis]));
        lane_store(scratch->through_corner[across] + to,
                   carried(lower + beside, reach,
                           from->velocity[across] + cell - from->strides[axis],
                           from->strides[axis]));
    }
    lane_store(scratch->gained + to, gained[0] + gained[1]);
}

// x^(-4/3) for a positive x, within 0.05%: a guess at its inverse cube root from its exponent, and
// a series in what that guess misses by.
KERNEL lane_float inverse_four_thirds(lane_float x) {
    const lane_float guess = lane_from_bits(
        lane_to_int(lane_fma(lane_to_float(lane_bits(x)), -1.0f / 3, (float)0x54a2fa8c)));
    const lane_float cube = guess * guess * guess, miss = lane_fma(-x, cube, 1.0f);
    const lane_float series =
        lane_fma(lane_fma(lane_fma(miss, 140.0f / 81, 14.0f / 9), miss, 4.0f / 3), miss, 1.0f);
    return cube * guess * series;
}

typedef struct step_constants {
    float per_speed; // The cells that 1 m/s crosses in the step.
    float drag, steepest, dry_depth, speed_limit, rain;
} step_constants;

// The new velocity through a cell's lower face.
KERNEL lane_float face_velocity(const tile_cells *from, const step_constants *step,
                                const tile_scratch *scratch, int axis, int cell, int at) {
    const int across = 1 - axis, stride = from->strides[axis], before = at - scratch_stride(axis);
    const lane_float old_lower = lane_load(from->depth + cell - stride),
                     old_upper = lane_load(from->depth + cell);
    const lane_float lower = old_lower + lane_load(scratch->gained + before),
                     upper = old_upper + lane_load(scratch->gained + at);
    if (!lane_any(lane_less(step->dry_depth, lane_max(lower, upper))))
        return lane(0.0f);
    const lane_float rise = lane_load(from->bed + cell) - lane_load(from->bed + cell - stride);
    const lane_float velocity = lane_load(from->velocity[axis] + cell);
    const lane_float lost =
        (lane_load(scratch->through_center[axis] + at) -
         lane_load(scratch->through_center[axis] + before)) +
        (lane_load(scratch->through_corner[axis] + at + scratch_stride(across)) -
         lane_load(scratch->through_corner[axis] + at));
    const lane_float head =
        lane_clamp((upper - lower) + rise, -step->steepest - lower, upper + step->steepest);
    const lane_float both = lower + upper;
    const lane_float momentum = lane_fma(both * (-GRAVITY * step->per_speed), head,
                                         lane_fma(velocity, old_lower + old_upper, -lost));
    // How far the surface upstream is above the higher bed.
    const lane_float opening = lane_select(lane_less(0.0f, momentum), lower - lane_max(rise, 0.0f),
                                           upper + lane_min(rise, 0.0f));
    // A stream that runs into much deeper water spends its speed in eddies.
    lane_float inertia = lane_fma(lane_max(lane_fma(opening, -4.0f, both), 0.0f),
                                  lane_abs(velocity) * step->per_speed, both);
    if (step->drag > 0.0f) {
        const lane_float sideways =
            0.5f * (lane_load(from->velocity[across] + cell + from->strides[across]) +
                    lane_load(from->velocity[across] + cell - stride));
        const lane_float speed = lane_sqrt(lane_fma(velocity, velocity, sideways * sideways));
        inertia *= lane_fma(speed * step->drag,
                            inverse_four_thirds(lane_max(opening, step->dry_depth)), 1.0f);
    }
    // Tiny momenta are dropped, since they would decay into slow denormals.
    const lane_mask flows =
        lane_less(step->dry_depth, opening) & lane_less(1e-15f, lane_abs(momentum));
    return lane_select(flows, lane_clamp(momentum / inertia, -step->speed_limit, step->speed_limit),
                       0.0f);
}

// Kahan's summation, so that a trickle into a deep pool is not lost to rounding.
KERNEL lane_float new_depth(const tile_cells *from, int cell, lane_float gained) {
    const lane_float depth = lane_load(from->depth + cell),
                     change = gained + lane_load(from->residual + cell);
    const lane_float sum = lane_max(depth + change, 0.0f);
    lane_store(from->residual + cell, change - (sum - depth));
    return sum;
}

// Stores a cell. Returns the speed of its fastest wave, or 0 if it is dry and still.
KERNEL lane_float store_cell(const tile_cells *to, int x, int y, lane_float depth,
                             lane_float velocity[2], float dry_depth) {
    const int cell = y * to->strides[1] + x;
    if (x + LANE_COUNT > to->columns) {
        const lane_mask inside = lane_int_less(lane_sequence(x), to->columns);
        depth = lane_select(inside, depth, 0.0f);
        for (int axis = 0; axis < 2; axis++)
            velocity[axis] = lane_select(inside, velocity[axis], 0.0f);
    }
    lane_store(to->depth + cell, depth);
    for (int axis = 0; axis < 2; axis++)
        lane_store(to->velocity[axis] + cell, velocity[axis]);
    return lane_abs(velocity[0]) + lane_abs(velocity[1]) +
           lane_select(lane_less(dry_depth, depth), lane_sqrt(GRAVITY * depth), 0.0f);
}

KERNEL bool is_near_water(const shallows_grid *grid, int copy, int tile_column, int tile_row) {
    bool wet = false;
    for (int y = int_max(tile_row - 1, 0); y < int_min(tile_row + 2, grid->tile_rows); y++)
        for (int x = int_max(tile_column - 1, 0); x < int_min(tile_column + 2, grid->tile_columns);
             x++)
            wet |= grid->tiles[y * grid->tile_columns + x].speeds[copy] > 0.0f;
    return wet;
}

// Stores the greatest of all the speeds that a tile's threads have found.
KERNEL void publish_speed(tile_scratch *scratch, lane_float fastest, float *speed) {
    lane_raise(&scratch->fastest, fastest);
    row_barrier();
    if (BLOCK_LEADER)
        *speed = scratch->fastest;
}

KERNEL void shallows_step(const shallows_job *job, int tile_column, int tile_row,
                          tile_scratch *scratch) {
    const shallows_grid *grid = &job->grid;
    const float seconds = grid->clock->seconds;
    if (seconds == 0.0f)
        return;
    const int copy = grid->clock->current;
    const step_constants step = {
        seconds / grid->cell_size, seconds * job->friction, STEEPEST_SLOPE * grid->cell_size,
        grid->dry_depth,           job->speed_limit,        seconds * job->rain};
    shallows_tile *tile = &grid->tiles[tile_row * grid->tile_columns + tile_column];
    if (BLOCK_LEADER) {
        const bool wet = step.rain > 0.0f || is_near_water(grid, copy, tile_column, tile_row);
        scratch->is_stepped = wet || tile->steps_left > 0;
        scratch->fastest = tile->speeds[!copy] = 0.0f;
        tile->steps_left = wet ? 2 : int_max(tile->steps_left - 1, 0);
    }
    row_barrier();
    if (!scratch->is_stepped)
        return;
    const tile_cells from = cells_of_tile(grid, copy, tile_column, tile_row),
                     to = cells_of_tile(grid, !copy, tile_column, tile_row);
    TILE_EACH(x, y, -2, SHALLOWS_TILE_COLUMNS + 3, from.rows + 3) {
        const int next = y * from.strides[1] + x + SHALLOWS_TILE_COLUMNS + SHALLOWS_MARGIN_COLUMNS;
        lane_prefetch(from.bed, next);
        lane_prefetch(from.depth, next);
        lane_prefetch(from.velocity[0], next);
        lane_prefetch(from.velocity[1], next);
        find_outflows(&from, step.per_speed, x, y, scratch);
    }
    row_barrier();
    TILE_EACH(x, y, -1, SHALLOWS_TILE_COLUMNS + 2, from.rows + 2) {
        const int cell = y * from.strides[1] + x;
        lane_prefetch(to.residual, cell);
        lane_prefetch(to.depth, cell);
        lane_prefetch(to.velocity[0], cell);
        lane_prefetch(to.velocity[1], cell);
        find_fluxes(&from, step.per_speed, x, y, scratch);
    }
    row_barrier();
    lane_float fastest = lane(0.0f);
    TILE_EACH(x, y, 0, SHALLOWS_TILE_COLUMNS, from.rows) {
        const int cell = y * from.strides[1] + x, at = (y + 1) * SCRATCH_PITCH + x + 1;
        lane_float velocity[2] = {face_velocity(&from, &step, scratch, 0, cell, at),
                                  face_velocity(&from, &step, scratch, 1, cell, at)};
        fastest = lane_max(
            fastest, store_cell(&to, x, y,
                                new_depth(&from, cell, lane_load(scratch->gained + at) + step.rain),
                                velocity, step.dry_depth));
    }
    publish_speed(scratch, fastest, &tile->speeds[!copy]);
}

// Finds a tile's speed after the caller has written to it. What is out of range is brought within.
KERNEL void shallows_survey(const shallows_job *job, int tile_column, int tile_row,
                            tile_scratch *scratch) {
    const shallows_grid *grid = &job->grid;
    const int copy = grid->clock->current;
    shallows_tile *tile = &grid->tiles[tile_row * grid->tile_columns + tile_column];
    if (BLOCK_LEADER) {
        scratch->fastest = 0.0f;
        tile->steps_left = 2;
    }
    row_barrier();
    const tile_cells cells = cells_of_tile(grid, copy, tile_column, tile_row);
    lane_float fastest = lane(0.0f);
    TILE_EACH(x, y, 0, SHALLOWS_TILE_COLUMNS, cells.rows) {
        const int cell = y * cells.strides[1] + x;
        lane_float velocity[2];
        for (int axis = 0; axis < 2; axis++)
            velocity[axis] = lane_clamp(lane_load(cells.velocity[axis] + cell), -job->speed_limit,
                                        job->speed_limit);
        lane_store(cells.residual + cell, lane(0.0f));
        const lane_float depth =
            lane_clamp(lane_load(cells.depth + cell), 0.0f, SHALLOWS_MOST_DEPTH);
        fastest = lane_max(fastest, store_cell(&cells, x, y, depth, velocity, grid->dry_depth));
    }
    publish_speed(scratch, fastest, &tile->speeds[copy]);
}
