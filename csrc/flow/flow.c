// Creating and destroying a flow, its grid, and its settings.
#include "flow/flow.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_MEMBERS = 16384, MAX_CELLS = 1 << 30 };

wake_flow_desc wake_flow_defaults(void) {
    settings values = settings_defaults();
    return (wake_flow_desc){.device = wake_device_defaults(),
                            .columns = (int)values.flow_resolution,
                            .rows = (int)values.flow_resolution,
                            .extent = values.flow_extent,
                            .members = 1};
}

wake_status flow_check_shape(int columns, int rows, int members, double extent) {
    TRY(check_like(PARAMETER_flow_resolution, "resolution", columns));
    TRY(check_like(PARAMETER_flow_resolution, "resolution", rows));
    TRY(check_like(PARAMETER_flow_extent, "extent", extent));
    TRY(check_range("members", members, 1, MAX_MEMBERS));
    return check_range("the cells of all members", (double)columns * rows * members, 0, MAX_CELLS);
}

double flow_to_cells(const wake_flow *flow, const double center_cell[2], int axis, double world) {
    int cells = axis == 0 ? flow->grid.columns : flow->grid.rows;
    return world / flow->cell_size - center_cell[axis] + 0.5 * (cells - 1);
}

void flow_boundaries_changed(wake_flow *flow) {
    flow->solid_stale = true;
    flow->boundaries_revision++;
}

static void release_fields(wake_flow *flow) {
    for (int i = 0; i < FIELD_COUNT; i++)
        field_release(flow->device, &flow->fields[i]);
}

wake_status flow_regrid(wake_flow *flow, int columns, int rows, int members, double extent) {
    const flow_grid grid = make_grid(columns, rows, members, PLANES_velocity);
    flow_field velocity = {};
    TRY(field_start(flow->device, (field_layout){grid, extent / columns}, &velocity));
    release_fields(flow);
    buffer_release(flow->device, &flow->solid);
    buffer_release(flow->device, &flow->history.cells);
    flow->velocity = velocity;
    flow->grid = grid;
    flow->layout++;
    flow->revision++;
    flow->extent = extent;
    flow->cell_size = extent / columns;
    flow->rules_stale = true;
    flow_boundaries_changed(flow);
    flow->history.valid = false;
    for (int axis = 0; axis < 2; axis++)
        flow->center_cell[axis] = rint(flow->center[axis] / flow->cell_size);
    return WAKE_OK;
}

void flow_clear(wake_flow *flow) {
    flow_begin_change(flow);
    for (flow_field *field = flow->fields; field < flow->fields + FIELD_COUNT; field++) {
        const buffer *all[] = {&field->cells[0], &field->cells[1], &field->tiles};
        for (int i = 0; i < 3 && field_is_on(field); i++)
            flow->device->operations->clear(flow->device, all[i]->memory, all[i]->capacity);
    }
    flow->waiting.count = 0;
    flow->history.valid = false;
}

static wake_status start(wake_flow *flow, const wake_flow_desc *desc, const settings *values) {
    flow->members = malloc(sizeof(settings) * (size_t)desc->members);
    if (!flow->members)
        return fail_memory(sizeof(settings) * (size_t)desc->members);
    for (int member = 0; member < desc->members; member++)
        flow->members[member] = *values;
    TRY(device_open(&desc->device, &flow->device));
    TRY(flow_regrid(flow, desc->columns, desc->rows, desc->members, desc->extent));
    return device_status(flow->device);
}

wake_status wake_flow_create(const wake_flow_desc *desc, const wake_setting *given, int count,
                             wake_flow **flow) {
    settings values = settings_defaults();
    TRY(flow_check_shape(desc->columns, desc->rows, desc->members, desc->extent));
    TRY(settings_apply(&values, FLOW_PARAMETERS, given, count, nullptr));
    TRY(flow_check_fields(&values, desc->extent / desc->columns));
    wake_flow *created = calloc(1, sizeof *created);
    if (!created)
        return fail_memory(sizeof *created);
    wake_status status = start(created, desc, &values);
    if (status == WAKE_OK)
        *flow = created;
    else
        wake_flow_destroy(created);
    return status;
}

void wake_flow_destroy(wake_flow *flow) {
    if (!flow)
        return;
    if (flow->device) {
        release_fields(flow);
        release_map(flow->device, &flow->current);
        release_map(flow->device, &flow->obstacles);
        buffer_release(flow->device, &flow->solid);
        buffer_release(flow->device, &flow->history.cells);
        buffer_release(flow->device, &flow->rules);
        buffer_release(flow->device, &flow->source_buffer);
        buffer_release(flow->device, &flow->query_buffer);
        buffer_release(flow->device, &flow->cache_flush);
        device_close(flow->device);
    }
    free(flow->members);
    free(flow->waiting.items);
    free(flow->sources.items);
    free(flow->staging.items);
    free(flow);
}

double flow_time_of_last_tick(const wake_flow *flow) {
    return flow->rate_set_time +
           (double)(flow->ticks - flow->rate_set_tick) / flow->members[0].tick_rate;
}

void wake_flow_describe(const wake_flow *flow, wake_flow_info *info) {
    const flow_grid *grid = &flow->grid;
    double cell_size = flow->cell_size;
    *info = (wake_flow_info){.device = flow->device->info,
                             .columns = grid->columns,
                             .rows = grid->rows,
                             .members = grid->members,
                             .extent = flow->extent,
                             .cell_size = cell_size,
                             .center = {flow->center[0], flow->center[1]},
                             .origin = {(flow->center_cell[0] - 0.5 * grid->columns) * cell_size,
                                        (flow->center_cell[1] - 0.5 * grid->rows) * cell_size},
                             .time = flow_time_of_last_tick(flow) +
                                     flow->remainder / flow->members[0].tick_rate,
                             .ticks = flow->ticks};
}

void flow_apply_settings(wake_flow *flow, int member, const settings *values) {
    double old_rate = flow->members[0].tick_rate;
    if (member == 0 && values->tick_rate != old_rate) {
        flow->rate_set_time = flow_time_of_last_tick(flow);
        flow->rate_set_tick = flow->ticks;
        flow->remainder *= values->tick_rate / old_rate;
        flow->history.valid = false;
    }
    flow->members[member] = *values;
    flow->revision++;
    flow->rules_stale = true;
}

wake_status wake_flow_set(wake_flow *flow, int member, const wake_setting *given, int count) {
    const int members = flow->grid.members;
    TRY(check_range("member", member, -1, members - 1));
    const int first = member < 0 ? 0 : member, last = member < 0 ? members - 1 : member;
    const parameter_owner owner = last - first + 1 == members ? FLOW_PARAMETERS : MEMBER_PARAMETERS;
    // Every member is checked before any is changed.
    for (int applying = 0; applying < 2; applying++)
        for (int i = first; i <= last; i++) {
            settings values = flow->members[i];
            TRY(settings_apply(&values, owner, given, count, nullptr));
            TRY(flow_check_fields(&values, flow->cell_size));
            if (applying)
                flow_apply_settings(flow, i, &values);
        }
    return WAKE_OK;
}

wake_status wake_flow_get(const wake_flow *flow, int member, const char *name, double value[3]) {
    TRY(check_range("member", member, 0, flow->grid.members - 1));
    return settings_get(&flow->members[member], FLOW_PARAMETERS, name, value);
}

wake_status wake_flow_synchronize(wake_flow *flow) {
    flow->device->operations->synchronize(flow->device);
    return device_status(flow->device);
}
