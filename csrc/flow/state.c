#include "flow/state.h"

#include <string.h>

// A state can be restored only into a flow that matches all of this. It has no padding.
typedef struct state_shape {
    char version[24];
    int64_t columns, rows, members;
    int64_t field_floats[FIELD_COUNT]; // For each member; 0 for a field that is off.
    uint64_t extent_bits, fingerprint;
} state_shape;

typedef struct state_header {
    state_shape shape;
    double tick_rate; // The saved clock counts ticks of this rate.
    uint64_t waiting, has_history;
} state_header;

void state_on_host(state_walk *walk, void *state, size_t bytes) {
    if (walk->direction == STATE_SAVE && bytes > 0)
        memcpy(walk->copy.host + walk->copy.host_bytes, state, bytes);
    if (walk->direction == STATE_RESTORE && bytes > 0)
        memcpy(state, walk->copy.host + walk->copy.host_bytes, bytes);
    walk->copy.host_bytes += bytes;
}

void state_on_device(state_walk *walk, void *state, size_t bytes) {
    const device_operations *operations = walk->device->operations;
    const bool split = walk->copy.split;
    char *start = split ? walk->copy.device : walk->copy.host;
    size_t *used = split ? &walk->copy.device_bytes : &walk->copy.host_bytes;
    if (walk->direction == STATE_SAVE)
        (split ? operations->copy : operations->download)(walk->device, start + *used, state,
                                                          bytes);
    if (walk->direction == STATE_RESTORE)
        (split ? operations->copy : operations->upload)(walk->device, state, start + *used, bytes);
    *used += bytes;
}

static state_header header_of(const state_owner *owner) {
    const wake_flow *flow = owner->flow;
    state_header header = {.shape = {.version = "wakelab " WAKELAB_VERSION,
                                     .columns = flow->grid.columns,
                                     .rows = flow->grid.rows,
                                     .members = flow->grid.members,
                                     .fingerprint = owner->fingerprint},
                           .tick_rate = flow->members[0].tick_rate,
                           .waiting = flow->waiting.count,
                           .has_history = flow->history.valid};
    memcpy(&header.shape.extent_bits, &flow->extent, sizeof flow->extent);
    for (int i = 0; i < FIELD_COUNT; i++)
        header.shape.field_floats[i] = flow->fields[i].grid.member_floats;
    return header;
}

// Measures, saves or restores the whole state, and returns the number of bytes that it covered.
static state_copy walk_all(const state_owner *owner, state_header header, state_direction direction,
                           state_copy copy) {
    wake_flow *flow = owner->flow;
    copy.host_bytes = copy.device_bytes = 0;
    state_walk walk = {flow->device, direction, copy};
    state_on_host(&walk, &header, sizeof header);
    state_on_host(&walk, &flow->ticks, sizeof flow->ticks);
    state_on_host(&walk, &flow->remainder, sizeof flow->remainder);
    state_on_host(&walk, &flow->rate_set_tick, sizeof flow->rate_set_tick);
    state_on_host(&walk, &flow->rate_set_time, sizeof flow->rate_set_time);
    state_on_host(&walk, flow->center, sizeof flow->center);
    state_on_host(&walk, flow->center_cell, sizeof flow->center_cell);
    state_on_host(&walk, &flow->history.wanted, sizeof flow->history.wanted);
    state_on_host(&walk, flow->waiting.items, sizeof(waiting_source) * header.waiting);
    for (flow_field *field = flow->fields; field < flow->fields + FIELD_COUNT; field++)
        if (field_is_on(field)) {
            state_on_device(&walk, field_state_buffer(field)->memory, field_bytes(&field->grid));
            state_on_device(&walk, field->state.bounds,
                            sizeof(float) * flow_tile_count(&field->grid));
        }
    if (header.has_history) {
        state_on_host(&walk, flow->history.center_cell, sizeof flow->history.center_cell);
        state_on_device(&walk, flow->history.cells.memory, field_bytes(&flow->grid));
    }
    if (owner->visit)
        owner->visit(owner->context, &walk);
    return walk.copy;
}

wake_status state_measure(const state_owner *owner, state_copy *copy) {
    TRY(flow_refresh_fields(owner->flow));
    *copy = walk_all(owner, header_of(owner), STATE_MEASURE, *copy);
    return WAKE_OK;
}

wake_status state_save(const state_owner *owner, const state_copy *copy) {
    flow_begin_change(owner->flow);
    walk_all(owner, header_of(owner), STATE_SAVE, *copy);
    return device_status(owner->flow->device);
}

static wake_status read_header(const state_owner *owner, const state_copy *copy,
                               state_header *header) {
    const state_shape shape = header_of(owner).shape;
    if (copy->host_bytes < sizeof *header ||
        memcmp(copy->host, shape.version, sizeof shape.version) != 0)
        return fail(WAKE_ERROR_VALUE, "that is not a state saved by %s", shape.version);
    memcpy(header, copy->host, sizeof *header);
    if (memcmp(&header->shape, &shape, sizeof shape) != 0)
        return fail(WAKE_ERROR_VALUE,
                    "that state was saved with another grid, or other fields, movers or riders");
    if (header->waiting > copy->host_bytes ||
        walk_all(owner, *header, STATE_MEASURE, *copy).host_bytes != copy->host_bytes)
        return fail(WAKE_ERROR_VALUE, "that state is not of the size that it was saved in");
    return check_like(PARAMETER_tick_rate, "a state's tick_rate", header->tick_rate);
}

wake_status state_restore(const state_owner *owner, const state_copy *copy) {
    wake_flow *flow = owner->flow;
    state_header header = {};
    TRY(flow_refresh_fields(flow));
    TRY(read_header(owner, copy, &header));
    TRY(list_reserve(&flow->waiting, header.waiting));
    if (header.has_history)
        TRY(buffer_reserve(flow->device, &flow->history.cells, field_bytes(&flow->grid)));
    flow_begin_change(flow);
    walk_all(owner, header, STATE_RESTORE, *copy);
    flow->waiting.count = header.waiting;
    flow->history.valid = header.has_history;
    flow_boundaries_changed(flow);
    if (header.tick_rate != flow->members[0].tick_rate) {
        const settings now = flow->members[0];
        flow->members[0].tick_rate = header.tick_rate;
        flow_apply_settings(flow, 0, &now);
    }
    return device_status(flow->device);
}

wake_status state_write(const state_owner *owner, void *bytes, size_t capacity, size_t *size) {
    state_copy copy = {.host = bytes};
    TRY(state_measure(owner, &copy));
    *size = copy.host_bytes;
    if (!bytes)
        return WAKE_OK;
    if (capacity < *size)
        return fail(WAKE_ERROR_VALUE, "the state needs %zu bytes, and capacity is %zu", *size,
                    capacity);
    return state_save(owner, &copy);
}

wake_status state_read(const state_owner *owner, const void *bytes, size_t size) {
    return state_restore(owner, &(state_copy){.host = (char *)bytes, .host_bytes = size});
}

wake_status wake_flow_save_state(wake_flow *flow, void *state, size_t capacity, size_t *size) {
    return state_write(&(state_owner){.flow = flow}, state, capacity, size);
}

wake_status wake_flow_restore_state(wake_flow *flow, const void *state, size_t size) {
    return state_read(&(state_owner){.flow = flow}, state, size);
}
