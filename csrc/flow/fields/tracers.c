// Tracers: foam and silt, which wakes make and the water carries.
#include "flow/flow.h"

#include <math.h>

static bool is_on(const settings *values) {
    return values->foam_rate > 0 || values->silt_rate > 0;
}

static double cost(const settings *values, double) {
    return 2 + values->wake_waves + values->projection;
}

// Gives a job its swirls, and returns their greatest speed. Their sizes and speeds go with
// churn_speed, and their directions, lengths and periods share no multiple, so they never repeat.
static double make_swirls(const wake_flow *flow, flow_tracers_job *job) {
    const settings *values = &flow->members[0];
    const double speed = 0.28 * values->churn_speed * values->wake_turbulence * values->wake_waves;
    const double golden_angle = 2.39996323, golden_ratio = 1.61803399;
    job->swirl_count = speed > 0 ? SWIRLS : 0;
    for (int i = 0; i < job->swirl_count; i++) {
        const double wavelength = 1.8 * values->churn_speed * pow(golden_ratio, 0.7 * i);
        const double along[2] = {cos(golden_angle * i), sin(golden_angle * i)};
        double phase = flow->tick_time * 0.15 * values->churn_speed / wavelength;
        for (int axis = 0; axis < 2; axis++) {
            const double turns = along[axis] * flow->cell_size / wavelength;
            phase -= turns * flow_to_cells(flow, flow->center_cell, axis, 0);
            job->swirls[i].turns[axis] = (float)turns;
            job->swirls[i].velocity[axis] = (float)(speed * (axis ? along[0] : -along[1]));
        }
        job->swirls[i].turns[2] = (float)(phase - floor(phase));
    }
    return speed * SWIRLS;
}

static void tick(wake_flow *flow) {
    const settings *values = &flow->members[0];
    const double seconds = 1 / values->tick_rate;
    flow_tracers_job job = {
        .velocity = flow->velocity.state.cells,
        .offset_scale = (float)(seconds / flow->cell_size),
        .churn_speed = (float)values->churn_speed,
        .sharp = values->projection != 0,
        .retained = {(float)exp(-values->foam_decay * seconds),
                     (float)exp(-values->silt_decay * seconds)},
        .made = {(float)(values->foam_rate * seconds), (float)(values->silt_rate * seconds)}};
    const double swirled = ceil(make_swirls(flow, &job) * job.offset_scale);
    field_find_active(flow, &flow->tracers, flow_current_reach(flow, job.offset_scale) + swirled,
                      flow->velocity.state.bounds);
    job.pass = field_pass(flow, &flow->tracers);
    flow->device->run.flow_carry_tracers(flow->device, &job, flow_cells(flow));
}

const field_kind tracers_field = {.is_on = is_on, .tick = tick, .cost = cost};
