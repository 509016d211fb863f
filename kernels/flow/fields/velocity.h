// The velocity's tick in its general form, as three passes. It allows for any blur, a current and
// obstacles.
#pragma once

#include "flow/passes.h"

KERNEL void flow_blur_along(const flow_velocity_job *job, int column, int row, int member,
                            int axis) {
    const flow_pass *pass = &job->pass;
    const flow_grid *grid = &pass->grid;
    if (flow_pass_skips(pass, column, row, member))
        return;
    const flow_rule *rule = &job->rules[member];
    flow_line line = {axis ? 2 * grid->pitch : 1, axis ? row + 1 : column + LANE_COUNT,
                      axis ? grid->rows - row : grid->columns - column, nullptr,
                      axis ? grid->pitch : 1};
    if (pass->boundaries.solid)
        line.solid = pass->boundaries.solid + (row * grid->pitch + column);
    const float *cell = pass->from + flow_cell(grid, column, row, member);
    lane_float blurred[2];
    for (int p = 0; p < 2; p++)
        flow_blur_groups(cell + p * grid->pitch, line, rule->weights, rule->radius, 1, &blurred[p]);
    flow_pass_store(pass, column, row, member, PLANES_velocity, blurred);
}

KERNEL void flow_blur_up(const flow_velocity_job *job, int column, int row, int member) {
    flow_blur_along(job, column, row, member, 1);
}

KERNEL void flow_blur_across(const flow_velocity_job *job, int column, int row, int member) {
    flow_blur_along(job, column, row, member, 0);
}

// Water traced from behind an obstacle is slower than the current, which forms the obstacle's wake.
KERNEL void flow_advect(const flow_velocity_job *job, int column, int row, int member) {
    const flow_pass *pass = &job->pass;
    if (flow_pass_skips(pass, column, row, member))
        return;
    const flow_rule *rule = &job->rules[member];
    const float *cell = pass->from + flow_cell(&pass->grid, column, row, member);
    lane_float velocity[2] = {lane_load(cell), lane_load(cell + pass->grid.pitch)};
    lane_float4 upstream[2];
    const flow_place place = flow_look_upstream(
        pass, column, row, member, velocity, rule->offset_scale, -job->obstacle_drag, 0, upstream);
    for (int p = 0; p < 2; p++)
        velocity[p] =
            flow_cut(flow_advance(rule->gain, velocity[p], flow_interpolate(upstream[p], place)));
    flow_pass_store(pass, column, row, member, PLANES_velocity, velocity);
}
