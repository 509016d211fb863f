// What lets the velocity keep its eddies: advection that hardly smears, and vorticity confinement.
#pragma once

#include "flow/passes.h"

// Advects at the same speed as flow_advect, with no averaging.
KERNEL void flow_advect_cubic(const flow_velocity_job *job, int column, int row, int member) {
    const flow_pass *pass = &job->pass;
    const flow_rule *rule = &job->rules[member];
    const int pitch = pass->grid.pitch;
    const float *cell = pass->from + flow_cell(&pass->grid, column, row, member);
    lane_float velocity[2] = {lane_load(cell), lane_load(cell + pitch)};
    if (flow_pass_skips(pass, column, row, member))
        return;
    lane_float4 near[2];
    const flow_place place =
        flow_look_upstream(pass, column, row, member, velocity, 0.5f * rule->offset_scale,
                           -job->obstacle_drag, 0, near);
    flow_interpolate_sharply(pass, column, row, member, place, near, velocity);
    for (int p = 0; p < 2; p++)
        velocity[p] = flow_cut(velocity[p] * (2.0f * rule->gain));
    flow_pass_store(pass, column, row, member, PLANES_velocity, velocity);
}

// The curl at a cell, times two cells' width.
KERNEL lane_float curl_at(const float *cell, int pitch) {
    return (lane_load(cell + pitch + 1) - lane_load(cell + pitch - 1)) -
           (lane_load(cell + 2 * pitch) - lane_load(cell - 2 * pitch));
}

// Vorticity confinement (Steinhoff and Underhill 1994) pushes the water around the peaks of its
// curl. Unbounded, it feeds itself. Here a cell may gain only a part of the energy that the tick's
// decay and blur took, so the water still comes to rest.
KERNEL void flow_confine(const flow_velocity_job *job, int column, int row, int member) {
    const flow_pass *pass = &job->pass;
    if (flow_pass_skips(pass, column, row, member))
        return;
    const flow_rule *rule = &job->rules[member];
    const int pitch = pass->grid.pitch;
    const float *cell = pass->from + flow_cell(&pass->grid, column, row, member);
    const lane_float u = lane_load(cell), v = lane_load(cell + pitch), curl = curl_at(cell, pitch);
    const lane_float x = lane_abs(curl_at(cell + 1, pitch)) - lane_abs(curl_at(cell - 1, pitch));
    const lane_float y =
        lane_abs(curl_at(cell + 2 * pitch, pitch)) - lane_abs(curl_at(cell - 2 * pitch, pitch));
    const lane_float squared = u * u + v * v;
    const lane_float push = curl * lane_min(lane_sqrt(squared) * rule->confinement, 0.25f) /
                            lane_sqrt(x * x + y * y + 1e-20f);
    lane_float pushed[2] = {u + y * push, v - x * push};
    const lane_float allowed =
        squared + squared * rule->spare_energy[0] + curl * curl * rule->spare_energy[1];
    const lane_float share = lane_sqrt(
        lane_min(allowed / (pushed[0] * pushed[0] + pushed[1] * pushed[1] + 1e-20f), 1.0f));
    for (int p = 0; p < 2; p++)
        pushed[p] = flow_cut(pushed[p] * share);
    flow_pass_store(pass, column, row, member, PLANES_velocity, pushed);
}
