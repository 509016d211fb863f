// The velocity that moving things leave in the water. It diffuses, advects itself, and decays.
#include "flow/flow.h"

#include <math.h>

// The most that `vorticity` gives back of the energy that decay and blur take.
static constexpr double RESTORED = 0.8;

static bool is_on(const settings *) {
    return true;
}

// The variance of one tick's blur, in cells squared.
static double blur_variance(const settings *values, double cell_size) {
    return 2 * values->blur / (values->tick_rate * cell_size * cell_size);
}

static double blur_radius(double variance) {
    return variance <= 0.5 ? 1 : ceil(4 * sqrt(variance));
}

static wake_status check(const settings *values, double cell_size) {
    return flow_check_reach("blur", values->blur, blur_radius(blur_variance(values, cell_size)),
                            FLOW_MAX_RADIUS, cell_size);
}

static double cost(const settings *values, double cell_size) {
    return 2 + blur_radius(blur_variance(values, cell_size)) / 2 + 2 * (values->vorticity > 0) +
           values->projection * (6 + 8 * values->projection_cycles);
}

static double extra_floats(const settings *values) {
    return values->projection * (LEVEL_PLANES + COARSE_LEVEL_PLANES);
}

static wake_status prepare(wake_flow *flow) {
    return flow->members[0].projection != 0 ? flow_prepare_projection(flow) : WAKE_OK;
}

static flow_rule make_rule(const settings *values, double cell_size) {
    const double variance = blur_variance(values, cell_size);
    flow_rule rule = {
        .offset_scale = (float)(values->advection / (values->tick_rate * cell_size)),
        .gain = (float)(exp(-values->decay / values->tick_rate) / 2),
        .confinement = (float)(0.05 * values->vorticity / (values->tick_rate * cell_size)),
        // Blur takes `variance` of energy for each unit of curl^2, in cells.
        .spare_energy = {(float)fmin(RESTORED * 2 * values->decay / values->tick_rate, 1),
                         (float)(RESTORED * fmin(variance, 1) / 4)},
        .radius = (int)blur_radius(variance),
        .weights = {(float)(1 - variance), (float)(variance / 2)}};
    if (rule.radius > 1) {
        double sum = 0;
        for (int i = -rule.radius; i <= rule.radius; i++)
            sum += exp(-i * i / (2 * variance));
        for (int i = 0; i <= rule.radius; i++)
            rule.weights[i] = (float)(exp(-i * i / (2 * variance)) / sum);
    }
    return rule;
}

wake_status flow_upload_rules(wake_flow *flow) {
    TRY(buffer_reserve(flow->device, &flow->rules, sizeof(flow_rule) * (size_t)flow->grid.members));
    flow->blur_radius = 1;
    flow->offset_scale = 0;
    flow->confines = false;
    for (int member = 0; member < flow->grid.members; member++) {
        const flow_rule rule = make_rule(&flow->members[member], flow->cell_size);
        flow->device->operations->upload(flow->device, (flow_rule *)flow->rules.memory + member,
                                         &rule, sizeof rule);
        flow->blur_radius = int_max(flow->blur_radius, rule.radius);
        flow->offset_scale = fmaxf(flow->offset_scale, rule.offset_scale);
        flow->confines |= rule.confinement > 0;
    }
    flow->rules_stale = false;
    return WAKE_OK;
}

// False if the back end has no fused kernel for these settings.
static bool tick_open_water(wake_flow *flow) {
    flow_field *field = &flow->velocity;
    flow_tick_job job = {.grid = flow->grid,
                         .state = field->state,
                         .spare = field->spare,
                         .nearby = field->nearby,
                         .skips = flow->members[0].skip_tiles != 0,
                         .rules = flow->rules.memory,
                         .radius = flow->blur_radius};
    const bool done = flow->device->run.flow_tick(flow->device, &job);
    field->state = job.state;
    field->spare = job.spare;
    return done;
}

static void tick(wake_flow *flow) {
    device *device = flow->device;
    const bool has_current = flow->fastest_current > 0,
               has_obstacles = flow->obstacles.texels.memory;
    flow_velocity_job job = {.rules = flow->rules.memory,
                             .obstacle_drag = (float)flow->members[0].obstacle_drag};
    // Pressure reaches everywhere at once, and an obstacle in a current makes a wake in still
    // water. Then no tile can be skipped.
    const bool projects = flow->members[0].projection != 0;
    const double reach = projects || (has_current && has_obstacles && job.obstacle_drag > 0)
                             ? INFINITY
                             : flow->blur_radius + flow_current_reach(flow, flow->offset_scale);
    field_find_active(flow, &flow->velocity, reach, nullptr);
    if (!has_current && !has_obstacles && !projects && !flow->confines && tick_open_water(flow))
        return;
    void (*const passes[])(struct device *, const flow_velocity_job *, item_count) = {
        device->run.flow_blur_up, device->run.flow_blur_across,
        projects ? device->run.flow_advect_cubic : device->run.flow_advect,
        device->run.flow_confine};
    for (int i = 0; i < 3 + flow->confines; i++) {
        job.pass = field_pass(flow, &flow->velocity);
        passes[i](device, &job, flow_cells(flow));
    }
    if (projects)
        flow_project(flow);
}

const field_kind velocity_field = {
    .is_on = is_on,
    .check = check,
    .prepare = prepare,
    .extra_floats = extra_floats,
    .tick = tick,
    .cost = cost,
    .sources = {[SOURCE_SPLAT] = SOURCE_SPLAT, [SOURCE_STIR] = SOURCE_STIR}};
