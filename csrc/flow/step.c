// How a flow goes through time and space: the clock, and the moving window.
#include "flow/flow.h"

#include <math.h>

static constexpr double MAX_STEP = 3600;

// These limit the work that a step queues on a GPU, since an interrupt has to wait for that work.
enum { MAX_QUEUED_TICKS = 240, MAX_QUEUED_CELLS = 1 << 29 };

// A field rotates 2 buffers of cells and 3 of bounds, so after a multiple of 6 ticks the next batch
// has the same addresses.
enum { BATCH_TICKS = 24 };

// Allocates all that the ticks need, so that running out of memory cannot stop one halfway.
static wake_status prepare_ticks(wake_flow *flow, const tick_hook *hook) {
    TRY(flow_reserve_sources(flow, hook ? hook->sources : 0));
    TRY(flow_refresh_boundaries(flow));
    TRY(flow_prepare_fields(flow));
    if (flow->history.wanted)
        TRY(buffer_reserve(flow->device, &flow->history.cells, field_bytes(&flow->grid)));
    flow_begin_change(flow);
    return WAKE_OK;
}

// A GPU replays a batch quickly only if it is the same as an earlier one. A hook's work can differ
// from tick to tick, so with a hook each tick is submitted on its own.
static wake_status pause_between_ticks(wake_flow *flow, const tick_hook *hook, int done) {
    const int cells = flow->grid.columns * flow->grid.rows * flow->grid.members;
    if (hook || done % BATCH_TICKS == 0)
        flow->device->operations->submit(flow->device);
    if (done % int_max(int_min(MAX_QUEUED_CELLS / cells, MAX_QUEUED_TICKS), 1) == 0)
        TRY(wake_flow_synchronize(flow));
    return device_poll(flow->device);
}

static void save_history(wake_flow *flow) {
    flow->device->operations->copy(flow->device, flow->history.cells.memory,
                                   field_state_buffer(&flow->velocity)->memory,
                                   field_bytes(&flow->grid));
    flow->history.center_cell[0] = flow->center_cell[0];
    flow->history.center_cell[1] = flow->center_cell[1];
}

static wake_status tick(wake_flow *flow, const tick_hook *hook, double start, bool keep_history) {
    flow->tick_time = flow_time_of_last_tick(flow);
    if (hook)
        TRY(hook->run(hook->context, start));
    TRY(flow_refresh_boundaries(flow)); // The hook may have moved the window.
    if (keep_history)
        save_history(flow);
    const bool splatted = flow_add_waiting(flow);
    // A splat is a single impulse, so extrapolating from this tick would overshoot.
    flow->history.valid = keep_history && !splatted;
    flow_tick(flow);
    flow->ticks++;
    return WAKE_OK;
}

static wake_status run_ticks(wake_flow *flow, double *seconds, const tick_hook *hook) {
    const double asked = *seconds;
    *seconds = 0;
    TRY(check_range("the time step", asked, 0, MAX_STEP));
    if (asked == 0)
        return WAKE_OK;
    // The slack lets a tick run when the steps add up to it except for rounding.
    const double slack = 1e-6;
    const double rate = flow->members[0].tick_rate;
    const double before = flow->remainder, total = before + asked * rate;
    const int due = (int)floor(total + slack);
    flow->history.wanted |= hook && total - due > slack;
    TRY(flow_refresh_fields(flow));
    if (due > 0)
        TRY(prepare_ticks(flow, hook));
    for (int done = 0; done < due; done++) {
        if (done > 0)
            TRY(pause_between_ticks(flow, hook, done));
        TRY(tick(flow, hook, (done - before) / rate, flow->history.wanted && done == due - 1));
        // The clock is kept up to date, in case the step is interrupted before the next tick.
        *seconds = fmax(done + 1 - before, 0) / rate;
        flow->remainder = fmax(before - (done + 1), 0);
    }
    *seconds = asked;
    flow->remainder = total - due;
    return WAKE_OK;
}

wake_status flow_step(wake_flow *flow, double *seconds, const tick_hook *hook) {
    flow->revision++;
    device_start_batch(flow->device);
    const wake_status status = run_ticks(flow, seconds, hook);
    device_finish_batch(flow->device);
    TRY(status);
    return device_status(flow->device);
}

wake_status wake_flow_step(wake_flow *flow, double seconds) {
    return flow_step(flow, &seconds, nullptr);
}

// The whole cells by which a field moves when the center does. It returns whether there are any.
static bool find_shift(const wake_flow *flow, const flow_field *field, const double center[2],
                       int shift[2]) {
    for (int axis = 0; axis < 2; axis++) {
        const double all = axis == 0 ? field->grid.columns : field->grid.rows;
        const double cells =
            rint(center[axis] / field->cell_size) - rint(flow->center[axis] / field->cell_size);
        shift[axis] = (int)fmin(fmax(cells, -all), all);
    }
    return shift[0] != 0 || shift[1] != 0;
}

wake_status wake_flow_set_center(wake_flow *flow, double x, double y) {
    const double center[2] = {x, y};
    TRY(check_ranges("center", center, 2, -WORLD_LIMIT, WORLD_LIMIT));
    bool moved = false;
    for (flow_field *field = flow->fields; field < flow->fields + FIELD_COUNT; field++) {
        int shift[2];
        if (!field_is_on(field) || !find_shift(flow, field, center, shift))
            continue;
        if (!moved) {
            flow_begin_change(flow);
            flow_boundaries_changed(flow);
        }
        moved = true;
        field_move(flow, field, shift);
    }
    for (int axis = 0; axis < 2; axis++) {
        flow->center[axis] = center[axis];
        flow->center_cell[axis] = rint(center[axis] / flow->cell_size);
    }
    return moved ? device_status(flow->device) : WAKE_OK;
}

flow_sampler flow_sampler_at(const wake_flow *flow, const double origin[2]) {
    flow_sampler sampler = {.grid = flow->grid,
                            .boundaries = flow_boundaries_of(flow),
                            .ahead = (float)(flow->remainder / flow->members[0].tick_rate),
                            .cells_per_meter = (float)(1 / flow->cell_size),
                            .size = {(float)flow->grid.columns, (float)flow->grid.rows},
                            .velocities = {flow->velocity.state.cells}};
    sampler.cell_size = 1 / sampler.cells_per_meter;
    for (int i = 0; i < FIELD_COUNT; i++)
        sampler.fields[i] = flow->fields[i].state.cells;
    if (flow->history.valid && flow->remainder > 1e-6) {
        sampler.velocities[1] = flow_first_cell(&flow->grid, flow->history.cells.memory);
        sampler.lead = (float)flow->remainder;
    }
    for (int axis = 0; axis < 2; axis++) {
        sampler.origin[0][axis] = (float)flow_to_cells(flow, flow->center_cell, axis, origin[axis]);
        sampler.origin[1][axis] =
            (float)flow_to_cells(flow, flow->history.center_cell, axis, origin[axis]);
    }
    const flow_field *waves = &flow->waves;
    if (field_is_on(waves))
        sampler.waves = (wave_grid){waves->grid.columns,
                                    waves->grid.rows,
                                    waves->grid.pitch,
                                    (float)(1 / waves->cell_size),
                                    {(float)field_to_cells(flow, waves, 0, origin[0]),
                                     (float)field_to_cells(flow, waves, 1, origin[1])}};
    return sampler;
}
