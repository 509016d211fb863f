// How a flow goes through time and space: the clock, the tick, and the moving window.
#include "flow/flow.h"

#include <math.h>

static const double MAX_STEP = 3600;

// In cells squared, for one tick.
static double blur_variance(const settings *values, double cell_size) {
    return 2 * values->blur / (values->tick_rate * cell_size * cell_size);
}

static double blur_radius(double variance) {
    return variance <= 0.5 ? 1 : ceil(4 * sqrt(variance));
}

wake_status flow_check_blur(const settings *values, double cell_size) {
    double radius = blur_radius(blur_variance(values, cell_size));
    if (radius <= FLOW_MAX_RADIUS)
        return WAKE_OK;
    return fail(WAKE_ERROR_VALUE,
                "a blur of %g would reach %.0f cells of %g m in a tick, and the limit is %d: lower "
                "blur or the resolution, or raise tick_rate",
                values->blur, radius, cell_size, FLOW_MAX_RADIUS);
}

static flow_rule make_rule(const settings *values, double cell_size) {
    const double variance = blur_variance(values, cell_size);
    flow_rule rule = {.offset_scale = (float)(values->advection / (values->tick_rate * cell_size)),
                      .retained = (float)exp(-values->decay / values->tick_rate),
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

static wake_status refresh_rules(wake_flow *flow) {
    const int members = flow->storage.grid.members;
    TRY(buffer_reserve(flow->device, &flow->rules, sizeof(flow_rule) * (size_t)members));
    flow->blur_radius = 1;
    for (int member = 0; member < members; member++) {
        flow_rule rule = make_rule(&flow->members[member], flow->storage.cell_size);
        flow->device->operations->upload(flow->device, (flow_rule *)flow->rules.memory + member,
                                         &rule, sizeof rule);
        flow->blur_radius = rule.radius > flow->blur_radius ? rule.radius : flow->blur_radius;
    }
    flow->rules_stale = false;
    return WAKE_OK;
}

static void survey(wake_flow *flow, flow_survey_job job) {
    job.grid = flow->storage.grid;
    job.bounds = flow->storage.state.bounds;
    flow->device->run.flow_survey(
        flow->device, &job,
        (item_count){job.grid.tile_columns, job.grid.tile_rows, job.grid.members});
}

static wake_status remember(wake_flow *flow) {
    const size_t bytes = flow_field_bytes(&flow->storage.grid);
    TRY(buffer_reserve(flow->device, &flow->history.cells, bytes));
    flow->device->operations->copy(flow->device, flow->history.cells.memory,
                                   flow_state_buffer(flow)->memory, bytes);
    flow->history.center_cell[0] = flow->center_cell[0];
    flow->history.center_cell[1] = flow->center_cell[1];
    return WAKE_OK;
}

static wake_status tick(wake_flow *flow, bool keep_history) {
    flow_storage *storage = &flow->storage;
    bool splatted = false;
    if (flow->rules_stale)
        TRY(refresh_rules(flow));
    if (keep_history)
        TRY(remember(flow));
    TRY(flow_add_waiting(flow, &splatted));
    // An impulse is no trend: carrying it on would overshoot.
    flow->history.valid = keep_history && !splatted;

    const int reach = round_up(flow->blur_radius, FLOW_TILE) / FLOW_TILE;
    survey(flow, (flow_survey_job){.nearby = storage->nearby,
                                   .left = -reach,
                                   .bottom = -reach,
                                   .right = reach,
                                   .top = reach,
                                   .least = flow->members[0].skip_tiles != 0 ? 0.0f : 1e-20f});
    flow_tick_job job = {.grid = storage->grid,
                         .state = storage->state,
                         .spare = storage->spare,
                         .nearby = storage->nearby,
                         .rules = flow->rules.memory,
                         .radius = flow->blur_radius};
    flow->device->run.flow_tick(flow->device, &job);
    storage->state = job.state;
    storage->spare = job.spare;
    flow->ticks++;
    return WAKE_OK;
}

wake_status flow_step(wake_flow *flow, double seconds, tick_hook *hook, void *context) {
    TRY(check_range("the time step", seconds, 0, MAX_STEP));
    if (seconds == 0)
        return WAKE_OK;
    // Lets steps that add up to a tick, but for rounding, run it.
    const double slack = 1e-6;
    const double rate = flow->members[0].tick_rate;
    const double before = flow->remainder, total = before + seconds * rate;
    const int due = (int)floor(total + slack);
    flow->history.wanted |= hook && total - due > slack;
    if (due > 0)
        flow_reclaim(flow);
    for (int i = 0; i < due; i++) {
        if (hook)
            TRY(hook(context, (i - before) / rate));
        TRY(tick(flow, flow->history.wanted && i == due - 1));
    }
    flow->remainder = total - due;
    return device_status(flow->device);
}

wake_status wake_flow_step(wake_flow *flow, double seconds) {
    return flow_step(flow, seconds, NULL, NULL);
}

wake_status wake_flow_set_center(wake_flow *flow, double x, double y) {
    flow_storage *storage = &flow->storage;
    const flow_grid *grid = &storage->grid;
    const double center[2] = {x, y};
    TRY(check_ranges("center", center, 2, -WORLD_LIMIT, WORLD_LIMIT));

    flow_move_job job = {*grid, storage->state, storage->spare, storage->moved, {0, 0}};
    int low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        double cell = rint(center[axis] / storage->cell_size);
        double all = axis == 0 ? grid->columns : grid->rows;
        job.shift[axis] = (int)fmin(fmax(cell - flow->center_cell[axis], -all), all);
        low[axis] = (int)floor((double)job.shift[axis] / FLOW_TILE);
        high[axis] = (int)ceil((double)job.shift[axis] / FLOW_TILE);
        flow->center[axis] = center[axis];
        flow->center_cell[axis] = cell;
    }
    if (job.shift[0] == 0 && job.shift[1] == 0)
        return WAKE_OK;

    flow_reclaim(flow);
    survey(flow, (flow_survey_job){.nearby = storage->moved,
                                   .left = low[0],
                                   .bottom = low[1],
                                   .right = high[0],
                                   .top = high[1]});
    flow->device->run.flow_move(flow->device, &job,
                                (item_count){grid->columns, grid->rows, grid->members});
    flow->device->operations->copy(flow->device, job.to.bounds, storage->moved,
                                   sizeof(float) * flow_tile_count(grid));
    storage->state = job.to;
    storage->spare = job.from;
    return device_status(flow->device);
}

flow_view flow_view_from(const wake_flow *flow, const double camera[2]) {
    const flow_storage *storage = &flow->storage;
    flow_view view = {.grid = storage->grid,
                      .cells_per_meter = (float)(1 / storage->cell_size),
                      .cells = {storage->state.cells}};
    if (flow->history.valid && flow->remainder > 1e-6) {
        view.cells[1] = flow_first_cell(&storage->grid, flow->history.cells.memory);
        view.lead = (float)flow->remainder;
    }
    for (int axis = 0; axis < 2; axis++) {
        view.camera[0][axis] = (float)flow_to_cells(flow, flow->center_cell, axis, camera[axis]);
        view.camera[1][axis] =
            (float)flow_to_cells(flow, flow->history.center_cell, axis, camera[axis]);
    }
    return view;
}
