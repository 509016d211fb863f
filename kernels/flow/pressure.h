// The projection of the velocity onto a field with no divergence, by conjugate gradients with a
// multigrid preconditioner.
//
// Divergence and gradient are central differences, so a cell's pressure is coupled to those two
// cells away. That makes four interleaved staggered grids, whose faces are the cells between, and
// every level keeps them interleaved. A face is closed in an obstacle and beside one. The pressure
// is 0 in the outermost cells, so water passes freely through the window's edge.
#pragma once

#include "flow/passes.h"
#include "flow/pressure_jobs.h"

// Two sweeps of Jacobi's method with these weights leave under a quarter of any rough error.
static constexpr float FIRST_WEIGHT = 0.562f;
static constexpr float SECOND_WEIGHT = 1.39f;
// Gives a closed basin a solution even if a current flows into it.
static constexpr float LEAST_LEAK = 1e-6f;

// A cell of a level, whose planes are `pitch` apart.
typedef struct level_cell {
    float *at;
    int pitch, up; // `up` leads to the row that is two higher.
} level_cell;

KERNEL level_cell cell_of(const pressure_level *level, int column, int row, int member) {
    const flow_grid *grid = &level->grid;
    const level_cell cell = {level->cells + flow_cell(grid, column, row, member), grid->pitch,
                             2 * grid->planes * grid->pitch};
    return cell;
}

KERNEL lane_float plane_at(level_cell cell, int plane, int offset) {
    return lane_load(cell.at + (plane * cell.pitch + offset));
}

KERNEL void set_plane(level_cell cell, int plane, lane_float value) {
    lane_store(cell.at + plane * cell.pitch, value);
}

// The matrix's row, times values at a cell and then east, west, north and south of it. Summing
// differences keeps a large, even pressure from drowning them.
KERNEL lane_float matrix_times(level_cell cell, const lane_float values[5]) {
    const lane_float faces[4] = {plane_at(cell, LEVEL_EAST, 0), plane_at(cell, LEVEL_EAST, -2),
                                 plane_at(cell, LEVEL_NORTH, 0),
                                 plane_at(cell, LEVEL_NORTH, -cell.up)};
    lane_float sum = plane_at(cell, LEVEL_LEAK, 0) * values[0];
    for (int i = 0; i < 4; i++)
        sum = lane_fma(faces[i], values[0] - values[i + 1], sum);
    return sum;
}

KERNEL void load_around(level_cell cell, int plane, lane_float values[5]) {
    const int offsets[5] = {0, 2, -2, cell.up, -cell.up};
    for (int i = 0; i < 5; i++)
        values[i] = plane_at(cell, plane, offsets[i]);
}

KERNEL lane_float matrix_times_plane(level_cell cell, int plane) {
    lane_float values[5];
    load_around(cell, plane, values);
    return matrix_times(cell, values);
}

// ---- The matrix

// 1 if a cell's velocity along an axis is free to change, and 0 if a wall fixes it.
KERNEL lane_float face_opening(const flow_pass *pass, int column, int row, int axis) {
    if (!pass->boundaries.solid)
        return lane(1.0f);
    const float *solid = pass->boundaries.solid + (row * pass->grid.pitch + column);
    const int step = axis ? pass->grid.pitch : 1;
    return 1.0f -
           lane_max(lane_load(solid), lane_max(lane_load(solid - step), lane_load(solid + step)));
}

// 1 for the cells inside the outermost ones, and otherwise 0.
KERNEL lane_float inner_share(const flow_grid *grid, int column, int row) {
    const lane_int x = lane_sequence(column);
    const lane_int to_edge =
        lane_int_min(lane_int_min(x, grid->columns - 1 - x), int_min(row, grid->rows - 1 - row));
    return lane_select(lane_int_less(0, to_edge), 1.0f, 0.0f);
}

KERNEL void pressure_find_faces(const pressure_job *job, int column, int row, int member) {
    const flow_grid *grid = &job->level.grid;
    const level_cell cell = cell_of(&job->level, column, row, member);
    const lane_float inner = inner_share(grid, column, row);
    lane_float leak = inner * LEAST_LEAK;
    for (int axis = 0; axis < 2; axis++)
        for (int side = -1; side <= 1; side += 2) {
            const int x = side * !axis, y = side * axis;
            const lane_float open = inner * face_opening(&job->pass, column + x, row + y, axis);
            const lane_float coupled = open * inner_share(grid, column + 2 * x, row + 2 * y);
            leak += open - coupled;
            if (side > 0)
                set_plane(cell, LEVEL_EAST + axis, coupled);
        }
    set_plane(cell, LEVEL_LEAK, leak);
}

// One of the four cells of the finer level that make up a coarse cell. `x` and `y` are 0 or 1.
KERNEL lane_float child_of(const pressure_job *job, int plane, int column, int row, int member,
                           int x, int y) {
    const int first = column & ~1,
              fine_row = int_min(2 * row - (row & 1) + 2 * y, job->level.grid.rows);
    const level_cell cell = cell_of(&job->level, 2 * first, fine_row, member);
    const lane_int across = lane_sequence(column - first);
    return lane_pick(cell.at + plane * cell.pitch, across * 2 - (across & 1) + 2 * x);
}

KERNEL lane_float sum_of_children(const pressure_job *job, int plane, int column, int row,
                                  int member) {
    lane_float sum = lane(0.0f);
    for (int i = 0; i < 4; i++)
        sum += child_of(job, plane, column, row, member, i & 1, i >> 1);
    return flow_inside(&job->coarse.grid, column, sum);
}

KERNEL void pressure_coarsen_faces(const pressure_job *job, int column, int row, int member) {
    const level_cell cell = cell_of(&job->coarse, column, row, member);
    for (int axis = 0; axis < 2; axis++) {
        const int plane = LEVEL_EAST + axis;
        const lane_float both = child_of(job, plane, column, row, member, 1, 1) +
                                child_of(job, plane, column, row, member, !axis, axis);
        set_plane(cell, plane, flow_inside(&job->coarse.grid, column, 0.5f * both));
    }
    set_plane(cell, LEVEL_LEAK,
              sum_of_children(job, LEVEL_LEAK, column, row, member) * job->weight);
}

KERNEL void pressure_find_diagonal(const pressure_job *job, int column, int row, int member) {
    const level_cell cell = cell_of(&job->level, column, row, member);
    const lane_float alone[5] = {lane(1.0f), lane(0.0f), lane(0.0f), lane(0.0f), lane(0.0f)};
    const lane_float diagonal = matrix_times(cell, alone);
    set_plane(cell, LEVEL_INVERSE,
              lane_select(lane_less(0.01f, diagonal), 1.0f / lane_max(diagonal, 0.01f), 0.0f));
}

// ---- The velocity

// A cell's velocity along an axis. In a closed face it holds back the current.
KERNEL lane_float face_velocity(const pressure_job *job, int column, int row, int member,
                                int axis) {
    const flow_pass *pass = &job->pass;
    const lane_float own = lane_load(pass->from + flow_cell(&pass->grid, column, row, member) +
                                     axis * pass->grid.pitch);
    const lane_mask closed = lane_less(face_opening(pass, column, row, axis), 0.5f);
    if (!lane_any(closed))
        return own;
    lane_float current[2];
    flow_current_of_cells(&pass->boundaries.current, column, row, current);
    return lane_select(closed, current[axis] * -job->obstacle_drag, own);
}

KERNEL void pressure_find_divergence(const pressure_job *job, int column, int row, int member) {
    const level_cell cell = cell_of(&job->level, column, row, member);
    const lane_mask has_pressure = lane_less(0.0f, plane_at(cell, LEVEL_INVERSE, 0));
    if (!lane_any(has_pressure)) {
        set_plane(cell, LEVEL_RESIDUAL, lane(0.0f));
        return;
    }
    const lane_float inflow = (face_velocity(job, column - 1, row, member, 0) -
                               face_velocity(job, column + 1, row, member, 0)) +
                              (face_velocity(job, column, row - 1, member, 1) -
                               face_velocity(job, column, row + 1, member, 1));
    set_plane(cell, LEVEL_RESIDUAL, lane_select(has_pressure, inflow, 0.0f));
}

KERNEL void pressure_subtract(const pressure_job *job, int column, int row, int member) {
    if (flow_pass_skips(&job->pass, column, row, member))
        return;
    const level_cell cell = cell_of(&job->level, column, row, member);
    lane_float velocity[2];
    for (int axis = 0; axis < 2; axis++) {
        const int step = axis ? cell.up / 2 : 1;
        const lane_float rise =
            plane_at(cell, LEVEL_PRESSURE, step) - plane_at(cell, LEVEL_PRESSURE, -step);
        velocity[axis] = flow_cut(face_velocity(job, column, row, member, axis) -
                                  rise * face_opening(&job->pass, column, row, axis));
    }
    flow_pass_store(&job->pass, column, row, member, PLANES_velocity, velocity);
}

// ---- Multigrid

KERNEL lane_float relaxed(level_cell cell, const lane_float values[5], float weight) {
    const lane_float defect = plane_at(cell, LEVEL_RESIDUAL, 0) - matrix_times(cell, values);
    return lane_fma(defect, plane_at(cell, LEVEL_INVERSE, 0) * weight, values[0]);
}

// Both sweeps at once, since the first, from a guess of 0, needs no neighbors.
KERNEL void pressure_relax_from_zero(const pressure_job *job, int column, int row, int member) {
    const level_cell cell = cell_of(&job->level, column, row, member);
    lane_float values[5], inverses[5];
    load_around(cell, LEVEL_RESIDUAL, values);
    load_around(cell, LEVEL_INVERSE, inverses);
    for (int i = 0; i < 5; i++)
        values[i] *= inverses[i] * FIRST_WEIGHT;
    set_plane(cell, LEVEL_GUESS, relaxed(cell, values, SECOND_WEIGHT));
}

KERNEL void pressure_relax(const pressure_job *job, int column, int row, int member) {
    const level_cell cell = cell_of(&job->level, column, row, member);
    lane_float values[5];
    load_around(cell, job->from, values);
    set_plane(cell, job->to,
              relaxed(cell, values, job->from == LEVEL_GUESS ? FIRST_WEIGHT : SECOND_WEIGHT));
}

KERNEL void pressure_find_defect(const pressure_job *job, int column, int row, int member) {
    const level_cell cell = cell_of(&job->level, column, row, member);
    set_plane(cell, LEVEL_SCRATCH,
              plane_at(cell, LEVEL_RESIDUAL, 0) - matrix_times_plane(cell, LEVEL_GUESS));
}

KERNEL void pressure_restrict(const pressure_job *job, int column, int row, int member) {
    set_plane(cell_of(&job->coarse, column, row, member), LEVEL_RESIDUAL,
              sum_of_children(job, LEVEL_SCRATCH, column, row, member));
}

// Interpolates the coarse guess linearly, but not toward a neighbor that lies behind a wall.
KERNEL void pressure_prolong(const pressure_job *job, int column, int row, int member) {
    const int first = column & ~3;
    const level_cell cell = cell_of(&job->level, column, row, member);
    const level_cell parent = cell_of(&job->coarse, first / 2, (row & ~3) / 2 + (row & 1), member);
    const float *guess = parent.at + LEVEL_GUESS * parent.pitch;
    const lane_int across = lane_sequence(column - first), own = (across >> 2) * 2 + (across & 1);
    const lane_float nearest = lane_pick(guess, own);
    const lane_float beside = lane_pick(guess - 2, own + (across & 2) * 2);
    const lane_float above = lane_pick(guess + (row & 2 ? parent.up : -parent.up), own);
    const lane_float open_beside =
        lane_select(lane_int_less(0, across & 2), plane_at(cell, LEVEL_EAST, 0),
                    plane_at(cell, LEVEL_EAST, -2));
    const lane_float open_above = plane_at(cell, LEVEL_NORTH, row & 2 ? 0 : -cell.up);
    const lane_float correction =
        nearest + 0.25f * (open_beside * (beside - nearest) + open_above * (above - nearest));
    const lane_mask has_pressure = lane_less(0.0f, plane_at(cell, LEVEL_INVERSE, 0));
    set_plane(cell, LEVEL_GUESS,
              plane_at(cell, LEVEL_GUESS, 0) + lane_select(has_pressure, correction, 0.0f));
}

// ---- Conjugate gradients

KERNEL float *band_row(const pressure_job *job, int member, int band) {
    return job->bands + (ptrdiff_t)(member * PRESSURE_BANDS + band) * job->level.grid.pitch;
}

// Sums a band's terms of the dot product `to`. For the curvature, it also stores the matrix times
// the direction.
KERNEL void pressure_multiply(const pressure_job *job, int column, int band, int member) {
    const int rows = job->level.grid.rows;
    lane_float sum = lane(0.0f);
    for (int row = band * rows / PRESSURE_BANDS; row < (band + 1) * rows / PRESSURE_BANDS; row++) {
        const level_cell cell = cell_of(&job->level, column, row, member);
        if (job->to == DOT_CURVATURE) {
            const lane_float product = matrix_times_plane(cell, LEVEL_DIRECTION);
            set_plane(cell, LEVEL_SCRATCH, product);
            sum = lane_fma(product, plane_at(cell, LEVEL_DIRECTION, 0), sum);
        } else {
            sum = lane_fma(plane_at(cell, LEVEL_RESIDUAL, 0), plane_at(cell, LEVEL_GUESS, 0), sum);
        }
    }
    lane_store(band_row(job, member, band) + column, sum);
}

// A row kernel, which finishes that dot product for a member.
KERNEL void pressure_total(const pressure_job *job, int member) {
    float *sums = band_row(job, member, 0), *dots = job->dots + member * DOT_COUNT;
    ROW_EACH(column, job->level.grid.columns) {
        lane_float sum = lane(0.0f);
        for (int band = 0; band < PRESSURE_BANDS; band++)
            sum += lane_load(band_row(job, member, band) + column);
        lane_store(sums + column, sum);
    }
    row_barrier();
    ROW_EACH(only, 1) {
        float total = 0.0f;
        for (int column = 0; column < job->level.grid.columns; column++)
            total += sums[column];
        if (job->to == DOT_RESIDUAL)
            dots[DOT_LAST_RESIDUAL] = dots[DOT_RESIDUAL];
        dots[job->to] = total;
    }
}

// The residual's dot product over another, or 0 once nothing is left to solve.
KERNEL float residual_over(const pressure_job *job, int member, int other) {
    const float *dots = job->dots + member * DOT_COUNT;
    return dots[other] > 1e-30f && dots[other] < INFINITY ? dots[DOT_RESIDUAL] / dots[other] : 0.0f;
}

KERNEL void pressure_turn(const pressure_job *job, int column, int row, int member) {
    const level_cell cell = cell_of(&job->level, column, row, member);
    lane_float direction = plane_at(cell, LEVEL_GUESS, 0);
    if (!job->first)
        direction = lane_fma(plane_at(cell, LEVEL_DIRECTION, 0),
                             residual_over(job, member, DOT_LAST_RESIDUAL), direction);
    set_plane(cell, LEVEL_DIRECTION, direction);
}

KERNEL void pressure_advance(const pressure_job *job, int column, int row, int member) {
    const level_cell cell = cell_of(&job->level, column, row, member);
    const float step = residual_over(job, member, DOT_CURVATURE);
    const lane_float before = job->first ? lane(0.0f) : plane_at(cell, LEVEL_PRESSURE, 0);
    set_plane(cell, LEVEL_PRESSURE, lane_fma(plane_at(cell, LEVEL_DIRECTION, 0), step, before));
    set_plane(cell, LEVEL_RESIDUAL,
              lane_fma(plane_at(cell, LEVEL_SCRATCH, 0), -step, plane_at(cell, LEVEL_RESIDUAL, 0)));
}
