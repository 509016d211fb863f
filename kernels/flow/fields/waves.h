// The wake's waves, apart from their step in Fourier space: what bounds, carries and breaks them.
#pragma once

#include "flow/boundaries.h"
#include "flow/fields/table.h"

static constexpr float HIGHEST_WAVE = 1e4f; // Meters. Nothing that a real hull does comes near it.

KERNEL lane_float solid_share(const wave_bounds_job *job, int column, int row, lane_float x,
                              lane_float y) {
    lane_float4 corners[2];
    const flow_place place =
        flow_locate(&job->grid, lane_sequence(column), lane_integer(row), x, y);
    flow_gather_planes(&job->grid, job->boundaries.solid, 1, 0, place, corners);
    return flow_interpolate(corners[0], place);
}

// A current heaps water in front of an obstacle, and draws it down behind, as a hull would that
// moved against it. This is the rate of that rise, in meters a second.
KERNEL lane_float heaping_rate(const wave_bounds_job *job, int column, int row,
                               const lane_float current[2]) {
    const lane_float squared = current[0] * current[0] + current[1] * current[1],
                     speed = lane_sqrt(squared);
    const lane_float head = squared * (0.5f / GRAVITY);
    const lane_float reach = lane_clamp(head * (3.0f / job->cell_size), 3.0f, 8.0f); // Cells.
    const lane_float per_speed = reach / lane_max(speed, 1e-6f);
    const lane_float x = current[0] * per_speed, y = current[1] * per_speed;
    const lane_float ahead =
        solid_share(job, column, row, x, y) - solid_share(job, column, row, -x, -y);
    return ahead * lane_min(head / (reach * job->cell_size), 0.3f) * speed * job->obstacle_drag;
}

// Works out what each step needs of the rim, the obstacles and the current.
KERNEL void waves_find_bounds(const wave_bounds_job *job, int column, int row, int) {
    const flow_grid *grid = &job->grid;
    lane_float values[WAVE_BOUNDS], current[2];
    flow_current_of_cells(&job->boundaries.current, column, row, current);
    values[WAVE_KEPT] = lane_exp(flow_sponge(grid, column, row) * -job->rim_loss);
    values[WAVE_HEAPED] = lane(0.0f);
    if (job->boundaries.solid) {
        values[WAVE_KEPT] *= 1.0f - lane_load(job->boundaries.solid + (row * grid->pitch + column));
        if (job->boundaries.current.texels)
            values[WAVE_HEAPED] = heaping_rate(job, column, row, current) * job->seconds;
    }
    for (int axis = 0; axis < 2; axis++)
        values[WAVE_SHIFT + axis] =
            lane_clamp(current[axis] * (job->seconds / job->cell_size), -1.0f, 1.0f);
    for (int p = 0; p < WAVE_BOUNDS; p++)
        lane_store(job->bounds + flow_cell(grid, column, row, 0) + p * grid->pitch, values[p]);
}

// Moves the height and the potential with the current, along one axis and by up to a cell. Linear
// interpolation would smear a wave out within a few wavelengths, so this is cubic, biased upstream.
KERNEL void waves_carry(const wave_carry_job *job, int column, int row, int) {
    const int pitch = job->grid.pitch, step = job->axis ? PLANES_waves * pitch : 1;
    const ptrdiff_t cell = flow_cell(&job->grid, column, row, 0);
    const lane_float shift =
        lane_load(job->bounds + ((row * WAVE_BOUNDS + WAVE_SHIFT + job->axis) * pitch + column));
    for (int p = 0; p < 2; p++) {
        const float *at = job->from + cell + p * pitch;
        const lane_float upstream =
            lane_select(lane_less(0.0f, shift), lane_load(at - step), lane_load(at + step));
        lane_store(job->to + cell + p * pitch, lane_mix(lane_load(at), upstream, lane_abs(shift)) +
                                                   cubic_correction(at, step, -shift));
    }
}

// Takes the stepped height and potential into the state, and finds the crests that break.
KERNEL void waves_finish(const wave_finish_job *job, int column, int row, int) {
    const int pitch = job->grid.pitch, up = PLANES_waves * pitch;
    const ptrdiff_t cell = flow_cell(&job->grid, column, row, 0);
    const float *stepped = job->stepped + cell;
    float *state = job->state + cell;
    const lane_float raw = lane_load(stepped);
    lane_float height = raw, potential = lane_load(stepped + pitch);
    if (job->splashes) {
        float *splash = job->splashes + (row * pitch + column);
        potential -= lane_load(splash);
        lane_store(splash, lane(0.0f));
    }
    if (int_min(int_min(column, job->grid.columns - LANE_COUNT - column),
                int_min(row, job->grid.rows - 1 - row)) < job->rim) {
        const float *bounds = job->bounds + (row * WAVE_BOUNDS * pitch + column);
        const lane_float kept = lane_load(bounds + WAVE_KEPT * pitch);
        height = (height + lane_load(bounds + WAVE_HEAPED * pitch)) * kept;
        potential *= kept;
    }
    // Both are zeroed only when both are tiny, because in a wave each passes through zero while
    // the other is largest.
    const lane_mask alive = lane_less(1e-7f, lane_abs(height) + lane_abs(potential));
    height = lane_select(alive, lane_clamp(height, -HIGHEST_WAVE, HIGHEST_WAVE), 0.0f);
    potential =
        lane_select(alive, lane_clamp(potential, -1e4f * HIGHEST_WAVE, 1e4f * HIGHEST_WAVE), 0.0f);

    // At a crest, the height times the curvature is the square of the wave's steepness.
    const lane_float around = (lane_load(stepped - 1) + lane_load(stepped + 1)) +
                              (lane_load(stepped - up) + lane_load(stepped + up));
    const lane_float steepness = lane_max(height, 0.0f) * (4.0f * raw - around);
    const lane_float breaking =
        lane_saturate(lane_fma(steepness, job->breaking_scale, -WHITECAP_ONSET));
    const lane_float foam =
        lane_max(lane_load(state + WAVE_FOAM * pitch) * job->foam_retained - 1e-4f, breaking);

    lane_store(state + WAVE_RATE * pitch, (height - lane_load(state)) * job->steps_per_second);
    lane_store(state, height);
    lane_store(state + pitch, potential);
    lane_store(state + WAVE_FOAM * pitch, foam);
}
