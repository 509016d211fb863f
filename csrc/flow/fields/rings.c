// Rings: small waves of one speed, which drops and hulls send out.
#include "flow/flow.h"

#include <math.h>

enum { MAX_STEPS = 64 }; // Substeps in a tick.

// The cells that a ring may travel in a step. The stencil is stable up to about 0.8.
static constexpr double COURANT_NUMBER = 0.7;

static bool is_on(const settings *values) {
    return values->rings != 0;
}

static double cells_per_tick(const settings *values, double cell_size) {
    return values->ring_speed / (values->tick_rate * cell_size);
}

static double steps_per_tick(const settings *values, double cell_size) {
    return ceil(cells_per_tick(values, cell_size) / COURANT_NUMBER);
}

static wake_status check(const settings *values, double cell_size) {
    return flow_check_reach("ring_speed", values->ring_speed,
                            ceil(cells_per_tick(values, cell_size)),
                            floor(MAX_STEPS * COURANT_NUMBER), cell_size);
}

static double cost(const settings *values, double cell_size) {
    return 2 + steps_per_tick(values, cell_size);
}

static void tick(wake_flow *flow) {
    const settings *values = &flow->members[0];
    const double cells = cells_per_tick(values, flow->cell_size);
    const int steps = (int)steps_per_tick(values, flow->cell_size);
    const double seconds = 1 / (values->tick_rate * steps);
    flow_rings_job job = {.seconds = (float)seconds,
                          .cells = (float)(cells / steps),
                          .retained = (float)exp(-values->ring_decay * seconds)};
    field_find_active(flow, &flow->rings, steps, nullptr);
    for (int step = 0; step < steps; step++) {
        job.pass = field_pass(flow, &flow->rings);
        flow->device->run.flow_spread_rings(flow->device, &job, flow_cells(flow));
    }
}

const field_kind rings_field = {
    .is_on = is_on,
    .check = check,
    .tick = tick,
    .cost = cost,
    .sources = {[SOURCE_STIR] = SOURCE_HULL, [SOURCE_DROP] = SOURCE_DROP}};
