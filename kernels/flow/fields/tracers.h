// Tracers: foam and silt, from 0 to 1, which wakes make and the water carries.
#pragma once

#include "flow/passes.h"

// How strongly a wake churns the water, from 0 in still water to 1 at `churn_speed`.
KERNEL lane_float flow_churn(const lane_float wake[2], float churn_speed) {
    return lane_saturate((wake[0] * wake[0] + wake[1] * wake[1]) *
                         (1.0f / (churn_speed * churn_speed)));
}

// Adds eddies that are too small and too many for the flow to simulate. They have no divergence.
KERNEL void add_swirls(const flow_tracers_job *job, int column, int row, lane_float velocity[2]) {
    const lane_float x = lane_to_float(lane_sequence(column));
    LANE_KEEP_LOOP
    for (int i = 0; i < job->swirl_count; i++) {
        const swirl *swirl = &job->swirls[i];
        // Two parabolas are near enough to a sine, and give the same bits on every back end.
        const lane_float phase =
            lane_fraction(x * swirl->turns[0] + ((float)row * swirl->turns[1] + swirl->turns[2])) -
            0.5f;
        const lane_float wave = phase * (8.0f - 16.0f * lane_abs(phase));
        for (int axis = 0; axis < 2; axis++)
            velocity[axis] += wave * swirl->velocity[axis];
    }
}

KERNEL void flow_carry_tracers(const flow_tracers_job *job, int column, int row, int member) {
    const flow_pass *pass = &job->pass;
    if (flow_pass_skips(pass, column, row, member))
        return;
    lane_float wake[2];
    flow_load_velocity(&pass->grid, job->velocity, column, row, member, wake);
    lane_float carrying[2] = {wake[0], wake[1]};
    add_swirls(job, column, row, carrying);
    lane_float4 upstream[2];
    const flow_place place = flow_look_upstream(pass, column, row, member, carrying,
                                                job->offset_scale, 0.0f, 0, upstream);
    // Foam goes with the square of the churn, so a gentle wake lifts silt but makes little foam.
    const lane_float churn = flow_churn(wake, job->churn_speed);
    const lane_float made[2] = {churn * churn, churn};
    lane_float amounts[2] = {flow_interpolate(upstream[0], place),
                             flow_interpolate(upstream[1], place)};
    if (job->sharp)
        flow_interpolate_sharply(pass, column, row, member, place, upstream, amounts);
    for (int p = 0; p < 2; p++)
        amounts[p] =
            flow_cut(lane_min(amounts[p] * job->retained[p] + made[p] * job->made[p], 1.0f));
    flow_pass_store(pass, column, row, member, PLANES_tracers, amounts);
}
