// Tracers: foam and silt, which wakes make and the water carries.
#include "flow/flow.h"

#include <math.h>

static bool is_on(const settings *values) {
    return values->foam_rate > 0 || values->silt_rate > 0;
}

static double cost(const settings *values, double cell_size) {
    (void)values, (void)cell_size;
    return 2;
}

static void tick(wake_flow *flow) {
    const settings *values = &flow->members[0];
    const double seconds = 1 / values->tick_rate;
    flow_tracers_job job = {
        .velocity = flow->velocity.state.cells,
        .offset_scale = (float)(seconds / flow->cell_size),
        .churn_speed = (float)values->churn_speed,
        .retained = {(float)exp(-values->foam_decay * seconds),
                     (float)exp(-values->silt_decay * seconds)},
        .made = {(float)(values->foam_rate * seconds), (float)(values->silt_rate * seconds)}};
    field_find_active(flow, &flow->tracers, flow_current_reach(flow, job.offset_scale),
                      flow->velocity.state.bounds);
    job.pass = field_pass(flow, &flow->tracers);
    flow->device->run.flow_carry_tracers(flow->device, &job, flow_cells(flow));
}

const field_kind tracers_field = {.is_on = is_on, .tick = tick, .cost = cost};
